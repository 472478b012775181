/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Grants that outlast a load of the module: the site's, and those of running jobs. The module
 * keeps one mask for each user and group, so only these files know why a right is held.
 * Calls print what went wrong, and return an exit status.
 */
#ifndef PAPI_TOOL_SAVED_GRANTS_H
#define PAPI_TOOL_SAVED_GRANTS_H

#include "rights.h"

#define SITE_GRANTS SYSCONFDIR "/papi/grants"

int grant_standing(void);

/* Whether @job can name a record. */
bool is_job_name(const char *job);
int grant_for_job(const char *job, struct grant grant);
/* Take back what only this job was granted. A job that is not known had nothing. */
int revoke_for_job(const char *job);

#endif
