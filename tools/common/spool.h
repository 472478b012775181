/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A result is opened several times: for its kind, for its origin, and once or twice for its
 * contents. A pipe can be read only once, so it is copied to a temporary file without a name.
 */
#ifndef PAPI_TOOLS_SPOOL_H
#define PAPI_TOOLS_SPOOL_H

#include <stdbool.h>

/* How many bytes of a pipe spool_pipe() shows to its caller. */
#define SPOOL_HEAD_SIZE 4096

/*
 * If @path is a pipe, copy it, unless that has been done. If @is_wanted returns false for the first
 * bytes, as a string, only those are copied, because the pipe may have no end. Exits on errors.
 */
void spool_pipe(const char *path, bool (*is_wanted)(const char *head));

/* Returns the path to open for the contents of @path. Messages should still name @path. */
const char *readable_path(const char *path);

/* Returns the descriptor of a new file without a name in TMPDIR, or -1 with errno set. */
int create_unnamed_file(void);

#endif
