/* SPDX-License-Identifier: BSD-3-Clause */
/* Where the loads of papi record --memory were served, and how long they took. */
#ifndef PAPI_PROFILE_LOADS_H
#define PAPI_PROFILE_LOADS_H

#include "code.h"

/* A zeroed struct is empty. */
struct loads {
	/* The sums by function, line and data object, each keyed by the address of its JSON row. */
	struct key_counts functions, lines, data;
	json_t *data_rows; /* maps a key to the names of a data object, for all ranks */
};

/* Returns the row that stands for @data in all recordings. It lasts until free_loads(). */
json_t *find_data_row(struct loads *loads, const struct recorded_data *data);
/* Add @sample, which fell at @location and accessed the object of @data_row, if it is a load. */
void add_load(struct loads *loads, const struct recorded_sample *sample,
	      const struct location *location, json_t *data_row);
void add_load_tables(json_t *profile, const struct loads *loads);
void free_loads(struct loads *loads);

#endif
