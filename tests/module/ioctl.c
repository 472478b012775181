// SPDX-License-Identifier: BSD-3-Clause
/* Each refusal has one thing wrong. The teardown shows that it changed nothing. */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "device.h"

#define PAGE 4096

/* A stopped set with one counter, and a file without a set. */
static int fd, bare;

static int open_both(void **state)
{
	fd = device_set(1);
	bare = open_device();
	return 0;
}

static __attribute__((noinline)) uint64_t count_loop(unsigned long turns)
{
	struct papi_value before[8], after[8];
	int count;

	require(!read_device(fd, before, &count));
	spin(turns);
	require(!read_device(fd, after, &count) && count == 1);
	return after[0].count - before[0].count;
}

static int check_unchanged(void **state)
{
	assert_int_equal(count_loop(1000), 0);
	assert_errno(call(fd, PAPI_IOC_START, SWITCH()), 0);
	assert_int_equal(count_loop(100001) - count_loop(1), 200000);
	assert_errno(call(bare, PAPI_IOC_START, SWITCH()), EBADFD);
	return close(fd) | close(bare);
}

static const struct {
	unsigned long command;
	uint32_t size;
} commands[] = {
	{ PAPI_IOC_INFO, sizeof(struct papi_ioc_info) },
	{ PAPI_IOC_CREATE, sizeof(struct papi_ioc_create) },
	{ PAPI_IOC_ADD, sizeof(struct papi_ioc_add) },
	{ PAPI_IOC_REMOVE, sizeof(struct papi_ioc_remove) },
	{ PAPI_IOC_START, sizeof(struct papi_ioc_switch) },
	{ PAPI_IOC_STOP, sizeof(struct papi_ioc_switch) },
	{ PAPI_IOC_READ, sizeof(struct papi_ioc_read) },
	{ PAPI_IOC_RING, sizeof(struct papi_ioc_ring) },
	{ PAPI_IOC_HISTOGRAM, sizeof(struct papi_ioc_histogram) },
	{ PAPI_IOC_PARKING, sizeof(struct papi_ioc_parking) },
	{ PAPI_IOC_CHILDREN, sizeof(struct papi_ioc_children) },
	{ PAPI_IOC_HOLDERS, sizeof(struct papi_ioc_holders) },
	{ PAPI_IOC_STREAM, sizeof(struct papi_ioc_stream) },
	{ PAPI_IOC_CONNECT, sizeof(struct papi_ioc_connect) },
	{ PAPI_IOC_LOSSES, sizeof(struct papi_ioc_losses) },
	{ PAPI_IOC_MAKE_WAY, sizeof(struct papi_ioc_make_way) },
};

static void unknown_commands(void **state)
{
	assert_errno(call(fd, _IO(PAPI_IOC_TYPE, NR_OF(commands)), SWITCH()), ENOTTY);
	assert_errno(call(fd, _IO(PAPI_IOC_TYPE + 1, 4), SWITCH()), ENOTTY);
	assert_errno(call(fd, _IOW(PAPI_IOC_TYPE, 4, int), SWITCH()), ENOTTY);
}

static void every_command_checks_size_tail_and_flags(void **state)
{
	for (int i = 0; i < NR_OF(commands); i++) {
		uint32_t argument[2048] = { least_size(commands[i].command, commands[i].size) - 1 };

		assert_errno(call(fd, commands[i].command, NULL), EFAULT);
		assert_errno(call(fd, commands[i].command, argument), EINVAL);
		argument[0] = sizeof(argument);
		assert_errno(call(fd, commands[i].command, argument), EINVAL);
		argument[0] = commands[i].size + 8;
		argument[commands[i].size / 4 + 1] = 1;
		assert_errno(call(fd, commands[i].command, argument), E2BIG);
		argument[0] = commands[i].size;
		if (i >= 2 && commands[i].command != PAPI_IOC_HOLDERS &&
		    commands[i].command != PAPI_IOC_MAKE_WAY)
			assert_errno(call(bare, commands[i].command, argument), EBADFD);
		argument[1] = 1U << 31;
		assert_errno(call(fd, commands[i].command, argument), EOPNOTSUPP);
	}
}

