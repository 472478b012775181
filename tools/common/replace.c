// SPDX-License-Identifier: BSD-3-Clause
/* Replacing an output file atomically, by renaming a temporary file over it. */
#include <fcntl.h>
#include <libgen.h>
#include <sys/stat.h>

#include "replace.h"
#include "tool.h"

static char *target, *temporary;

static void remove_temporary(void)
{
	if (temporary)
		unlink(temporary);
}

static mode_t default_mode(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return 0666 & ~mask;
}

static FILE *open_temporary(mode_t mode)
{
	char *copy = format_text("%s", target);
	char *name = format_text("%s/.papi-XXXXXX", dirname(copy));
	int fd = mkostemp(name, O_CLOEXEC);

	if (fd < 0)
		err(EXIT_FAILURE, "cannot write %s", target);
	free(copy);
	temporary = name;
	atexit(remove_temporary);
	/* Ignore a failure: some file systems have no permission bits. */
	(void)fchmod(fd, mode);
	return fdopen(fd, "w");
}

int standard_stream_on(const struct stat *file)
{
	struct stat other;

	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
		if (!fstat(fd, &other) && other.st_dev == file->st_dev &&
		    other.st_ino == file->st_ino)
			return fd;
	}
	return -1;
}

FILE *start_replacing(const char *path)
{
	struct stat old;
	bool exists = !stat(path, &old);
	int standard = exists ? standard_stream_on(&old) : -1;
	FILE *stream;

	/* If @path is a symbolic link, keep the link and replace the file that it points to. */
	target = realpath(path, NULL) ?: format_text("%s", path);
	if (standard >= 0)
		stream = fdopen(fcntl(standard, F_DUPFD_CLOEXEC, 0), "w");
	else if (exists && access(path, W_OK))
		stream = NULL;
	else if (exists && !S_ISREG(old.st_mode))
		stream = fopen(path, "we");
	else
		stream = open_temporary(exists ? old.st_mode & 0777 : default_mode());
	if (!stream)
		err(EXIT_FAILURE, "cannot write %s", path);
	return stream;
}

void finish_replacing(FILE *stream)
{
	if (fflush(stream) || ferror(stream) || fclose(stream) ||
	    (temporary && rename(temporary, target)))
		err(EXIT_FAILURE, "cannot write %s", target);
	free(temporary);
	free(target);
	target = temporary = NULL;
}

void replace_early(const char *suffix)
{
	char *kept = format_text("%s%s", target, suffix);
	struct stat old;

	if (temporary && !stat(target, &old) && old.st_size && rename(target, kept))
		err(EXIT_FAILURE, "cannot keep %s as %s", target, kept);
	if (temporary && rename(temporary, target))
		err(EXIT_FAILURE, "cannot write %s", target);
	free(kept);
	free(temporary);
	free(target);
	target = temporary = NULL;
}
