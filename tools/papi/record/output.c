// SPDX-License-Identifier: BSD-3-Clause
/* Creating a recording's file: in a run directory, or in the place of an earlier file. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/file.h>

#include "old_recording.h"
#include "output.h"
#include "replace.h"
#include "tool.h"

#define LOCK_WAIT_MS 2000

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
		link_old_recording(output.destination->path);
}

bool has_lost_its_name(FILE *stream)
{
	struct stat own, named;

	return replaces_a_file() && !fstat(fileno(stream), &own) &&
	       !stat(output.destination->path, &named) && named.st_ino != own.st_ino;
}
