// SPDX-License-Identifier: BSD-3-Clause
#include <stdbool.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "compiler.h"
#include "error.h"
#include "signals.h"

static struct {
	signal_fn *handler; /* NULL if the signal is not ours */
	struct sigaction before;
} taken[NSIG];

per_thread volatile struct deferral papi_deferral;

/* The two that there can be: OVERFLOW_SIGNAL and the timer's. */
static per_thread volatile sig_atomic_t deferred[2];

void papi_signals_raise_deferred(void)
{
	papi_deferral.has_deferred = false;
	for (int i = 0; i < ARRAY_SIZE(deferred); i++) {
		int number = deferred[i];

		deferred[i] = 0;
		/* Not after a shutdown has taken the handler away. */
		if (number && READ_ONCE(taken[number].handler))
			raise(number);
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

	/* Each time, since the program may have set its own meanwhile. */
	if (sigaction(number, &action, &before))
		return papi_fail_errno("sigaction");
	if (before.sa_sigaction != handler)
		taken[number].before = before;
	WRITE_ONCE(taken[number].handler, handler);
	return PAPI_OK;
}

void papi_signal_send(pid_t tid, int number)
{
	/* An exec discards the pending signals that have this code, and no others. */
	siginfo_t info = { .si_signo = number, .si_code = SI_TIMER };

	info.si_timerid = -1;
	syscall(SYS_rt_tgsigqueueinfo, getpid(), tid, number, &info);
}

bool papi_signal_is_ours(int number, struct sigaction *action)
{
	return taken[number].handler && !sigaction(number, NULL, action) &&
	       action->sa_sigaction == taken[number].handler;
}

/* Ignoring a signal for a moment discards it in all threads, also in those that block it. */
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
		/* A pending one would meet the default action, which kills. */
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
