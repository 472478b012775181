// SPDX-License-Identifier: BSD-3-Clause
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <libgen.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/random.h>

#include "base/run_directory.h"
#include "files.h"
#include "settings.h"
#include "text.h"
#include "tool.h"

#define FILE_MODE 0640
#define TOKEN_BYTES 32
#define MIN_TOKEN_LENGTH 16
#define MAX_TOKEN_LENGTH 512
#define BLANKS " \t\r\n"

/* Never follows a symbolic link. A failure leaves no file. */
static bool write_new_file(const char *path, const char *text, gid_t group)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, FILE_MODE), error;
	bool is_written;

	if (fd < 0)
		return false;
	is_written = !fchown(fd, -1, group) && dprintf(fd, "%s", text) >= 0;
	error = errno;
	if (!close(fd) && is_written)
		return true;
	error = is_written ? errno : error;
	unlink(path);
	errno = error;
	return false;
}

/*
 * replace.h would keep the old file's mode, follow links, and wait for the disk in each interval.
 * node_exporter reads only names that end in ".prom", and so ignores the temporary file.
 */
bool write_private_file(const char *path, const char *text)
{
	char *temporary = format_text("%s.new", path);
	struct stat old;
	int error = 0;

	unlink(temporary);
	if (!lstat(path, &old) && !S_ISREG(old.st_mode) && !S_ISLNK(old.st_mode))
		error = S_ISDIR(old.st_mode) ? EISDIR : ENOTSUP;
	else if (!write_new_file(temporary, text, -1) || rename(temporary, path))
		error = errno;
	if (error)
		unlink(temporary);
	free(temporary);
	errno = error;
	return !error;
}

char *claim_run_directory(const char *path)
{
	int fd = -1;
	struct stat status;
	char *problem = NULL;

	if (!mkdir(path, 0750) || errno == EEXIST)
		fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0 || fstat(fd, &status))
		problem = format_text("cannot use %s: %m; name another with --run-directory", path);
	else if (flock(fd, LOCK_EX | LOCK_NB))
		problem =
			format_text("another monitor is running, with the run directory %s", path);
	else if (status.st_uid != geteuid() || status.st_mode & (S_IWGRP | S_IWOTH))
		problem = format_text(
			"another user can write to %s; run the monitor as its owner, or name another with --run-directory",
			path);
	if (problem && fd >= 0)
		close(fd);
	return problem;
}

void make_token(const char *path)
{
	const struct group *group = geteuid() ? NULL : getgrnam(MONITOR_USER);
	unsigned char bytes[TOKEN_BYTES];
	char text[2 * TOKEN_BYTES + 2], *copy = format_text("%s", path);

	/* Other settings, which all users read, go to the same directory. */
	if (!mkdir(dirname(copy), 0755))
		chmod(copy, 0755);
	free(copy);
	if (getrandom(bytes, sizeof(bytes), 0) != sizeof(bytes))
		err(EXIT_FAILURE, "cannot get random numbers");
	for (size_t i = 0; i < TOKEN_BYTES; i++)
		sprintf(text + 2 * i, "%02x\n", bytes[i]);
	if (!write_new_file(path, text, group ? group->gr_gid : (gid_t)-1) && errno != EEXIST)
		exit_with_text(
			"cannot make the token %s: %m; run \"papi monitor --make-token\" as root, or name another file with --token-file",
			path);
}

char *read_token(const char *path)
{
	char text[MAX_TOKEN_LENGTH + 1], *token = text;
	struct stat status;
	size_t size, length = 0;

	if (stat(path, &status) || access(path, R_OK))
		err(EXIT_FAILURE, "cannot read the token %s", path);
	if (status.st_mode & (S_IROTH | S_IWOTH))
		exit_with_text("every user can read or write the token %s; run: chmod o= %s", path,
			       path);
	size = papi_read_head(AT_FDCWD, path, text, sizeof(text));
	token += byte_order_mark_length(token);
	token += strspn(token, BLANKS);
	while (token[length] > ' ' && token[length] <= '~')
		length++;
	if (length < MIN_TOKEN_LENGTH || status.st_size > MAX_TOKEN_LENGTH ||
	    token + length + strspn(token + length, BLANKS) != text + size)
		exit_with_text(
			"the token in %s must be one word of %d to %d ASCII characters; delete the file, and run: papi monitor --make-token",
			path, MIN_TOKEN_LENGTH, MAX_TOKEN_LENGTH);
	return format_text("%.*s", (int)length, token);
}

void check_token(const char *path)
{
	const struct passwd *service = getpwnam(MONITOR_USER);
	struct stat status;

	if (access(path, R_OK) || stat(path, &status))
		return;
	free(read_token(path));
	if (service && !geteuid() && status.st_uid != service->pw_uid &&
	    !(status.st_gid == service->pw_gid && status.st_mode & S_IRGRP))
		exit_with_text(
			"the service cannot read the token %s; give it the group " MONITOR_USER
			" and the mode 640",
			path);
}
