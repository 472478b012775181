/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * An output file that appears whole or not at all. The new contents go to a file without a name,
 * which the kernel removes however the process ends, and take the old file's place only once they
 * are on the disk. A device, a pipe, or the file behind stdout or stderr is written directly.
 */
#ifndef PAPI_TOOLS_REPLACE_H
#define PAPI_TOOLS_REPLACE_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>

/* What one writer has put at a path, and what it has moved out of the way. Start zeroed. */
struct keeper {
	struct stat own; /* the file that was published last */
	char *kept_path; /* where the last other file went, or NULL; the caller frees it */
};

struct replacement {
	FILE *stream;
	/*
	 * Set this after opening, so that only the keeper's own file, or an empty one, is replaced.
	 * Any other file is kept, as by set_aside(), also if it appears at the same moment.
	 */
	struct keeper *keeper;
	bool is_direct; /* there is no file to replace, so what is written is output at once */

	/* Private. */
	int directory;
	char *path; /* relative to @directory, with symbolic links followed */
	mode_t mode;
	bool is_published;
};

/* Would @path be written directly? */
bool is_written_directly(const char *path);

/*
 * Rename the file or directory @path to PATH-YYYYMMDD-HHMMSS-PID, after its modification time.
 * Returns that name as a new string, or NULL with errno set.
 */
char *set_aside(int directory, const char *path);

/*
 * Open @file->stream for the new contents of @path, which is relative to the descriptor @directory
 * or to AT_FDCWD. These four functions return false, with errno set, on failure.
 */
bool open_replacement(struct replacement *file, int directory, const char *path);
/*
 * Put what has been written in the place of the old file, which a failure leaves as it was. The
 * stream stays open and now writes to that place; a further call only flushes it.
 */
bool publish_replacement(struct replacement *file);
/* Close the stream, and discard its contents unless they were published. */
bool close_replacement(struct replacement *file);
/* Publish and close. */
bool finish_replacement(struct replacement *file);

/*
 * The same for tools that write one file at a time, and exit on an error. finish_replacing()
 * publishes and closes the stream that start_replacing() returned.
 */
FILE *start_replacing(const char *path);
void finish_replacing(FILE *stream);

/*
 * An alternative to finish_replacing(), for a file that is useful while it is still being written.
 * Publishes the file now, and leaves the stream for the caller to close. An old file at the path is
 * kept, unless it is empty: with @suffix added to its name, or if that is NULL, as by set_aside().
 */
void replace_early(const char *suffix);

#endif