static void a_newer_callers_arguments_work(void **state)
{
	struct {
		struct papi_ioc_info info;
		uint64_t more;
	} newer = { .info.size = sizeof(newer) };
	uint64_t values[16];
	struct papi_ioc_read read = { sizeof(read), 0, 1, sizeof(values), (uintptr_t)values };

	assert_errno(call(bare, PAPI_IOC_INFO, &newer), 0);
	assert_int_equal(newer.info.size, sizeof(newer));
	assert_int_equal(newer.info.rights, PAPI_RIGHT_SELF);
	assert_true(newer.info.max_counters >= 192);
	memset(values, 0xff, sizeof(values));
	assert_errno(call(fd, PAPI_IOC_READ, &read), 0);
	assert_int_equal(values[15], 0);
}

static void an_older_callers_info_is_not_overrun(void **state)
{
	struct papi_ioc_info info = { .size = FIRST_INFO_SIZE, .max_target_counters = 7 };

	assert_errno(call(bare, PAPI_IOC_INFO, &info), 0);
	assert_int_equal(info.rights, PAPI_RIGHT_SELF);
	assert_int_equal(info.max_target_counters, 7);
}

static void a_reply_that_cannot_be_written(void **state)
{
	struct papi_ioc_add *add =
		mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	*add = instructions_request();
	mprotect(add, PAGE, PROT_READ);
	assert_errno(call(fd, PAPI_IOC_ADD, add), EFAULT);
	munmap(add, PAGE);
}

static void bad_creates(void **state)
{
	assert_errno(call(fd, PAPI_IOC_CREATE, CREATE(.capacity = 1)), EEXIST);
	assert_errno(call(bare, PAPI_IOC_CREATE, CREATE(.capacity = 0)), EINVAL);
	assert_errno(call(bare, PAPI_IOC_CREATE, CREATE(.capacity = 1025)), EINVAL);
	assert_errno(call(bare, PAPI_IOC_CREATE, CREATE(.capacity = 1, .reserved = 1)), EINVAL);
	assert_errno(call(bare, PAPI_IOC_CREATE, CREATE(.capacity = 1, .target = 1 << 22)), ESRCH);
	assert_errno(call(bare, PAPI_IOC_CREATE, CREATE(.capacity = 1, .target = -1)), ESRCH);
	assert_errno(call(bare, PAPI_IOC_CREATE, CREATE(.capacity = 1, .target = 1)), EPERM);
#define ON_CPU(more, cpu) CREATE(.capacity = 1, .flags = PAPI_SET_CPU_WIDE | (more), .target = cpu)
	assert_errno(call(bare, PAPI_IOC_CREATE, ON_CPU(0, 0)), EACCES);
	assert_errno(call(bare, PAPI_IOC_CREATE, ON_CPU(0, 99)), ENODEV);
	assert_errno(call(bare, PAPI_IOC_CREATE, ON_CPU(0, -1)), ENODEV);
	assert_errno(call(bare, PAPI_IOC_CREATE, ON_CPU(PAPI_SET_INHERIT, 0)), EINVAL);
}

#define add_with(changes)                                         \
	({                                                        \
		struct papi_ioc_add add = instructions_request(); \
		changes;                                          \
		call(fd, PAPI_IOC_ADD, &add);                     \
	})

