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
 * Append the grants in the file @path to @list. A bad line is reported and skipped, so that one
 * deleted account does not cost the other users their rights. Returns an exit status.
 */
int read_grants(const char *path, struct grant_list *list);

/* Append @grant to the file @path, which is created if need be. Returns an exit status. */
int write_grant(const char *path, struct grant grant);

/* Send each grant to the module, stopping at the first failure. Returns an exit status. */
int give_all(const struct grant_list *list);

#endif
