// SPDX-License-Identifier: BSD-3-Clause
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "compiler.h"
#include "counters.h"
#include "error.h"
#include "eventset.h"
#include "signals.h"
#include "system/system.h"
#include "thread.h"

static struct {
	signal_fn *handler; /* NULL if the signal is not ours */
	struct sigaction before;
} taken[NSIG];

per_thread volatile struct deferral papi_deferral;

/* The two that there can be: OVERFLOW_SIGNAL and the timer's. */
static per_thread volatile sig_atomic_t put_off[2];

void papi_signals_raise_put_off(void)
{
	papi_deferral.has_put_off = false;
	for (int i = 0; i < ARRAY_SIZE(put_off); i++) {
		int number = put_off[i];

		put_off[i] = 0;
		/* Not after a shutdown has taken the handler away. */
		if (number && READ_ONCE(taken[number].handler))
			raise(number);
	}
}

void papi_signals_forget(void)
{
	put_off[0] = put_off[1] = 0;
}

bool papi_signal_put_off(int number)
{
	if (!papi_deferral.depth)
		return false;
	put_off[number == OVERFLOW_SIGNAL] = number;
	papi_deferral.has_put_off = true;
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

/* The program may have installed its own handler since we installed ours. */
static bool is_handled_by_us(int number, struct sigaction *now)
{
	return taken[number].handler && !sigaction(number, NULL, now) &&
	       now->sa_sigaction == taken[number].handler;
}

/* Ignoring a signal for a moment discards it in all threads, also in those that block it. */
static void discard_everywhere(int number, const struct sigaction *afterwards)
{
	const struct sigaction ignore = { .sa_handler = SIG_IGN };

	sigaction(number, &ignore, NULL);
	sigaction(number, afterwards, NULL);
}

/* Returns whether the signal was pending for the calling thread. */
static bool discard_own(int number)
{
	const struct timespec no_wait = { 0 };
	bool was_pending = false;
	sigset_t only;

	sigemptyset(&only);
	sigaddset(&only, number);
	while (sigtimedwait(&only, NULL, &no_wait) == number)
		was_pending = true;
	return was_pending;
}

static bool may_be_pending(pid_t tid, int number)
{
	static const char label[] = "\nSigPnd:";
	char status[4096] = "";
	const char *mask;

	papi_read_text(status, sizeof(status), "/proc/self/task/%d/status", tid);
	mask = strstr(status, label);
	return !mask || (strtoull(mask + strlen(label), NULL, 16) >> (number - 1) & 1);
}

static bool awaits_overflows(const struct thread *thread)
{
	for (int i = 0; thread->pointer && i < ARRAY_SIZE(thread->occupant); i++) {
		if (thread->occupant[i] && thread->occupant[i]->has_triggers)
			return true;
	}
	return false;
}

/* The overflows wait in the sets' queues, so one signal for each thread makes up for any number. */
void papi_signals_make_exec_safe(pid_t tid)
{
	struct sigaction ours;

	if (!is_handled_by_us(OVERFLOW_SIGNAL, &ours))
		return;
	if (tid == papi_thread_tid()) {
		if (discard_own(OVERFLOW_SIGNAL))
			papi_signal_send(tid, OVERFLOW_SIGNAL);
		return;
	}

	/* No call takes one signal from another thread's queue, so this affects all threads. */
	if (!may_be_pending(tid, OVERFLOW_SIGNAL))
		return;
	discard_everywhere(OVERFLOW_SIGNAL, &ours);
	for (const struct thread *thread = papi_threads_first(); thread; thread = thread->next) {
		if (awaits_overflows(thread))
			papi_signal_send(thread->tid, OVERFLOW_SIGNAL);
	}
}

void papi_signals_shutdown(void)
{
	struct sigaction now;

	for (int number = 1; number < NSIG; number++) {
		/* A pending one would meet the default action, which kills. */
		if (is_handled_by_us(number, &now))
			discard_everywhere(number, &taken[number].before);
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
