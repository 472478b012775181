// SPDX-License-Identifier: BSD-3-Clause
/* Streams: their life, the sets and events that share one, side-band records, and losses. */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "records.h"

#define NR_PAGES 200
#define SMALL_CAPACITY 16384

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static bool is_readable(PAPIX_stream_t *stream)
{
	return poll(&(struct pollfd){ PAPIX_stream_fd(stream), POLLIN, 0 }, 1, 0) == 1;
}

/* Move to the next CPU that the caller may use. */
static void hop(void)
{
	static cpu_set_t allowed;
	int cpu = sched_getcpu();

	if (!CPU_COUNT(&allowed))
		require(!sched_getaffinity(0, sizeof(allowed), &allowed));
	do
		cpu = (cpu + 1) % CPU_SETSIZE;
	while (!CPU_ISSET(cpu, &allowed));
	run_on_cpu(cpu);
}

static void touch_pages(void *pages)
{
	for (int i = 0; i < NR_PAGES; i++)
		touch(page_in((char *)pages, i));
}

static int count_samples_in(const char *pages, int set, int event)
{
	int count = 0;

	for_each_record(record)
		count += record->type == PAPIX_RECORD_SAMPLE && record->set == set &&
			 record->event == event &&
			 record->data_address - (uintptr_t)pages < (size_t)NR_PAGES * getpagesize();
	return count;
}

static int try_options(PAPIX_stream_options_t options)
{
	PAPIX_stream_t *stream;

	return PAPIX_open_stream(&stream, &options, sizeof(options));
}

static void bad_options_are_refused(void **state)
{
	struct {
		PAPIX_stream_options_t known;
		int unknown;
	} newer = { .unknown = 1 };
	PAPIX_stream_t *stream;

	assert_code(try_options((PAPIX_stream_options_t){ .flags = 1U << 30 }), PAPI_EINVAL);
	assert_code(try_options((PAPIX_stream_options_t){ .flags = PAPIX_STREAM_DATA_MAPPINGS }),
		    PAPI_EINVAL);
	assert_code(try_options((PAPIX_stream_options_t){ .stack_size = 12 }), PAPI_EINVAL);
	assert_code(try_options((PAPIX_stream_options_t){ .stack_size = 65536 }), PAPI_EINVAL);
	assert_reason("at most 65528");
	assert_code(try_options((PAPIX_stream_options_t){ .stack_size = 8 }),
		    HAS_STACK_COPIES ? PAPI_OK : PAPI_ENOSUPP);
	assert_code(try_options((PAPIX_stream_options_t){ .capacity = -1U }), PAPI_EINVAL);
	assert_code(PAPIX_open_stream(NULL, &newer.known, sizeof(newer.known)), PAPI_EINVAL);
	assert_code(PAPIX_open_stream(&stream, NULL, sizeof(newer.known)), PAPI_EINVAL);
	assert_code(PAPIX_open_stream(&stream, &newer.known, 4), PAPI_EINVAL);
	assert_code(PAPIX_open_stream(&stream, &newer.known, sizeof(newer)), PAPI_ENOSUPP);
}

static void on_overflow(int set, void *address, long long vector, void *context)
{
}

