// SPDX-License-Identifier: BSD-3-Clause
/* Names for user IDs, group IDs and bit masks. */
#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>

#include "names.h"

const char *const right_names[] = { "self", "kernel", "cpu", "uncore", NULL };

const char *names_of_bits(uint32_t bits, const char *const *names, const char *none)
{
	static char text[128];
	size_t used = 0;

	if (!bits)
		return none;
	for (int i = 0; names[i]; i++) {
		if (bits & 1U << i)
			used += snprintf(text + used, sizeof(text) - used, ",%s", names[i]);
		bits &= ~(1U << i);
	}
	/* A newer module may set bits that have no name here. */
	if (bits)
		snprintf(text + used, sizeof(text) - used, ",%#x", bits);
	return text + 1;
}

const char *name_of_id(bool is_group, uint32_t id)
{
	const struct group *group = is_group ? getgrgid(id) : NULL;
	const struct passwd *user = is_group ? NULL : getpwuid(id);
	static char number[16];

	if (group || user)
		return group ? group->gr_name : user->pw_name;
	snprintf(number, sizeof(number), "%u", id);
	return number;
}
