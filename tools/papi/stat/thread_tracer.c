// SPDX-License-Identifier: BSD-3-Clause
/* Stopping each new thread of the command until it has its event set. */
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "thread_tracer.h"
#include "tool.h"

void trace_threads(pid_t command)
{
	long options = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE;

	if (ptrace(PTRACE_SEIZE, command, NULL, options))
		err(EXIT_FAILURE, "--per-thread needs ptrace to follow the command's threads");
}

void resume_traced_thread(struct stat_targets *targets, pid_t tid)
{
	siginfo_t stop = { 0 };
	unsigned long created;
	long signal;
	int event;

	/* Without WEXITED: if the thread was killed meanwhile, its exit is for the caller. */
	if (waitid(P_PID, tid, &stop, WSTOPPED | WNOHANG | __WALL) || !stop.si_pid)
		return;
	event = stop.si_status >> 8;
	signal = stop.si_status & 0xff;
	/* A new thread's first stop may come before or after the stop of its creator. */
	if (event == PTRACE_EVENT_STOP)
		count_new_thread(targets, tid);
	else if (event && !ptrace(PTRACE_GETEVENTMSG, tid, NULL, &created))
		count_new_thread(targets, (pid_t)created);
	/* After a stop signal, stay stopped until SIGCONT. Any other signal is delivered. */
	if (event == PTRACE_EVENT_STOP && signal != SIGTRAP)
		ptrace(PTRACE_LISTEN, tid, NULL, NULL);
	else
		ptrace(PTRACE_CONT, tid, NULL, event ? 0 : signal);
}