static void calls_that_do_not_go_with_a_stream_are_refused(void **state)
{
	PAPIX_stream_t *stream = stream_with(0);
	int set = bound_set(), without = bound_set();
	PAPIX_record_t record;
	PAPIX_sample_t sample;

	assert_code(PAPIX_set_stream(empty_set(), stream), PAPI_ENOCMP);
	assert_code(add_sampled(without, FAULTS, 100, PAPIX_SAMPLING_RATE), PAPI_EINVAL);
	assert_reason("needs a stream");
	assert_ok(add_sampled(without, "perf::MINOR-FAULTS", 100, 0));
	assert_code(PAPIX_set_stream(without, stream), PAPI_EINVAL);
	assert_reason("before PAPIX_sample()");

	assert_ok(PAPIX_set_stream(set, stream));
	assert_code(add_sampled(set, "perf::TASK-CLOCK", 100001, PAPIX_SAMPLING_RATE), PAPI_EINVAL);
	assert_reason("samples a second");
	assert_code(PAPI_overflow(set, code_of("perf::TASK-CLOCK"), 1000000, 0, on_overflow),
		    PAPI_ECNFLCT);
	assert_code(set_cpu(set, 0), PAPI_EINVAL);
	assert_ok(add_sampled(set, FAULTS, 1, 0));
	assert_code(PAPIX_sample_fd(set), PAPI_EINVAL);
	assert_code(PAPIX_read_samples(set, &sample, sizeof(sample), 1), PAPI_EINVAL);
	assert_code(PAPIX_read_records(stream, &record, sizeof(record), 0), PAPI_EINVAL);
	assert_code(PAPIX_read_records(stream, &record, 8, 1), PAPI_EINVAL);
	assert_code(PAPIX_read_records(stream, NULL, sizeof(record), 1), PAPI_EINVAL);
}

static void lock_little_memory(void *unused)
{
	int set = bound_set();

	/* Root is exempt from the limit. */
	require(!setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ 0 }) && (geteuid() || !setuid(65534)));
	assert_ok(PAPIX_set_stream(set, stream_with(.stack_size = HAS_STACK_COPIES ? 8192 : 0)));
	assert_ok(add_sampled(set, FAULTS, 1, 0));
}

static void the_default_capacity_needs_no_ulimit(void **state)
{
	in_child(lock_little_memory, NULL);
}

static void stream_is_gone(void *stream)
{
	require(PAPIX_stream_fd(stream) == PAPI_EINVAL);
}

static void a_stream_ends_after_its_sets_and_leaves_nothing(void **state)
{
	int set = set_of(FAULTS), nr_descriptors;
	PAPIX_stream_t *stream;

	assert_ok(PAPI_cleanup_eventset(set));
	nr_descriptors = count_descriptors();
	stream = stream_with(.flags = PAPIX_STREAM_SIDE_BAND);
	set = set_on(getpid(), stream);
	assert_ok(add_sampled(set, FAULTS, 1, 0));
	in_child(stream_is_gone, stream);
	assert_code(PAPIX_close_stream(stream), PAPI_EINVAL);
	assert_reason("still use");
	assert_ok(PAPI_cleanup_eventset(set));
	assert_ok(PAPIX_close_stream(stream));
	assert_int_equal(count_descriptors(), nr_descriptors);
	assert_code(PAPIX_close_stream(stream), PAPI_EINVAL);
	assert_code(PAPIX_set_stream(bound_set(), stream), PAPI_EINVAL);
}

static void a_thread_can_sample_itself(void **state)
{
	PAPIX_stream_t *stream = stream_with(0);
	char *pages = fresh_pages(NR_PAGES);
	long long nr_overflows;
	int set = bound_set();

	assert_ok(PAPIX_set_stream(set, stream));
	assert_ok(add_sampled(set, FAULTS, 1, 0));
	assert_ok(PAPI_start(set));
	touch_pages(pages);
	stop_sampling(set);
	nr_overflows = totals_of(set).overflows;
	collect(stream);
	assert_int_equal(count_samples_in(pages, set, 0), NR_PAGES);
	assert_int_equal(nr_records, nr_overflows);
}

static void sample_pages(int set, char *pages)
{
	assert_ok(PAPI_start(set));
	touch_pages(pages);
	stop_sampling(set);
}

static void *sample_own_pages(void *set)
{
	sample_pages(*(int *)set, fresh_pages(NR_PAGES));
	return NULL;
}