static void bad_encodings(void **state)
{
	assert_errno(add_with(add.flags = 0), EINVAL);
	assert_errno(add_with(add.flags |= PAPI_ADD_KERNEL), EACCES);
	assert_errno(add_with(add.flags |= PAPI_ADD_HYPERVISOR), EACCES);
	assert_errno(add_with(add.config = 999), ENOENT);
	assert_errno(add_with(add.config2 = 1), EINVAL);
	assert_errno(add_with(add.type = 9999), ENXIO);
	assert_errno(add_with(add.type = PERF_TYPE_TRACEPOINT), ENXIO);
	assert_errno(add_with(add.type = PERF_TYPE_BREAKPOINT), ENXIO);
	assert_errno(add_with(add.config |= (uint64_t)PERF_TYPE_TRACEPOINT << 32), ENXIO);
	assert_errno(add_with((add.type = PERF_TYPE_SOFTWARE, add.config = 999)), ENOENT);
	assert_errno(add_with((add.type = PERF_TYPE_SOFTWARE, add.config1 = 1)), EINVAL);
	assert_errno(
		add_with((add.type = PERF_TYPE_SOFTWARE, add.config = PERF_COUNT_SW_BPF_OUTPUT)),
		ENOENT);
	/* The bit that counts a core's other threads too. */
	if (pmu_is("intel"))
		assert_errno(add_with((add.type = PERF_TYPE_RAW, add.config = 0x2000c0)), EACCES);
}

static void bad_actions(void **state)
{
#define RECORDING(events) add.action = PAPI_ACTION_RECORD, add.period = (events)
	assert_errno(add_with(add.period = 1000), EINVAL);
	assert_errno(add_with(add.precision = 1), EINVAL);
	assert_errno(add_with(add.nr_regions = 1), EINVAL);
	assert_errno(add_with((RECORDING(1000))), EINVAL);
	assert_errno(add_with((RECORDING(1000), add.action = 4)), EOPNOTSUPP);
	assert_errno(add_with((RECORDING(1000), add.action = PAPI_ACTION_HISTOGRAM)), EINVAL);

	assert_errno(call(fd, PAPI_IOC_RING, RING(.nr_records = 8)), 0);
	assert_errno(add_with((RECORDING(0))), ERANGE);
	assert_errno(add_with((RECORDING(99))), ERANGE);
	assert_errno(add_with((RECORDING(1ULL << 63))), ERANGE);
	assert_errno(add_with((RECORDING(1000), add.precision = 4)), EOPNOTSUPP);
	assert_errno(add_with((RECORDING(1000), add.precision = 2,
			       add.flags |= PAPI_ADD_REQUIRE_PRECISION)),
		     ENOMEDIUM);
}

static void a_full_set_and_a_full_pmu(void **state)
{
	int small = open_device(), result;

	assert_errno(call(small, PAPI_IOC_CREATE, CREATE(.capacity = 1)), 0);
	assert_errno(add_instructions(small), 0);
	assert_errno(add_instructions(small), EOVERFLOW);
	close(small);

	small = device_set(0);
	while (!(result = add_instructions(small)))
		;
	assert_int_equal(result, ENOSPC);
	close(small);
}

static void bad_removes(void **state)
{
	assert_errno(call(fd, PAPI_IOC_REMOVE, REMOVE(.index = 1)), EINVAL);
	assert_errno(call(fd, PAPI_IOC_REMOVE, REMOVE(.reserved = 1)), EINVAL);
	assert_errno(call(fd, PAPI_IOC_REMOVE, REMOVE(.flags = PAPI_REMOVE_ALL, .index = 1)),
		     EINVAL);
}

static void later_counters_move_down(void **state)
{
	struct papi_ioc_add last = instructions_request();

	assert_errno(add_with((add.type = PERF_TYPE_SOFTWARE, add.config = PERF_COUNT_SW_DUMMY)),
		     0);
	assert_errno(call(fd, PAPI_IOC_ADD, &last), 0);
	assert_int_equal(last.index, 2);
	assert_errno(call(fd, PAPI_IOC_REMOVE, REMOVE(.index = 0)), 0);
	assert_errno(call(fd, PAPI_IOC_REMOVE, REMOVE(.index = 0)), 0);
}

static void the_wrong_state(void **state)
{
	assert_errno(call(fd, PAPI_IOC_STOP, SWITCH()), EALREADY);
	assert_errno(call(fd, PAPI_IOC_START, SWITCH()), 0);
	assert_errno(call(fd, PAPI_IOC_START, SWITCH()), EBUSY);
	assert_errno(add_instructions(fd), EBUSY);
	assert_errno(call(fd, PAPI_IOC_REMOVE, REMOVE()), EBUSY);
	assert_errno(call(fd, PAPI_IOC_RING, RING(.nr_records = 8)), EBUSY);
	assert_errno(call(fd, PAPI_IOC_PARKING, PARKING()), EBUSY);
	assert_errno(call(fd, PAPI_IOC_STOP, SWITCH()), 0);
}

