// SPDX-License-Identifier: BSD-3-Clause
/* A set's life, with one step short of memory. The step is then made again, and life goes on. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "faults.h"

#define PAGE 4096
#define TURNS 100000
#define FAULTS 5
/* Instructions of this program between the start and the read. */
#define MAX_EXCESS 5000

static const struct kind {
	const char *name;
	uint32_t flags;
} kinds[] = {
	{ "plain", 0 },
	/* After this one, the flexible sets on threads have more to allocate. */
	{ "background", PAPI_SET_CPU_WIDE | PAPI_SET_BACKGROUND },
	{ "multiplexed", PAPI_SET_MULTIPLEX },
	{ "inherited", PAPI_SET_INHERIT },
	{ "CPU-wide", PAPI_SET_CPU_WIDE },
};

static struct {
	uint32_t flags, page_size;
	int fd;
	void *mappings[4];
} set;

static int asker;

static int open_file(void)
{
	set.fd = open(PAPI_DEVICE_PATH, O_RDWR);
	return set.fd < 0 ? errno : 0;
}

static int create(void)
{
	struct papi_ioc_create *request = CREATE(.flags = set.flags, .capacity = 4);
	int error = call(set.fd, PAPI_IOC_CREATE, request);

	set.page_size = request->page_size;
	/* Not quietly a slower set. */
	require(error || set.flags || set.page_size);
	return error;
}

static int add_ring(void)
{
	return call(set.fd, PAPI_IOC_RING, RING(.nr_records = 128));
}

static int add_histogram(void)
{
	struct papi_histogram_region everything = { 0, PAPI_REGION_MIN_SCALE, 1 };
	struct papi_ioc_histogram histogram = { sizeof(histogram), PAPI_HISTOGRAM_SUMMARY, 1, 0,
						(uintptr_t)&everything };

	return call(set.fd, PAPI_IOC_HISTOGRAM, &histogram);
}

/* Of the sets that can have a parking word, the plain one is enough. */
static int add_parking(void)
{
	return set.flags ? 0 : call(set.fd, PAPI_IOC_PARKING, PARKING());
}

static int add_counter(void)
{
	return add_instructions(set.fd);
}

/* The plain set's counters are grouped without being asked. */
static int add_member(void)
{
	struct papi_ioc_add add = instructions_request();

	add.flags |= set.flags ? PAPI_ADD_MEMBER : 0;
	return call(set.fd, PAPI_IOC_ADD, &add);
}

static int add_faults(uint32_t action)
{
	struct papi_ioc_add add = instructions_request();

	add.type = PERF_TYPE_SOFTWARE;
	add.config = PERF_COUNT_SW_PAGE_FAULTS;
	if (set.flags & PAPI_SET_BACKGROUND)
		return call(set.fd, PAPI_IOC_ADD, &add);
	add.period = 1;
	add.action = action;
	add.nr_regions = action == PAPI_ACTION_HISTOGRAM;
	return call(set.fd, PAPI_IOC_ADD, &add);
}

static int add_recorder(void)
{
	return add_faults(PAPI_ACTION_RECORD);
}

static int add_profiler(void)
{
	return add_faults(PAPI_ACTION_HISTOGRAM);
}

static int map_all(void)
{
	static const off_t offsets[] = { PAPI_MAP_PAGE, PAPI_MAP_RING, PAPI_MAP_HISTOGRAM,
					 PAPI_MAP_PARKING };

	for (int i = !set.page_size; i < NR_OF(offsets) - !!set.flags; i++) {
		if (!set.mappings[i])
			set.mappings[i] = map_device(set.fd, PAGE, PROT_READ, offsets[i]);
		if (!set.mappings[i])
			return errno;
	}
	return 0;
}

static int start(void)
{
	return call(set.fd, PAPI_IOC_START, SWITCH());
}

static int read_all(void)
{
	struct papi_value values[8];
	int count;

	return read_device(set.fd, values, &count);
}

static int count_children(void)
{
	return call(set.fd, PAPI_IOC_CHILDREN, CHILDREN());
}

/* From a file of its own, so that the answer must have the set in it. */
static int find_holder(void)
{
	struct papi_holder holders[PAPI_MAX_HOLDERS];
	int count, error;

	error = list_holders(asker, 0, 0, holders, &count);
	if (set.flags & PAPI_SET_BACKGROUND)
		require(error || !count);
	else
		require(error || (count == 1 && holders[0].nr_events == 2));
	return error;
}

static const struct step {
	const char *name;
	int (*take)(void);
} steps[] = {
	{ "open", open_file },
	{ "create", create },
	{ "ring", add_ring },
	{ "histogram", add_histogram },
	{ "parking", add_parking },
	{ "add", add_counter },
	{ "add a member", add_member },
	{ "add a recorder", add_recorder },
	{ "add a profiler", add_profiler },
	{ "mmap", map_all },
	{ "start", start },
	{ "read", read_all },
	{ "children", count_children },
	{ "holders", find_holder },
};

