/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The report's file. It is written under a temporary name and then renamed, so that it appears
 * complete or not at all. It never replaces another file.
 */
#ifndef PAPI_API_HIGH_LEVEL_OUTPUT_H
#define PAPI_API_HIGH_LEVEL_OUTPUT_H

#include <stdio.h>

#include "launch.h"

#define OUTPUT_NAME "papi_hl_output"

struct output {
	FILE *file;
	struct launch launch; /* valid even if papi_output_open() fails */
	int parent, directory; /* descriptors of the parent, and of OUTPUT_NAME in it */
	char temp_name[48];
	char name[32]; /* the final name, set by papi_output_finish() */
};

/*
 * Create the directory OUTPUT_NAME under @parent, archiving an earlier run's directory, and open a
 * temporary file in it as @output->file.
 */
int papi_output_open(struct output *output, const char *parent);

/*
 * Close everything, and give the file its final name. If @err is an error, or if writing has
 * failed, remove the file instead and return the error.
 */
int papi_output_finish(struct output *output, int err);

#endif
