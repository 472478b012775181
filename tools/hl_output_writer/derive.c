// SPDX-License-Identifier: BSD-3-Clause
/* The formulas of upstream's derived notation: seconds, IPC and floating-point rates. */
#include <math.h>

#include "derive.h"
#include "tool.h"

const struct derivation derivations[] = {
	{ REAL_TIME, "real_time_nsec", BY_NSEC_PER_SECOND },
	{ "CPU time in s", "perf::TASK-CLOCK", BY_NSEC_PER_SECOND },
	{ "IPC", "PAPI_TOT_INS", BY_CYCLES },
	{ "MFLIPS/s", "PAPI_FP_INS", BY_MICROSECONDS },
	{ "Single precision vector/SIMD instructions rate in M/s", "PAPI_VEC_SP", BY_MICROSECONDS },
	{ "Double precision vector/SIMD instructions rate in M/s", "PAPI_VEC_DP", BY_MICROSECONDS },
	{ "MFLOPS/s", "PAPI_FP_OPS", BY_MICROSECONDS },
	{ "Single precision MFLOPS/s", "PAPI_SP_OPS", BY_MICROSECONDS },
	{ "Double precision MFLOPS/s", "PAPI_DP_OPS", BY_MICROSECONDS },
	{ 0 },
};

const char *divisor_field(const struct derivation *derivation)
{
	if (derivation->divisor == BY_NSEC_PER_SECOND)
		return NULL;
	return derivation->divisor == BY_CYCLES ? "PAPI_TOT_CYC" : "real_time_nsec";
}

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
	if (derivation->divisor == BY_NSEC_PER_SECOND)
		return two_decimals((double)value / 1e9);
	if (derivation->divisor == BY_CYCLES)
		return two_decimals((double)value / (double)divisor);
	/* Upstream divides by the time rounded to 0.01 s, which is far off for a short region. */
	return two_decimals((double)value / 1e6 / ((double)divisor / 1e9));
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