static void only_a_change_of_the_set_discards_unread_samples(void **state)
{
	PAPIX_stream_t *stream = stream_with(0);
	char *first = fresh_pages(NR_PAGES), *last = fresh_pages(NR_PAGES);
	int set = add_all(bound_set(), "perf::TASK-CLOCK"), nr_of_thread = 0;

	assert_ok(PAPIX_set_stream(set, stream));
	assert_ok(add_sampled(set, FAULTS, 1, 0));
	/* Each of these starts opens new counters, for its own thread. */
	sample_pages(set, first);
	in_thread(sample_own_pages, &set);
	sample_pages(set, last);
	collect(stream);
	assert_int_equal(count_samples_in(first, set, 1), NR_PAGES);
	assert_int_equal(count_samples_in(last, set, 1), NR_PAGES);
	for_each_record(record)
		nr_of_thread += record->tid != getpid();
	assert_true(nr_of_thread >= NR_PAGES);

	forget_records();
	in_thread(sample_own_pages, &set);
	sample_pages(set, fresh_pages(NR_PAGES));
	assert_ok(PAPI_remove_event(set, code_of("perf::TASK-CLOCK")));
	collect(stream);
	assert_int_equal(nr_records, 0);
}

static void map_code_and_touch(void *pages)
{
	require(!mprotect(pages, getpagesize(), PROT_READ | PROT_WRITE | PROT_EXEC));
	touch_pages(pages);
}

static void sets_and_events_share_a_stream(void **state)
{
	PAPIX_stream_t *stream = stream_with(.flags = PAPIX_STREAM_SIDE_BAND);
	char *pages = fresh_pages(NR_PAGES);
	struct target targets[2];
	int sets[2];

	for (int i = 0; i < 2; i++) {
		targets[i] = target_start(map_code_and_touch, pages);
		sets[i] = add_all(set_on(targets[i].pid, stream), "perf::TASK-CLOCK");
		assert_ok(add_sampled(sets[i], FAULTS, 1, 0));
		assert_ok(add_sampled(sets[i], "perf::MINOR-FAULTS", 10, 0));
		assert_ok(PAPI_start(sets[i]));
	}
	for (int i = 0; i < 2; i++)
		target_run(&targets[i]);
	collect(stream);
	for (int i = 0; i < 2; i++) {
		assert_int_equal(count_samples_in(pages, sets[i], 1), NR_PAGES);
		assert_between(count_samples_in(pages, sets[i], 2), NR_PAGES / 10 - 3,
			       NR_PAGES / 10 + 3);
	}
	for_each_record(record) {
		assert_int_equal(record->pid, targets[record->set == sets[1]].pid);
		if (record->type == PAPIX_RECORD_SAMPLE)
			assert_int_equal(record->period, record->event == 1 ? 1 : 10);
	}
	/* Once for each set, and not for each event. */
	assert_int_equal(count_records(PAPIX_RECORD_MAPPING), 2);
	assert_int_equal(count_records(PAPIX_RECORD_EXIT), 2);
}

static void map_file_briefly(void *pages)
{
	size_t size = getpagesize();
	int fd = open("/proc/self/exe", O_RDONLY);

	require(mmap(pages, 2 * size, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, fd,
		     (off_t)size) == pages);
	require(!munmap(pages, 2 * size));
	require(mmap(page_in((char *)pages, 3), size, PROT_READ, MAP_SHARED | MAP_FIXED, fd, 0) !=
		MAP_FAILED);
	require(!mprotect(page_in((char *)pages, 5), size, PROT_EXEC));
}