static void bad_reads(void **state)
{
	struct papi_value value;
#define READ(room, size, pointer) \
	&(struct papi_ioc_read){ sizeof(struct papi_ioc_read), 0, room, size, (uintptr_t)(pointer) }

	assert_errno(call(fd, PAPI_IOC_READ, READ(0, sizeof(value), &value)), EMSGSIZE);
	assert_errno(call(fd, PAPI_IOC_READ, READ(1, sizeof(value) - 1, &value)), EINVAL);
	assert_errno(call(fd, PAPI_IOC_READ, READ(1, 4097, &value)), EINVAL);
	assert_errno(call(fd, PAPI_IOC_READ, READ(1, sizeof(value), 8)), EFAULT);
	assert_errno(call(fd, PAPI_IOC_READ, READ(-1, sizeof(value), &value)), 0);
}

static void an_eviction_is_latched_until_the_next_start(void **state)
{
	struct papi_value values[8];
	int count;

	assert_errno(call(fd, PAPI_IOC_START, SWITCH()), 0);
	rival_takes(ALL_COUNTERS);
	rival_leaves();
	assert_errno(call(fd, PAPI_IOC_STOP, SWITCH()), 0);
	assert_errno(call(fd, PAPI_IOC_START, SWITCH(.flags = PAPI_START_RESUME)), 0);
	assert_errno(read_device(fd, values, &count), ENODATA);
	assert_int_equal(values[0].status, PAPI_LOST_EVICTED);
	assert_errno(call(fd, PAPI_IOC_STOP, SWITCH()), 0);
	assert_errno(call(fd, PAPI_IOC_START, SWITCH()), 0);
	assert_errno(call(fd, PAPI_IOC_STOP, SWITCH()), 0);
}

static void bad_rings(void **state)
{
	int inherited = open_device();

	assert_int_equal(poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, 0), 1);
	assert_errno(call(fd, PAPI_IOC_RING, RING(.nr_records = 0)), EINVAL);
	assert_errno(call(fd, PAPI_IOC_RING, RING(.nr_records = 12)), EINVAL);
	assert_errno(call(fd, PAPI_IOC_RING, RING(.nr_records = 1 << 23)), EINVAL);
	assert_errno(call(fd, PAPI_IOC_RING, RING(.nr_records = 8, .wakeup_records = 9)), EINVAL);
	assert_errno(call(fd, PAPI_IOC_RING, RING(.nr_records = 8, .signal = 65)), EINVAL);
	assert_errno(call(fd, PAPI_IOC_RING, RING(.nr_records = 8)), 0);
	assert_errno(call(fd, PAPI_IOC_RING, RING(.nr_records = 8)), EEXIST);

	assert_errno(
		call(inherited, PAPI_IOC_CREATE, CREATE(.capacity = 1, .flags = PAPI_SET_INHERIT)),
		0);
	assert_errno(call(inherited, PAPI_IOC_RING, RING(.nr_records = 8, .signal = SIGUSR1)),
		     EINVAL);
	close(inherited);
}

static int create_histogram(uint32_t nr_regions, const struct papi_histogram_region *regions)
{
	struct papi_ioc_histogram histogram = { .size = sizeof(histogram),
						.nr_regions = nr_regions,
						.regions_ptr = (uintptr_t)regions };

	return call(fd, PAPI_IOC_HISTOGRAM, &histogram);
}