/* The number of counters, or minus the errno. */
static int shape(void)
{
	struct papi_value values[8];
	int count, error = read_device(set.fd, values, &count);

	return error ? -error : count;
}

static void check_counts(void)
{
	const struct papi_ring_header *ring = set.mappings[1];
	const struct papi_record *records = (const void *)((char *)ring + ring->records_offset);
	const volatile uint32_t *bucket = set.mappings[2];
	bool is_alone = !(set.flags & PAPI_SET_CPU_WIDE);
	struct papi_value before[8] = { 0 }, after[8] = { 0 };
	int count;

	require(!read_device(set.fd, before, &count));
	spin(TURNS);
	fault_pages(FAULTS);
	require(!read_device(set.fd, after, &count) && count == 4);
	for (int i = 0; i < count; i++) {
		uint64_t counted = after[i].count - before[i].count;

		require(counted >= (i < 2 ? 2 * TURNS : FAULTS));
		require(counted <= (i < 2 ? 2 * TURNS + MAX_EXCESS : FAULTS) || !is_alone);
	}
	if (set.flags & PAPI_SET_BACKGROUND)
		return;
	require(records[FAULTS - 1].stamp == FAULTS && *bucket >= FAULTS);
	/* The summary's only word follows the only bucket. */
	require(bucket[1] == 1);
}

/* Returns whether the step has an nth allocation. */
static bool live(uint32_t flags, int short_step, enum shortage shortage, int n, int *refusals)
{
	bool took_place = false;

	memset(&set, 0, sizeof(set));
	set.flags = flags;
	set.fd = -1;
	for (int i = 0; i < NR_OF(steps); i++) {
		int shape_before, error;

		if (i == short_step) {
			shape_before = shape();
			shortage_begins(shortage, n);
			error = steps[i].take();
			took_place = shortage_ends(shortage);
			if (!error)
				continue;
			if (error != ENOMEM)
				printf("# %s, allocation %d: %s\n", steps[i].name, n,
				       strerror(error));
			require(took_place && error == ENOMEM && shape() == shape_before);
			++*refusals;
		}
		require(!steps[i].take());
	}
	check_counts();

	for (int i = 0; i < NR_OF(set.mappings); i++) {
		if (set.mappings[i])
			munmap(set.mappings[i], PAGE);
	}
	close(set.fd);
	return took_place;
}

static void set_limits(const char *sets, const char *counters, const char *kib)
{
	write_text(PARAMETERS "max_user_sets", sets);
	write_text(PARAMETERS "max_user_counters", counters);
	write_text(PARAMETERS "max_user_inherited", counters);
	write_text(PARAMETERS "max_user_kib", kib);
}

static void fail_in_kind(const struct kind *kind, enum shortage shortage)
{
	static const char *const shortages[] = { "one allocation fails", "all later ones fail too",
						 "a worker's allocation fails" };
	int refusals = 0;

	printf("# allocations:");
	for (int i = 0; i < NR_OF(steps); i++) {
		int n = 1;

		while (live(kind->flags, i, shortage, n, &refusals))
			n++;
		printf(" %s %d,", steps[i].name, n - 1);
	}
	printf(" of which %d end in ENOMEM\n", refusals);
	verdict(refusals > 0, "the %s set stays as it was when %s", kind->name,
		shortages[shortage]);
}

void fail_in_sets(bool is_thorough)
{
	int keeper;

	fault_pages(1);
	asker = open_device();
	/* The first background set arms a kprobe, and the kernel warns if that finds no memory. */
	if (is_thorough)
		live(PAPI_SET_CPU_WIDE | PAPI_SET_BACKGROUND, -1, ONLY_NTH, 0, NULL);
	/* With no other set, the user's account is made anew each time. */
	if (is_thorough)
		fail_in_kind(&kinds[0], ONLY_NTH);

	/* One that lasts, with just enough room: a charge that is not given back ends in EDQUOT. */
	keeper = open_device();
	require(!call(keeper, PAPI_IOC_CREATE, CREATE(.flags = PAPI_SET_CPU_WIDE, .capacity = 1)));
	set_limits("2", "4", "24");
	for (int i = 0; i < (is_thorough ? NR_OF(kinds) : 1); i++) {
		if (is_thorough)
			fail_in_kind(&kinds[i], ONLY_NTH);
		fail_in_kind(&kinds[i], FROM_NTH_ON);
	}
	if (is_thorough)
		fail_in_kind(&kinds[3], NTH_OF_WORKERS);
	set_limits("8192", "262144", "1048576");
	close(keeper);
	close(asker);
}
