// SPDX-License-Identifier: BSD-3-Clause
/* The names of the quantities. Result files contain these names, so they must not change. */
#include "quantity.h"
#include "tool.h"

const char *const fp_kind_names[] = { "add", "multiply", "divide", "sqrt", "fma" };
const char *const precision_names[] = { "single", "double" };
const char *const width_names[] = { "scalar", "128-bit", "256-bit", "512-bit", "SVE" };

static const char *names[NR_QUANTITIES] = {
	[INSTRUCTIONS] = "instructions",
	[TAKEN_CONDITIONALS] = "taken",
	[UNTAKEN_CONDITIONALS] = "untaken",
	[JUMPS] = "jumps",
	[INDIRECT_JUMPS] = "indirect_jumps",
	[CALLS] = "calls",
	[RETURNS] = "returns",
	[MISPREDICTIONS] = "mispredictions",
	[LOADS] = "loads",
	[STORES] = "stores",
	[NOPS] = "nops",
	[MULTIPLIES] = "multiplies",
	[DIVIDES] = "divides",
	[NANOSECONDS] = "nanoseconds",
};

/* Fill in the names of the cache misses and the floating-point instructions. */
static void generate_names(void)
{
	for (int level = 0; level < NR_MISS_LEVELS; level++) {
		names[LOAD_MISSES + level] = format_text("l%d_load_misses", level + 1);
		names[STORE_MISSES + level] = format_text("l%d_store_misses", level + 1);
		names[CODE_MISSES + level] = format_text("l%d_code_misses", level + 1);
	}
	for (int quantity = FP_INSTRUCTIONS; quantity < NR_QUANTITIES; quantity++) {
		struct fp_class class = fp_class(quantity);

		names[quantity] =
			format_text("%s %s %s", width_names[class.width],
				    precision_names[class.precision], fp_kind_names[class.kind]);
	}
}

const char *quantity_name(int quantity)
{
	if (!names[quantity])
		generate_names();
	return names[quantity];
}

int find_quantity(const char *name)
{
	for (int quantity = 0; quantity < NR_QUANTITIES; quantity++)
		if (!strcmp(quantity_name(quantity), name))
			return quantity;
	return -1;
}