static void mappings_are_recorded_though_they_are_gone_at_once(void **state)
{
	char *pages = fresh_pages(8), path[4096] = "";
	long long before = now();
	const PAPIX_record_t *mapping;
	struct stat file;
	pid_t pid;

	assert_true(readlink("/proc/self/exe", path, sizeof(path) - 1) > 0 && !stat(path, &file));
	pid = record_faults(stream_with(.flags = PAPIX_STREAM_SIDE_BAND), map_file_briefly, pages);
	assert_non_null(mapping = mapping_at(pages));
	assert_string_equal(mapping->name, path);
	assert_int_equal(mapping->length, 2 * getpagesize());
	assert_int_equal(mapping->offset, getpagesize());
	assert_int_equal(mapping->inode, file.st_ino);
	assert_int_equal(mapping->device, file.st_dev);
	assert_int_equal(mapping->protection, PROT_READ | PROT_EXEC);
	assert_int_equal(mapping->pid, pid);
	assert_between(mapping->time, before, now());
	assert_null(mapping_at(page_in(pages, 3)));
	assert_non_null(mapping = mapping_at(page_in(pages, 5)));
	assert_string_equal(mapping->name, "");
	assert_int_equal(mapping->offset | mapping->inode, 0);

	forget_records();
	record_faults(stream_with(.flags = PAPIX_STREAM_SIDE_BAND | PAPIX_STREAM_DATA_MAPPINGS),
		      map_file_briefly, pages);
	assert_non_null(mapping = mapping_at(page_in(pages, 3)));
	assert_int_equal(mapping->protection, PROT_READ);

	forget_records();
	record_faults(stream_with(0), map_file_briefly, pages);
	assert_int_equal(count_records(PAPIX_RECORD_SAMPLE), nr_records);
}

static void *take_a_name(void *unused)
{
	require(!prctl(PR_SET_NAME, "new \"name\""));
	return NULL;
}

static void run_shell(void *unused)
{
	execl("/bin/sh", "sh", "-c", "exit 0", NULL);
	require(!"the exec succeeds");
}

static void make_a_family(void *unused)
{
	in_thread(take_a_name, NULL);
	in_child(run_shell, NULL);
}

static void forks_names_execs_and_exits_are_recorded(void **state)
{
	pid_t pid =
		record_faults(stream_with(.flags = PAPIX_STREAM_SIDE_BAND), make_a_family, NULL);
	const PAPIX_record_t *thread = NULL, *child = NULL, *step;

	for_each_record(record) {
		if (record->type == PAPIX_RECORD_FORK)
			*(record->pid == pid ? &thread : &child) = record;
		assert_false(record->flags & (PAPIX_RECORD_ESCAPED | PAPIX_RECORD_WITHHELD));
	}
	assert_int_equal(count_records(PAPIX_RECORD_FORK), 2);
	assert_int_equal(count_records(PAPIX_RECORD_EXIT), 3);
	assert_true(thread && thread->tid != pid && thread->parent_pid == pid);
	assert_non_null(step = next_record(thread, PAPIX_RECORD_NAME, thread->tid));
	assert_string_equal(step->name, "new \"name\"");
	assert_non_null(next_record(step, PAPIX_RECORD_EXIT, thread->tid));

	assert_true(child && child->tid == child->pid && child->parent_tid == pid);
	assert_non_null(step = next_record(child, PAPIX_RECORD_EXEC, child->tid));
	assert_string_equal(step->name, "sh");
	assert_non_null(step = next_record(step, PAPIX_RECORD_MAPPING, child->tid));
	assert_non_null(step = next_record(step, PAPIX_RECORD_EXIT, child->tid));
	assert_non_null(next_record(step, PAPIX_RECORD_EXIT, pid));
}

/* Is the sample's address in a mapping that came before it? */
static bool is_explained(const PAPIX_record_t *sample)
{
	for (const PAPIX_record_t *record = records; record < sample; record++) {
		if (record->type == PAPIX_RECORD_MAPPING &&
		    sample->address - record->address < record->length)
			return true;
	}
	return false;
}

static void fault_and_run_shell(void *pages)
{
	map_code_and_touch(pages);
	run_shell(NULL);
}

static void a_set_from_an_exec_explains_every_address(void **state)
{
	PAPIX_stream_t *stream = stream_with(.flags = PAPIX_STREAM_SIDE_BAND);
	struct target target = target_start(fault_and_run_shell, fresh_pages(NR_PAGES));
	int set = set_on(target.pid, stream);

	assert_ok(PAPIX_set_start_on_exec(set, 1));
	assert_ok(add_sampled(set, FAULTS, 1, 0));
	assert_ok(PAPI_start(set));
	target_run(&target);
	collect(stream);
	assert_true(count_records(PAPIX_RECORD_SAMPLE) > 10);
	assert_int_equal(records[0].type, PAPIX_RECORD_EXEC);
	for_each_record(record)
		assert_true(record->type != PAPIX_RECORD_SAMPLE || is_explained(record));
}

