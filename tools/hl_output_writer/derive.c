// SPDX-License-Identifier: BSD-3-Clause
/* The keys of upstream's derived notation, and their formulas for the library's engine. */
#include <math.h>

#include "derive.h"
#include "tool.h"

#define SECONDS NULL, "value / 1e9"
/* Upstream divides by the time rounded to 0.01 s, which is far off for a short region. */
#define MILLIONS_PER_SECOND "real_time_nsec", "value / 1e6 / (divisor / 1e9)"

const struct derivation derivations[] = {
	{ REAL_TIME, "real_time_nsec", SECONDS },
	{ "CPU time in s", "perf::TASK-CLOCK", SECONDS },
	{ IPC, "PAPI_TOT_INS", "PAPI_TOT_CYC", "value / divisor" },
	{ "MFLIPS/s", "PAPI_FP_INS", MILLIONS_PER_SECOND },
	{ "Single precision vector/SIMD instructions rate in M/s", "PAPI_VEC_SP",
	  MILLIONS_PER_SECOND },
	{ "Double precision vector/SIMD instructions rate in M/s", "PAPI_VEC_DP",
	  MILLIONS_PER_SECOND },
	{ "MFLOPS/s", "PAPI_FP_OPS", MILLIONS_PER_SECOND },
	{ "Single precision MFLOPS/s", "PAPI_SP_OPS", MILLIONS_PER_SECOND },
	{ "Double precision MFLOPS/s", "PAPI_DP_OPS", MILLIONS_PER_SECOND },
	{ 0 },
};

/*
 * Round as Python's round() does, by the exact value: 2.675 is stored as 2.67499... and gives 2.67.
 */
static double two_decimals(double number)
{
	char *text = format_text("%.2f", number);

	number = strtod(text, NULL);
	free(text);
	return number;
}

double derive(const struct derivation *derivation, long double value, long double divisor)
{
	static const char *const names[] = { "value", "divisor" };
	static PAPIX_formula_t *formulas[ARRAY_SIZE(derivations)];
	PAPIX_formula_t **formula = &formulas[derivation - derivations];
	const double counts[] = { (double)value, (double)divisor };

	if (!*formula)
		check(PAPIX_formula_create(formula, derivation->formula, names, ARRAY_SIZE(names)),
		      "cannot compute a derived value");
	return two_decimals(PAPIX_formula_value(*formula, counts, NAN));
}

bool is_replaced(const char *name, bool has_ipc)
{
	if (!strcmp(name, "PAPI_TOT_INS") || !strcmp(name, "PAPI_TOT_CYC"))
		return has_ipc;
	for (const struct derivation *derivation = derivations; derivation->label; derivation++) {
		if (!strcmp(name, derivation->field))
			return true;
	}
	return !strcmp(name, "cycles");
}
