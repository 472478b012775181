/* SPDX-License-Identifier: BSD-3-Clause */
/* From the operands of papi report or papi diff to the files of a result, and their kind. */
#ifndef PAPI_TOOL_FIND_RESULT_H
#define PAPI_TOOL_FIND_RESULT_H

#include "job.h"
#include "result_kind.h"

struct result {
	enum result_kind kind;
	struct job_source source;
};

/*
 * Find one result. @paths is one file, pipe or directory, or several files of the ranks of a run.
 * With none, take the default result of the current directory. Exits if there is no such result.
 */
struct result find_result(char *const *paths, int nr_paths);
/*
 * Returns a new array with a result for each of @paths, and sets *@count. Files of the ranks of one
 * run are one result together.
 */
struct result *find_results(char *const *paths, int nr_paths, int *count);
void free_result(struct result *result);

#endif