/* Every other page, so that the mappings do not merge. */
static void map_here_and_touch_there(void *pages)
{
	for (int i = 0; i < NR_PAGES; i += 2) {
		require(!mprotect(page_in((char *)pages, i), getpagesize(),
				  PROT_READ | PROT_WRITE | PROT_EXEC));
		hop();
		touch(page_in((char *)pages, i));
	}
}

static void a_mapping_comes_before_its_samples_on_other_cpus(void **state)
{
	char *pages = fresh_pages(NR_PAGES + 2) + getpagesize();
	PAPIX_stream_t *stream = stream_with(.flags = PAPIX_STREAM_SIDE_BAND);
	struct target target = target_start(map_here_and_touch_there, pages);
	int set = set_on(target.pid, stream), status;

	assert_ok(add_sampled(set, FAULTS, 1, 0));
	assert_ok(PAPI_start(set));
	target_release(&target);
	while (!waitpid(target.pid, &status, WNOHANG)) {
		collect(stream);
		usleep(200);
	}
	assert_int_equal(status, 0);
	collect(stream);
	for (int i = 0; i < NR_PAGES; i += 2) {
		assert_non_null(mapping_at(page_in(pages, i)));
		assert_true(mapping_at(page_in(pages, i)) < sample_at(page_in(pages, i)));
		assert_true(!i || sample_at(page_in(pages, i - 2)) < mapping_at(page_in(pages, i)));
	}
}

static void fault_for_a_while(void *unused)
{
	fault_pages(1000);
	/* A stall of the machine uses up only one slice. */
	for (int i = 0; i < 10; i++)
		burn_ms(10);
}

/*
 * The kernel begins with a period of 1 for the faults. It often overshoots for software events and
 * then takes few samples, so only a hardware event can show that the periods add up to the count.
 */
static void at_a_rate_each_sample_has_its_own_period(void **state)
{
	PAPIX_stream_t *stream = stream_with(0);
	struct target target = target_start(fault_for_a_while, NULL);
	long long counts[2];
	int set = set_on(target.pid, stream), nr_ticks = 0, nr_faults = 0;
	double coverage[2];

	assert_ok(add_sampled(set, "perf::TASK-CLOCK", 500, PAPIX_SAMPLING_RATE));
	assert_ok(add_sampled(set, FAULTS, 50, PAPIX_SAMPLING_RATE));
	assert_ok(PAPI_start(set));
	target_run(&target);
	collect(stream);
	for_each_record(record) {
		if (!record->event || !nr_faults)
			assert_int_equal(record->period, record->event ? 1 : 2000000);
		*(record->event ? &nr_faults : &nr_ticks) += 1;
	}
	assert_ok(PAPIX_read_with_coverage(set, counts, coverage));
	/* The clock's samples in the kernel are left out. */
	assert_between(nr_ticks, 2, counts[0] / 2000000 + 1);
	assert_between(nr_faults, 2, counts[1] - 1);
}

static void the_descriptor_tells_when_a_buffer_fills(void **state)
{
	PAPIX_stream_t *stream = stream_with(.capacity = SMALL_CAPACITY);
	int set = bound_set();

	run_on_cpu(sched_getcpu());
	assert_ok(PAPIX_set_stream(set, stream));
	assert_ok(add_sampled(set, FAULTS, 1, 0));
	assert_false(is_readable(stream));
	for (int round = 0; round < 3; round++) {
		assert_ok(PAPI_start(set));
		fault_pages(getpagesize() / 32);
		stop_sampling(set);
		assert_true(is_readable(stream));
		collect(stream);
		assert_false(is_readable(stream));
	}
}

