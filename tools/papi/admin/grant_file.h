/* SPDX-License-Identifier: BSD-3-Clause */
/* Files of grants, in the format that docs/admin.md describes. */
#ifndef PAPI_TOOL_GRANT_FILE_H
#define PAPI_TOOL_GRANT_FILE_H

#include <stddef.h>

#include "rights.h"

struct grant_list {
	struct grant *grants;
	size_t count;
};

/*
 * Append a file's grants to @list. Bad lines are reported and left out, so that one user who has
 * left does not cost the others their rights. Returns an exit status.
 */
int read_grants(const char *path, struct grant_list *list);

/* Append one to a file, which is made if need be. Returns an exit status. */
int write_grant(const char *path, struct grant grant);

/* Returns an exit status, at the first failure. */
int give_all(const struct grant_list *list);

#endif
