// SPDX-License-Identifier: BSD-3-Clause
/*
 * A file is rewound for each run. A pipe or a socket cannot be read to its end in advance, because
 * that of mpirun or ssh may never end. So each run reads from a new pipe, which a thread feeds:
 * first with what earlier runs have read, and then with further input, of which it keeps a copy.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "repeated_input.h"
#include "tool.h"

#define CHUNK_SIZE 65536
#define PEEK_SIZE 4096

static struct {
	enum {
		INPUT_UNSEEN,
		INPUT_LEFT_ALONE,
		INPUT_FILE,
		INPUT_PIPE,
		INPUT_SOCKET
	} kind;
	off_t start; /* of INPUT_FILE */

	int source; /* papi's original standard input */
	int copy; /* an unnamed file, made when input is first taken from @source; else -1 */
	off_t copy_size;
	int copy_error;

	/* For the present run. */
	int sink; /* the writing end of the run's pipe */
	int end_of_run; /* an eventfd */
	pthread_t feeder;
} input = { .copy = -1 };

/* Returns false if the run has ended. */
static bool wait_for(int fd, short events)
{
	struct pollfd fds[] = { { input.end_of_run, POLLIN, 0 }, { fd, events, 0 } };

	return TEMP_FAILURE_RETRY(poll(fds, ARRAY_SIZE(fds), -1)) > 0 && !fds[0].revents;
}

static bool give(const char *bytes, ssize_t size)
{
	while (size > 0 && wait_for(input.sink, POLLOUT)) {
		ssize_t written = write(input.sink, bytes, size);

		if (written < 0 && errno != EAGAIN)
			break;
		bytes += written > 0 ? written : 0;
		size -= written > 0 ? written : 0;
	}
	return !size;
}

static int create_copy(void)
{
	char *name = format_text("%s/papi-XXXXXX", getenv("TMPDIR") ?: P_tmpdir);
	int fd = mkostemp(name, O_CLOEXEC);

	if (fd >= 0)
		unlink(name);
	free(name);
	return fd;
}

/* Take up to @size bytes from the source, and add them to the copy. Returns their number. */
static ssize_t take(char *bytes, size_t size)
{
	ssize_t taken = wait_for(input.source, POLLIN) ? read(input.source, bytes, size) : 0;

	if (taken > 0 && input.copy < 0 && !input.copy_error)
		input.copy = create_copy();
	for (ssize_t done = 0, written; done < taken && !input.copy_error; done += written) {
		written = input.copy < 0 ? -1 : write(input.copy, bytes + done, taken - done);
		if (written < 0)
			input.copy_error = errno;
		else
			input.copy_size += written;
	}
	return taken;
}

/*
 * A command that reads no input must leave it for others, as in a shell's "while read" loop. So
 * offer the first bytes without taking them, in a pipe so small that it has room again only when
 * they have been read. Returns false if there is nothing more to do.
 */
static bool offer_first_bytes(char *bytes)
{
	int usual_size = fcntl(input.sink, F_GETPIPE_SZ);
	ssize_t size;

	if (!wait_for(input.source, POLLIN))
		return false;
	fcntl(input.sink, F_SETPIPE_SZ, PEEK_SIZE);
	if (input.kind == INPUT_PIPE)
		size = tee(input.source, input.sink, PEEK_SIZE, SPLICE_F_NONBLOCK);
	else if ((size = recv(input.source, bytes, PEEK_SIZE, MSG_PEEK)) > 0)
		give(bytes, size);
	if (size <= 0 || !wait_for(input.sink, POLLOUT))
		return false;
	fcntl(input.sink, F_SETPIPE_SZ, usual_size);
	return take(bytes, size) == size;
}

static void *feed(void *unused)
{
	char *bytes = allocate(CHUNK_SIZE, 1);
	off_t earlier = input.copy_size, done = 0;
	bool goes_on = earlier || offer_first_bytes(bytes);
	ssize_t size;

	for (; goes_on; done += size) {
		size = done < earlier ? pread(input.copy, bytes, CHUNK_SIZE, done) :
					take(bytes, CHUNK_SIZE);
		goes_on = size > 0 && give(bytes, size);
	}
	close(input.sink);
	free(bytes);
	return unused;
}

static void examine_input(void)
{
	struct stat file;

	input.kind = INPUT_LEFT_ALONE;
	if (fstat(STDIN_FILENO, &file))
		return;
	input.start = lseek(STDIN_FILENO, 0, SEEK_CUR);
	if (S_ISFIFO(file.st_mode) || S_ISSOCK(file.st_mode)) {
		input.kind = S_ISFIFO(file.st_mode) ? INPUT_PIPE : INPUT_SOCKET;
		input.source = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
	} else if (input.start >= 0) {
		input.kind = INPUT_FILE;
	}
}

static int start_feeder(void)
{
	int ends[2];

	if (input.copy_error)
		return input.copy_error;
	input.end_of_run = eventfd(0, EFD_CLOEXEC);
	if (input.source < 0 || input.end_of_run < 0 || pipe2(ends, O_CLOEXEC) ||
	    dup2(ends[0], STDIN_FILENO) < 0 || fcntl(ends[1], F_SETFL, O_NONBLOCK))
		return errno;
	close(ends[0]);
	input.sink = ends[1];
	return pthread_create(&input.feeder, NULL, feed, NULL);
}

int begin_repeated_input(void)
{
	if (input.kind == INPUT_UNSEEN)
		examine_input();
	if (input.kind == INPUT_FILE)
		return lseek(STDIN_FILENO, input.start, SEEK_SET) < 0 ? errno : 0;
	return input.kind == INPUT_LEFT_ALONE ? 0 : start_feeder();
}

void end_repeated_input(void)
{
	if (input.kind != INPUT_PIPE && input.kind != INPUT_SOCKET)
		return;
	eventfd_write(input.end_of_run, 1);
	pthread_join(input.feeder, NULL);
	close(input.end_of_run);
}
