/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Configuring, saving and reading back the regions of PAPI_hl_region_begin() while the program
 * runs. papi_region_control(3) has the details. Include <papi_ext.h>, and not this file.
 */
#ifndef _PAPI_REGIONS_H
#define _PAPI_REGIONS_H

#define PAPIX_HL_ON 1
#define PAPIX_HL_OFF (-1)

/* A field that is NULL or 0 keeps its value from an earlier call, or else from the environment. */
typedef struct PAPIX_hl_config {
	const char *events; /* as PAPI_EVENTS */
	const char *metrics; /* as PAPI_METRICS */
	const char *directory; /* as PAPI_OUTPUT_DIRECTORY */
	/* Processes of one host that give the same name are one run, unless they have another. */
	const char *run;

	/* Each of these is PAPIX_HL_ON, PAPIX_HL_OFF or 0. */
	int multiplex; /* as PAPI_MULTIPLEX */
	int totals; /* as PAPI_HL_TOTALS */
	int journal; /* as PAPI_HL_JOURNAL */
	int worker; /* the rank in the environment is that of an ancestor, and not this process's */
} PAPIX_hl_config_t;

/*
 * Fails, and changes nothing, if an event or a metric of @config cannot be counted. After the
 * process's first region, it fails with PAPI_EISRUN unless it repeats what is configured already.
 */
int PAPIX_hl_configure(const PAPIX_hl_config_t *config, size_t size);

/* Put the regions of all threads on storage now, where "papi report" finds them. */
int PAPIX_hl_flush(void);

/* Write the report as exit() would, in a process that is about to call _exit() or exec. */
int PAPIX_hl_finish(void);

/* The sums of the calls that have ended so far, for each call path. They never change. */
typedef struct PAPIX_hl_results PAPIX_hl_results_t;

/* The library owns this struct, and later releases may add fields at the end. */
typedef struct PAPIX_hl_path {
	const char *name; /* of the innermost region */
	int parent; /* the index of the path around this one, which is lower; or -1 */
	int thread; /* as numbered in the report; -1 in a sum over all threads */
	long long calls; /* those that have ended */
	double seconds; /* their real time; NaN if a suspend has made that unknown */
} PAPIX_hl_path_t;

#define PAPIX_HL_BY_THREAD 0x1 /* keep the threads apart */

int PAPIX_hl_results_create(PAPIX_hl_results_t **results, unsigned int flags);
/* Accepts NULL. */
void PAPIX_hl_results_destroy(PAPIX_hl_results_t *results);
/* The path number @index, counted from 0, or NULL after the last. */
const PAPIX_hl_path_t *PAPIX_hl_results_path(const PAPIX_hl_results_t *results, int index);

/* Each path has this many values: those of the events, and then those of the metrics. */
int PAPIX_hl_results_num_values(const PAPIX_hl_results_t *results);
int PAPIX_hl_results_value(const PAPIX_hl_results_t *results, int path, int index,
			   PAPIX_value_t *value, size_t size);

#endif
