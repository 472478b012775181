/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Counting sessions. All the event sets that count on a GPU share its counters. Those are restarted
 * when a set joins that needs further counters, and at each read of a quotient, which covers the
 * time since the restart. Every running set then keeps what it had counted.
 */
#ifndef PAPI_ROCP_SESSION_H
#define PAPI_ROCP_SESSION_H

#include "counting.h"

/* The events of a set, on any devices. */
struct rocp_set {
	int nr_events;
	const struct rocp_event *events[MAX_COUNTERS];
	uint64_t devices, devices_with_quotients; /* masks */

	/* The rest is guarded by the mutex in session.c. */
	struct rocp_set *next;
	uint64_t joined; /* the devices whose session the set is in */
	struct rocp_reading readings[MAX_COUNTERS]; /* in the latest sample */
	double earlier
		[MAX_COUNTERS]; /* what an additive event had counted before the last restart */
	struct saved_error loss; /* why counts were lost; the code is PAPI_OK if none were */
};

/*
 * A start or a read first waits for the work that HIP has for the set's GPUs. During a graph
 * capture it fails with PAPI_ECNFLCT, and no count is lost. All but the read need the library lock.
 * A set must be stopped even if its start has failed.
 */
int papi_rocp_set_start(struct rocp_set *set);
int papi_rocp_set_read(struct rocp_set *set, double *values);
void papi_rocp_set_stop(struct rocp_set *set);

/* All sets have stopped, or this is a forked child. */
void papi_rocp_sessions_shutdown(void);

#endif
