/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Standard output and standard error as every tool uses them. Names and descriptions come from
 * files, programs and other users, and reach these streams in many ways: printf(), err(), getopt
 * and the library's own messages. So the streams themselves remove control characters, which a
 * terminal would act on.
 */
#ifndef PAPI_TOOLS_STREAMS_H
#define PAPI_TOOLS_STREAMS_H

#include <stdbool.h>
#include <stdio.h>

/*
 * Replace stdout and stderr with streams that treat all text as print_text() does, except that
 * newlines and tabs pass. Call it before the first output; further calls do nothing.
 */
void filter_standard_streams(void);

/*
 * Flush stdout. Returns false if any write to it has failed, however long ago, with errno set to
 * the cause. Whoever reports such a failure and goes on must call clearerr(stdout), or the exit
 * reports it again.
 */
bool flush_output(void);

/* Use this instead of fileno(), which does not know the filtering streams. */
int stream_descriptor(FILE *stream);

/*
 * Filter @text in place, and send it to @stream in one write(), so that the output of other
 * processes does not come between its lines. Returns false, with errno set, on failure.
 */
bool print_at_once(FILE *stream, char *text);

/* Write an escape sequence of the tool's own, such as a colour, bypassing the filter. */
void print_control_sequence(FILE *stream, const char *sequence);

#endif
