/* SPDX-License-Identifier: BSD-3-Clause */
/* Telling which command or library wrote a file. */
#ifndef PAPI_TOOL_RESULT_KIND_H
#define PAPI_TOOL_RESULT_KIND_H

enum result_kind {
	RESULT_UNKNOWN = -1,
	RESULT_REGIONS,
	RESULT_STAT,
	RESULT_RECORDING
};

/* Returns the kind that the first bytes of @path show. A pipe is unknown until it is spooled. */
enum result_kind kind_of_content(const char *path);
/* If @path is output of papi that cannot be read again, say so with the remedy, and exit. */
void refuse_printed_output(const char *path);

/*
 * Returns the kind of a file or pipe that the user has named. Content decides, and else the name,
 * so that a damaged result goes to the reader that can say what is wrong with it. Returns
 * RESULT_UNKNOWN for an empty file, and exits for any other that is no result.
 */
enum result_kind kind_of_file(const char *path);

/* Returns a phrase such as "a recording", for messages. */
const char *name_result_kind(enum result_kind kind);

#endif
