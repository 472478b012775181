// SPDX-License-Identifier: BSD-3-Clause
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "records.h"

PAPIX_record_t *records;
int nr_records;
static int room;

PAPIX_stream_t *open_stream(PAPIX_stream_options_t options)
{
	PAPIX_stream_t *stream;

	assert_ok(PAPIX_open_stream(&stream, &options, sizeof(options)));
	return stream;
}

int add_sampled(int set, const char *event, long long period, unsigned int flags)
{
	PAPIX_sampling_t sampling = { .period = period, .flags = flags };

	add_all(set, event);
	return PAPIX_sample(set, code_of(event), &sampling, sizeof(sampling));
}

int set_on(pid_t tid, PAPIX_stream_t *stream)
{
	int set = bound_set();

	assert_ok(PAPI_attach(set, tid));
	assert_ok(set_inherit(set));
	assert_ok(PAPIX_set_stream(set, stream));
	return set;
}

static struct {
	void (*function)(void *argument);
	int gate[2];
} waiting;

static void wait_and_call(void *argument)
{
	char byte;

	close(waiting.gate[1]);
	if (read(waiting.gate[0], &byte, 1) == 1)
		waiting.function(argument);
}

struct target target_start(void (*function)(void *argument), void *argument)
{
	struct target target;

	waiting.function = function;
	require(!pipe2(waiting.gate, O_CLOEXEC));
	target = (struct target){ start_child(wait_and_call, argument), waiting.gate[1] };
	close(waiting.gate[0]);
	return target;
}

void target_release(struct target *target)
{
	require(write(target->gate, "", 1) == 1);
	close(target->gate);
}

void target_run(struct target *target)
{
	target_release(target);
	assert_child_succeeds(target->pid);
}

void stop_sampling(int set)
{
	int result = PAPI_stop(set, NULL);

	assert_true(result == PAPI_OK || result == PAPI_ECLOST);
}

void end_recording(int set, PAPIX_stream_t *stream)
{
	stop_sampling(set);
	assert_ok(PAPI_cleanup_eventset(set));
	assert_ok(PAPIX_close_stream(stream));
}

pid_t record_faults(PAPIX_stream_t *stream, void (*function)(void *argument), void *argument)
{
	struct target target = target_start(function, argument);
	int set = set_on(target.pid, stream);

	assert_ok(add_sampled(set, FAULTS, 1, 0));
	assert_ok(PAPI_start(set));
	target_run(&target);
	collect(stream);
	assert_int_equal(totals_of(set).side_band_lost, 0);
	assert_int_equal(totals_of(set).lost, 0);
	assert_int_equal(totals_of(set).overflows, count_records(PAPIX_RECORD_SAMPLE));
	end_recording(set, stream);
	return target.pid;
}

static void *copy_of(const void *data, size_t size)
{
	return data ? memcpy(malloc(size + 1), data, size) : NULL;
}

static void keep(PAPIX_record_t record)
{
	const size_t word = sizeof(*record.registers);

	record.registers = copy_of(record.registers, PAPIX_NR_REGISTERS * word);
	record.stack = copy_of(record.stack, record.stack_size);
	record.kernel_frames = copy_of(record.kernel_frames, record.nr_kernel_frames * word);
	record.user_frames = copy_of(record.user_frames, record.nr_user_frames * word);
	record.name = record.name ? strdup(record.name) : NULL;
	records[nr_records++] = record;
}

void collect(PAPIX_stream_t *stream)
{
	PAPIX_record_t batch[50];
	int count;

	while ((count = PAPIX_read_records(stream, batch, sizeof(*batch), NR_OF(batch))) > 0) {
		/* Doubled, or a thread that samples its own page faults would never catch up. */
		if (nr_records + count > room) {
			room = 2 * (nr_records + count);
			records = reallocarray(records, room, sizeof(*records));
			require(records);
		}
		for (int i = 0; i < count; i++)
			keep(batch[i]);
	}
	assert_ok(count);
}

void forget_records(void)
{
	for_each_record(record) {
		free((void *)record->registers);
		free((void *)record->stack);
		free((void *)record->kernel_frames);
		free((void *)record->user_frames);
		free((void *)record->name);
	}
	free(records);
	records = NULL;
	nr_records = room = 0;
}

int count_records(int type)
{
	int count = 0;

	for_each_record(record)
		count += record->type == type;
	return count;
}

const PAPIX_record_t *next_record(const PAPIX_record_t *after, int type, pid_t tid)
{
	for_each_record(record) {
		if ((!after || record > after) && record->type == type && record->tid == tid)
			return record;
	}
	return NULL;
}

const PAPIX_record_t *sample_at(const void *address)
{
	for_each_record(record) {
		if (record->type == PAPIX_RECORD_SAMPLE &&
		    record->data_address == (uintptr_t)address)
			return record;
	}
	return NULL;
}

const PAPIX_record_t *mapping_at(const void *address)
{
	for_each_record(record) {
		if (record->type == PAPIX_RECORD_MAPPING && record->address == (uintptr_t)address)
			return record;
	}
	return NULL;
}

PAPIX_sample_totals_t totals_of(int set)
{
	PAPIX_sample_totals_t totals;

	assert_ok(PAPIX_get_sample_totals(set, &totals, sizeof(totals)));
	return totals;
}

char *fresh_pages(int count)
{
	size_t size = (size_t)count * getpagesize();
	char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	require(pages != MAP_FAILED);
	madvise(pages, size, MADV_NOHUGEPAGE);
	return pages;
}

/* Unchecked, since ASan's own bookkeeping would fault too. */
__attribute__((no_sanitize("address", "undefined"))) void touch(void *address)
{
	*(volatile char *)address = 1;
}

int end_stream_test(void **state)
{
	forget_records();
	return shut_papi_down(state);
}
