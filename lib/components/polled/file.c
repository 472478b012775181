// SPDX-License-Identifier: BSD-3-Clause
/*
 * Async-signal-safe reading, parsing and writing of numbers in files. These functions avoid libc's
 * locks, locale and cancellation points.
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/error.h"
#include "polled.h"

#define BLANKS " \t"

/* Uses preadv and pwritev, whose raw system calls take the offset alike on every architecture. */
static long transfer(long call, int fd, void *buffer, size_t size, unsigned long offset)
{
	struct iovec vector = { buffer, size };

	return TEMP_FAILURE_RETRY(syscall(call, fd, &vector, 1, offset, 0UL));
}

long papi_read_at(int fd, void *buffer, size_t size, unsigned long offset)
{
	return transfer(SYS_preadv, fd, buffer, size, offset);
}

/* Open, parse and close a file that holds one number. */
int papi_read_number_file(const char *path, long long *value)
{
	char text[32] = "";
	struct snapshot snapshot = { .data = text };
	long length;

	snapshot.fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
	if (snapshot.fd < 0)
		return papi_fail_if_transient(errno) ?: papi_fail_gone();
	length = papi_read_at(snapshot.fd, text, sizeof(text) - 1, 0);
	syscall(SYS_close, snapshot.fd);
	return length < 0 ? papi_fail_gone() : papi_parse_lone_number(&snapshot, value);
}

/* @value must not be negative. */
int papi_write_number(int fd, long long value)
{
	char text[24], *end = text + sizeof(text), *first = end;

	*--first = '\n';
	do {
		*--first = (char)('0' + value % 10);
		value /= 10;
	} while (value);
	if (transfer(SYS_pwritev, fd, first, end - first, 0) == end - first)
		return PAPI_OK;
	if (errno == EACCES || errno == EPERM)
		return papi_fail(PAPI_EPERM, "the firmware has locked that setting");
	return papi_fail(errno == EINVAL ? PAPI_EINVAL : PAPI_ESYS,
			 "the driver refused the new setting");
}

int papi_fail_garbled(void)
{
	return papi_fail(PAPI_ESYS, "the event's file is cut short or garbled");
}

int papi_fail_gone(void)
{
	return papi_fail(
		PAPI_ECLOST,
		"the event's device has gone or does not answer; start the set again when it is back");
}

const char *papi_find_line(const char *text, const char *key)
{
	size_t length = strlen(key);

	for (const char *end; (end = strchr(text, '\n')); text = end + 1) {
		if (!strncmp(text, key, length) && strspn(text + length, BLANKS))
			return text + length;
	}
	return NULL;
}

int papi_parse_word(const char *text, int index, long long *value)
{
	const char *digits;
	bool negative;

	text += strspn(text, BLANKS);
	while (index--) {
		text += strcspn(text, BLANKS "\n");
		text += strspn(text, BLANKS);
	}
	negative = *text == '-';
	digits = text += negative;
	for (*value = 0; *text >= '0' && *text <= '9'; text++) {
		if (__builtin_mul_overflow(*value, 10, value) ||
		    __builtin_add_overflow(*value, *text - '0', value))
			return papi_fail_garbled();
	}
	/*
	 * A number at the very end of the text may be truncated, so require a separator after it.
	 */
	if (text == digits || !strspn(text, BLANKS "\n"))
		return papi_fail_garbled();
	if (negative)
		*value = -*value;
	return PAPI_OK;
}

int papi_parse_lone_number(const struct snapshot *snapshot, long long *value)
{
	if (snapshot->data[strcspn(snapshot->data, BLANKS "\n")] != '\n')
		return papi_fail_garbled();
	return papi_parse_word(snapshot->data, 0, value);
}
