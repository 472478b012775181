// SPDX-License-Identifier: BSD-3-Clause
/*
 * Wrapping the program's actions for the signals that end a job.
 *
 * Programs save an action and restore it later, or call the previous handler from their own. What
 * they have saved may be a wrapper, and must keep its meaning. So there are several wrappers, and
 * each stands for one handler of the program for the rest of the process's life.
 */
#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/signals.h"
#include "output.h"
#include "saver.h"
#include "termination.h"

#define NR_WRAPPERS 8
/*
 * When one rank dies, MPICH's launcher kills the others at once with SIGKILL. So a rank takes at
 * least this long to die, which gives the other ranks time to append to their journals.
 */
#define PEERS_GRACE_MSEC 500
#define NSEC_PER_MSEC 1000000

/* The handler that each wrapper calls. The first wrapper stands for SIG_DFL. */
static signal_fn *wrapped[NR_WRAPPERS];
static pid_t dying_process;
/* By signal: a handler of the program has been entered, and the kernel has reset the action. */
static bool was_one_shot[NSIG];

static signal_fn wrap_default;

static void die_after_saving(int number)
{
	long long start = papi_clock_nsec(CLOCK_MONOTONIC);
	sigset_t all, before, only;
	int cancel_state;

	/* Without the wrapper nothing more would run in this thread, neither handlers nor cleanup. */
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	WRITE_ONCE(dying_process, getpid());
	if (papi_saver_flush(number) && papi_output_has_peers()) {
		long long spent = (papi_clock_nsec(CLOCK_MONOTONIC) - start) / NSEC_PER_MSEC;

		if (spent < PEERS_GRACE_MSEC)
			poll(NULL, 0, (int)(PEERS_GRACE_MSEC - spent));
	}
	sigaction(number, &(struct sigaction){ .sa_handler = SIG_DFL }, NULL);
	sigemptyset(&only);
	sigaddset(&only, number);
	pthread_sigmask(SIG_UNBLOCK, &only, NULL);
	raise(number);
	/* A debugger can suppress the signal. */
	WRITE_ONCE(dying_process, 0);
	pthread_setcancelstate(cancel_state, NULL);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/*
 * Has the kernel called wrap_default()? The program's own handler may call it too, as "the previous
 * handler". That handler would not have called SIG_DFL, so the process must then go on.
 */
static bool is_called_by_kernel(int number)
{
	struct sigaction now;

	sigaction(number, NULL, &now);
	/* System V's signal() restores a saved action with SA_RESETHAND. */
	if (now.sa_handler == SIG_DFL)
		return !__atomic_exchange_n(&was_one_shot[number], false, __ATOMIC_RELAXED);
	return now.sa_sigaction == wrap_default;
}

static void wrap_default(int number, siginfo_t *info maybe_unused, void *context maybe_unused)
{
	int saved_errno = errno;

	if (is_called_by_kernel(number))
		die_after_saving(number);
	else
		papi_saver_flush(0);
	errno = saved_errno;
}

/* The program's handler may end the process in any way, so the regions are saved before it runs. */
static void save_and_call(int index, int number, siginfo_t *info, void *context)
{
	int saved_errno = errno;
	struct sigaction now;

	if (!sigaction(number, NULL, &now))
		WRITE_ONCE(was_one_shot[number], now.sa_handler == SIG_DFL);
	papi_saver_flush(0);
	errno = saved_errno;
	/* A handler without SA_SIGINFO ignores the last two arguments, on all of Linux's ABIs. */
	load_acquire(wrapped[index])(number, info, context);
}

#define DEFINE_WRAPPER(index)                                                \
	static void wrap_##index(int number, siginfo_t *info, void *context) \
	{                                                                    \
		save_and_call(index, number, info, context);                 \
	}

DEFINE_WRAPPER(1)
DEFINE_WRAPPER(2)
DEFINE_WRAPPER(3)
DEFINE_WRAPPER(4)
DEFINE_WRAPPER(5)
DEFINE_WRAPPER(6)
DEFINE_WRAPPER(7)

static signal_fn *const wrappers[NR_WRAPPERS] = { wrap_default, wrap_1, wrap_2, wrap_3,
						  wrap_4,	wrap_5, wrap_6, wrap_7 };

/* Returns NULL if @handler is a wrapper itself, or if no wrapper is left. */
static signal_fn *wrapper_for(signal_fn *handler)
{
	for (int i = 0; i < NR_WRAPPERS; i++) {
		if (handler == wrappers[i])
			return NULL;
	}
	for (int i = 1; i < NR_WRAPPERS; i++) {
		signal_fn *taken = NULL;

		if (__atomic_compare_exchange_n(&wrapped[i], &taken, handler, false,
						__ATOMIC_RELEASE, __ATOMIC_RELAXED) ||
		    taken == handler)
			return wrappers[i];
	}
	return NULL;
}

static void wrap(int number)
{
	struct sigaction found, action, replaced;

	if (sigaction(number, NULL, &found) || found.sa_handler == SIG_IGN)
		return;
	action = found;
	if (found.sa_handler != SIG_DFL) {
		action.sa_sigaction = wrapper_for(found.sa_sigaction);
	} else if (getpid() != 1) {
		/* The first process of a container ignores signals for which it has no handler. */
		action.sa_sigaction = wrap_default;
		action.sa_flags = SA_ONSTACK | SA_RESTART;
		sigfillset(&action.sa_mask);
	}
	if (!action.sa_sigaction || sigaction(number, &action, &replaced))
		return;
	/* Another thread has just set an action. That one holds, and is wrapped the next time. */
	if (replaced.sa_handler != found.sa_handler)
		sigaction(number, &replaced, NULL);
}

void papi_termination_watch(void)
{
	wrap(SIGTERM);
	wrap(SIGINT);
	wrap(SIGHUP);
}

void papi_termination_wait(void)
{
	while (READ_ONCE(dying_process) == getpid())
		poll(NULL, 0, PEERS_GRACE_MSEC);
}
