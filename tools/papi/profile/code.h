/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The code in which samples fell, or that their stacks pass through, over all the recordings of a
 * run. Each object is kept once, so its names are looked up once, however many ranks ran it.
 */
#ifndef PAPI_PROFILE_CODE_H
#define PAPI_PROFILE_CODE_H

#include "key_counts.h"
#include "recording.h"
#include "rows.h"

/* A function with code of its own, or the copies of a function that were inlined into one such. */
struct sampled_function {
	json_t *row; /* for the profile's table of functions, or for that of inlined functions */
	uint32_t position; /* in sampled_code.functions */
	bool is_inlined;
	bool has_own_samples; /* of any event; false for a mere caller */
	bool starts_thread; /* only the C library's start-up code calls it */
};

/* An address with its names. */
struct location {
	uint32_t id; /* from 0 to sampled_code.nr_locations - 1 */
	json_t *line_row; /* in the profile's table of lines; NULL if no sample fell there */
	size_t nr_levels;
	/* The function that has the address, and then those inlined there, the innermost last. */
	struct level {
		struct sampled_function *function;
		const char *file; /* may be NULL */
		int line;
	} levels[];
};

struct sampled_object {
	struct recorded_object file;
	/*
	 * 0, or for the code of one process's JIT compiler a number that no other object has.
	 * Different processes have different functions at the same addresses of such code.
	 */
	uint64_t owner;
	/*
	 * The samples of the shown event, with their estimate as the weight. Addresses that only
	 * occur on stacks or for other events have none. add_code_tables() points each entry's data
	 * to its location.
	 */
	struct key_counts addresses;
	struct key_counts of_other_events; /* the addresses at which those have samples */
	/* The functions that the recordings name, by address; the data are recorded_functions. */
	struct key_counts recorded_functions;
};

/* A zeroed struct is empty. */
struct sampled_code {
	void *tree; /* of the objects, for tsearch() */
	struct sampled_object **objects;
	size_t nr_objects;

	/* Set by add_code_tables(). */
	struct sampled_function *
		*functions; /* in the order of the table of functions, then the rest */
	size_t nr_functions;
	size_t nr_sampled; /* the first so many functions are those in that table */
	size_t nr_locations;
	json_t *source_files; /* its keys hold the texts of the levels' files */
};

/* Returns the object that is the same build at the same path as @file, or NULL. */
struct sampled_object *find_object(const struct sampled_code *code,
				   const struct recorded_object *file, uint64_t owner);
/* The same, but adds the object if it is new. */
struct sampled_object *add_object(struct sampled_code *code, const struct recorded_object *file,
				  uint64_t owner);
void add_recorded_function(struct sampled_object *object, const struct recorded_function *function);

/* Returns a new function that has @row as its own. */
struct sampled_function *add_function(struct sampled_code *code, json_t *row);
/* Returns a new location with zeroed levels. The caller frees it, or hands it to an object. */
struct location *new_location(struct sampled_code *code, size_t nr_levels);
/* Returns the name of @function on a stack, as a new string. Nameless code has its object's. */
char *frame_name(const struct sampled_function *function);

void free_code(struct sampled_code *code);

/*
 * In tables.c: look up the names, and add the tables of functions, inlined functions, lines and
 * objects to @profile, with any warnings. An object that is no longer at its recorded path is looked
 * for in @folder.
 */
void add_code_tables(json_t *profile, struct sampled_code *code, const char *folder);

#endif
