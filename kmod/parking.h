/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Ends the parking of sets. <linux/papi_maps.h> has the protocol of the parking word.
 *
 * Lock order: papi_set.mutex, then the spinlock of the list of watched sets.
 */
#ifndef PAPI_PARKING_H
#define PAPI_PARKING_H

#include <linux/workqueue.h>

#include "buffer.h"

struct papi_set;

struct papi_parking {
	struct papi_buffer buffer; /* starts with the parking word, which user space can write */
	struct papi_set *set;
	struct work_struct stop; /* queued when the parking expires */

	/* The list's spinlock guards these two. */
	struct list_head node; /* on the list of watched sets, on that of sets to stop, or empty */
	bool expired; /* the set still runs, but its owner no longer expects that */
};

int papi_parking_init(void);
void papi_parking_exit(void);

struct papi_parking *papi_parking_create(struct papi_set *set);

/* Waits for a queued stop, so the caller must not hold the set's mutex. Accepts NULL. */
void papi_parking_destroy(struct papi_parking *parking);

/* At each start and each stop of the set, with its mutex held. These three accept NULL. */
void papi_parking_watch(struct papi_parking *parking);
void papi_parking_unwatch(struct papi_parking *parking);
bool papi_parking_is_parked(const struct papi_parking *parking);

/* Stop the parked sets that could keep @set off the PMU. The caller holds no set's mutex. */
void papi_parking_make_way(const struct papi_set *set);

#endif
