// SPDX-License-Identifier: BSD-3-Clause
/*
 * The ptrace loop of papi record. Samples must be resolved before their mappings disappear. Ptrace
 * can stop a process before it exits, but has no such event before an exec or the munmap() of a
 * dlclose(). So each new program is stopped at every system call, within a budget that limits the
 * slowdown. When the budget runs out, the mappings are read once more, and from then on only at
 * each tick (see record.c) and before the exit.
 */
#include <search.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "process.h"
#include "process/task_status.h"
#include "tool.h"
#include "tracer.h"

#define OPTIONS                                                                                   \
	(PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | \
	 PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT)
#define SYSTEM_CALL_STOP (SIGTRAP | 0x80)

/*
 * The budget of syscall stops is a token bucket that all processes share. It holds BUCKET_SIZE
 * stops and gains one every NS_PER_STOP. Each system call costs two stops, one at entry and one at
 * exit.
 */
#define BUCKET_SIZE 3000
#define NS_PER_STOP 1000000LL
/*
 * Only a process that has had fewer than STOPS_TO_LOAD stops, and so may still be loading its
 * libraries, can use the last BUCKET_RESERVE tokens.
 */
#define BUCKET_RESERVE 2000
#define STOPS_TO_LOAD 400

struct thread {
	pid_t tid; /* must be the first member; see compare_pids() */
	pid_t pid;
};

static void *threads; /* a tsearch() tree of struct thread, by tid */

static long trace(enum __ptrace_request request, pid_t tid, long data)
{
	return ptrace(request, tid, NULL, data);
}

bool start_tracing(pid_t pid)
{
	return !trace(PTRACE_SEIZE, pid, OPTIONS);
}

static int event_of(int status)
{
	return status >> 16;
}

bool is_exec_stop(int status)
{
	return WIFSTOPPED(status) && event_of(status) == PTRACE_EVENT_EXEC;
}

static struct process *process_of(pid_t tid)
{
	struct thread **found = tfind(&tid, &threads, compare_pids), *thread;

	if (found)
		return find_process((*found)->pid);
	thread = allocate(1, sizeof(*thread));
	*thread = (struct thread){ tid, read_task_status(tid).process ?: tid };
	if (!tsearch(thread, &threads, compare_pids))
		errx(EXIT_FAILURE, "no memory for a thread");
	/* This is the first stop of a new process. */
	if (thread->pid == tid)
		find_process(tid)->traces_syscalls = true;
	return find_process(thread->pid);
}

/*
 * Returns whether @tid was the thread group leader. The kernel reports the leader's exit last, so
 * the whole process has then ended.
 */
static bool forget_thread(pid_t tid)
{
	struct thread **found = tfind(&tid, &threads, compare_pids), *thread;
	bool was_leader;

	if (!found)
		return false;
	thread = *found;
	was_leader = thread->pid == tid;
	tdelete(thread, &threads, compare_pids);
	free(thread);
	return was_leader;
}

/* Handle an exec: finish the old program's entry, and return a new entry for the same pid. */
static struct process *begin_program(pid_t pid)
{
	struct process *process;
	unsigned long former_tid;

	/* A thread that execs takes over the leader's tid, and no exit is reported for its own. */
	if (!ptrace(PTRACE_GETEVENTMSG, pid, NULL, &former_tid) && (pid_t)former_tid != pid)
		forget_thread((pid_t)former_tid);
	end_process(pid);
	process = process_of(pid);
	process->traces_syscalls = true;
	return process;
}

/* Take one token from the bucket, if @process may have one. */
static bool can_afford_stop(struct process *process)
{
	/* The bucket holds one token for each NS_PER_STOP that has passed since this time. */
	static long long empty_at = -BUCKET_SIZE * NS_PER_STOP;
	long long now = PAPI_get_real_nsec();
	int reserved = process->nr_stops < STOPS_TO_LOAD ? 0 : BUCKET_RESERVE;

	if (now - empty_at > BUCKET_SIZE * NS_PER_STOP)
		empty_at = now - BUCKET_SIZE * NS_PER_STOP;
	if ((now - empty_at) / NS_PER_STOP <= reserved)
		return false;
	empty_at += NS_PER_STOP;
	process->nr_stops++;
	return true;
}

static void handle_syscall_stop(struct process *process, pid_t tid)
{
	collect_samples();
	resolve_samples(process, tid);
	process->has_fresh_maps = false;
	if (!can_afford_stop(process)) {
		refresh_maps(process, tid);
		process->traces_syscalls = false;
	}
}

void follow_thread(pid_t tid, int status)
{
	int event = event_of(status), signal = WSTOPSIG(status);
	struct process *process;

	if (!WIFSTOPPED(status)) {
		if (forget_thread(tid))
			end_process(tid);
		return;
	}

	process = is_exec_stop(status) ? begin_program(tid) : process_of(tid);
	if (event == PTRACE_EVENT_EXIT) {
		collect_samples();
		resolve_samples(process, tid);
	} else if (signal == SYSTEM_CALL_STOP && process->traces_syscalls) {
		handle_syscall_stop(process, tid);
	}

	/* These requests fail only if the thread was killed, and wait4() then reports that. */
	if (event == PTRACE_EVENT_STOP && signal != SIGTRAP)
		trace(PTRACE_LISTEN, tid, 0); /* stay in the job-control stop until SIGCONT */
	else
		trace(process->traces_syscalls ? PTRACE_SYSCALL : PTRACE_CONT, tid,
		      event || signal == SYSTEM_CALL_STOP ? 0 : signal);
}
