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

#include "base/run_directory.h"
#include "inherited_input.h"
#include "repeated_input.h"
#include "spool.h"
#include "text.h"
#include "tool.h"

#define CHUNK_SIZE 65536
#define PEEK_SIZE 4096

struct input {
	struct inherited_input is;
	off_t start; /* of INPUT_FILE */

	/* The rest is for a pipe or a socket. */
	const struct input *twin; /* an earlier input that is the same pipe, or NULL */
	int source; /* the descriptor that papi inherited, under another number */
	int copy; /* an unnamed file, made when input is first taken from @source; else -1 */
	off_t copy_size;
	int copy_error;

	/* For the present run. */
	int sink; /* the writing end of the run's pipe */
	pthread_t feeder;
	bool has_feeder;
};

static struct input *inputs;
static int nr_inputs;
static int end_of_run = -1; /* an eventfd */

/* Returns false if the run has ended. */
static bool wait_for(int fd, short events)
{
	struct pollfd fds[] = { { end_of_run, POLLIN, 0 }, { fd, events, 0 } };

	return TEMP_FAILURE_RETRY(poll(fds, ARRAY_SIZE(fds), -1)) > 0 && !fds[0].revents;
}

static bool give(const struct input *input, const char *bytes, ssize_t size)
{
	while (size > 0 && wait_for(input->sink, POLLOUT)) {
		ssize_t written = write(input->sink, bytes, size);

		if (written < 0 && errno != EAGAIN)
			break;
		bytes += written > 0 ? written : 0;
		size -= written > 0 ? written : 0;
	}
	return !size;
}

/* Take up to @size bytes from the source, and add them to the copy. Returns their number. */
static ssize_t take(struct input *input, char *bytes, size_t size)
{
	ssize_t taken = wait_for(input->source, POLLIN) ? read(input->source, bytes, size) : 0;

	if (taken > 0 && input->copy < 0 && !input->copy_error)
		input->copy = create_unnamed_file();
	for (ssize_t done = 0, written; done < taken && !input->copy_error; done += written) {
		written = input->copy < 0 ? -1 : write(input->copy, bytes + done, taken - done);
		if (written < 0)
			input->copy_error = errno;
		else
			input->copy_size += written;
	}
	return taken;
}

/*
 * A command that reads no input must leave it for others, as in a shell's "while read" loop. So
 * offer the first bytes without taking them, in a pipe so small that it has room again only when
 * they have been read. Returns false if there is nothing more to do.
 */
static bool offer_first_bytes(struct input *input, char *bytes)
{
	int usual_size = fcntl(input->sink, F_GETPIPE_SZ);
	ssize_t size;

	if (!wait_for(input->source, POLLIN))
		return false;
	fcntl(input->sink, F_SETPIPE_SZ, PEEK_SIZE);
	if (input->is.kind == INPUT_PIPE)
		size = tee(input->source, input->sink, PEEK_SIZE, SPLICE_F_NONBLOCK);
	else if ((size = recv(input->source, bytes, PEEK_SIZE, MSG_PEEK)) > 0)
		give(input, bytes, size);
	if (size <= 0 || !wait_for(input->sink, POLLOUT))
		return false;
	fcntl(input->sink, F_SETPIPE_SZ, usual_size);
	return take(input, bytes, size) == size;
}

static void *feed(void *data)
{
	struct input *input = data;
	char *bytes = allocate(CHUNK_SIZE, 1);
	off_t earlier = input->copy_size, done = 0;
	bool goes_on = earlier || offer_first_bytes(input, bytes);
	ssize_t size;

	for (; goes_on; done += size) {
		size = done < earlier ? pread(input->copy, bytes, CHUNK_SIZE, done) :
					take(input, bytes, CHUNK_SIZE);
		goes_on = size > 0 && give(input, bytes, size);
	}
	close(input->sink);
	free(bytes);
	return NULL;
}

/*
 * Other processes, such as the shell of a "while read" loop, may go on reading a file that papi has
 * inherited. So the runs get a file offset of their own, if the file can be opened again.
 */
static void unshare_offset(int fd)
{
	char *path = format_text("/proc/self/fd/%d", fd);
	int own = open(path, O_RDONLY | O_CLOEXEC);

	if (own >= 0) {
		dup2(own, fd);
		close(own);
	}
	free(path);
}

static void prepare_input(struct input *input)
{
	int fd = input->is.fd;

	if (input->is.kind == INPUT_TWO_WAY_PIPE)
		exit_with_text(
			"cannot give each run the same input: descriptor %d is a pipe that is open for writing too; open it only for reading, or close it with %d<&-",
			fd, fd);
	if (input->is.kind == INPUT_FILE) {
		input->start = lseek(fd, 0, SEEK_CUR);
		if (fd != STDIN_FILENO)
			unshare_offset(fd);
		return;
	}
	for (const struct input *other = inputs; other < input && !input->twin; other++) {
		if (papi_is_same_file(&other->is.file, &input->is.file))
			input->twin = other;
	}
	input->source = input->twin ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	if (!input->twin && input->source < 0)
		err(EXIT_FAILURE, "cannot give each run the same input");
}

void prepare_repeated_input(void)
{
	struct inherited_input *found = find_inherited_inputs(&nr_inputs);

	inputs = allocate(nr_inputs, sizeof(*inputs));
	for (int i = 0; i < nr_inputs; i++) {
		inputs[i] = (struct input){ .is = found[i], .copy = -1 };
		prepare_input(&inputs[i]);
	}
	free(found);
}

static int start_feeder(struct input *input)
{
	int ends[2], error;

	if (input->copy_error)
		return input->copy_error;
	if (pipe2(ends, O_CLOEXEC) || dup2(ends[0], input->is.fd) < 0 ||
	    fcntl(ends[1], F_SETFL, O_NONBLOCK))
		return errno;
	close(ends[0]);
	input->sink = ends[1];
	error = pthread_create(&input->feeder, NULL, feed, input);
	input->has_feeder = !error;
	return error;
}

static int begin_input(struct input *input)
{
	if (input->is.kind == INPUT_FILE)
		return input->start >= 0 && lseek(input->is.fd, input->start, SEEK_SET) < 0 ?
			       errno :
			       0;
	if (input->twin)
		return dup2(input->twin->is.fd, input->is.fd) < 0 ? errno : 0;
	return start_feeder(input);
}

int begin_repeated_input(int *fd)
{
	int error = 0;

	*fd = STDIN_FILENO;
	end_of_run = eventfd(0, EFD_CLOEXEC);
	if (end_of_run < 0)
		return errno;
	for (int i = 0; i < nr_inputs && !error; i++) {
		*fd = inputs[i].is.fd;
		error = begin_input(&inputs[i]);
	}
	if (error)
		end_repeated_input();
	return error;
}

void end_repeated_input(void)
{
	if (end_of_run < 0)
		return;
	eventfd_write(end_of_run, 1);
	for (struct input *input = inputs; input < inputs + nr_inputs; input++) {
		if (input->has_feeder)
			pthread_join(input->feeder, NULL);
		input->has_feeder = false;
	}
	close(end_of_run);
	end_of_run = -1;
}
