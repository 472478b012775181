// SPDX-License-Identifier: BSD-3-Clause
/* Installing, deferring and discarding the library's signals. signals.h explains deferral. */
#include <stdbool.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "compiler.h"
#include "error.h"
#include "signals.h"

static struct {
	signal_fn *handler; /* NULL if the library does not handle the signal */
	struct sigaction before; /* the program's action, which a shutdown restores */
} taken[NSIG];

per_thread volatile struct deferral papi_deferral;

/*
 * The numbers of the thread's deferred signals, or 0: [0] is the signal of the timer that polls
 * triggers, and [1] is OVERFLOW_SIGNAL. The library defers no others.
 */
static per_thread volatile sig_atomic_t deferred[2];

void papi_signals_raise_deferred(void)
{
	papi_deferral.has_deferred = false;
	for (int i = 0; i < ARRAY_SIZE(deferred); i++) {
		int number = deferred[i];

		deferred[i] = 0;
		if (number)
			papi_signal_raise(number);
	}
}

void papi_signals_forget(void)
{
	deferred[0] = deferred[1] = 0;
}

bool papi_signal_is_deferred(int number)
{
	if (!papi_deferral.depth)
		return false;
	deferred[number == OVERFLOW_SIGNAL] = number;
	papi_deferral.has_deferred = true;
	return true;
}

int papi_signal_take(int number, signal_fn *handler)
{
	struct sigaction before, action = {
		.sa_sigaction = handler,
		.sa_flags = SA_SIGINFO | SA_RESTART,
	};

	/* SIGIO's handler raises an overflow signal, which must report the program's address. */
	if (number == SIGIO)
		sigaddset(&action.sa_mask, OVERFLOW_SIGNAL);
	/* Install the handler at every call, since the program may have replaced it meanwhile. */
	if (sigaction(number, &action, &before))
		return papi_fail_errno("sigaction");
	if (before.sa_sigaction != handler)
		taken[number].before = before;
	WRITE_ONCE(taken[number].handler, handler);
	return PAPI_OK;
}

static bool send_with_code(pid_t tid, int number, int code)
{
	siginfo_t info = { .si_signo = number, .si_code = code };

	info.si_timerid = -1;
	return !syscall(SYS_rt_tgsigqueueinfo, getpid(), tid, number, &info);
}

void papi_signal_send(pid_t tid, int number)
{
	/* An exec discards the pending signals that have the code SI_TIMER, and no others. */
	send_with_code(tid, number, SI_TIMER);
}

void papi_signal_raise(int number)
{
	pid_t tid = (pid_t)syscall(SYS_gettid);

	/*
	 * If a shutdown has removed the handler, the signal would kill the process. With a full
	 * queue the kernel accepts only the code SI_USER, and that only for the calling thread.
	 */
	if (READ_ONCE(taken[number].handler) && !send_with_code(tid, number, SI_TIMER))
		send_with_code(tid, number, SI_USER);
}

bool papi_signal_is_ours(int number, struct sigaction *action)
{
	signal_fn *handler = READ_ONCE(taken[number].handler);

	return handler && !sigaction(number, NULL, action) && action->sa_sigaction == handler;
}

/* Setting SIG_IGN discards a pending signal in all threads, even in those that block it. */
void papi_signal_discard_everywhere(int number, const struct sigaction *afterwards)
{
	const struct sigaction ignore = { .sa_handler = SIG_IGN };

	sigaction(number, &ignore, NULL);
	sigaction(number, afterwards, NULL);
}

void papi_signals_shutdown(void)
{
	struct sigaction now;

	for (int number = 1; number < NSIG; number++) {
		/* A signal left pending would get the default action, and kill the process. */
		if (papi_signal_is_ours(number, &now))
			papi_signal_discard_everywhere(number, &taken[number].before);
		WRITE_ONCE(taken[number].handler, NULL);
	}
}

void *papi_signal_address(const void *context)
{
	const mcontext_t *machine = &((const ucontext_t *)context)->uc_mcontext;

#if defined(__x86_64__)
	return (void *)machine->gregs[REG_RIP];
#elif defined(__i386__)
	return (void *)machine->gregs[REG_EIP];
#elif defined(__aarch64__)
	return (void *)machine->pc;
#elif defined(__arm__)
	return (void *)machine->arm_pc;
#elif defined(__powerpc64__)
	return (void *)machine->regs->nip;
#elif defined(__riscv)
	return (void *)machine->__gregs[REG_PC];
#else
#error "say where this architecture keeps the program counter"
#endif
}
