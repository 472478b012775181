// SPDX-License-Identifier: BSD-3-Clause
/* Creating the output directory, and turning event names into safe file names. */
#include <errno.h>
#include <limits.h>
#include <stdint.h>
#include <sys/stat.h>

#include "base/hash.h"
#include "output.h"
#include "tool.h"

/* Leaves room in a file name for a hash and the longest suffix. */
#define LONGEST_ESCAPED (NAME_MAX - 40)

void prepare_directory(const char *directory)
{
	char *path = format_text("%s/", directory);

	for (char *slash = path; *directory && (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		if (mkdir(path, 0777) && errno != EEXIST)
			err(EXIT_FAILURE, "cannot create %s", path);
		*slash = '/';
	}
	if (access(*directory ? path : "", W_OK | X_OK))
		err(EXIT_FAILURE, "cannot write in '%s'", directory);
	free(path);
}

static uint64_t hash(const char *text)
{
	uint64_t sum = EMPTY_HASH;

	while (*text)
		sum = papi_hash_byte(sum, (unsigned char)*text++);
	return sum;
}

/*
 * "cpu/cycles/" becomes "cpu%2Fcycles%2F". A name that is too long is truncated, and gets a hash of
 * the whole name to keep it unique.
 */
char *event_path(const char *directory, const char *event, const char *suffix)
{
	const unsigned char *next = (const unsigned char *)event;
	char escaped[NAME_MAX] = "";
	int length = 0;

	for (; *next && length < LONGEST_ESCAPED; next++) {
		bool plain = *next >= ' ' && *next <= '~' && !strchr(length ? "/%" : "/%.", *next);

		length += sprintf(escaped + length, plain ? "%c" : "%%%02X", *next);
	}
	if (*next)
		sprintf(escaped + length, "%%~%016llx", (unsigned long long)hash(event));
	return format_text("%s/%s%s", directory, escaped, suffix);
}
