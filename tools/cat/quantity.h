/* SPDX-License-Identifier: BSD-3-Clause */
/* What is known of a loop. An event is explained as a weighted sum of these. */
#ifndef PAPI_CAT_QUANTITY_H
#define PAPI_CAT_QUANTITY_H

enum fp_kind {
	FP_ADD, /* and subtract */
	FP_MULTIPLY,
	FP_DIVIDE,
	FP_SQRT,
	FP_FMA,
	NR_FP_KINDS
};

enum precision {
	SINGLE,
	DOUBLE,
	NR_PRECISIONS
};

enum width {
	SCALAR,
	BITS_128,
	BITS_256,
	BITS_512,
	SVE,
	NR_WIDTHS
};

/* Misses are predicted for this many levels of cache. */
#define NR_MISS_LEVELS 3

enum quantity {
	INSTRUCTIONS,
	TAKEN_CONDITIONALS,
	UNTAKEN_CONDITIONALS,
	JUMPS,
	INDIRECT_JUMPS,
	CALLS,
	RETURNS,
	MISPREDICTIONS,
	LOADS,
	STORES,
	NOPS,
	MULTIPLIES,
	DIVIDES,
	NANOSECONDS, /* the only one that is measured */
	LOAD_MISSES,
	STORE_MISSES = LOAD_MISSES + NR_MISS_LEVELS,
	CODE_MISSES = STORE_MISSES + NR_MISS_LEVELS,
	FP_INSTRUCTIONS = CODE_MISSES + NR_MISS_LEVELS,
	NR_QUANTITIES = FP_INSTRUCTIONS + NR_FP_KINDS * NR_PRECISIONS * NR_WIDTHS
};

static inline int fp_quantity(enum fp_kind kind, enum precision precision, enum width width)
{
	return FP_INSTRUCTIONS + (kind * NR_PRECISIONS + precision) * NR_WIDTHS + width;
}

struct fp_class {
	enum fp_kind kind;
	enum precision precision;
	enum width width;
};

static inline struct fp_class fp_class(int quantity)
{
	int index = quantity - FP_INSTRUCTIONS;

	return (struct fp_class){ index / NR_WIDTHS / NR_PRECISIONS,
				  index / NR_WIDTHS % NR_PRECISIONS, index % NR_WIDTHS };
}

extern const char *const fp_kind_names[NR_FP_KINDS];
extern const char *const precision_names[NR_PRECISIONS];
extern const char *const width_names[NR_WIDTHS];

/* As files spell it. */
const char *quantity_name(int quantity);
/* -1 if there is none. */
int find_quantity(const char *name);

#endif
