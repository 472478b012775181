/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The expiry of parkings. <linux/papi_maps.h> has the protocol of the parking word.
 *
 * Lock order: papi_set.mutex, then watched_lock in parking.c.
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

	/* watched_lock guards @node and @expired. */
	struct list_head node; /* on the list of watched sets, on that of sets to stop, or empty */
	bool expired; /* the set was parked when its word expired, and is yet to be stopped */
};

void papi_parking_exit(void);

struct papi_parking *papi_parking_create(struct papi_set *set);

/* Waits for a queued stop, so the caller must not hold the set's mutex. Accepts NULL. */
void papi_parking_destroy(struct papi_parking *parking);

/* Call at each start and at each stop of the set, with the set's mutex held. Both accept NULL. */
void papi_parking_watch(struct papi_parking *parking);
void papi_parking_unwatch(struct papi_parking *parking);
/* What the program's word says, which is fit only for listings. Accepts NULL. */
bool papi_parking_is_parked(const struct papi_parking *parking);

/*
 * Stop the parked sets that could keep @set off the PMU: those of the same thread, or all of them
 * if @set is CPU-wide. The caller holds no set's mutex.
 */
void papi_parking_make_way(const struct papi_set *set);

#endif