static void lost_samples_are_counted_and_reported(void **state)
{
	PAPIX_stream_t *stream = stream_with(.capacity = SMALL_CAPACITY);
	long long reported = 0;
	int set = bound_set();

	run_on_cpu(sched_getcpu());
	assert_ok(PAPIX_set_stream(set, stream));
	assert_ok(add_sampled(set, FAULTS, 1, 0));
	assert_ok(PAPI_start(set));
	fault_pages(3000);
	collect(stream);
	fault_pages(1);
	stop_sampling(set);
	collect(stream);
	for_each_record(record) {
		reported += record->lost;
		assert_false(record->flags & PAPIX_RECORD_SIDE_BAND_LOST);
	}
	assert_true(reported > 1000);
	assert_true(reported + count_records(PAPIX_RECORD_SAMPLE) >= 3001);
	assert_int_equal(totals_of(set).lost, reported);
	assert_int_equal(totals_of(set).overflows, reported + count_records(PAPIX_RECORD_SAMPLE));
	assert_int_equal(totals_of(set).missed | totals_of(set).side_band_lost, 0);
}

static void map_code(char *page, int times)
{
	while (times--)
		require(!mprotect(page, getpagesize(), PROT_EXEC) &&
			!mprotect(page, getpagesize(), PROT_READ));
}

static void a_lost_mapping_is_noticed(void **state)
{
	PAPIX_stream_t *stream =
		stream_with(.flags = PAPIX_STREAM_SIDE_BAND, .capacity = SMALL_CAPACITY);
	char *page = fresh_pages(1);
	int set = bound_set();
	struct target target;
	long long count;

	run_on_cpu(sched_getcpu());
	assert_ok(PAPIX_set_stream(set, stream));
	assert_ok(add_sampled(set, FAULTS, 1000000, 0));
	assert_ok(PAPI_start(set));
	map_code(page, 3000);
	/* Although no later record has come, with which the kernel could report the loss. */
	assert_true(totals_of(set).side_band_lost > 0);
	collect(stream);
	map_code(page, 1);
	collect(stream);
	assert_int_equal(count_records(PAPIX_RECORD_LOST), 1);
	for_each_record(record) {
		if (record->type != PAPIX_RECORD_LOST)
			continue;
		assert_true(record->flags & PAPIX_RECORD_SIDE_BAND_LOST);
		assert_int_equal(record->lost + count_records(PAPIX_RECORD_MAPPING), 3001);
		assert_true(record < records + nr_records - 1);
	}

	/* A set that comes later has lost nothing, so its counts are exact. */
	stop_sampling(set);
	target = target_start(run_shell, NULL);
	set = set_on(target.pid, stream);
	assert_ok(PAPIX_set_start_on_exec(set, 1));
	assert_ok(add_sampled(set, FAULTS, 1000000, 0));
	assert_ok(PAPI_start(set));
	assert_ok(PAPI_read(set, &count));
	target_run(&target);
}

static void run_privileged(void *unused)
{
	exec_privileged("exit 0");
}

static void fork_privileged(void *unused)
{
	in_child(run_privileged, NULL);
}

static void a_childs_privileged_exec_shows_in_its_exit_and_in_the_counts(void **state)
{
	PAPIX_stream_t *stream = stream_with(.flags = PAPIX_STREAM_SIDE_BAND);
	struct target target = target_start(fork_privileged, NULL);
	int set = set_on(target.pid, stream);
	long long count;
	double coverage;

	assert_ok(add_sampled(set, FAULTS, 1, 0));
	assert_ok(PAPI_start(set));
	target_run(&target);
	assert_code(PAPI_read(set, &count), PAPI_ECLOST);
	collect(stream);
	assert_int_equal(count_records(PAPIX_RECORD_EXIT), 2);
	assert_int_equal(count_records(PAPIX_RECORD_MAPPING), 0);
	for_each_record(record)
		assert_int_equal(!!(record->flags & PAPIX_RECORD_ESCAPED),
				 record->type == PAPIX_RECORD_EXIT && record->pid != target.pid);
	assert_code(PAPI_read(set, &count), PAPI_ECLOST);
	assert_reason("a child ran a privileged program");
	assert_ok(PAPIX_read_with_coverage(set, &count, &coverage));
	assert_true(coverage < 1);
}

