/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The usual set has a few events, each a slot of the counter page. Its calls are
 * compiled once for each such number, with nothing in them that can be spared.
 */
#ifndef PAPI_SETS_UNROLLED_H
#define PAPI_SETS_UNROLLED_H

#include <papi_ext.h>

#define MAX_UNROLLED PAPIX_MAX_INLINE
#define UNROLL PAPIX_UNROLL

/* clang-format off */
#define FOR_EACH_UNROLLED(DO) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7) DO(8)

/* Initialises a table indexed by a set's nr_unrolled, in which 0 stands for any other set. */
#define BY_SIZE(name) \
	{ name##_any, name##_1, name##_2, name##_3, name##_4, name##_5, name##_6, name##_7, name##_8 }
/* clang-format on */

#endif
