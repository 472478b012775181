// SPDX-License-Identifier: BSD-3-Clause
/* A stream's reader on made-up rings: orders of records that a kernel gives only in a race, and damage. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "backends/device/stream.h"
#include "backends/perf/stream.h"
#include "records.h"
#include "sets/eventset.h"

#define CHILD 4711

static PAPIX_stream_t *stream;
static int set;
static struct target target;
static struct perf_source *source;

static void do_nothing(void *unused)
{
}

/* The set's target never runs, and the test writes to the ring of its first CPU in the kernel's place. */
static int make_up_perf_ring(void **state)
{
	struct stream_ring *ring;

	init_papi(state);
	stream = stream_with(.flags = PAPIX_STREAM_SIDE_BAND);
	target = target_start(do_nothing, NULL);
	set = set_on(target.pid, stream);
	assert_ok(PAPIX_set_start_on_exec(set, 1));
	assert_ok(add_sampled(set, FAULTS, 1, 0));
	assert_ok(PAPI_start(set));
	source = papi_perf_of(papi_handle_peek(set)->counters)->parts->source;
	ring = &source->ring->ring;
	return mmap(ring->mapping, ring->mapping_size, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED;
}

static int end_target(void **state)
{
	target_run(&target);
	return end_stream_test(state);
}

static void write_step(uint32_t type, uint32_t tid)
{
	struct perf_event_mmap_page *page = source->ring->page;
	struct {
		struct perf_event_header header;
		uint32_t pid, tid;
		uint64_t body[8]; /* for a loss, its first word is the number of records */
		struct perf_trailer trailer;
	} record = {
		.header = { type, PERF_RECORD_MISC_COMM_EXEC, sizeof(record) },
		.pid = tid,
		.tid = tid,
		.body = { type == PERF_RECORD_LOST },
		.trailer = { tid, tid, .time = page->data_head + 1, .id = source->source.id },
	};

	memcpy((char *)source->ring->data + page->data_head, &record, sizeof(record));
	page->data_head += sizeof(record);
}

static int read_set(void)
{
	long long count;

	return PAPI_read(set, &count);
}

static void an_exit_is_an_escape_after_its_exec_has_been_read(void **state)
{
	write_step(PERF_RECORD_COMM, CHILD);
	collect(stream);
	assert_ok(read_set());
	write_step(PERF_RECORD_EXIT, CHILD);
	assert_code(read_set(), PAPI_ECLOST);
	assert_reason("a child ran a privileged program");
}

static void execs_that_overlap_are_no_escapes(void **state)
{
	static const uint32_t types[] = { PERF_RECORD_COMM, PERF_RECORD_MMAP2, PERF_RECORD_EXIT };

	for (int i = 0; i < NR_OF(types); i++) {
		write_step(types[i], CHILD);
		write_step(types[i], target.pid);
		assert_ok(read_set());
	}
	collect(stream);
	assert_int_equal(nr_records, 6);
	assert_ok(read_set());
}

static void a_lost_mapping_makes_an_estimate_and_no_escape(void **state)
{
	write_step(PERF_RECORD_COMM, target.pid);
	write_step(PERF_RECORD_LOST, 0);
	write_step(PERF_RECORD_EXIT, target.pid);
	for (int round = 0; round < 2; round++) {
		assert_code(read_set(), PAPI_ECLOST);
		assert_reason("has lost records");
		collect(stream);
	}
	assert_int_equal(count_records(PAPIX_RECORD_EXIT), 1);
	assert_false(records[nr_records - 1].flags & PAPIX_RECORD_ESCAPED);
}

/* Room for any fixed part, and a little more. */
union device_record {
	struct papi_stream_record record;
	struct papi_stream_sample sample;
	struct papi_stream_task task;
	char bytes[256];
};

#define DEVICE_RECORD(kind, fixed)                                                               \
	{                                                                                        \
		.size = sizeof(union device_record), .type = (kind), .fixed_size = sizeof(fixed) \
	}

/* Read these records from a ring of the module's layout. */
static void read_device_records(const union device_record *given, int count)
{
	struct device_ring *ring = calloc(1, sizeof(*ring));
	union device_record *data;
	int ends[2];

	forget_records();
	stream = stream_with(0);
	require(!pipe(ends) && !close(ends[1]));
	ring->size = getpagesize();
	ring->key = 1;
	ring->header = (void *)fresh_pages(2);
	data = (void *)page_in((char *)ring->header, 1);
	ring->data = data->bytes;
	ring->ring =
		(struct stream_ring){ &papi_device_ring_ops, .fd = ends[0], .mapping = ring->header,
				      .mapping_size = 2UL * ring->size };
	for (int i = 0; i < count; i++) {
		data[i] = given[i];
		data[i].record.stamp = ring->key + i * sizeof(*data);
	}
	assert_ok(papi_stream_add_ring(stream, &ring->ring));
	collect(stream);
	assert_ok(PAPIX_close_stream(stream));
}

/* The module marks escapes itself, so a mapping that it has lost makes none. */
static void the_devices_exits_are_taken_as_they_are(void **state)
{
	const union device_record given[] = {
		{ DEVICE_RECORD(PAPI_STREAM_EXEC, struct papi_stream_task) },
		{ DEVICE_RECORD(PAPI_STREAM_EXIT, struct papi_stream_task) },
	};

	read_device_records(given, NR_OF(given));
	assert_int_equal(nr_records, 2);
	assert_int_equal(records[1].type, PAPIX_RECORD_EXIT);
	assert_int_equal(records[1].flags, 0);
}

static void a_damaged_record_of_the_device_is_a_loss(void **state)
{
	union device_record given[] = {
		{ DEVICE_RECORD(PAPI_STREAM_MAPPING, struct papi_stream_mapping) },
		{ DEVICE_RECORD(PAPI_STREAM_NAME, struct papi_stream_task) },
		{ DEVICE_RECORD(PAPI_STREAM_FORK, struct papi_stream_record) },
		{ DEVICE_RECORD(PAPI_STREAM_EXIT, union device_record[2]) },
		{ .sample = { DEVICE_RECORD(PAPI_STREAM_SAMPLE, struct papi_stream_sample),
			      .stack_size = sizeof(*given) } },
		{ .sample = { DEVICE_RECORD(PAPI_STREAM_SAMPLE, struct papi_stream_sample),
			      .nr_user_frames = sizeof(*given) / sizeof(uint64_t) } },
	};

	/* The first two have a name without an end. */
	for (int i = 0; i < 2; i++)
		memset(&given[i].record + 1, 'x', sizeof(*given) - sizeof(given->record));
	for (int i = 0; i < NR_OF(given); i++) {
		read_device_records(&given[i], 1);
		assert_int_equal(nr_records, 1);
		assert_int_equal(records->type, PAPIX_RECORD_LOST);
		assert_true(records->flags & PAPIX_RECORD_SIDE_BAND_LOST);
	}
}

#define perf_ring_test(function) \
	cmocka_unit_test_setup_teardown(function, make_up_perf_ring, end_target)

int main(void)
{
	const struct CMUnitTest tests[] = {
		perf_ring_test(an_exit_is_an_escape_after_its_exec_has_been_read),
		perf_ring_test(execs_that_overlap_are_no_escapes),
		perf_ring_test(a_lost_mapping_makes_an_estimate_and_no_escape),
		stream_test(the_devices_exits_are_taken_as_they_are),
		stream_test(a_damaged_record_of_the_device_is_a_loss),
	};

	setenv("PAPI_BACKEND", "perf", 1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
