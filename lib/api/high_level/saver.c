// SPDX-License-Identifier: BSD-3-Clause
/* The thread that saves regions while the program runs. saver.h explains the design. */
#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/compiler.h"
#include "base/printable.h"
#include "output.h"
#include "saver.h"
#include "termination.h"

/*
 * The time between two saves doubles from the first value to the second. The manual promises that
 * a kill loses at most 10 seconds, which leaves room for a slow file system.
 */
#define FIRST_INTERVAL_NSEC NSEC_PER_SEC
#define MAX_INTERVAL_NSEC (4 * NSEC_PER_SEC)
/* How long the saver outlives its last user, for programs that start one thread after another. */
#define LINGER_NSEC (NSEC_PER_SEC / 10)
/* A file system may hang. Slurm sends SIGKILL 30 seconds after SIGTERM, unless a site changes that. */
#define MAX_FLUSH_NSEC (20 * NSEC_PER_SEC)

#define IS_RUNNING 1U
#define ONE_USER 2U
#define MASK_BITS 64

static struct {
	pid_t process; /* the other fields are valid only in this process */
	unsigned int state; /* IS_RUNNING, plus ONE_USER for each living thread with regions */
	unsigned int bell; /* a futex on which the saver sleeps; changed to wake it */
	unsigned int requested; /* the number of the latest flush that was asked for */
	unsigned int served; /* a futex: the number of the latest flush that is done */
	int fatal_signal;
	unsigned long long last_users_mask; /* bit N - 1 is set if that thread blocked signal N */
} saver;

static void futex_wake(unsigned int *word)
{
	syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

/* Sleep while *@word is @value. Returns true if @nsec nanoseconds have passed. */
static bool futex_wait(unsigned int *word, unsigned int value, long long nsec)
{
	/* SYS_futex takes two longs, even where libc's struct timespec has a 64-bit time_t. */
	const long timeout[2] = { (long)(nsec / NSEC_PER_SEC), (long)(nsec % NSEC_PER_SEC) };

	return nsec <= 0 ||
	       (syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, timeout, NULL, 0) &&
		errno == ETIMEDOUT);
}

static void ring(void)
{
	__atomic_fetch_add(&saver.bell, 1, __ATOMIC_RELEASE);
	futex_wake(&saver.bell);
}

static void serve(void)
{
	/* Pairs with the release in papi_saver_flush(). */
	unsigned int request = load_acquire(saver.requested);
	int fatal_signal = READ_ONCE(saver.fatal_signal);

	/* The journal comes first: it is quick, and SIGKILL may follow the signal at any moment. */
	papi_output_save();
	if (fatal_signal)
		papi_output_finish_for_signal(fatal_signal);
	store_release(saver.served, request);
	futex_wake(&saver.served);
}

static bool stops_for_lack_of_users(void)
{
	unsigned int unused = IS_RUNNING;

	/* Once the saver has stopped, a signal handler no longer waits for it. */
	papi_output_save();
	papi_output_sync();
	return __atomic_compare_exchange_n(&saver.state, &unused, 0, false, __ATOMIC_ACQ_REL,
					   __ATOMIC_ACQUIRE);
}

/* If the saver is the last thread, the exit handlers run on it, and signals must reach them. */
static void take_last_users_mask(void)
{
	unsigned long long bits = READ_ONCE(saver.last_users_mask);
	sigset_t mask;

	sigemptyset(&mask);
	for (int number = 1; number <= MASK_BITS; number++) {
		if (bits >> (number - 1) & 1)
			sigaddset(&mask, number);
	}
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

static void *run(void *unused maybe_unused)
{
	long long interval = FIRST_INTERVAL_NSEC, due = papi_clock_nsec(CLOCK_MONOTONIC) + interval;

	prctl(PR_SET_NAME, "papi-journal");
	for (;;) {
		unsigned int bell = load_acquire(saver.bell);
		long long now = papi_clock_nsec(CLOCK_MONOTONIC);

		if (now >= due) {
			interval = interval < MAX_INTERVAL_NSEC ? 2 * interval : interval;
			due = now + interval;
			papi_termination_watch();
			serve();
			papi_output_sync();
		} else if (READ_ONCE(saver.requested) != READ_ONCE(saver.served)) {
			serve();
		}
		if (READ_ONCE(saver.state) != IS_RUNNING)
			futex_wait(&saver.bell, bell, due - papi_clock_nsec(CLOCK_MONOTONIC));
		else if (futex_wait(&saver.bell, bell, LINGER_NSEC) && stops_for_lack_of_users())
			break;
	}
	/* A thread may have come and gone since the last save. */
	papi_output_save();
	take_last_users_mask();
	return NULL;
}

static int start(void)
{
	sigset_t all, before;
	pthread_t thread;
	int error;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	__atomic_fetch_or(&saver.state, IS_RUNNING, __ATOMIC_RELEASE);
	error = pthread_create(&thread, NULL, run, NULL);
	if (error)
		__atomic_fetch_and(&saver.state, ~IS_RUNNING, __ATOMIC_RELEASE);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return error ?: pthread_detach(thread);
}

void papi_saver_reset(void)
{
	WRITE_ONCE(saver.state, 0);
	WRITE_ONCE(saver.fatal_signal, 0);
	store_release(saver.process, getpid());
}

void papi_saver_get(void)
{
	static bool has_warned;

	if (__atomic_fetch_add(&saver.state, ONE_USER, __ATOMIC_ACQ_REL) & IS_RUNNING)
		return;
	errno = start();
	if (!errno) {
		/* Wait for the saver, so that its start does not compete with the first region. */
		papi_saver_flush(0);
		papi_termination_watch();
		return;
	}
	if (!has_warned)
		papi_print_line(
			stderr,
			"PAPI-HL Warning: regions will be lost if the program is killed, since the thread that saves them cannot be started: %m");
	has_warned = true;
}

void papi_saver_put(void)
{
	unsigned long long bits = 0;
	sigset_t mask;

	pthread_sigmask(SIG_BLOCK, NULL, &mask);
	for (int number = 1; number <= MASK_BITS; number++)
		bits |= (unsigned long long)(sigismember(&mask, number) == 1) << (number - 1);
	WRITE_ONCE(saver.last_users_mask, bits);
	if (__atomic_sub_fetch(&saver.state, ONE_USER, __ATOMIC_ACQ_REL) == IS_RUNNING)
		ring();
}

void papi_saver_retire(void)
{
	WRITE_ONCE(saver.process, 0);
}

static bool is_running(void)
{
	return load_acquire(saver.process) == getpid() && READ_ONCE(saver.state) & IS_RUNNING;
}

bool papi_saver_flush(int fatal_signal)
{
	long long deadline = papi_clock_nsec(CLOCK_MONOTONIC) + MAX_FLUSH_NSEC;
	unsigned int request, served;

	if (!is_running())
		return false;
	if (fatal_signal)
		WRITE_ONCE(saver.fatal_signal, fatal_signal);
	request = __atomic_add_fetch(&saver.requested, 1, __ATOMIC_RELEASE);
	ring();
	while ((int)((served = load_acquire(saver.served)) - request) < 0 && is_running() &&
	       papi_clock_nsec(CLOCK_MONOTONIC) < deadline)
		futex_wait(&saver.served, served, LINGER_NSEC);
	return true;
}
