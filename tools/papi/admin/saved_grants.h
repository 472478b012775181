/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Standing grants: those that are saved in files, and so survive a reload of the module. They are
 * the site's grants and the grants of running batch jobs. The module keeps only one mask of rights
 * for each user and group, so only these files tell why a right is held.
 *
 * The functions that return an int print any error, and return an exit status.
 */
#ifndef PAPI_TOOL_SAVED_GRANTS_H
#define PAPI_TOOL_SAVED_GRANTS_H

#include "rights.h"

#define SITE_GRANTS SYSCONFDIR "/papi/grants"

/* Send all standing grants to the module. */
int grant_standing(void);

/* Whether @job is valid as the name of a job's file. */
bool is_job_name(const char *job);
int grant_for_job(const char *job, struct grant grant);
/* Revoke the rights of @job that no other standing grant gives. An unknown job is not an error. */
int revoke_for_job(const char *job);

#endif