static void bad_histograms(void **state)
{
#define REGION(scale, nr_buckets) (&(struct papi_histogram_region){ 0x1000, scale, nr_buckets })
#define INTO(first, count)                                                                 \
	add.action = PAPI_ACTION_HISTOGRAM, add.period = 1000, add.first_region = (first), \
	add.nr_regions = (count)
	assert_errno(create_histogram(0, REGION(65536, 1)), EINVAL);
	assert_errno(create_histogram(257, REGION(65536, 1)), EINVAL);
	assert_errno(create_histogram(1, NULL), EFAULT);
	assert_errno(create_histogram(1, REGION(1, 1)), EINVAL);
	assert_errno(create_histogram(1, REGION(131073, 1)), EINVAL);
	assert_errno(create_histogram(1, REGION(65536, 0)), EINVAL);
	assert_errno(create_histogram(1, REGION(65536, UINT32_MAX)), EDQUOT);
	assert_errno(create_histogram(1, REGION(65536, 1)), 0);
	assert_errno(create_histogram(1, REGION(65536, 1)), EEXIST);
	assert_errno(add_with((INTO(0, 0))), EINVAL);
	assert_errno(add_with((INTO(0, 2))), EINVAL);
	assert_errno(add_with((INTO(-1, 2))), EINVAL);
}

static int map_errno(int on, size_t size, int protection, off_t offset)
{
	return map_device(on, size, protection, offset) ? 0 : errno;
}

static void bad_parkings(void **state)
{
	int inherited = open_device();

	assert_errno(map_errno(fd, PAGE, PROT_READ, PAPI_MAP_PARKING), EINVAL);
	assert_errno(call(fd, PAPI_IOC_PARKING, PARKING(.reserved = 1)), EINVAL);
	assert_errno(call(fd, PAPI_IOC_PARKING, PARKING()), 0);
	assert_errno(call(fd, PAPI_IOC_PARKING, PARKING()), EEXIST);
	assert_errno(map_errno(fd, 2 * getpagesize(), PROT_READ, PAPI_MAP_PARKING), EINVAL);

	assert_errno(
		call(inherited, PAPI_IOC_CREATE, CREATE(.capacity = 1, .flags = PAPI_SET_INHERIT)),
		0);
	assert_errno(call(inherited, PAPI_IOC_PARKING, PARKING()), EINVAL);
	close(inherited);
}

static void bad_questions_about_children(void **state)
{
	struct papi_ioc_children *children = CHILDREN(.nr_children = 9);

	assert_errno(call(fd, PAPI_IOC_CHILDREN, CHILDREN(.reserved = 1)), EINVAL);
	assert_errno(call(fd, PAPI_IOC_CHILDREN, children), 0);
	assert_int_equal(children->nr_children, 0);
}

#define ask_with(changes)                                                            \
	({                                                                           \
		struct papi_holder holder;                                           \
		struct papi_ioc_holders ask = { .size = sizeof(ask),                 \
						.nr_holders = 1,                     \
						.holder_size = sizeof(holder),       \
						.holders_ptr = (uintptr_t)&holder }; \
		changes;                                                             \
		call(bare, PAPI_IOC_HOLDERS, &ask);                                  \
	})

static void bad_questions_about_holders(void **state)
{
	assert_errno(call(fd, PAPI_IOC_START, SWITCH()), 0);
	assert_errno(ask_with((void)0), 0);
	assert_errno(ask_with(ask.reserved = 1), EINVAL);
	assert_errno(ask_with(ask.holder_size--), EINVAL);
	assert_errno(ask_with(ask.holder_size = 4097), EINVAL);
	assert_errno(ask_with(ask.holders_ptr = 8), EFAULT);
	assert_errno(ask_with(ask.target = 1 << 22), ESRCH);
	assert_errno(ask_with(ask.target = 1), EPERM);
	assert_errno(ask_with(ask.flags = PAPI_HOLDERS_OF_CPU), EACCES);
	assert_errno(ask_with((ask.flags = PAPI_HOLDERS_OF_CPU, ask.target = 99)), ENODEV);
	assert_errno(call(fd, PAPI_IOC_STOP, SWITCH()), 0);
}

