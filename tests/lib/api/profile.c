// SPDX-License-Identifier: BSD-3-Clause
/* Profile flags and bucket widths, on page faults. A scale of 2 at offset 0 takes every address. */
#include "check.h"

#define FAULTS "perf::PAGE-FAULTS"

/* Returns the number of overflows. */
static long long profile_faults(void *bucket, size_t size, int flags, int nr_faults)
{
	int set = set_of(FAULTS), status;
	long long count;

	assert_ok(PAPI_profil(bucket, size, NULL, 2, set, code_of(FAULTS), 2, flags));
	assert_ok(PAPI_state(set, &status));
	assert_int_equal(status, PAPI_STOPPED | PAPI_OVERFLOWING | PAPI_PROFILING);
	assert_ok(PAPI_start(set));
	fault_pages(nr_faults);
	assert_ok(PAPI_stop(set, &count));
	assert_ok(PAPI_cleanup_eventset(set));
	return count / 2;
}

static void each_width_adds_to_its_bucket_and_saturates(void **state)
{
	uint16_t narrow[2] = { 5, 7 };
	uint32_t medium[2] = { 70000, 7 };
	uint64_t wide[2] = { 1ULL << 40, 7 };
	long long overflows;

	overflows = profile_faults(narrow, sizeof(narrow[0]), PAPI_PROFIL_POSIX, 200);
	assert_int_equal(narrow[0], 5 + overflows);
	overflows = profile_faults(medium, sizeof(medium[0]), PAPI_PROFIL_BUCKET_32, 200);
	assert_int_equal(medium[0], 70000 + overflows);
	overflows = profile_faults(wide, sizeof(wide[0]), PAPI_PROFIL_BUCKET_64, 200);
	assert_int_equal(wide[0], (1ULL << 40) + overflows);

	narrow[0] = UINT16_MAX - 3;
	medium[0] = UINT32_MAX - 3;
	wide[0] = UINT64_MAX - 3;
	profile_faults(narrow, sizeof(narrow[0]), PAPI_PROFIL_BUCKET_16, 20);
	profile_faults(medium, sizeof(medium[0]), PAPI_PROFIL_BUCKET_32, 20);
	profile_faults(wide, sizeof(wide[0]), PAPI_PROFIL_BUCKET_64, 20);
	assert_true(narrow[0] == UINT16_MAX && medium[0] == UINT32_MAX && wide[0] == UINT64_MAX);
	assert_true(narrow[1] == 7 && medium[1] == 7 && wide[1] == 7);
}

/* The margins are over six standard deviations. */
static void random_and_compress_drop_their_shares(void **state)
{
	uint16_t bucket = 0;
	long long overflows = profile_faults(&bucket, sizeof(bucket), PAPI_PROFIL_RANDOM, 2000);

	assert_between(bucket, 0.66 * overflows, 0.84 * overflows);
	bucket = 49152;
	overflows = profile_faults(&bucket, sizeof(bucket), PAPI_PROFIL_COMPRESS, 2000);
	assert_between(bucket - 49152, 0.16 * overflows, 0.34 * overflows);
}

static void weights_follow_the_overshoot(void **state)
{
	int set = set_of("perf::TASK-CLOCK");
	uint32_t bucket = 0;
	long long overflows;

	/* An interrupt comes on time. */
	overflows = profile_faults(&bucket, sizeof(bucket),
				   PAPI_PROFIL_WEIGHTED | PAPI_PROFIL_BUCKET_32, 200);
	assert_int_equal(bucket, overflows);

	/* The timer comes millions of thresholds late. */
	bucket = 0;
	assert_ok(PAPI_profil(&bucket, sizeof(bucket), NULL, 2, set, code_of("perf::TASK-CLOCK"), 3,
			      PAPI_PROFIL_WEIGHTED | PAPI_PROFIL_BUCKET_32 | PAPI_PROFIL_FORCE_SW));
	assert_ok(PAPI_start(set));
	burn_ms(100);
	assert_ok(PAPI_stop(set, NULL));
	assert_true(bucket > 0 && bucket % 255 == 0);
}

static void the_catch_all_bin_has_one_bucket_of_any_width(void **state)
{
	uint16_t narrow[2] = { 0, 7 };
	uint64_t wide[2] = { UINT32_MAX, 7 };
	long long overflows = profile_faults(narrow, 1, PAPI_PROFIL_BUCKET_16, 200);

	assert_true(overflows >= 100);
	assert_int_equal(narrow[0], overflows);
	overflows = profile_faults(wide, 1, PAPI_PROFIL_BUCKET_64, 200);
	assert_int_equal(wide[0], UINT32_MAX + overflows);
	assert_true(narrow[1] == 7 && wide[1] == 7);
}

/* No code lies at the top of the address space, so every sample is left to the catch-all bin. */
static void sprofil_takes_the_catch_all_bin_and_empty_regions(void **state)
{
	uint16_t unused[4] = { 0 }, rest = 0;
	PAPI_sprofil_t regions[] = {
		{ NULL, 0, (vptr_t)4096, 65536 },
		{ unused, sizeof(unused), (vptr_t)(UINTPTR_MAX - 4095), 65536 },
		{ unused, 1, (vptr_t)8192, 65536 },
		{ &rest, 1, NULL, 2 },
	};
	int set = set_of(FAULTS);
	long long count;

	assert_ok(PAPI_sprofil(regions, NR_OF(regions), set, code_of(FAULTS), 2, 0));
	assert_ok(PAPI_start(set));
	fault_pages(200);
	assert_ok(PAPI_stop(set, &count));
	assert_int_equal(rest, count / 2);
	assert_memory_equal(unused, (uint16_t[4]){ 0 }, sizeof(unused));
}

static void bad_profiles_are_refused(void **state)
{
	int set = set_of(FAULTS), code = code_of(FAULTS), status;
	uint64_t bucket;

#define PROFILE(buffer, size, scale, flags) \
	PAPI_profil(buffer, size, NULL, scale, set, code, 5, flags)
	assert_code(PROFILE(NULL, 8, 2, 0), PAPI_EINVAL);
	assert_code(PROFILE(&bucket, 4, 2, PAPI_PROFIL_BUCKET_64), PAPI_EINVAL);
	assert_code(PROFILE(&bucket, 8, 1, 0), PAPI_EINVAL);
	assert_code(PROFILE(&bucket, 8, 65537, 0), PAPI_EINVAL);
	assert_code(PROFILE(&bucket, 8, 2, PAPI_PROFIL_BUCKET_16 | PAPI_PROFIL_BUCKET_32),
		    PAPI_EINVAL);
	assert_code(PROFILE(&bucket, 8, 2, 0x1000), PAPI_EINVAL);
	assert_code(PAPI_sprofil(NULL, 0, set, code, 5, 0), PAPI_EINVAL);
	assert_ok(PROFILE(&bucket, 8, 131072, 0));
	assert_ok(PAPI_profil(NULL, 0, NULL, 0, set, code, 0, 0));
	assert_ok(PAPI_state(set, &status));
	assert_int_equal(status, PAPI_STOPPED);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		papi_test(each_width_adds_to_its_bucket_and_saturates),
		papi_test(random_and_compress_drop_their_shares),
		papi_test(weights_follow_the_overshoot),
		papi_test(the_catch_all_bin_has_one_bucket_of_any_width),
		papi_test(sprofil_takes_the_catch_all_bin_and_empty_regions),
		papi_test(bad_profiles_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
