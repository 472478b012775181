/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Opening and closing the counters that a set's members need. The caller holds the library lock,
 * and the set is idle and unpublished.
 */
#ifndef PAPI_SETS_BUILD_COUNTERS_H
#define PAPI_SETS_BUILD_COUNTERS_H

#include "eventset.h"

/* Open new counters for the present members and options. On failure the old counters stay. */
int papi_set_rebuild(struct eventset *set);

/*
 * A cheaper papi_set_rebuild() for when the only change is new last members. On failure the set
 * may be left without counters, which the next start then opens.
 */
int papi_set_extend(struct eventset *set);

/*
 * Have living threads or processes inherited the set's counters? New counters would not count
 * those children. Returns 1, 0 or an error code.
 */
int papi_set_has_children(struct eventset *set);

/* Fail with PAPI_ECLOST if there are such children, after a short wait for any that are exiting. */
int papi_set_check_childless(struct eventset *set);

/* Close the counters; the next start opens new ones. Unlike a rebuild, this cannot fail. */
void papi_set_drop_counters(struct eventset *set);

#endif
