// SPDX-License-Identifier: BSD-3-Clause
/* Wrapping text at its blanks. */
#include "paragraph.h"
#include "text.h"
#include "tool.h"

#define LINE_WIDTH 80

void print_paragraph(FILE *stream, int indent, const char *text)
{
	char *words = format_text("%s", text), *rest = words;
	int column = 0;

	for (const char *word; (word = strsep(&rest, " "));) {
		if (column && column + 1 + text_width(word) > LINE_WIDTH) {
			fputc('\n', stream);
			column = 0;
		}
		column += fprintf(stream, "%*s", column ? 1 : indent, "") + text_width(word);
		print_text(stream, word);
	}
	fputc('\n', stream);
	free(words);
}
