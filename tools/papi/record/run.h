/* SPDX-License-Identifier: BSD-3-Clause */
/* One run of papi record, from the start of the command to the end of the recording. */
#ifndef PAPI_RECORD_RUN_H
#define PAPI_RECORD_RUN_H

#include "destination.h"
#include "settings.h"

/*
 * Record the command @argv, or if @pid is not 0, that running process. @argv then only sets the
 * length of the recording, and may be empty. Returns the exit status for papi.
 */
int record(const struct settings *settings, const struct destination *destination, pid_t pid,
	   char **argv);

#endif
