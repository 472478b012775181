// SPDX-License-Identifier: BSD-3-Clause
/* Readers for the small text files of sysfs and procfs. */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "probe.h"
#include "base/error.h"

/* Higher than any kernel's CPU numbers, and low enough that counting a list cannot overflow. */
#define CPU_NUMBER_LIMIT 65536

_Static_assert(FILE_UNREADABLE != PAPI_ENOMEM && FILE_UNREADABLE != PAPI_ESYS,
	       "FILE_UNREADABLE must differ from the transient errors");

/* A reader's result after a call has failed with @error, which is left in errno. */
static int result_of_failure(int error)
{
	errno = error;
	return papi_fail_if_transient(error) ?: FILE_UNREADABLE;
}

static ssize_t read_fully(int fd, char *buffer, size_t size)
{
	size_t length = 0;

	while (length < size) {
		ssize_t got = TEMP_FAILURE_RETRY(read(fd, buffer + length, size - length));

		if (got < 0)
			return -1;
		if (!got)
			break;
		length += got;
	}
	return (ssize_t)length;
}

static int read_string(int fd, char *text, size_t size)
{
	ssize_t length = read_fully(fd, text, size);
	bool more = false;
	char next;

	if (length < 0) {
		text[0] = '\0';
		return -1;
	}
	if ((size_t)length == size)
		more = text[size - 1] != '\n' || read_fully(fd, &next, 1);
	if (more) {
		text[size - 1] = '\0';
		errno = EOVERFLOW;
		return -1;
	}
	if (length && text[length - 1] == '\n')
		length--;
	text[length] = '\0';
	return (int)length;
}

static int __attribute__((format(printf, 3, 0)))
read_text(char *text, size_t size, const char *path_format, va_list args)
{
	char path[PATH_MAX];
	int fd, length, error;

	text[0] = '\0';
	if ((size_t)vsnprintf(path, sizeof(path), path_format, args) >= sizeof(path))
		return result_of_failure(ENAMETOOLONG);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return result_of_failure(errno);
	length = read_string(fd, text, size);
	error = errno;
	close(fd);
	return length < 0 ? result_of_failure(error) : length;
}

int papi_read_text(char *text, size_t size, const char *path_format, ...)
{
	va_list args;
	int length;

	va_start(args, path_format);
	length = read_text(text, size, path_format, args);
	va_end(args);
	return length;
}

int papi_read_optional(char *text, size_t size, const char *path_format, ...)
{
	va_list args;
	int length;

	va_start(args, path_format);
	length = read_text(text, size, path_format, args);
	va_end(args);
	return papi_transient_only(length);
}

int papi_read_number(long long *number, const char *path_format, ...)
{
	char text[32];
	va_list args;
	int length;

	/* A failure leaves the text empty, or with the beginning of a long file. */
	va_start(args, path_format);
	length = read_text(text, sizeof(text), path_format, args);
	va_end(args);
	*number = isdigit((unsigned char)text[0]) ? strtoll(text, NULL, 10) : -1;
	return papi_transient_only(length);
}

static bool take_field(struct text_field *field, const char *line)
{
	size_t length = strlen(field->key);

	if (field->value[0] || strncmp(line, field->key, length) != 0)
		return false;
	line += length + strspn(line + length, " \t");
	if (*line++ != ':')
		return false;
	line += strspn(line, " \t");
	snprintf(field->value, sizeof(field->value), "%.*s", (int)strcspn(line, "\n"), line);
	return field->value[0];
}

int papi_read_fields(const char *path, struct text_field *fields, size_t nr_fields)
{
	size_t found = 0, size = 0;
	FILE *file = fopen(path, "re");
	char *line = NULL;
	int error = 0;

	if (!file)
		return result_of_failure(errno);
	while (found < nr_fields) {
		if (getline(&line, &size, file) < 0) {
			error = feof(file) ? 0 : errno;
			break;
		}
		for (size_t i = 0; i < nr_fields; i++)
			found += take_field(&fields[i], line);
	}
	free(line);
	fclose(file);
	return error ? result_of_failure(error) : PAPI_OK;
}

static bool next_range(const char **list, long *first, long *last)
{
	char *end;

	if (!isdigit((unsigned char)**list))
		return false;
	*first = *last = strtol(*list, &end, 10);
	if (*end == '-')
		*last = strtol(end + 1, &end, 10);
	*list = end + (*end == ',');
	return *first <= *last && *last < CPU_NUMBER_LIMIT;
}

int papi_thread_state(int tid, char *state)
{
	char stat[1024];
	int err = papi_read_optional(stat, sizeof(stat), "/proc/%d/task/%d/stat", tid, tid);
	/* The state follows the thread's name, which is in parentheses and may itself contain ')'. */
	const char *name_end = strrchr(stat, ')');

	*state = (char)(name_end && name_end[1] ? name_end[2] : '\0');
	return err;
}

bool papi_cpu_list_has(const char *list, int cpu)
{
	long first, last;

	while (next_range(&list, &first, &last))
		if (first <= cpu && cpu <= last)
			return true;
	return false;
}

int papi_cpu_list_count(const char *list)
{
	long first, last;
	int count = 0;

	while (next_range(&list, &first, &last))
		count += (int)(last - first + 1);
	return count;
}

int papi_cpu_list_next(const char *list, int cpu)
{
	long first, last;

	while (next_range(&list, &first, &last))
		if (cpu < last)
			return cpu < first ? (int)first : cpu + 1;
	return -1;
}
