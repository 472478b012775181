// SPDX-License-Identifier: BSD-3-Clause
/* Looking up users, groups and rights by name, and changing their rights in the module. */
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <strings.h>

#include "rights.h"
#include "names.h"
#include "netlink.h"

/* As in chown, @name is tried as a name first, and only then as a number. */
bool find_grantee(struct grant *grant, const char *name)
{
	const struct group *group = grant->is_group ? getgrnam(name) : NULL;
	const struct passwd *user = grant->is_group ? NULL : getpwnam(name);
	unsigned long long number;
	char *end;

	if (group || user) {
		grant->id = group ? group->gr_gid : user->pw_uid;
		return true;
	}
	number = strtoull(name, &end, 10);
	grant->id = (uint32_t)number;
	return *name >= '0' && *name <= '9' && !*end && number < UINT32_MAX;
}

uint32_t right_named(const char *name)
{
	for (int i = 0; right_names[i]; i++) {
		if (!strcasecmp(right_names[i], name))
			return 1U << i;
	}
	return 0;
}

static int change_rights(uint8_t command, struct grant grant)
{
	if (!grant.rights)
		return EXIT_SUCCESS;
	return netlink_change_rights(command, grant.is_group ? PAPI_A_GID : PAPI_A_UID, grant.id,
				     grant.rights);
}

int give_rights(struct grant grant)
{
	return change_rights(PAPI_CMD_GRANT, grant);
}

int take_rights(struct grant grant)
{
	return change_rights(PAPI_CMD_REVOKE, grant);
}
