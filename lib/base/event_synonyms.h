/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The kernel's generic events have several names each, such as cycles, perf::CPU-CYCLES and
 * PERF_COUNT_HW_CPU_CYCLES. The tools use this file too, so it calls nothing else of the library.
 */
#ifndef PAPI_BASE_EVENT_SYNONYMS_H
#define PAPI_BASE_EVENT_SYNONYMS_H

#include <stddef.h>

/* Returns the usual name, such as "CYCLES", for the @length bytes at @name; or NULL. */
const char *papi_usual_generic_name(const char *name, size_t length);

/*
 * The same for a whole name, which may have the prefixes "perf_event:::" and "perf::". The result is
 * the same pointer for all names of one event.
 */
const char *papi_generic_event_of(const char *name);

/* Returns what follows @prefix in @name, whatever its letter case; or @name if it has no @prefix. */
const char *papi_without_prefix(const char *name, const char *prefix);

#endif
