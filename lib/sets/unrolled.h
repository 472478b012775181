/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Most sets have a few events, each of which is one slot of the counter page. For such sets, start,
 * stop, read and reset are compiled once for each number of events, so that they contain no loop.
 * The macros here generate those functions and the tables that select them.
 */
#ifndef PAPI_SETS_UNROLLED_H
#define PAPI_SETS_UNROLLED_H

#include <papi_ext.h>

#define MAX_UNROLLED PAPIX_MAX_INLINE
#define UNROLL PAPIX_UNROLL

/* clang-format off */
#define FOR_EACH_UNROLLED(DO) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7) DO(8)

/*
 * Initialises a table of functions that is indexed by a set's layout.nr_unrolled. Entry 0,
 * name_any(), serves the sets that are not unrolled.
 */
#define BY_SIZE(name) \
	{ name##_any, name##_1, name##_2, name##_3, name##_4, name##_5, name##_6, name##_7, name##_8 }
/* clang-format on */

#endif
