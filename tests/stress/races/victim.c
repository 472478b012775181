// SPDX-License-Identifier: BSD-3-Clause
/*
 * A victim is a process whose threads count, overflow and read until something
 * is pulled from under them. Its parent is attached to it, and reads on.
 */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "races.h"

#define PAGE 4096
#define NR_RECORDS 16
/* Far from what the kernel hands out, so that nothing else is mapped where they were. */
#define PLACES ((char *)0x10000000000)
#define PARKING_WORD (PLACES + 3 * PAGE)

static struct {
	enum ending ending;
	uint64_t stream;
	int ready[2]; /* a pipe, closed when the races are on */
} life;

static const off_t offsets[] = { PAPI_MAP_PAGE, PAPI_MAP_RING, PAPI_MAP_HISTOGRAM,
				 PAPI_MAP_PARKING };
static pthread_barrier_t counting;
static int own_set, other_set;

/* The first counter is a core event, and leads a group, unless it has been refused or removed. */
static void add_member(int fd)
{
	struct papi_ioc_add add = instructions_request();

	add.flags |= PAPI_ADD_MEMBER;
	if (!call(fd, PAPI_IOC_ADD, &add))
		tally(stage->members);
}

/* Alice's rights and the second CPU come and go, so any step may be refused. */
static int build_set(uint32_t flags, uint32_t target, int signal)
{
	struct papi_histogram_region region = { (uintptr_t)spin_begin, 65536, 64 };
	struct papi_ioc_histogram histogram = { sizeof(histogram), PAPI_HISTOGRAM_SUMMARY, 1, 0,
						(uintptr_t)&region };
	struct papi_ioc_add add = instructions_request();
	int fd = open_device();

	call(fd, PAPI_IOC_CREATE, CREATE(.flags = flags, .target = target, .capacity = 4));
	call(fd, PAPI_IOC_RING, RING(.nr_records = NR_RECORDS, .signal = signal));
	call(fd, PAPI_IOC_HISTOGRAM, &histogram);
	call(fd, PAPI_IOC_PARKING, PARKING());

	add.flags |= one_in(2) ? PAPI_ADD_KERNEL : 0;
	if (one_in(2)) {
		add.action = PAPI_ACTION_RECORD;
		add.period = add.flags & PAPI_ADD_KERNEL ? 3000017 : 100003;
	}
	call(fd, PAPI_IOC_ADD, &add);

	add.type = PERF_TYPE_SOFTWARE;
	add.config = pick(PERF_COUNT_SW_PAGE_FAULTS, PERF_COUNT_SW_CONTEXT_SWITCHES,
			  PERF_COUNT_SW_TASK_CLOCK);
	add.period = add.config == PERF_COUNT_SW_TASK_CLOCK ? 2000000 : 1;
	add.action = pick(PAPI_ACTION_RECORD, PAPI_ACTION_HISTOGRAM);
	add.nr_regions = add.action == PAPI_ACTION_HISTOGRAM;
	call(fd, PAPI_IOC_ADD, &add);
	add_member(fd);
	call(fd, PAPI_IOC_START, SWITCH());
	return fd;
}

/* Both walk lists that the other actors change: the set's inherited copies, a CPU's events. */
static void look_around(int fd)
{
	struct papi_holder holders[PAPI_MAX_HOLDERS];
	int count;

	call(fd, PAPI_IOC_CHILDREN, CHILDREN());
	if (!list_holders(fd, one_in(2) ? PAPI_HOLDERS_OF_CPU : 0, 0, holders, &count))
		__atomic_add_fetch(&stage->holders, count, __ATOMIC_RELAXED);
}

/* Leaves the set parked, so that the module's worker stops it while it is used and destroyed. */
static void park(void)
{
	uint32_t word;

	if (!try_copy(&word, PARKING_WORD, sizeof(word)))
		return;
	if (word & PAPI_PARKING_EXPIRED) {
		tally(stage->expiries);
		call(own_set, PAPI_IOC_STOP, SWITCH());
		call(own_set, PAPI_IOC_START, SWITCH());
	} else if (!(word & PAPI_PARKING_PARKED)) {
		try_copy(PARKING_WORD, &(uint32_t){ PAPI_PARKING_PARKED }, sizeof(word));
	}
}

static void use_set(int fd)
{
	struct papi_value values[8];
	int count, error = read_device(fd, values, &count);

	require(!error || error == ENODATA || error == EKEYREVOKED || error == EBADFD ||
		error == EBADF);
	tally(stage->reads);
	if (one_in(16))
		look_around(fd);
	if (one_in(8)) {
		call(fd, PAPI_IOC_STOP, SWITCH());
		/*
		 * The group changes while its target forks, execs or exits, or its CPU goes
		 * offline.
		 */
		if (one_in(4)) {
			add_member(fd);
			call(fd, PAPI_IOC_REMOVE, REMOVE(.index = one_in(8) ? 0 : 2));
		}
		call(fd, PAPI_IOC_START, SWITCH());
	}
}

