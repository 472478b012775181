// SPDX-License-Identifier: BSD-3-Clause
/* The reader of papi record's files, on whole, cut and damaged ones. */
#include <stdio.h>
#include <string.h>

#include "check.h"
#include "profile/recording.h"

#define FIXTURE "tests/fixtures/recording_v1.data"
#define START "papi-recording\t1\nevent\tE\t\t1\t0\tperf\nobject\t/o\tab\t1\t1\nprocess\t7\tp\n"
#define START_2                                                             \
	"papi-recording\t2\ncontents\t1\t1\t0\nevent\tE\t\t7\t0\tperf\t0\n" \
	"object\t/o\tab\t1\t1\nprocess\t7\tp\n"

static struct recording recording;
static char fixture[8192];
static size_t fixture_size;

static struct recorded_sample last_sample;

static void keep_sample(void *data, const struct recording *so_far,
			const struct recorded_sample *sample)
{
	last_sample = *sample;
}

static bool read_bytes(const char *bytes, size_t size)
{
	FILE *stream = fmemopen((void *)bytes, size, "r");
	bool is_sound;

	free_recording(&recording);
	is_sound = read_recording(stream, &recording, &(struct sample_sink){ .take = keep_sample });
	fclose(stream);
	return is_sound;
}

static void assert_refused(const char *text, const char *reason)
{
	assert_false(read_bytes(text, strlen(text)));
	if (!strstr(recording.error, reason))
		fail_msg("\"%s\" lacks \"%s\"", recording.error, reason);
}

static int load_fixture(void **state)
{
	FILE *stream = fopen(FIXTURE, "r");

	if (!stream)
		return -1;
	fixture_size = fread(fixture, 1, sizeof(fixture) - 1, stream);
	return fclose(stream);
}

static void any_cut_after_the_event_opens(void **state)
{
	size_t first = strchr(strstr(fixture, "\nevent\t") + 1, '\n') + 1 - fixture, samples = 0;

	for (size_t size = 1; size <= fixture_size; size++) {
		assert_int_equal(read_bytes(fixture, size), size >= first);
		assert_int_equal(recording.complete, size == fixture_size);
		assert_in_range(recording.nr_samples, samples, samples + 1);
		samples = recording.nr_samples;
	}
	assert_int_equal(samples, 34);
}

/* A change in the last line can only make it look like a cut. */
static void no_changed_byte_passes_for_whole(void **state)
{
	size_t last_line = fixture_size - strlen("\ncheck\t01234567\n");

	for (size_t at = 0; at < fixture_size; at++) {
		bool is_sound;

		fixture[at] ^= 1;
		is_sound = read_bytes(fixture, fixture_size);
		fixture[at] ^= 1;
		assert_true(!is_sound || (at >= last_line && !recording.complete));
	}
}

static void later_additions_are_skipped(void **state)
{
	static const char text[] = START "stack\t1\t2\nsample\t3000000\t0\t8\t0\tfF\t0\t0\tmore\n";

	assert_true(read_bytes(text, strlen(text)));
	assert_int_equal(recording.nr_samples, 1);
	assert_int_equal(last_sample.nanoseconds, 3000000);
	assert_int_equal(last_sample.tid, 8);
	assert_int_equal(last_sample.address, 0xff);
}

static void each_fault_is_named(void **state)
{
	assert_refused("PERFILE2", "not a recording");
	assert_refused("papi-recording\t3\n", "version 3");
	assert_refused("papi-recording\t1\n", "before it says what was sampled");
	assert_refused(START "sample\t1\t0\n", "line 5 has too few fields");
	assert_refused(START "sample\t1\t1\t8\t0\tff\n", "no earlier line");
	assert_refused(START "sample\t1\t0\t8\t1\tff\n", "no earlier line");
	assert_refused(START "sample\t-1\t0\t8\t0\tff\n", "should be a number");
	assert_refused(START "losses\t9223372036854775808\t0\n", "too large");
	assert_refused(START "note\t%4\n", "bad % escape");
	assert_refused(START "note\t%00\n", "bad % escape");
	assert_refused(START "note\ta\r\n", "not text");
	assert_refused(START "object\t/o\t../../x\t1\t1\n", "bad build ID");
	assert_refused(START "event\tF\t\t1\t0\tperf\n", "one event too many");
	assert_refused(START "function\t1\t10\t8\tf\n", "no earlier line");
	assert_refused(START "function\t0\t10\t8\t\n", "without a name");
	assert_refused(START "run\tid\t2147483648\t1\th\t\t0\n", "too large");
	assert_refused(START "check\t0\n", "checksum");

	fixture[fixture_size] = 'x';
	assert_refused(fixture, "more follows");
	fixture[fixture_size] = '\0';
}

static void version_2_has_periods_callers_and_accesses(void **state)
{
	static const char text[] =
		START_2 "frame\t1\t0\t10\nframe\t3\t0\t20\ndata\theap\th\t\t0\n"
			"sample\t1\t0\t8\t0\tff\t0\t0\t0\t0\t0\n"
			"sample\t2\t0\t8\t0\tff\t0\t38\t0\t9\t4\t1000\t250\t42\t0\n";

	assert_true(read_bytes(text, strlen(text)));
	assert_int_equal(recording.events[0].sum_of_periods, 7 + 9);
	assert_int_equal(recording.frames[last_sample.caller - FIRST_FRAME].address, 0x20);
	assert_int_equal(recording.frames[0].caller, STACK_TOO_DEEP);
	assert_int_equal(last_sample.latency, 250);
	assert_int_equal(last_sample.source, 0x42);
}

static void each_fault_of_version_2_is_named(void **state)
{
	static char deep[32 * MAX_STACK_DEPTH] = START_2 "frame\t0\t0\t1\n";
	char *end = strchr(deep, '\0');

	assert_refused(START_2 "frame\t3\t0\t10\n", "no earlier line");
	assert_refused(START_2 "frame\t0\t1\t10\n", "no earlier line");
	assert_refused(START_2 "sample\t1\t0\t8\t0\tff\t0\t0\t1\t0\t0\n", "no earlier line");
	assert_refused(START_2 "sample\t1\t0\t8\t0\tff\t0\t0\t0\t0\t3\n", "no earlier line");
	assert_refused(START_2 "sample\t1\t0\t8\t0\tff\t0\t8\t0\t0\t0\t1\t1\t1\t0\n",
		       "no earlier line");
	assert_refused(START_2 "count\t1\t1\t1\n", "no earlier line");
	assert_refused(START_2 "losses\t1\t0\t2\n", "too large");
	assert_refused(START_2 "contents\t3\t0\t0\n", "too large");
	assert_refused(START_2 "sample\t1\t0\t8\t0\tff\t0\t0\t0\t0\t0\nevent\tF\t\t1\t0\tperf\t0\n",
		       "one event too many");
	for (int i = 0; i < MAX_STACK_DEPTH; i++)
		end += sprintf(end, "frame\t%d\t0\t1\n", FIRST_FRAME + i);
	assert_refused(deep, "too deep");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_cut_after_the_event_opens),
		cmocka_unit_test(no_changed_byte_passes_for_whole),
		cmocka_unit_test(later_additions_are_skipped),
		cmocka_unit_test(each_fault_is_named),
		cmocka_unit_test(version_2_has_periods_callers_and_accesses),
		cmocka_unit_test(each_fault_of_version_2_is_named),
	};

	return cmocka_run_group_tests(tests, load_fixture, NULL);
}
