/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The code in which samples fell, over all the recordings of a run. Each object is kept once, so
 * its names are looked up once, however many ranks ran it.
 */
#ifndef PAPI_PROFILE_CODE_H
#define PAPI_PROFILE_CODE_H

#include <jansson.h>

#include "key_counts.h"
#include "recording.h"

struct sampled_function {
	json_t *row; /* in the profile's table of functions */
	uint32_t position; /* of that row */
};

struct sampled_object {
	struct recorded_object file; /* must be the first member; see compare_files() */
	/* Samples by address. add_code_tables() points each entry's data to its sampled_function. */
	struct key_counts addresses;
	/* The functions that the recordings name, by address; the data are recorded_functions. */
	struct key_counts recorded_functions;
};

/* A zeroed struct is empty. */
struct sampled_code {
	void *tree; /* of the objects, for tsearch() */
	struct sampled_object **objects;
	struct sampled_function **functions; /* the largest first; set by add_code_tables() */
	size_t nr_objects, nr_functions;
};

/* Returns the object that is the same build at the same path as @file, and adds it if it is new. */
struct sampled_object *find_object(struct sampled_code *code, const struct recorded_object *file);
void add_recorded_functions(struct sampled_code *code, const struct recording *recording);
void free_code(struct sampled_code *code);

/*
 * In tables.c: look up the names, and add the tables of functions, lines and objects to @profile,
 * with any warnings. An object that is no longer at its recorded path is looked for in @folder.
 */
void add_code_tables(json_t *profile, struct sampled_code *code, const char *folder);

#endif
