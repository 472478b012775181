/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether a set's counters can all be on the PMU at once. */
#ifndef PAPI_FIT_H
#define PAPI_FIT_H

struct papi_counter;
struct papi_set;

/* @added is about to be appended to @set. Returns 0 if it fits, else -ENOSPC or -ENOMEM. */
int papi_fit_check(struct papi_set *set, struct papi_counter *added);

/*
 * Sets the fits_beside of the counters of a flexible set on a thread, unless that has been done
 * since the set last changed. The caller holds the set's mutex.
 */
void papi_fit_try_beside_background(struct papi_set *set);

#endif
