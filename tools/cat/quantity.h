/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The quantities that are known for each benchmark loop: its instructions, branches, loads, cache
 * misses and so on. papi analyze explains an event as a weighted sum of these quantities.
 */
#ifndef PAPI_CAT_QUANTITY_H
#define PAPI_CAT_QUANTITY_H

enum fp_kind {
	FP_ADD, /* includes subtraction */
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
	NANOSECONDS, /* measured; all other quantities are predicted */
	/* Each kind of miss has NR_MISS_LEVELS consecutive entries, L1 first. */
	LOAD_MISSES,
	STORE_MISSES = LOAD_MISSES + NR_MISS_LEVELS,
	CODE_MISSES = STORE_MISSES + NR_MISS_LEVELS,
	/* One entry for each kind, precision and width; see fp_quantity(). */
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

/* The inverse of fp_quantity(). */
static inline struct fp_class fp_class(int quantity)
{
	int index = quantity - FP_INSTRUCTIONS;

	return (struct fp_class){ index / NR_WIDTHS / NR_PRECISIONS,
				  index / NR_WIDTHS % NR_PRECISIONS, index % NR_WIDTHS };
}

extern const char *const fp_kind_names[NR_FP_KINDS];
extern const char *const precision_names[NR_PRECISIONS];
extern const char *const width_names[NR_WIDTHS];

/* The name that stands for @quantity in the result files. */
const char *quantity_name(int quantity);
/* Returns the quantity called @name, or -1. */
int find_quantity(const char *name);

#endif
