// SPDX-License-Identifier: BSD-3-Clause
/* Reading hand-written text files line by line. */
#include <ctype.h>
#include <stdarg.h>

#include "lines.h"
#include "text.h"
#include "tool.h"

void open_lines(struct lines *lines, const char *path)
{
	*lines = (struct lines){ .path = path, .file = fopen(path, "re") };
	if (!lines->file)
		err(EXIT_FAILURE, "cannot read %s", path);
}

char *trim(char *text)
{
	char *end = strchr(text, '\0');

	while (end > text && isspace((unsigned char)end[-1]))
		*--end = '\0';
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

char *next_line(struct lines *lines)
{
	ssize_t length;

	while ((length = getline(&lines->buffer, &lines->capacity, lines->file)) >= 0) {
		char *line = lines->buffer;

		lines->number++;
		if (strlen(line) != (size_t)length)
			bad_line(lines, "the file is not plain text; save it as UTF-8");
		line = trim(line + byte_order_mark_length(line));
		/*
		 * A file with only carriage returns reads as one line. If that line began with a
		 * comment, the whole file would be ignored without a word.
		 */
		if (strchr(line, '\r'))
			bad_line(
				lines,
				"the lines end in carriage returns; save the file with Unix or Windows line endings");
		line = trim(strsep(&line, "#"));
		if (*line)
			return line;
	}
	if (ferror(lines->file))
		err(EXIT_FAILURE, "cannot read %s", lines->path);
	fclose(lines->file);
	free(lines->buffer);
	return NULL;
}

void bad_line(const struct lines *lines, const char *format, ...)
{
	char message[2 * PAPI_HUGE_STR_LEN];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	warn_text("%s:%d: %s", lines->path, lines->number, message);
	exit(EXIT_FAILURE);
}
