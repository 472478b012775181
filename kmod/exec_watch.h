/* SPDX-License-Identifier: GPL-2.0-only */
/* Notices when the exec of a privileged program ends a thread's counters. */
#ifndef PAPI_EXEC_WATCH_H
#define PAPI_EXEC_WATCH_H

/*
 * A kernel without kprobes is no error. Only papi_target_escaped() then detects a privileged exec,
 * from the traces that it leaves in the thread.
 */
void papi_exec_watch_init(void);
void papi_exec_watch_exit(void);

#endif
