/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Getting this process's regions to the user, however the process ends.
 *
 * The first region creates a journal in the run directory, and the saver (see saver.h) appends the
 * new regions to it every few seconds. At the exit, or at a signal that ends the process, the
 * report replaces the journal. If no file can be written, the totals are printed instead.
 *
 * None of these functions takes the library lock.
 */
#ifndef PAPI_API_HIGH_LEVEL_OUTPUT_H
#define PAPI_API_HIGH_LEVEL_OUTPUT_H

#include <stdbool.h>

/*
 * Begin the output of this process, which may be a forked child. Must come before the other
 * functions, and not run at the same time as they do.
 */
void papi_output_begin(void);

/* Has this process, and not just the one that it was forked from, called papi_output_begin()? */
bool papi_output_has_begun(void);

/* Save what has changed since the last call: in the journal, or once that is gone in the report. */
void papi_output_save(void);

/* Wait until the journal is on storage. */
void papi_output_sync(void);

/* Write the report, which says that the signal @number has cut the run short. */
void papi_output_finish_for_signal(int number);

/*
 * Write the report at the exit. A further call writes it again if there are new regions. Returns 0,
 * or the errno of the latest attempt to write it.
 */
int papi_output_finish(void);

/* PAPI_OK if @error is 0. Otherwise fails with a message that the errno @error kept regions unsaved. */
int papi_output_result(int error);

/* Take new cuts (see cut.h), and call @inspect under the output's lock. It must not allocate. */
void papi_output_inspect(void (*inspect)(void *data), void *data);

/* Print the report on standard output. */
void papi_output_print(void);

/* Has the launcher started other ranks beside this process? Async-signal-safe. */
bool papi_output_has_peers(void);

#endif
