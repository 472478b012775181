/* SPDX-License-Identifier: BSD-3-Clause */
/* Whether the library is initialised, and the generation, which shows that saved state is stale. */
#ifndef PAPI_BASE_STATE_H
#define PAPI_BASE_STATE_H

#include <stdbool.h>

#include "compiler.h"

/* The largest page size. Data that is aligned and sized to it shares no page with other data. */
#define WHOLE_PAGES __attribute__((aligned(65536)))

/* This page has MADV_WIPEONFORK, so the kernel zeroes it in a child; see sets/fork.h. */
struct generation_page {
	unsigned int generation;
} WHOLE_PAGES;

extern library_local struct generation_page papi_generation_page;

/*
 * A number that changes at each shutdown and each fork. Code that keeps an event set's handle,
 * an event code or a thread record stores the generation with it, and compares the two before
 * each use. It is 0 before the first init, and in a child that has not yet dropped its parent's
 * sets. Needs no lock, and is async-signal-safe.
 */
static inline unsigned int papi_generation(void)
{
	return READ_ONCE(papi_generation_page.generation);
}

/* PAPI_NOT_INITED, PAPI_LOW_LEVEL_INITED or PAPI_HIGH_LEVEL_INITED. Needs no lock. */
int papi_init_level(void);

/*
 * Take the library lock and return PAPI_OK. Before init, fail with PAPI_ENOINIT and do not hold the
 * lock.
 */
int papi_enter(void);

/* The remaining functions need the library lock. */
void papi_set_init_level(int level);

/* Begin the next generation. Returns the one that ends: in a new child, the parent's. */
unsigned int papi_next_generation(void);

#endif
