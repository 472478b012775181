/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Saving the regions when SIGTERM, SIGINT or SIGHUP arrives. The library puts a handler of its own
 * in front of the program's action. That handler waits for the saver, and then does what the
 * program's action would have done.
 */
#ifndef PAPI_API_HIGH_LEVEL_TERMINATION_H
#define PAPI_API_HIGH_LEVEL_TERMINATION_H

/* Wrap the program's actions. Call this again from time to time, since the program may set others. */
void papi_termination_watch(void);

/*
 * If another thread is saving the regions for a signal that will kill the process, wait for that
 * death. An exit meanwhile would change the exit status.
 */
void papi_termination_wait(void);

#endif
