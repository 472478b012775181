/* SPDX-License-Identifier: BSD-3-Clause */
/* Where a result file comes from: the run and the process, as the start of the file tells. */
#ifndef PAPI_TOOLS_ORIGIN_H
#define PAPI_TOOLS_ORIGIN_H

#include <stdbool.h>

#include "base/run_directory.h"

#define NO_RANK (-1)

/* What the file does not tell is empty or 0, except for @rank. */
struct origin {
	char run[RUN_ID_SIZE];
	char host[HOST_NAME_MAX + 1];
	char job[64];
	long long rank; /* NO_RANK if the file names none */
	long long size; /* the number of ranks of the run */
	long long start_nsec; /* by CLOCK_REALTIME */
};

/*
 * Fill in what the file @path tells of its origin. Returns false if the file is too damaged to tell
 * which run it belongs to, if any. Prints nothing: the damage is reported when the file is read.
 */
typedef bool read_origin_fn(const char *path, struct origin *origin);

/*
 * For JSON files and journals. The origin is in an object "kpapi" near the start, with the keys
 * run, rank, size, host, job and start_nsec. Numbers may be written as strings.
 */
read_origin_fn read_json_origin;

#endif
