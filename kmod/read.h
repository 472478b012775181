/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading the counts and times of a whole set from the perf core. */
#ifndef PAPI_READ_H
#define PAPI_READ_H

struct papi_set;
struct papi_value;

/*
 * Fill in the count and the two times of each counter's entry in @values. The caller holds the
 * set's mutex.
 */
void papi_read_counts(struct papi_set *set, struct papi_value *values);

#endif