static void empty_ring(void)
{
	char *ring = PLACES + PAGE;
	struct papi_record record;
	uint64_t tail;

	while (try_copy(&tail, ring, sizeof(tail)) &&
	       try_copy(&record,
			ring + sizeof(struct papi_ring_header) + tail % NR_RECORDS * sizeof(record),
			sizeof(record)) &&
	       record.stamp == ++tail)
		try_copy(ring, &tail, sizeof(tail));
}

static void on_overflow(int number)
{
	tally(stage->signals);
}

static void *count(void *unused)
{
	struct papi_slot slot;

	seed_stream(life.stream + 1);
	own_set = build_set(one_in(3) ? PAPI_SET_MULTIPLEX : 0, 0, SIGUSR1);
	for (int i = 0; i < NR_OF(offsets); i++)
		(void)mmap(PLACES + (size_t)i * PAGE, PAGE, PROT_READ | (i ? PROT_WRITE : 0),
			   MAP_SHARED | MAP_FIXED, own_set, offsets[i]);
	pthread_barrier_wait(&counting);

	for (;;) {
		spin(30000);
		fault_pages(1);
		try_copy(&slot, PLACES + sizeof(struct papi_page), sizeof(slot));
		use_set(own_set);
		empty_ring();
		park();
	}
	return NULL;
}

static void *read_along(void *unused)
{
	struct pollfd ring = { own_set, POLLIN, 0 };

	seed_stream(life.stream + 2);
	for (;;) {
		use_set(own_set);
		use_set(other_set);
		poll(&ring, 1, 2);
	}
	return NULL;
}

static void use_inherited_sets(void *unused)
{
	use_set(own_set);
	use_set(other_set);
	spin(100000);
}

static void meet_ending(enum ending ending)
{
	int status;

	switch (ending) {
	case END_CLOSE:
		close(other_set);
		close(own_set);
		/* The last reference. */
		munmap(PLACES, NR_OF(offsets) * PAGE);
		break;
	case END_UNMAP:
		for (int i = 0; i < NR_OF(offsets); i++)
			munmap(PLACES + (size_t)i * PAGE, PAGE);
		break;
	case END_FORK:
		require(waitpid(start_child(use_inherited_sets, NULL), &status, 0) > 0 && !status);
		break;
	case END_EXEC:
		/* With the descriptors left open. An overflow signal would kill the new program. */
		execl("/bin/true", "true", NULL);
		require(false);
	case END_KILL:
		for (;;)
			pause();
	default:
		return;
	}
	nap(10);
}

static void end(int unused)
{
	meet_ending(life.ending);
	_exit(0);
}

static void live(void *unused)
{
	const struct sigaction overflow = { .sa_handler = on_overflow, .sa_flags = SA_RESTART };
	pthread_t counted, reader;

	seed_stream(life.stream);
	survive_faults();
	sigaction(SIGUSR1, &overflow, NULL);
	other_set = one_in(2) ? build_set(PAPI_SET_CPU_WIDE, below(2), 0) :
				build_set(PAPI_SET_INHERIT, 0, 0);
	pthread_barrier_init(&counting, NULL, 2);
	require(!pthread_create(&counted, NULL, count, NULL));
	pthread_barrier_wait(&counting);
	require(!pthread_create(&reader, NULL, read_along, NULL));
	close(life.ready[1]);
	nap(30);

	/* By the counted thread itself, or behind its back. */
	if ((life.ending == END_EXEC || life.ending == END_EXIT) && one_in(2)) {
		signal(SIGUSR2, end);
		pthread_kill(counted, SIGUSR2);
		meet_ending(END_KILL);
	}
	end(0);
}

void victim_turn(void)
{
	static uint32_t turn;
	int attached, status;
	pid_t victim;
	char nothing;

	turn = turn ? turn + 1 : 1 + below(NR_ENDINGS);
	life.stream = draw();
	life.ending = turn % NR_ENDINGS;
	require(!pipe(life.ready));
	victim = start_child(live, NULL);
	close(life.ready[1]);
	attached = build_set(pick(0, PAPI_SET_INHERIT, PAPI_SET_FROM_EXEC), victim, 0);

	/* Some are killed while they are still setting up. */
	if (life.ending != END_KILL || !one_in(3))
		require(!read(life.ready[0], &nothing, 1));
	if (life.ending == END_KILL) {
		nap(30);
		kill(victim, SIGKILL);
	}
	while (!waitpid(victim, &status, WNOHANG)) {
		use_set(attached);
		nap(10);
	}
	require(status == (life.ending == END_KILL ? SIGKILL : 0));
	use_set(attached);
	close(attached);
	close(life.ready[0]);
	tally(stage->endings[life.ending]);
}
