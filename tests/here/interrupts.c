// SPDX-License-Identifier: BSD-3-Clause
/* Overflow handlers, and precise samples. */
#include "here.h"

/* Large enough for a kernel that has lowered its sampling limit to 4,000 a second. */
#define THRESHOLD 4000000
#define NR_OVERFLOWS 50
/* Half a threshold more, so that the last overflow does not race with the stop. */
#define TURNS ((NR_OVERFLOWS * (long)THRESHOLD + THRESHOLD / 2) / 2)

static volatile int nr_calls, nr_calls_in_loop;

static void on_overflow(int set, void *address, long long vector, void *context)
{
	nr_calls++;
	nr_calls_in_loop += is_in_spin((uintptr_t)address);
}

static int run_loop(int set, long long *count)
{
	int err = PAPI_start(set);

	spin(TURNS);
	return err ?: PAPI_stop(set, count);
}

static void check_overflow(void)
{
	const char *check = "calls of an overflow handler";
	int set = set_for(check, PAPI_TOT_INS);
	long long count;

	if (set == PAPI_NULL)
		return;
	if (!has_failed(check, PAPI_overflow(set, PAPI_TOT_INS, THRESHOLD, 0, on_overflow) ?:
				       run_loop(set, &count))) {
		expect_between(check, nr_calls, NR_OVERFLOWS, NR_OVERFLOWS);
		expect_between("the share of those calls with an address in the loop",
			       (double)nr_calls_in_loop / nr_calls, 0.9, 1);
	}
	drop_set(set);
}

static void expect_precise_samples(const char *check, int set)
{
	int nr_samples = 0, nr_in_loop = 0, err;
	PAPIX_sample_t sample;
	long long cycles;

	if (has_failed(check, run_loop(set, &cycles)))
		return;
	while ((err = PAPIX_read_samples(set, &sample, sizeof(sample), 1)) > 0) {
		nr_samples++;
		nr_in_loop += is_in_spin(sample.address);
	}
	if (has_failed(check, err))
		return;
	/* IBS drops the sample of an operation that does not retire. */
	expect_between(check, nr_samples / ((double)cycles / THRESHOLD), 0.7, 1.1);
	expect_between("the share of those samples with an address in the loop",
		       (double)nr_in_loop / nr_samples, 0.9, 1);
}

static void check_precise_samples(void)
{
	const char *check = "precise samples for each period of cycles";
	PAPIX_sampling_t sampling = { .period = THRESHOLD,
				      .precision = PAPIX_PRECISION_BEST_EFFORT };
	int set = set_for(check, PAPI_TOT_CYC);

	if (set == PAPI_NULL)
		return;
	if (!has_failed(check, PAPIX_sample(set, PAPI_TOT_CYC, &sampling, sizeof(sampling)))) {
		if (sampling.precision)
			expect_precise_samples(check, set);
		else
			skip_check(
				check,
				"they need PEBS or IBS, and IBS needs Linux 6.2 and the module or perf_event_paranoid 1");
	}
	drop_set(set);
}

void check_interrupts(void)
{
	check_overflow();
	check_precise_samples();
}
