/* SPDX-License-Identifier: BSD-3-Clause */
/* Telling which command or library wrote a result. */
#ifndef PAPI_TOOL_RESULT_KIND_H
#define PAPI_TOOL_RESULT_KIND_H

enum result_kind {
	RESULT_REGIONS,
	RESULT_STAT,
	RESULT_RECORDING
};

/*
 * @path is a file or a run directory. Content decides, and else the name, so that a damaged result
 * goes to the reader that can say what is wrong with it. Exits if @path cannot be read.
 */
enum result_kind result_kind_of(const char *path);

/* Returns a phrase such as "a recording", for messages. */
const char *name_result_kind(enum result_kind kind);

#endif
