// SPDX-License-Identifier: BSD-3-Clause
/*
 * The sentinel: a dummy event on a set's target thread, which counts nothing and is not inherited.
 * It has two purposes.
 *
 * 1. Keeping inherited events on the target. If all of a thread's events are inherited, the kernel
 * treats the child's perf context as a clone of the parent's, and swaps the two contexts at a
 * context switch. The original events then move to the child, and children.c could not add a
 * sibling to them. One event that is not inherited prevents the swap.
 *
 * 2. Detecting a privileged exec. An exec that leaves a process undumpable, as that of a setuid
 * program does, ends the thread's events just as the thread's exit would. The sentinel's ring tells
 * the two cases apart, even after the process is gone: at such an exec the kernel records the exec,
 * ends the events, and only then maps the program. So only in that case does the exit record
 * directly follow the exec record.
 *
 * An inherited set that writes side-band records about another process's main thread has no
 * sentinel. Its own records serve purpose 2; see stream_escapes.c. And a profiler gains by the swap:
 * it makes a switch between the program's threads much cheaper, and lets a thread that lives for
 * less than a period be sampled. children.c may then take such a set to have children when it has
 * none.
 */
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.h"
#include "perf.h"

/*
 * Each sentinel's ring takes two pages of the user's lockable memory, which sampling needs too. A
 * process may have thousands of threads, but usually only its main thread calls exec. So a sentinel
 * on any other thread gets a ring only while there are fewer than this many rings.
 */
#define MAX_RINGS_FOR_ANY_THREAD 16

/* PERF_RECORD_EXIT: the header, the process and thread ids, those of the parent, and the time. */
#define EXIT_RECORD_SIZE 32
/* PERF_RECORD_COMM: the header, the process and thread ids, and the name in one or two words. */
#define SHORT_COMM_RECORD_SIZE 24
#define LONG_COMM_RECORD_SIZE 32

/* The number of sentinels that have a ring. Guarded by the library lock. */
static int nr_rings;

static bool is_thread_of(pid_t process, pid_t tid)
{
	return !syscall(SYS_tgkill, process, tid, 0) || errno == EPERM;
}

bool papi_perf_is_own_thread(pid_t tid)
{
	return is_thread_of(getpid(), tid);
}

static bool should_watch_execs(const struct set_options *options)
{
	/* After an exec in this process, nobody is left to read the set. */
	if (!options->attached || papi_perf_is_own_thread(options->tid))
		return false;
	return nr_rings < MAX_RINGS_FOR_ANY_THREAD || is_thread_of(options->tid, options->tid);
}

static size_t mapping_size(void)
{
	return 2 * (size_t)getpagesize();
}

/*
 * The ring is mapped read-only, which makes the kernel overwrite the oldest records. So the ring
 * never has to be drained.
 */
static int map_ring(struct perf_sentinel *sentinel)
{
	void *page = mmap(NULL, mapping_size(), PROT_READ, MAP_SHARED, sentinel->fd, 0);

	/* EPERM means that the user may lock no more memory. Count anyway, without a ring. */
	if (page == MAP_FAILED)
		return errno == EPERM ? PAPI_OK : papi_fail_errno("mapping a perf event");
	sentinel->page = page;
	nr_rings++;
	return PAPI_OK;
}

int papi_perf_sentinel_open(struct perf_sentinel *sentinel, const struct set_options *options,
			    bool has_side_band)
{
	struct perf_event_attr attr = papi_perf_dummy_attr();
	bool watches;
	int err;

	*sentinel = (struct perf_sentinel){ .fd = -1 };
	if (options->cpu >= 0 || options->probe)
		return PAPI_OK;
	if (has_side_band && options->inherit && options->tid != getpid() &&
	    is_thread_of(options->tid, options->tid))
		return PAPI_OK;
	watches = should_watch_execs(options);
	if (!watches && !options->inherit)
		return PAPI_OK;

	attr.disabled = !watches;
	attr.task = attr.comm = attr.comm_exec = attr.mmap = watches;
	sentinel->fd = papi_perf_event_open(&attr, options->tid, -1, -1);
	if (sentinel->fd < 0)
		return papi_perf_fail_target(options);
	sentinel->id = papi_perf_id_of(sentinel->fd);
	err = watches ? map_ring(sentinel) : PAPI_OK;
	/* A mapping keeps the event alive. Without one, only purpose 1 needs the descriptor. */
	if (err || sentinel->page || !options->inherit) {
		close(sentinel->fd);
		sentinel->fd = -1;
	}
	return err;
}

void papi_perf_sentinel_unmap(const struct perf_sentinel *sentinel)
{
	if (sentinel->page)
		munmap(sentinel->page, mapping_size());
}

void papi_perf_sentinel_forget(const struct perf_sentinel *sentinel, bool close_descriptor)
{
	if (close_descriptor && sentinel->fd >= 0)
		papi_perf_close_event(sentinel->fd, sentinel->id);
	if (sentinel->page)
		nr_rings--;
}

/* Does a record with this header end at the position @end of the ring buffer? */
static bool record_ends_at(const struct perf_sentinel *sentinel, uint64_t end,
			   struct perf_event_header header)
{
	uint64_t ring_size = getpagesize();
	const char *ring = (const char *)sentinel->page + ring_size;

	return end >= header.size &&
	       !memcmp(ring + ((end - header.size) & (ring_size - sizeof(header))), &header,
		       sizeof(header));
}

bool papi_perf_sentinel_saw_privileged_exec(const struct perf_sentinel *sentinel)
{
	const struct perf_event_header exit_header = { PERF_RECORD_EXIT, 0, EXIT_RECORD_SIZE };
	struct perf_event_header exec_header = { PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC,
						 SHORT_COMM_RECORD_SIZE };
	uint64_t end;

	if (!sentinel->page)
		return false;
	/* Pairs with the kernel's write barrier in perf_output_put_handle(). */
	end = load_acquire(sentinel->page->data_head);
	if (!record_ends_at(sentinel, end, exit_header))
		return false;
	end -= EXIT_RECORD_SIZE;
	if (record_ends_at(sentinel, end, exec_header))
		return true;
	exec_header.size = LONG_COMM_RECORD_SIZE;
	return record_ends_at(sentinel, end, exec_header);
}
