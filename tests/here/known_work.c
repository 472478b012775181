// SPDX-License-Identifier: BSD-3-Clause
/*
 * Presets against loops whose work is known. x86 counts an interrupt as an instruction and a branch,
 * and many of Arm's events include operations that were executed but not retired.
 */
#include "here.h"

#define TURNS 2000000
#define EIGHT_TIMES(statement) \
	do {                   \
		statement;     \
		statement;     \
		statement;     \
		statement;     \
		statement;     \
		statement;     \
		statement;     \
		statement;     \
	} while (0)

/* The variables are volatile, so the compiler can neither merge operations nor vectorise them. */
static volatile double real = 1, real_step = 0.5;
static volatile float single = 1, single_step = 0.5F;
static volatile long word;

static void add_doubles(unsigned long count)
{
	for (; count; count -= 8)
		EIGHT_TIMES(real = real + real_step);
}

static void multiply_floats(unsigned long count)
{
	volatile float product;

	for (; count; count -= 8)
		EIGHT_TIMES(product = single * single_step);
	(void)product;
}

static void load(unsigned long count)
{
	for (; count; count -= 8)
		EIGHT_TIMES((void)word);
}

static void store(unsigned long count)
{
	for (; count; count -= 8)
		EIGHT_TIMES(word = 0);
}

/* No predictor can know the generator's next bit. The asm keeps the branch from being removed. */
static void branch_at_random(unsigned long count)
{
	static uint64_t state = 1;

	while (count--) {
		state = state * 6364136223846793005ULL + 1;
		if (state >> 63)
			__asm__ volatile("nop");
	}
}

void check_known_work(void)
{
	static const struct {
		const char *check;
		int code;
		work_fn *work;
		double low, high;
	} checks[] = {
		{ "PAPI_TOT_INS for each turn of a loop of 2", PAPI_TOT_INS, spin, 1.998, 2.002 },
		{ "PAPI_TOT_CYC for each turn", PAPI_TOT_CYC, spin, 0.4, 8 },
		{ "PAPI_BR_INS for each turn", PAPI_BR_INS, spin, 0.99, 1.01 },
		{ "PAPI_BR_CN for each turn", PAPI_BR_CN, spin, 0.99, 1.01 },
		{ "PAPI_BR_TKN for each turn", PAPI_BR_TKN, spin, 0.99, 1.01 },
		{ "PAPI_BR_MSP for each turn", PAPI_BR_MSP, spin, 0, 0.01 },
		{ "PAPI_BR_MSP for each random branch", PAPI_BR_MSP, branch_at_random, 0.4, 0.65 },
		{ "PAPI_LD_INS for each load", PAPI_LD_INS, load, 0.95, 1.1 },
		{ "PAPI_SR_INS for each store", PAPI_SR_INS, store, 0.95, 1.1 },
		{ "PAPI_DP_OPS for each sum of doubles", PAPI_DP_OPS, add_doubles, 0.98, 1.05 },
		{ "PAPI_FP_OPS for each sum of doubles", PAPI_FP_OPS, add_doubles, 0.98, 1.05 },
		{ "PAPI_SP_OPS for each product of floats", PAPI_SP_OPS, multiply_floats, 0.98,
		  1.05 },
		{ "PAPI_FP_OPS for each turn of an integer loop", PAPI_FP_OPS, spin, 0, 0.001 },
	};

	for (int i = 0; i < NR_OF(checks); i++)
		expect_count(checks[i].check, checks[i].code, checks[i].work, TURNS, checks[i].low,
			     checks[i].high);
}
