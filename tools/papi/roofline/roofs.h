/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The roofs of one type of node are a JSON document, in memory as in their file. docs/roofline.md
 * lists its keys. Rates in it are in GFLOP/s and GB/s; the functions here return FLOP/s and B/s.
 */
#ifndef PAPI_ROOFLINE_ROOFS_H
#define PAPI_ROOFLINE_ROOFS_H

#include <jansson.h>
#include <stdbool.h>

#define ROOFS_VERSION 1

enum precision {
	PRECISION_DOUBLE,
	PRECISION_SINGLE,
	NR_PRECISIONS
};

enum level {
	LEVEL_L1,
	LEVEL_L2,
	LEVEL_L3,
	LEVEL_DRAM,
	NR_LEVELS
};

enum access {
	ACCESS_READ,
	ACCESS_READ_WRITE,
	NR_ACCESSES
};

enum scope {
	SCOPE_ONE_CORE,
	SCOPE_ALL_CORES,
	NR_SCOPES
};

extern const char *const precision_words[NR_PRECISIONS], *const level_words[NR_LEVELS];
extern const char *const access_words[NR_ACCESSES], *const scope_keys[NR_SCOPES];

/* Returns NULL if @roofs is a valid document, and otherwise what is wrong, as a new string. */
char *find_fault_in_roofs(const json_t *roofs);

/* Was the measurement disturbed or incomplete? */
bool are_in_doubt(const json_t *roofs);
/* Returns the number of cores that SCOPE_ALL_CORES stands for. */
int measured_cores(const json_t *roofs);

/* The hardware that has done some work: @cores on each of @nodes. */
struct extent {
	double cores; /* a mean, if the nodes differ */
	int nodes;
};

struct extent extent_of_threads(const json_t *roofs, int threads, int nodes);

/* Returns the rate of @row, an item of "peaks" or "bandwidths", for @extent; NaN if it has none. */
double scaled_rate(const json_t *roofs, const json_t *row, struct extent extent);
/* Returns the item of "peaks" with the highest rate for @extent, or the scalar one. */
const json_t *find_peak(const json_t *roofs, enum precision precision, bool is_scalar,
			struct extent extent);
/* These return NaN if the level was not measured. Its roof is the highest of its bandwidths. */
double scaled_bandwidth(const json_t *roofs, enum level level, enum access access,
			struct extent extent);
double bandwidth_roof(const json_t *roofs, enum level level, struct extent extent);

/* Write the time as it is stored, in UTC, so that later dates sort after earlier ones. */
#define DATE_SIZE 32
char *format_date(char text[DATE_SIZE]);

#endif
