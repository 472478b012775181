// SPDX-License-Identifier: BSD-3-Clause
/* Preloaded, this refuses O_TMPFILE as NFS does; and with OVER_QUOTA set, it fails every sync. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

int openat64(int directory, const char *path, int flags, ...)
{
	va_list rest;
	int mode;

	if ((flags & O_TMPFILE) == O_TMPFILE) {
		errno = EOPNOTSUPP;
		return -1;
	}
	va_start(rest, flags);
	mode = va_arg(rest, int);
	va_end(rest);
	return (int)syscall(SYS_openat, directory, path, flags, mode);
}

int fsync(int fd)
{
	errno = EDQUOT;
	return getenv("OVER_QUOTA") ? -1 : 0;
}

int fdatasync(int fd)
{
	return fsync(fd);
}
