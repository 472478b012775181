// SPDX-License-Identifier: BSD-3-Clause
/* Temporary copies of the pipes that a tool is given as results. */
#include <fcntl.h>
#include <sys/stat.h>

#include "spool.h"
#include "tool.h"

static struct spool {
	char *path, *copy_path;
} * spools;
static int nr_spools;

int create_unnamed_file(void)
{
	char *name = format_text("%s/papi-XXXXXX", getenv("TMPDIR") ?: P_tmpdir);
	int fd = mkostemp(name, O_CLOEXEC);

	if (fd >= 0)
		unlink(name);
	free(name);
	return fd;
}

static void __attribute__((noreturn)) fail_to_copy(const char *path)
{
	err(EXIT_FAILURE, "cannot keep a copy of the pipe %s in %s", path,
	    getenv("TMPDIR") ?: P_tmpdir);
}

void spool_pipe(const char *path, bool (*is_wanted)(const char *head))
{
	char bytes[SPOOL_HEAD_SIZE + 1] = "";
	FILE *pipe, *copy;
	struct stat file;
	bool goes_on;
	size_t size;

	if (stat(readable_path(path), &file) || !S_ISFIFO(file.st_mode))
		return;
	pipe = fopen(path, "re");
	if (!pipe)
		err(EXIT_FAILURE, "cannot read %s", path);
	/* The copy stays open until the exit, because it has no other name than its descriptor. */
	copy = fdopen(create_unnamed_file(), "w");
	if (!copy)
		fail_to_copy(path);
	size = fread(bytes, 1, SPOOL_HEAD_SIZE, pipe);
	goes_on = is_wanted(bytes);
	while (size && fwrite(bytes, 1, size, copy) == size && goes_on)
		size = fread(bytes, 1, SPOOL_HEAD_SIZE, pipe);
	if (ferror(pipe))
		err(EXIT_FAILURE, "cannot read %s", path);
	if (ferror(copy) || fflush(copy))
		fail_to_copy(path);
	fclose(pipe);
	spools = grow_array(spools, nr_spools, sizeof(*spools));
	spools[nr_spools++] = (struct spool){ format_text("%s", path),
					      format_text("/proc/self/fd/%d", fileno(copy)) };
}

const char *readable_path(const char *path)
{
	for (int i = 0; i < nr_spools; i++) {
		if (!strcmp(spools[i].path, path))
			return spools[i].copy_path;
	}
	return path;
}