static long root_sees_the_rival(long unused)
{
	struct papi_holder holders[PAPI_MAX_HOLDERS];
	int asker = open_device(), count;
	int error = list_holders(asker, PAPI_HOLDERS_OF_CPU, 0, holders, &count);

	close(asker);
	return !error && count == 1 && holders[0].kind == PAPI_HOLDER_PERF &&
	       holders[0].pid == (uint32_t)getpid() && !strcmp(holders[0].name, "ioctl");
}

static void holders_are_named_only_to_their_user_and_to_root(void **state)
{
	const struct papi_holder expected[] = {
		{ PAPI_HOLDER_HIDDEN, PAPI_HOLDER_CPU_WIDE | PAPI_HOLDER_PINNED, 0, 2, "" },
		{ PAPI_HOLDER_SET, PAPI_HOLDER_PINNED, getpid(), 1, "ioctl" },
	};
	struct papi_holder holders[PAPI_MAX_HOLDERS];
	int count;

	assert_errno(list_holders(bare, 0, 0, holders, &count), 0);
	assert_int_equal(count, 0);
	rival_takes(2);
	assert_errno(call(fd, PAPI_IOC_START, SWITCH()), 0);
	assert_errno(list_holders(bare, 0, 0, holders, &count), 0);
	assert_int_equal(count, 2);
	assert_memory_equal(holders, expected, sizeof(expected));
	assert_true(as_root(root_sees_the_rival, 0));

	/* The asking file's own set is left out. */
	assert_errno(list_holders(fd, 0, 0, holders, &count), 0);
	assert_int_equal(count, 1);
	rival_leaves();
	assert_errno(call(fd, PAPI_IOC_STOP, SWITCH()), 0);
}

static void a_parked_holder_is_marked(void **state)
{
	struct papi_holder holders[PAPI_MAX_HOLDERS];
	uint32_t *word;
	int count;

	assert_errno(call(fd, PAPI_IOC_PARKING, PARKING()), 0);
	word = map_device(fd, PAGE, PROT_READ | PROT_WRITE, PAPI_MAP_PARKING);
	assert_errno(call(fd, PAPI_IOC_START, SWITCH()), 0);
	/* Once the module has stopped watching a running set, nothing ends this parking. */
	while (!(__atomic_load_n(word, __ATOMIC_RELAXED) & PAPI_PARKING_EXPIRED))
		usleep(1000);
	*word = PAPI_PARKING_PARKED;
	assert_errno(list_holders(bare, 0, 0, holders, &count), 0);
	assert_int_equal(count, 1);
	assert_int_equal(holders[0].flags, PAPI_HOLDER_PINNED | PAPI_HOLDER_PARKED);
	assert_errno(call(fd, PAPI_IOC_STOP, SWITCH()), 0);
	munmap(word, PAGE);
}

static pthread_barrier_t both_ready;

/* So large that each thread starts on its own before the other has finished. */
static void *add_large_buffers(void *shared)
{
	struct papi_histogram_region region = { 0, 65536, 16 << 20 };
	struct papi_ioc_histogram histogram = { sizeof(histogram), 0, 1, 0, (uintptr_t)&region };
	long errors;

	pthread_barrier_wait(&both_ready);
	errors = call(*(int *)shared, PAPI_IOC_RING, RING(.nr_records = 1 << 20));
	pthread_barrier_wait(&both_ready);
	return (void *)(errors + call(*(int *)shared, PAPI_IOC_HISTOGRAM, &histogram));
}

static void of_two_buffers_made_at_once_one_is_kept(void **state)
{
	int shared = device_set(0);
	void *ours, *theirs;
	pthread_t thread;

	pthread_barrier_init(&both_ready, NULL, 2);
	pthread_create(&thread, NULL, add_large_buffers, &shared);
	ours = add_large_buffers(&shared);
	pthread_join(thread, &theirs);
	assert_int_equal((long)ours + (long)theirs, 2 * EEXIST);
	assert_int_equal(
		root_shell("test $(awk '/papi_buffer/ && $2 > 60000000' /proc/vmallocinfo | "
			   "wc -l) = 2"),
		0);
	close(shared);
}

