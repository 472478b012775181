// SPDX-License-Identifier: BSD-3-Clause
/*
 * A note is a symbolic link, which gets its name and its text in one step. Where there are no links,
 * as on CIFS and exFAT, it is a file, and a reader waits briefly for the text.
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "note.h"

#define MAX_WAIT_MS 500

size_t papi_read_head(int directory, const char *name, char *head, size_t size)
{
	int fd = openat(directory, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	ssize_t length = fd < 0 ? 0 : read(fd, head, size - 1);
	int saved = errno;

	if (fd >= 0)
		close(fd);
	errno = saved;
	length = length < 0 ? 0 : length;
	head[length] = '\0';
	return length;
}

int papi_note_create(int directory, const char *name, const char *text)
{
	bool is_written;
	int fd, error;

	if (!symlinkat(text, directory, name))
		return 0;
	if (errno != EPERM && errno != EOPNOTSUPP && errno != ENOSYS)
		return -1;
	fd = openat(directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (fd < 0)
		return -1;
	is_written = write(fd, text, strlen(text)) > 0;
	if (!close(fd) && is_written)
		return 0;
	error = errno;
	unlinkat(directory, name, 0);
	errno = error;
	return -1;
}

bool papi_note_read(int directory, const char *name, char *text, size_t size)
{
	for (int waited = 0; waited < MAX_WAIT_MS; waited++) {
		ssize_t length = readlinkat(directory, name, text, size - 1);

		text[length < 0 ? 0 : length] = '\0';
		if (length >= 0 || errno != EINVAL)
			return length >= 0;
		if (papi_read_head(directory, name, text, size))
			break;
		usleep(1000);
	}
	return true;
}
