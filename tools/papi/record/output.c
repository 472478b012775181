// SPDX-License-Identifier: BSD-3-Clause
/* Creating a recording's file: in a run directory, or in the place of an earlier file. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <sys/file.h>

#include "job.h"
#include "output.h"
#include "rank_messages.h"
#include "replace.h"
#include "tool.h"

/* The last two lines of a complete recording are shorter than this. */
#define TAIL_SIZE 80
#define LOCK_WAIT_MS 2000
#define OLD_SUFFIX ".old"
/* What follows the name of a result that has been renamed after its date. */
#define ARCHIVE_PATTERN "-[0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9]-[0-9]*"

static struct {
	const struct destination *destination;
	char *(*make_head)(const char *run);
	char *head;
	struct run_file rank_file;
	bool is_published;
} output;

static int write_head(const struct run_file *file, void *unused)
{
	(void)unused;
	free(output.head);
	output.head = output.make_head(file->run);
	return dprintf(file->fd, "%s", output.head) < 0 ? -1 : 0;
}

/* The last rank to withdraw removes the directory. */
static void withdraw_unless_published(void)
{
	if (output.is_published)
		return;
	unlinkat(output.rank_file.directory, output.rank_file.name, 0);
	rmdir(output.destination->path);
}

FILE *open_output(const struct destination *destination, char *(*make_head)(const char *run),
		  char **head)
{
	FILE *stream;

	output.destination = destination;
	output.make_head = make_head;
	if (destination->kind == DESTINATION_FILE) {
		stream = start_replacing(destination->path);
		*head = make_head(destination->run);
		fputs(*head, stream);
		return stream;
	}
	join_run_directory(&output.rank_file, destination, RECORDING_SUFFIX, write_head, NULL);
	atexit(withdraw_unless_published);
	stream = fdopen(output.rank_file.fd, "a");
	if (!stream)
		err(EXIT_FAILURE, "cannot write in %s", destination->path);
	*head = output.head;
	return stream;
}

static bool is_complete_recording(const char *path)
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
 * Recorders that start together, as in a job array, take turns to move the earlier file aside.
 * The wait is limited, because the lock may be another program's, or unsupported. Returns a
 * descriptor, whose closing unlocks the directory.
 */
static int lock_directory_of(const char *path)
{
	char *copy = format_text("%s", path);
	int fd = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	for (int i = 0; i < LOCK_WAIT_MS && flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK;
	     i++)
		usleep(1000);
	free(copy);
	return fd;
}

static bool replaces_a_file(void)
{
	return output.destination->kind == DESTINATION_FILE &&
	       !is_written_directly(output.destination->path);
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

/*
 * PATH.old stands for the recording before the latest. Where a run directory is involved, that
 * recording has a dated name, so PATH.old becomes a symbolic link to it. Nothing is deleted.
 */
static void link_old_recording(void)
{
	char *path = format_text("%s", output.destination->path), *old, *archive;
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

/* A run directory that the user has renamed to PATH.old cannot be replaced by a file. */
static void make_room_for_old(const char *path)
{
	char *old = format_text("%s" OLD_SUFFIX, path);
	struct stat status;

	if (!lstat(old, &status) && S_ISDIR(status.st_mode))
		free(set_aside(AT_FDCWD, old));
	free(old);
}

static void publish_file(void)
{
	bool is_complete;
	int lock;

	if (output.destination->keeps_earlier) {
		replace_early(NULL);
		return;
	}
	/*
	 * Only a complete recording may replace PATH.old. A killed or still running one gets a name
	 * of its own, so that a series of failures cannot push out the last good recording.
	 */
	lock = lock_directory_of(output.destination->path);
	is_complete = is_complete_recording(output.destination->path);
	if (is_complete)
		make_room_for_old(output.destination->path);
	replace_early(is_complete ? OLD_SUFFIX : NULL);
	if (lock >= 0)
		close(lock);
}

void publish_output(void)
{
	output.is_published = true;
	if (replaces_a_file())
		publish_file();
	if (output.destination->follows_launch ||
	    (output.destination->kind == DESTINATION_RUN_DIRECTORY &&
	     papi_launch_speaks_for_all(this_launch())))
		link_old_recording();
}

bool has_lost_its_name(FILE *stream)
{
	struct stat own, named;

	return replaces_a_file() && !fstat(fileno(stream), &own) &&
	       !stat(output.destination->path, &named) && named.st_ino != own.st_ino;
}