static void bad_mappings(void **state)
{
	void *page = map_device(fd, PAGE, PROT_READ, PAPI_MAP_PAGE);

	assert_errno(map_errno(bare, PAGE, PROT_READ, PAPI_MAP_PAGE), EBADFD);
	assert_errno(map_errno(fd, PAGE, PROT_READ | PROT_WRITE, PAPI_MAP_PAGE), EINVAL);
	assert_errno(map_errno(fd, 2 * PAGE, PROT_READ, PAPI_MAP_PAGE), EINVAL);
	assert_errno(map_errno(fd, PAGE, PROT_READ, PAGE), EINVAL);
	assert_errno(map_errno(fd, PAGE, PROT_READ, PAPI_MAP_RING), EINVAL);
	assert_errno(map_errno(fd, PAGE, PROT_READ, PAPI_MAP_HISTOGRAM), EINVAL);
	assert_true(mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, fd, PAPI_MAP_PAGE) == MAP_FAILED);
	assert_non_null(page);
	assert_int_equal(mprotect(page, PAGE, PROT_READ | PROT_WRITE), -1);
	assert_true(mremap(page, PAGE, 2 * PAGE, MREMAP_MAYMOVE) == MAP_FAILED);
	munmap(page, PAGE);
}

static void a_mapping_outlives_its_descriptor_and_can_move(void **state)
{
	int other = device_set(1);
	const struct papi_page *page = map_device(other, PAGE, PROT_READ, PAPI_MAP_PAGE);
	void *place = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	uint32_t sequence;

	assert_errno(call(other, PAPI_IOC_START, SWITCH()), 0);
	close(other);
	page = mremap((void *)page, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, place);
	assert_ptr_equal(page, place);
	sequence = page->sequence;
	for (int i = 0; i < 50 && page->sequence == sequence; i++)
		usleep(20000);
	assert_true(page->sequence != sequence && page->slots[0].index);
	munmap(place, PAGE);
}

static void a_wild_tail_harms_only_its_owner(void **state)
{
	int other = device_set(0), count;
	struct papi_ioc_add add = instructions_request();
	struct papi_ring_header *ring;
	struct papi_value values[8];

	assert_errno(call(other, PAPI_IOC_RING, RING(.nr_records = 8)), 0);
	RECORDING(100000);
	assert_errno(call(other, PAPI_IOC_ADD, &add), 0);
	ring = map_device(other, PAGE, PROT_READ | PROT_WRITE, PAPI_MAP_RING);
	memset(ring, 0xa5, PAGE);
	assert_errno(call(other, PAPI_IOC_START, SWITCH()), 0);
	spin(10000000);
	assert_errno(read_device(other, values, &count), 0);
	assert_true(values[0].dropped > 0);
	munmap(ring, PAGE);
	close(other);
}

#define refusal(function) cmocka_unit_test_setup_teardown(function, open_both, check_unchanged)

int main(void)
{
	const struct CMUnitTest tests[] = {
		refusal(unknown_commands),
		refusal(every_command_checks_size_tail_and_flags),
		refusal(a_newer_callers_arguments_work),
		refusal(an_older_callers_info_is_not_overrun),
		refusal(a_reply_that_cannot_be_written),
		refusal(bad_creates),
		refusal(bad_encodings),
		refusal(bad_actions),
		refusal(a_full_set_and_a_full_pmu),
		refusal(bad_removes),
		refusal(later_counters_move_down),
		refusal(the_wrong_state),
		refusal(bad_reads),
		refusal(an_eviction_is_latched_until_the_next_start),
		refusal(bad_rings),
		refusal(bad_histograms),
		refusal(bad_parkings),
		refusal(bad_questions_about_children),
		refusal(bad_questions_about_holders),
		refusal(holders_are_named_only_to_their_user_and_to_root),
		refusal(a_parked_holder_is_marked),
		refusal(of_two_buffers_made_at_once_one_is_kept),
		refusal(bad_mappings),
		refusal(a_mapping_outlives_its_descriptor_and_can_move),
		refusal(a_wild_tail_harms_only_its_owner),
	};

	become_alice();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
