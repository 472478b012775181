// SPDX-License-Identifier: BSD-3-Clause
/* Allocation and string formatting that exit when memory runs out. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "allocate.h"

static void *or_exit(void *memory, size_t count, size_t size)
{
	if (!memory)
		errx(EXIT_FAILURE, "no memory for %zu items of %zu bytes", count, size);
	return memory;
}

void *allocate(size_t count, size_t size)
{
	return or_exit(calloc(count ?: 1, size), count, size);
}

void *reallocate(void *memory, size_t count, size_t size)
{
	return or_exit(reallocarray(memory, count ?: 1, size), count, size);
}

void *grow_array(void *array, size_t count, size_t size)
{
	return count & (count - 1) ? array : reallocate(array, 2 * count, size);
}

void *extend_array(void *array, int *count, int needed, size_t size)
{
	if (needed <= *count)
		return array;
	array = reallocate(array, needed, size);
	memset((char *)array + *count * size, 0, (needed - *count) * size);
	*count = needed;
	return array;
}

char *vformat_text(const char *format, va_list args)
{
	char *text;

	if (vasprintf(&text, format, args) < 0)
		errx(EXIT_FAILURE, "no memory for a text");
	return text;
}

char *format_text(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = vformat_text(format, args);
	va_end(args);
	return text;
}

char *path_in(const char *directory, const char *name)
{
	const char *slash = strrchr(directory, '/');

	return format_text("%s%s%s", directory, slash && !slash[1] ? "" : "/", name);
}
