// SPDX-License-Identifier: BSD-3-Clause
/* Replacements for stdout and stderr that filter out control characters. */
#include <errno.h>

#include "streams.h"
#include "text.h"
#include "tool.h"

#define MAX_UTF8_LENGTH 4

struct filter {
	int fd;
	FILE *stream;
	char buffer[BUFSIZ];
	/* The start of a UTF-8 character whose other bytes will come with the next write. */
	char partial[MAX_UTF8_LENGTH];
	size_t partial_length;
	int error; /* the errno of the latest write that failed */
};

static struct filter output_filter, error_filter;

static bool write_all(int fd, const char *bytes, size_t size)
{
	while (size) {
		ssize_t written = TEMP_FAILURE_RETRY(write(fd, bytes, size));

		if (written < 0)
			return false;
		bytes += written;
		size -= written;
	}
	return true;
}

/* How many bytes at the end of @bytes begin a UTF-8 character without finishing it. */
static size_t partial_character_length(const char *bytes, size_t size)
{
	for (size_t length = 1; length < MAX_UTF8_LENGTH && length <= size; length++) {
		unsigned char byte = bytes[size - length];
		size_t whole = byte >= 0xf0 ? 4 : byte >= 0xe0 ? 3 : byte >= 0xc0 ? 2 : 1;

		if ((byte & 0xc0) != 0x80)
			return length < whole ? length : 0;
	}
	return 0;
}

/* This function must not allocate, because the out-of-memory message passes through it. */
static ssize_t write_filtered(void *cookie, const char *bytes, size_t size)
{
	struct filter *filter = cookie;

	for (size_t done = 0; done < size;) {
		char text[MAX_UTF8_LENGTH + BUFSIZ];
		size_t taken = size - done < BUFSIZ ? size - done : BUFSIZ;
		size_t length = filter->partial_length + taken;

		memcpy(mempcpy(text, filter->partial, filter->partial_length), bytes + done, taken);
		filter->partial_length = partial_character_length(text, length);
		length -= filter->partial_length;
		memcpy(filter->partial, text + length, filter->partial_length);
		text[length] = '\0';
		if (!write_all(filter->fd, text, replace_controls(text, length))) {
			filter->error = errno;
			return 0;
		}
		done += taken;
	}
	return (ssize_t)size;
}

static FILE *open_filter(struct filter *filter, int fd, int buffering)
{
	filter->fd = fd;
	filter->stream =
		fopencookie(filter, "w", (cookie_io_functions_t){ .write = write_filtered });
	if (!filter->stream)
		err(EXIT_FAILURE, "cannot set up the output");
	setvbuf(filter->stream, filter->buffer, buffering, sizeof(filter->buffer));
	return filter->stream;
}

/* glibc documents stdout and stderr as variables that a program may assign to. */
void filter_standard_streams(void)
{
	if (output_filter.stream)
		return;
	stdout =
		open_filter(&output_filter, STDOUT_FILENO, isatty(STDOUT_FILENO) ? _IOLBF : _IOFBF);
	/* Each line takes one write(), so that the lines of several ranks do not mingle. */
	stderr = open_filter(&error_filter, STDERR_FILENO, _IOLBF);
}

bool flush_output(void)
{
	if (!fflush(stdout) && !ferror(stdout))
		return true;
	errno = output_filter.error ?: errno;
	return false;
}

int stream_descriptor(FILE *stream)
{
	if (stream == output_filter.stream)
		return output_filter.fd;
	return stream == error_filter.stream ? error_filter.fd : fileno(stream);
}

bool print_at_once(FILE *stream, char *text)
{
	size_t length = replace_controls(text, strlen(text));

	return !fflush(stream) && write_all(stream_descriptor(stream), text, length);
}

/* A failure is ignored: writing the surrounding text will fail too, and that is checked. */
void print_control_sequence(FILE *stream, const char *sequence)
{
	fflush(stream);
	write_all(stream_descriptor(stream), sequence, strlen(sequence));
}
