/* SPDX-License-Identifier: BSD-3-Clause */
/* What the other files need of read.c, which explains how a set is read. */
#ifndef PAPI_SETS_READ_H
#define PAPI_SETS_READ_H

#include "eventset.h"

/*
 * After a change of the set's layout: put the reader for the owner's fast path in the set's entry
 * of the handle table. The caller holds the library lock, and the set is unpublished.
 */
void papi_set_choose_reader(struct eventset *set);

/* How the calling thread reads the set's counters. read_own may use rdpmc, and is for the owner. */
static inline read_fn *papi_set_reader(const struct eventset *set)
{
	return READ_ONCE(set->owner.pointer) == thread_pointer() ? set->layout.read_own :
								   set->counters->read;
}

/* Is the member's latest value the bit pattern of a double? Async-signal-safe. */
bool papi_member_holds_double(const struct eventset *set, const struct member *member);

#endif
