// SPDX-License-Identifier: BSD-3-Clause
/* The tally of the library's own writes. */
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include "compiler.h"
#include "own_writes.h"

#define RUSAGE_BLOCK_SIZE 512

static struct own_writes tally;
static unsigned int sequence; /* odd during a write */
/* A forked child starts with empty statistics, so the tally of another process does not apply. */
static pid_t tallied_process;

static long long stored_by_thread(void)
{
	struct rusage usage = { 0 };

	getrusage(RUSAGE_THREAD, &usage);
	return (long long)usage.ru_oublock * RUSAGE_BLOCK_SIZE;
}

/* The write side of the seqlock. Returns the tally so far. */
static struct own_writes begin_change(void)
{
	struct own_writes before = tallied_process == getpid() ? tally : (struct own_writes){ 0 };

	/* The count may be odd already, if this process was forked during a write. */
	__atomic_store_n(&sequence, (sequence + 1) | 1, __ATOMIC_SEQ_CST);
	store_release(tallied_process, getpid());
	order_stores();
	return before;
}

static void end_change(const struct own_writes *after)
{
	WRITE_ONCE(tally.bytes, after->bytes);
	WRITE_ONCE(tally.calls, after->calls);
	WRITE_ONCE(tally.stored_bytes, after->stored_bytes);
	store_release(sequence, sequence + 1);
}

ssize_t papi_own_write(int fd, const void *data, size_t size)
{
	long long stored_before = stored_by_thread();
	struct own_writes own = begin_change();
	ssize_t length = write(fd, data, size);

	own.bytes += length > 0 ? length : 0;
	own.calls++;
	own.stored_bytes += stored_by_thread() - stored_before;
	end_change(&own);
	return length;
}

/* A flush can take seconds, so readers do not wait for it, and it is tallied afterwards. */
int papi_own_flush(int fd)
{
	long long stored_before = stored_by_thread();
	int result = fdatasync(fd);
	struct own_writes own = begin_change();

	own.stored_bytes += stored_by_thread() - stored_before;
	end_change(&own);
	return result;
}

unsigned int papi_own_writes_begin(struct own_writes *copy)
{
	for (;;) {
		unsigned int seen = load_acquire(sequence);
		pid_t process = load_acquire(tallied_process);

		*copy = (struct own_writes){ 0 };
		/* In a child, an odd count may be the parent's, and would never change. */
		if (!process || process != getpid())
			return seen | 1;
		copy->bytes = READ_ONCE(tally.bytes);
		copy->calls = READ_ONCE(tally.calls);
		copy->stored_bytes = READ_ONCE(tally.stored_bytes);
		if (!(seen & 1))
			return seen;
		sched_yield();
	}
}

bool papi_own_writes_retry(unsigned int seen)
{
	order_loads();
	/* An odd @seen says that this process had written nothing. */
	return seen & 1 ? READ_ONCE(tallied_process) == getpid() : READ_ONCE(sequence) != seen;
}
