// SPDX-License-Identifier: BSD-3-Clause
/* Finding the last complete recording among those with dated names, and linking PATH.old to it. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>

#include "base/run_directory.h"
#include "job.h"
#include "old_recording.h"
#include "rank_messages.h"
#include "replace.h"
#include "tool.h"

/* The last two lines of a complete recording are shorter than this. */
#define TAIL_SIZE 80
/* What follows the name of a result that has been renamed after its date. */
#define ARCHIVE_PATTERN "-[0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9]-[0-9]*"

bool is_complete_recording(const char *path)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	char tail[TAIL_SIZE + 1] = "";
	bool is_complete;

	if (fd < 0)
		return false;
	is_complete = lseek(fd, -TAIL_SIZE, SEEK_END) >= 0 && read(fd, tail, TAIL_SIZE) > 0 &&
		      strstr(tail, "\nend\t");
	close(fd);
	return is_complete;
}

/*
 * Is @path a complete recording, or a run directory whose rank 0 has one, that was written after
 * *@time? If so, updates *@time.
 */
static bool is_later_recording(const char *path, struct timespec *time)
{
	char *first_rank = path_in(path, RANK_PREFIX "000000" RECORDING_SUFFIX);
	const char *file = access(first_rank, F_OK) ? path : first_rank;
	struct stat status;
	bool is_later = !stat(file, &status) && compare_times(status.st_mtim, *time) > 0 &&
			is_complete_recording(file);

	if (is_later)
		*time = status.st_mtim;
	free(first_rank);
	return is_later;
}

/* Returns the path of the latest archive of @path, if that is later than @time, or else NULL. */
static char *find_latest_archive(const char *path, struct timespec time)
{
	char *parent = realpath(path, NULL), *latest = NULL, *name;
	const struct dirent *entry;
	DIR *listing;

	if (!parent)
		return NULL;
	name = strrchr(parent, '/');
	*name++ = '\0';
	listing = opendir(*parent ? parent : "/");
	while (listing && (entry = readdir(listing))) {
		char *archive;

		if (strncmp(entry->d_name, name, strlen(name)) != 0 ||
		    fnmatch(ARCHIVE_PATTERN, entry->d_name + strlen(name), 0))
			continue;
		archive = path_in(*parent ? parent : "/", entry->d_name);
		if (is_later_recording(archive, &time)) {
			free(latest);
			latest = format_text("%s", archive);
		}
		free(archive);
	}
	if (listing)
		closedir(listing);
	free(parent);
	return latest;
}

void link_old_recording(const char *latest)
{
	char *path = format_text("%s", latest), *old, *archive;
	struct timespec time = { 0 };
	struct stat status;

	for (size_t length = strlen(path); length > 1 && path[length - 1] == '/';)
		path[--length] = '\0';
	old = format_text("%s" OLD_SUFFIX, path);
	is_later_recording(old, &time);
	archive = find_latest_archive(path, time);
	if (archive) {
		/* A relative link survives a move of the whole directory. */
		bool is_beside = !lstat(path, &status) && !S_ISLNK(status.st_mode);

		if (!lstat(old, &status) && S_ISLNK(status.st_mode))
			unlink(old);
		else
			free(set_aside(AT_FDCWD, old));
		if (symlink(is_beside ? strrchr(archive, '/') + 1 : archive, old))
			warn_once("cannot make %s a link to the earlier recording %s: %s", old,
				  archive, strerror(errno));
	}
	free(archive);
	free(old);
	free(path);
}

void make_room_for_old(const char *path)
{
	char *old = format_text("%s" OLD_SUFFIX, path);
	struct stat status;

	if (!lstat(old, &status) && S_ISDIR(status.st_mode))
		free(set_aside(AT_FDCWD, old));
	free(old);
}
