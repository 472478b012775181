// SPDX-License-Identifier: BSD-3-Clause
/* The perf back end, when its descriptors or its ring buffers give something unexpected. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "check.h"
#include "backends/perf/perf.h"
#include "sets/eventset.h"

#define FAULTS "perf::PAGE-FAULTS"
#define CLOCK "perf::TASK-CLOCK"

static struct perf_part *parts_of(int set)
{
	return papi_perf_of(papi_handle_peek(set)->counters)->parts;
}

static int running_set(bool inherit)
{
	int set = bound_set();

	if (inherit)
		assert_ok(set_inherit(set));
	assert_ok(PAPI_start(add_all(set, FAULTS, CLOCK)));
	return set;
}

/* Put a file with these bytes in the place of the set's first descriptor. */
static int replace_descriptor(int set, const void *bytes, size_t size)
{
	int file = memfd_create("reply", 0), fd = parts_of(set)->fd;

	assert_int_equal(pwrite(file, bytes, size, 0), size);
	assert_int_equal(dup2(file, fd), fd);
	close(file);
	return fd;
}

static void a_reply_of_any_size_from_another_file_is_an_error(void **state)
{
	long long values[2];
	char text[2048];

	memset(text, 'x', sizeof(text));
	for (int inherit = 0; inherit < 2; inherit++) {
		for (size_t size = 0; size <= sizeof(text); size += size < 80 ? 4 : size) {
			int set = running_set(inherit), fd = replace_descriptor(set, text, size);

			assert_code(PAPI_read(set, values), PAPI_ESYS);
			assert_reason("malformed reply");
			assert_code(PAPI_stop(set, values), PAPI_ESYS);
			assert_ok(PAPI_cleanup_eventset(set));
			/* The descriptor is the program's now, so it must still be open. */
			assert_int_equal(close(fd), 0);
		}
	}
}

static void each_field_that_describes_the_group_is_checked(void **state)
{
	static const int fields[] = { 0, 4, 6 }; /* the number of members, and their ids */
	long long values[2];
	uint64_t reply[7];

	for (int i = -1; i < NR_OF(fields); i++) {
		int set = running_set(false), fd;

		assert_int_equal(read(parts_of(set)->fd, reply, sizeof(reply)), sizeof(reply));
		if (i >= 0)
			reply[fields[i]] += 1000;
		fd = replace_descriptor(set, reply, sizeof(reply));
		assert_code(PAPI_read(set, values), i < 0 ? PAPI_OK : PAPI_ESYS);
		PAPI_stop(set, NULL);
		close(fd);
	}
}

static void another_sets_counts_are_not_taken_for_ones_own(void **state)
{
	int other = set_of(FAULTS, CLOCK), set = running_set(false);
	long long values[2];

	assert_true(dup2(parts_of(other)->fd, parts_of(set)->fd) >= 0);
	assert_code(PAPI_read(set, values), PAPI_ESYS);
}

static void a_closed_member_is_an_error(void **state)
{
	int set = running_set(false);
	long long values[2];

	close(parts_of(set)[1].fd);
	assert_code(PAPI_read(set, values), PAPI_ESYS);
}

/* The kernel's ring buffer cannot be written to, so give the set a made-up one. */
static void check_ring(struct perf_event_header header, uint64_t head, int nr_samples)
{
	PAPIX_sampling_t sampling = { .period = 1000000 };
	int set = set_of(FAULTS), expected = nr_samples ? PAPI_OK : PAPI_ECLOST;
	struct perf_event_mmap_page *page;
	PAPIX_sample_totals_t totals;
	PAPIX_sample_t samples[4];
	long long count;

	assert_ok(PAPIX_sample(set, code_of(FAULTS), &sampling, sizeof(sampling)));
	assert_ok(PAPI_start(set));
	page = mmap(parts_of(set)->page, papi_perf_mapping_size(parts_of(set)),
		    PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
	assert_ptr_equal(page, parts_of(set)->page);
	page->data_offset = 1ULL << 40;
	page->data_head = head;
	memcpy((char *)page + getpagesize(), &header, sizeof(header));

	assert_code(PAPI_read(set, &count), expected);
	assert_int_equal(PAPIX_read_samples(set, samples, sizeof(samples[0]), 4), nr_samples);
	assert_code(PAPIX_get_sample_totals(set, &totals, sizeof(totals)), expected);
	assert_code(PAPI_stop(set, &count), expected);
	if (expected)
		assert_reason("malformed record");
	assert_ok(PAPI_start(set));
	assert_ok(PAPI_stop(set, &count));
	assert_ok(PAPI_cleanup_eventset(set));
}

static void a_malformed_record_is_an_error(void **state)
{
	const uint16_t size = offsetof(struct perf_sample, latency);
	const struct perf_event_header sample = { PERF_RECORD_SAMPLE, 0, size };

	check_ring(sample, size, 1);
	check_ring(sample, size - 8, 0);
	check_ring(sample, 3, 0);
	check_ring(sample, UINT64_MAX - 7, 0);
	check_ring((struct perf_event_header){ PERF_RECORD_SAMPLE, 0, 8 }, 8, 0);
	check_ring((struct perf_event_header){ PERF_RECORD_LOST, 0, 8 }, 8, 0);
	check_ring((struct perf_event_header){ PERF_RECORD_COMM, 0, 0 }, 64, 0);
	check_ring((struct perf_event_header){ PERF_RECORD_COMM, 0, 13 }, 64, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		papi_test(a_reply_of_any_size_from_another_file_is_an_error),
		papi_test(each_field_that_describes_the_group_is_checked),
		papi_test(another_sets_counts_are_not_taken_for_ones_own),
		papi_test(a_closed_member_is_an_error),
		papi_test(a_malformed_record_is_an_error),
	};

	setenv("PAPI_BACKEND", "perf", 1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
