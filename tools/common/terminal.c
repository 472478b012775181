// SPDX-License-Identifier: BSD-3-Clause
/* Colours and the progress bar. */
#include "streams.h"
#include "terminal.h"
#include "text.h"
#include "tool.h"

#define BAR_WIDTH 30

static bool is_terminal(FILE *stream)
{
	return isatty(stream_descriptor(stream)) && strcmp(getenv("TERM") ?: "dumb", "dumb") != 0;
}

void set_style(FILE *stream, enum style style)
{
	static const char *const sequences[] = {
		[STYLE_PLAIN] = "\033[0m", [STYLE_BOLD] = "\033[1m",	  [STYLE_DIM] = "\033[2m",
		[STYLE_GOOD] = "\033[32m", [STYLE_DOUBTFUL] = "\033[33m", [STYLE_BAD] = "\033[31m",
	};

	if (!*(getenv("NO_COLOR") ?: "") && is_terminal(stream))
		print_control_sequence(stream, sequences[style]);
}

void show_progress(size_t done, size_t total, const char *label)
{
	size_t filled = total ? done * BAR_WIDTH / total : 0;

	if (!is_terminal(stderr))
		return;
	/* Turn line wrapping off, so that a long label stays on the line that is redrawn. */
	print_control_sequence(stderr, "\r\033[?7l");
	fprintf(stderr, "[%.*s%*s] %zu/%zu ", (int)filled, "##############################",
		BAR_WIDTH - (int)filled, "", done, total);
	print_text(stderr, label);
	print_control_sequence(stderr, "\033[K\033[?7h");
}

void clear_progress(void)
{
	if (is_terminal(stderr))
		print_control_sequence(stderr, "\r\033[K");
}
