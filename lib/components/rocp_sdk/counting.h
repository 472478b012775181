/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Starting, sampling and stopping the counters of each GPU. The SDK counts one configuration on a
 * GPU at a time, from zero at its start.
 *
 * The SDK's calls must not overlap, so the caller holds one mutex over all these functions but
 * papi_rocp_select() and papi_rocp_check_fit().
 */
#ifndef PAPI_ROCP_COUNTING_H
#define PAPI_ROCP_COUNTING_H

#include "catalog.h"

/* Counters without duplicates, for one GPU. The owner frees @ids. */
struct rocp_selection {
	int device;
	struct rocp_id *ids;
	size_t count;
};

/* A selection that the SDK has accepted. It lasts until the shutdown. */
struct rocp_config;

/* Add the counters of those @events that are on the selection's device. */
int papi_rocp_select(struct rocp_selection *selection, const struct rocp_event *const *events,
		     int nr_events);

/* Both fail with PAPI_ECNFLCT unless the GPU can count the whole selection at once. */
int papi_rocp_check_fit(const struct rocp_selection *selection);
int papi_rocp_get_config(const struct rocp_selection *selection, const struct rocp_config **config);

/* What the GPU is counting, or NULL. */
const struct rocp_config *papi_rocp_running_config(int device);
bool papi_rocp_config_has(const struct rocp_config *config, const struct rocp_selection *selection);

/*
 * Count from zero, in place of what the GPU was counting. After a failure the GPU counts nothing.
 */
int papi_rocp_start_counting(const struct rocp_config *config);
void papi_rocp_stop_counting(int device);

/* An event in a sample. */
struct rocp_reading {
	double value;
	double inputs; /* the sum of the hardware counters that @value comes from */
};

/* Read the GPU's counters. papi_rocp_get_reading() then looks at that sample. */
int papi_rocp_sample(int device);
int papi_rocp_get_reading(const struct rocp_event *event, struct rocp_reading *reading);

/* All GPUs have stopped counting, or this is a forked child. */
void papi_rocp_counting_shutdown(void);

#endif
