/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Running the command that is to be measured. If the command cannot be run, papi exits with the
 * status that a shell would give: 127 if the command is not found, and otherwise 126.
 */
#ifndef PAPI_TOOL_CHILD_H
#define PAPI_TOOL_CHILD_H

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

struct child {
	pid_t pid;
	int channel; /* a socket that releases the child, and brings back a failed exec's errno */
	const char *name;
};

/* Exit unless @name is an executable file, as a path or found through PATH. */
void check_command(const char *name);

/* Returns NULL, or why the kernel will remove the counters of the command @name at its exec. */
const char *why_uncountable(const char *name);

/* Whether the IDs of @child, which may be a zombie, show a setuid or setgid exec. */
bool has_run_setuid(const struct child *child);

/*
 * Block SIGCHLD and the signals that papi forwards to the command, and return that signal set, for
 * sigwaitinfo() or signalfd(). SIGPIPE and SIGXFSZ are blocked too, but are not in the set. A child
 * gets papi's original signal mask back before its exec.
 */
const sigset_t *block_signals(void);
bool asks_to_end(int signal);
/* Send @signal to @child, unless it is SIGCHLD or its sender has sent it to the child as well. */
void forward_signal(const struct child *child, int signal, int si_code);

/*
 * Fork a child that waits for release_child() before its exec, so that counters can be attached
 * first. The child exits if papi exits without releasing it.
 */
void hold_child(struct child *child, char *const *argv);
void release_child(const struct child *child);
/*
 * Wait for the child's exec, and exit if the exec failed. A caller that traces the child with
 * ptrace calls this once the child has reached its exec or its exit. Calls release_messages().
 */
void check_exec(struct child *child);

/* @status comes from wait(). Returns its exit code, or kills papi with the signal that it names. */
int pass_status_on(int status);

#endif
