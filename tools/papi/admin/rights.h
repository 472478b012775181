/* SPDX-License-Identifier: BSD-3-Clause */
/* Rights for one user or group. */
#ifndef PAPI_TOOL_RIGHTS_H
#define PAPI_TOOL_RIGHTS_H

#include <linux/papi.h>
#include <stdbool.h>
#include <stdint.h>

#define ALL_RIGHTS (PAPI_RIGHT_SELF | PAPI_RIGHT_KERNEL | PAPI_RIGHT_CPU | PAPI_RIGHT_UNCORE)

struct grant {
	bool is_group;
	uint32_t id, rights;
};

/* Set grant->id from @name, a user or group name or number. Returns false if it is neither. */
bool find_grantee(struct grant *grant, const char *name);

/* The bit of the right with this name, or 0. */
uint32_t right_named(const char *name);

/* Ask the module to add or remove the rights. Both print any error, and return an exit status. */
int give_rights(struct grant grant);
int take_rights(struct grant grant);

#endif
