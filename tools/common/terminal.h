/* SPDX-License-Identifier: BSD-3-Clause */
/* Colours and the progress bar. These functions print nothing unless the stream is a terminal. */
#ifndef PAPI_TOOLS_TERMINAL_H
#define PAPI_TOOLS_TERMINAL_H

#include <stdio.h>

enum style {
	STYLE_PLAIN,
	STYLE_BOLD,
	STYLE_DIM,
	STYLE_GOOD,
	STYLE_DOUBTFUL,
	STYLE_BAD
};

/* Set the style of all further text. Does nothing if NO_COLOR is set or TERM is "dumb". */
void set_style(FILE *stream, enum style style);

/* Draw a progress bar on standard error. Call clear_progress() before printing anything else. */
void show_progress(size_t done, size_t total, const char *label);
void clear_progress(void);

#endif
