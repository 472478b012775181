/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Tracing the command with ptrace. The only purpose is to stop each process while its mappings are
 * read. The tracer changes nothing in the command, which therefore keeps running if papi dies.
 */
#ifndef PAPI_RECORD_TRACER_H
#define PAPI_RECORD_TRACER_H

#include <stdbool.h>
#include <sys/types.h>

/* Attach to @pid and its future threads and children. On failure, returns false and sets errno. */
bool start_tracing(pid_t pid);

/* Whether the wait status @status is the ptrace stop that follows a successful exec. */
bool is_exec_stop(int status);

/* Handle the wait status @status of thread @tid, and resume the thread if ptrace stopped it. */
void follow_thread(pid_t tid, int status);

#endif
