/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Running the command that is to be measured. One that cannot be run ends papi
 * as it would end a shell: with 127 if it is not found, else with 126.
 */
#ifndef PAPI_TOOL_CHILD_H
#define PAPI_TOOL_CHILD_H

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

struct child {
	pid_t pid;
	int channel;
	const char *name;
};

/* Exit unless @name, or PATH, leads to a file that may be run. */
void check_command(const char *name);

/* NULL, or why the kernel will end the counters of such a command at its exec. */
const char *why_uncountable(const char *name);

/* Whether the IDs of @child, which may be a zombie, show a setuid or setgid exec. */
bool has_run_setuid(const struct child *child);

/*
 * Block SIGCHLD and the signals that are to be passed on, and return them, for
 * sigwaitinfo() or signalfd(). Those of a failed write are blocked for good.
 * Children still get the state that papi got.
 */
const sigset_t *block_signals(void);
bool asks_to_end(int signal);
/* Send such a signal on, unless it came from the terminal, which has told the child too. */
void forward_signal(const struct child *child, int signal, int si_code);

/* Fork a process that waits before its exec. It ends if papi exits first. */
void hold_child(struct child *child, char *const *argv);
void release_child(const struct child *child);
/* Wait for the exec, and exit if it failed. A tracer calls this at the exec or the exit. */
void check_exec(struct child *child);

/* Returns the exit status in a status of wait(), or ends papi by the signal in it. */
int pass_status_on(int status);

#endif
