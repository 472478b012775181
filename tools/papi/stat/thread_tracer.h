/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Following a command's threads with ptrace, for --per-thread. The kernel adds inherited counters
 * into one sum, so each thread needs a set of its own, from before its first instruction. The
 * command keeps running if papi dies.
 */
#ifndef PAPI_TOOL_STAT_THREAD_TRACER_H
#define PAPI_TOOL_STAT_THREAD_TRACER_H

#include "targets.h"

/* Trace @command, which is held before its exec, and its future threads. Exits on failure. */
void trace_threads(pid_t command);

/* Handle the ptrace stop that @tid has ready for wait(), and let the thread go on. */
void resume_traced_thread(struct stat_targets *targets, pid_t tid);

#endif
