/* SPDX-License-Identifier: BSD-3-Clause */
/* An output file that appears whole or not at all. */
#ifndef PAPI_TOOLS_REPLACE_H
#define PAPI_TOOLS_REPLACE_H

#include <stdio.h>
#include <sys/stat.h>

/* Returns STDOUT_FILENO or STDERR_FILENO if that descriptor refers to @file, and otherwise -1. */
int standard_stream_on(const struct stat *file);

/*
 * start_replacing() returns a stream to a temporary file, and finish_replacing() closes the stream
 * and renames the file to @path. An exit between the two calls leaves @path as it was. If @path is
 * a device, a pipe, or the file behind stdout or stderr, it is written directly. Both functions
 * exit on an error. Only one file can be replaced at a time.
 */
FILE *start_replacing(const char *path);
void finish_replacing(FILE *stream);

/*
 * An alternative to finish_replacing(), for a file that is useful while it is still being written.
 * Renames the temporary file to its path now, and leaves the stream for the caller to close. An old
 * file at the path is kept, unless it is empty, with @suffix added to its name.
 */
void replace_early(const char *suffix);

#endif
