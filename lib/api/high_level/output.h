/* SPDX-License-Identifier: BSD-3-Clause */
/* The report's file, which appears whole or not at all, and replaces no other. */
#ifndef PAPI_API_HIGH_LEVEL_OUTPUT_H
#define PAPI_API_HIGH_LEVEL_OUTPUT_H

#include <stdio.h>

#include "launch.h"

#define OUTPUT_NAME "papi_hl_output"

struct output {
	FILE *file;
	struct launch launch; /* known also after a failure */
	int parent, directory;
	char draft[48];
	char name[32]; /* once finished */
};

/* Make OUTPUT_NAME under @parent, moving an earlier run's aside, and open a draft in it. */
int papi_output_open(struct output *output, const char *parent);

/* Give the draft its name, or remove it if it or @err tells of a failure. Closes everything. */
int papi_output_finish(struct output *output, int err);

#endif
