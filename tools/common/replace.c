// SPDX-License-Identifier: BSD-3-Clause
/*
 * Replacing an output file atomically. Only rename() replaces a file in one step, so the new file
 * needs a temporary name. It has that name as briefly as possible, and with signals blocked.
 */
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <time.h>

#include "base/run_directory.h"
#include "replace.h"
#include "tool.h"

#define MAX_LINKS 40
#define MAX_TEMPORARY_NAMES 1000
/* A temporary file that nobody has written for this long was left by a killed process. */
#define ABANDONED_SECONDS 60

/* Returns STDOUT_FILENO or STDERR_FILENO if that descriptor refers to @file, and otherwise -1. */
static int standard_stream_on(const struct stat *file)
{
	struct stat other;

	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
		if (!fstat(fd, &other) && other.st_dev == file->st_dev &&
		    other.st_ino == file->st_ino)
			return fd;
	}
	return -1;
}

bool is_written_directly(const char *path)
{
	struct stat file;

	return !stat(path, &file) && !S_ISDIR(file.st_mode) &&
	       (!S_ISREG(file.st_mode) || standard_stream_on(&file) >= 0);
}

/* Returns the path of @name in the directory that holds @path, as a new string. */
static char *path_beside(const char *path, const char *name)
{
	const char *slash = strrchr(path, '/');

	return format_text("%.*s%s", slash && *name != '/' ? (int)(slash + 1 - path) : 0, path,
			   name);
}

/* A symbolic link is kept, and the file that it points to is replaced, or created. */
static char *follow_links(int directory, const char *path)
{
	char *followed = format_text("%s", path), target[PATH_MAX];

	for (int i = 0; i < MAX_LINKS; i++) {
		ssize_t length = readlinkat(directory, followed, target, sizeof(target) - 1);
		char *link = followed;

		if (length < 0)
			break;
		target[length] = '\0';
		followed = path_beside(link, target);
		free(link);
	}
	return followed;
}

/*
 * Returns an unused temporary name for @file, as a new string. Each file has its own sequence of
 * names, so the next writer finds what a SIGKILL left without listing the directory.
 */
static char *temporary_name(const struct replacement *file, int *attempt)
{
	const char *slash = strrchr(file->path, '/');

	for (;;) {
		char *name = format_text(".papi-%.200s.%d", slash ? slash + 1 : file->path,
					 (*attempt)++);
		char *path = path_beside(file->path, name);
		struct stat other;

		free(name);
		if (fstatat(file->directory, path, &other, AT_SYMLINK_NOFOLLOW) ||
		    (other.st_mtime + ABANDONED_SECONDS < time(NULL) &&
		     !unlinkat(file->directory, path, 0)))
			return path;
		free(path);
	}
}

/*
 * Give the unnamed file @fd a temporary name, or create a new file under one if @fd is -1. Returns
 * the file's descriptor and sets *@name, or returns -1.
 */
static int make_temporary(const struct replacement *file, int fd, char **name)
{
	char self[32];

	snprintf(self, sizeof(self), "/proc/self/fd/%d", fd);
	for (int attempt = 0; attempt < MAX_TEMPORARY_NAMES;) {
		int made;

		*name = temporary_name(file, &attempt);
		if (fd < 0)
			made = openat(file->directory, *name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
				      file->mode);
		else
			made = linkat(AT_FDCWD, self, file->directory, *name, AT_SYMLINK_FOLLOW) ?:
												   fd;
		if (made >= 0)
			return made;
		free(*name);
		*name = NULL;
		if (errno != EEXIST)
			break;
	}
	return -1;
}

static sigset_t block_all_signals(void)
{
	sigset_t all, before;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	return before;
}

/* NFS and Lustre have no O_TMPFILE, but they keep an unlinked file for as long as it is open. */
static int open_unnamed(const struct replacement *file)
{
	char *name = path_beside(file->path, ".");
	int fd = openat(file->directory, name, O_RDWR | O_TMPFILE | O_CLOEXEC, file->mode);
	sigset_t mask;

	free(name);
	if (fd >= 0)
		return fd;
	mask = block_all_signals();
	fd = make_temporary(file, -1, &name);
	if (fd >= 0)
		unlinkat(file->directory, name, 0);
	sigprocmask(SIG_SETMASK, &mask, NULL);
	free(name);
	return fd;
}

