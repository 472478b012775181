/* SPDX-License-Identifier: BSD-3-Clause */
/* The recorders of this process, in the order in which their threads began a first region. */
#ifndef PAPI_API_HIGH_LEVEL_RECORDER_LIST_H
#define PAPI_API_HIGH_LEVEL_RECORDER_LIST_H

#include "recorder.h"

/* Give @recorder its number, and add it at the end. The caller holds the library lock. */
void papi_recorders_add(struct recorder *recorder);

/* In a forked child, start an empty list; else do nothing. The caller holds the library lock. */
void papi_recorders_leave_parent(void);

/* The recorder after @recorder, or the first for NULL. NULL ends the list. Needs no lock. */
struct recorder *papi_recorder_next(const struct recorder *recorder);

#endif