static void the_targets_privileged_exec_is_an_error_before_its_records_are_read(void **state)
{
	for (int is_privileged = 0; is_privileged < 2; is_privileged++) {
		PAPIX_stream_t *stream = stream_with(.flags = PAPIX_STREAM_SIDE_BAND);
		struct target target =
			target_start(is_privileged ? run_privileged : run_shell, NULL);
		int set = set_on(target.pid, stream);
		long long count;
		double coverage;

		assert_ok(add_sampled(set, FAULTS, 1, 0));
		assert_ok(PAPI_start(set));
		target_run(&target);
		for (int round = 0; round < 2; round++) {
			assert_code(PAPIX_read_with_coverage(set, &count, &coverage),
				    is_privileged ? PAPI_ECLOST : PAPI_OK);
			assert_reason(is_privileged ? "the counted thread ran a privileged" : "");
			collect(stream);
		}
		end_recording(set, stream);
	}
}

static void (*last_step)(void *unused);

static void fill_the_stream_first(void *page)
{
	map_code(page, 3000);
	last_step(NULL);
}

static void a_privileged_exec_whose_records_are_lost_leaves_no_exact_count(void **state)
{
	const struct {
		void (*step)(void *unused);
		bool inherits;
	} cases[] = { { run_privileged, false },
		      { run_privileged, true },
		      { fork_privileged, true } };

	run_on_cpu(sched_getcpu());
	for (int i = 0; i < NR_OF(cases); i++) {
		PAPIX_stream_t *stream =
			stream_with(.flags = PAPIX_STREAM_SIDE_BAND, .capacity = SMALL_CAPACITY);
		int set = bound_set(), result;
		struct target target;
		long long count;
		double coverage;

		last_step = cases[i].step;
		target = target_start(fill_the_stream_first, fresh_pages(1));
		assert_ok(PAPI_attach(set, target.pid));
		assert_ok(cases[i].inherits ? set_inherit(set) : PAPI_OK);
		assert_ok(PAPIX_set_stream(set, stream));
		assert_ok(add_sampled(set, FAULTS, 1, 0));
		assert_ok(PAPI_start(set));
		target_run(&target);
		collect(stream);
		assert_true(totals_of(set).side_band_lost > 0);
		assert_code(PAPI_read(set, &count), PAPI_ECLOST);
		assert_reason("privileged program");
		result = PAPIX_read_with_coverage(set, &count, &coverage);
		assert_true(result == PAPI_ECLOST ||
			    (cases[i].inherits && !result && coverage < 1));
		end_recording(set, stream);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		stream_test(bad_options_are_refused),
		stream_test(calls_that_do_not_go_with_a_stream_are_refused),
		stream_test(a_stream_ends_after_its_sets_and_leaves_nothing),
		stream_test(the_default_capacity_needs_no_ulimit),
		stream_test(a_thread_can_sample_itself),
		stream_test(only_a_change_of_the_set_discards_unread_samples),
		stream_test(sets_and_events_share_a_stream),
		stream_test(mappings_are_recorded_though_they_are_gone_at_once),
		stream_test(forks_names_execs_and_exits_are_recorded),
		stream_test(a_set_from_an_exec_explains_every_address),
		stream_test(a_mapping_comes_before_its_samples_on_other_cpus),
		stream_test(at_a_rate_each_sample_has_its_own_period),
		stream_test(the_descriptor_tells_when_a_buffer_fills),
		stream_test(lost_samples_are_counted_and_reported),
		stream_test(a_lost_mapping_is_noticed),
		stream_test(a_childs_privileged_exec_shows_in_its_exit_and_in_the_counts),
		stream_test(the_targets_privileged_exec_is_an_error_before_its_records_are_read),
		stream_test(a_privileged_exec_whose_records_are_lost_leaves_no_exact_count),
	};

	return cmocka_run_group_tests_name("stream", tests, NULL, NULL);
}
