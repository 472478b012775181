/* SPDX-License-Identifier: BSD-3-Clause */
/* The queue of a set's samples. */
#ifndef PAPI_SETS_SAMPLE_H
#define PAPI_SETS_SAMPLE_H

#include "eventset.h"

/*
 * Take the oldest, naming its member in @sample->event. False if there is none,
 * or if someone else is taking one. Safe in a handler.
 */
bool papi_set_take_sample(struct eventset *set, PAPIX_sample_t *sample);

#endif
