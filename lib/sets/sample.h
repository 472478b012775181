/* SPDX-License-Identifier: BSD-3-Clause */
/* Taking samples from a set's ring. */
#ifndef PAPI_SETS_SAMPLE_H
#define PAPI_SETS_SAMPLE_H

#include "eventset.h"

/*
 * Take the oldest sample, and set @sample->event to the position of its member. Returns false if
 * the ring is empty, or if another caller is taking a sample at this moment. Async-signal-safe.
 */
bool papi_set_take_sample(struct eventset *set, PAPIX_sample_t *sample);

/* The position of the armed member that uses @counter, or -1. Async-signal-safe. */
int papi_set_armed_member(const struct eventset *set, int counter);

#endif