/*
 * Does @error say that a writable file cannot be replaced? Its directory may be read-only or
 * sticky, or the file may be mounted into a container.
 */
static bool forbids_replacing(int error)
{
	return error == EACCES || error == EPERM || error == EROFS || error == EBUSY;
}

static int open_new_contents(struct replacement *file, const char *path)
{
	struct stat old;
	bool exists = !fstatat(file->directory, path, &old, 0);
	int standard = exists ? standard_stream_on(&old) : -1, fd;

	if (exists ? standard < 0 && faccessat(file->directory, path, W_OK, 0) :
		     errno != ENOENT || !*path)
		return -1;
	file->is_direct = standard >= 0 || (exists && !S_ISREG(old.st_mode));
	if (standard >= 0)
		return fcntl(standard, F_DUPFD_CLOEXEC, 0);
	if (file->is_direct)
		return openat(file->directory, path, O_WRONLY | O_CLOEXEC);
	file->path = follow_links(file->directory, path);
	file->mode = exists ? old.st_mode & 0777 : 0666;
	fd = open_unnamed(file);
	if (fd < 0 && exists && forbids_replacing(errno))
		fd = memfd_create("papi", MFD_CLOEXEC);
	return fd;
}

bool open_replacement(struct replacement *file, int directory, const char *path)
{
	int fd;

	*file = (struct replacement){ .directory = directory };
	fd = open_new_contents(file, path);
	file->stream = fd < 0 ? NULL : fdopen(fd, "w");
	if (!file->stream)
		free(file->path);
	return file->stream;
}

/* Copy the stream's file to the start of @fd, and make the stream write to @fd from now on. */
static bool move_contents(const struct replacement *file, int fd)
{
	int from = fileno(file->stream);
	off_t size = lseek(from, 0, SEEK_END), done = 0;

	while (done < size && sendfile(fd, from, &done, size - done) > 0)
		;
	return done == size && !ftruncate(fd, size) && dup3(fd, from, O_CLOEXEC) >= 0;
}

/* Returns the temporary name of a file that has the new contents on the disk, or NULL. */
static char *name_contents(const struct replacement *file)
{
	int fd = fileno(file->stream), error;
	char *name;
	bool is_whole;

	if (!fdatasync(fd) && make_temporary(file, fd, &name) >= 0)
		return name;
	if (errno == ENOSPC || errno == EDQUOT || errno == EIO)
		return NULL;
	fd = make_temporary(file, -1, &name);
	if (fd < 0)
		return NULL;
	/* A network file system may report a full disk no sooner than at the sync. */
	is_whole = move_contents(file, fd) && !fdatasync(fd);
	error = errno;
	close(fd);
	if (is_whole)
		return name;
	unlinkat(file->directory, name, 0);
	free(name);
	errno = error;
	return NULL;
}

char *set_aside(int directory, const char *path)
{
	struct stat file;
	char date[24], *name;

	if (fstatat(directory, path, &file, AT_SYMLINK_NOFOLLOW))
		return NULL;
	strftime(date, sizeof(date), "%Y%m%d-%H%M%S", localtime(&file.st_mtime));
	name = format_text("%s-%s-%d", path, date, getpid());
	/* In a container, each process may have the same pid. */
	for (int number = 2; !fstatat(directory, name, &file, AT_SYMLINK_NOFOLLOW); number++) {
		free(name);
		name = format_text("%s-%s-%d-%d", path, date, getpid(), number);
	}
	if (!renameat(directory, path, directory, name))
		return name;
	free(name);
	return NULL;
}

/*
 * As renameat() from @name to the file's path, but another writer's file there is set aside. A hard
 * link takes the path only if that is free, also on NFS and Lustre, which lack RENAME_NOREPLACE.
 */
static int rename_keeping(const struct replacement *file, const char *name)
{
	struct keeper *keeper = file->keeper;
	struct stat old;
	char *kept;

	while (linkat(file->directory, name, file->directory, file->path, 0)) {
		bool is_taken = errno == EEXIST;
		bool is_gone = fstatat(file->directory, file->path, &old, AT_SYMLINK_NOFOLLOW);

		if (is_gone && errno != ENOENT)
			return -1;
		if (is_gone && is_taken)
			continue;
		if (is_gone || !old.st_size || papi_is_same_file(&old, &keeper->own))
			return renameat(file->directory, name, file->directory, file->path);
		kept = set_aside(file->directory, file->path);
		if (!kept && errno != ENOENT)
			return -1;
		free(keeper->kept_path);
		keeper->kept_path = kept;
	}
	unlinkat(file->directory, name, 0);
	return 0;
}

static bool rename_into_place(const struct replacement *file)
{
	char *name = name_contents(file);
	struct stat old;
	int error = 0;

	if (!name)
		return false;
	/* Undo the umask. Ignore a failure: some file systems have no permission bits. */
	if (!fstatat(file->directory, file->path, &old, 0))
		(void)fchmod(fileno(file->stream), file->mode);
	if (file->keeper ? rename_keeping(file, name) :
			   renameat(file->directory, name, file->directory, file->path)) {
		error = errno;
		unlinkat(file->directory, name, 0);
	} else if (file->keeper) {
		fstat(fileno(file->stream), &file->keeper->own);
	}
	free(name);
	errno = error;
	return !error;
}

/* Reserve the space first, so that a full disk leaves the old contents. */
static bool overwrite(const struct replacement *file)
{
	off_t size = lseek(fileno(file->stream), 0, SEEK_END);
	int refusal = errno, fd = openat(file->directory, file->path, O_WRONLY | O_CLOEXEC);
	bool is_done;

	if (fd < 0) {
		errno = refusal;
		return false;
	}
	is_done = (!size || !fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, size) || errno == EOPNOTSUPP) &&
		  move_contents(file, fd);
	close(fd);
	return is_done;
}

bool publish_replacement(struct replacement *file)
{
	sigset_t mask;

	if (fflush(file->stream) || ferror(file->stream))
		return false;
	if (file->is_direct || file->is_published)
		return true;
	mask = block_all_signals();
	file->is_published = rename_into_place(file) ||
			     (!file->keeper && forbids_replacing(errno) && overwrite(file));
	sigprocmask(SIG_SETMASK, &mask, NULL);
	return file->is_published;
}

bool close_replacement(struct replacement *file)
{
	FILE *stream = file->stream;

	free(file->path);
	*file = (struct replacement){ 0 };
	return !fclose(stream);
}

bool finish_replacement(struct replacement *file)
{
	int error = publish_replacement(file) ? 0 : errno ?: EIO;
	bool is_closed = close_replacement(file);

	errno = error ?: errno;
	return !error && is_closed;
}

static struct replacement only_file;
static char *only_path;

FILE *start_replacing(const char *path)
{
	if (!open_replacement(&only_file, AT_FDCWD, path))
		err(EXIT_FAILURE, "cannot write %s", path);
	free(only_path);
	only_path = format_text("%s", path);
	return only_file.stream;
}

void finish_replacing(FILE *stream)
{
	assert(stream == only_file.stream);
	if (!finish_replacement(&only_file))
		err(EXIT_FAILURE, "cannot write %s", only_path);
}

void replace_early(const char *suffix)
{
	static struct keeper keeper;
	char *kept =
		only_file.is_direct || !suffix ? NULL : format_text("%s%s", only_file.path, suffix);
	struct stat old;
	bool keeps_old = kept && !stat(only_file.path, &old) && old.st_size;

	only_file.keeper = suffix ? NULL : &keeper;
	if (keeps_old && rename(only_file.path, kept))
		err(EXIT_FAILURE, "cannot keep %s as %s", only_path, kept);
	if (!publish_replacement(&only_file)) {
		warn("cannot write %s", only_path);
		if (keeps_old)
			rename(kept, only_file.path);
		exit(EXIT_FAILURE);
	}
	free(kept);
}
