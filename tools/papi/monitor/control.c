// SPDX-License-Identifier: BSD-3-Clause
#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "control.h"
#include "document.h"
#include "export.h"
#include "summary.h"
#include "text.h"

#define SOCKET_NAME "control"
#define TIMEOUT_SECONDS 120

typedef int socket_fn(int fd, const struct sockaddr *address, socklen_t size);

/* Returns a new socket on which @call has succeeded, or -1 with errno set. */
static int open_socket(const char *run_directory, socket_fn *call)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int directory = open(run_directory, O_PATH | O_DIRECTORY | O_CLOEXEC), fd, error;

	if (directory < 0)
		return -1;
	/* The directory's own path may be too long for a socket's address. */
	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d/" SOCKET_NAME,
		 directory);
	fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	error = fd < 0 || call(fd, (struct sockaddr *)&address, sizeof(address)) ? errno : 0;
	close(directory);
	if (error && fd >= 0)
		close(fd);
	errno = error;
	return error ? -1 : fd;
}

static int bind_privately(int fd, const struct sockaddr *address, socklen_t size)
{
	const char *path = ((const struct sockaddr_un *)address)->sun_path;

	unlink(path);
	return bind(fd, address, size) || chmod(path, 0600) || listen(fd, SOMAXCONN);
}

static int connect_to(int fd, const struct sockaddr *address, socklen_t size)
{
	return connect(fd, address, size);
}

int open_control_socket(const char *run_directory)
{
	int listener = open_socket(run_directory, bind_privately);

	if (listener < 0)
		err(EXIT_FAILURE, "cannot make a socket in %s", run_directory);
	return listener;
}

void close_control_socket(const char *run_directory, int listener)
{
	char *path = path_in(run_directory, SOCKET_NAME);

	unlink(path);
	free(path);
	close(listener);
}

static FILE *open_connection(int fd)
{
	const struct timeval limit = { TIMEOUT_SECONDS, 0 };
	FILE *stream = fdopen(fd, "r");

	if (!stream)
		err(EXIT_FAILURE, "no memory");
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit));
	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof(limit));
	return stream;
}

/* Takes the reference to @message. The other side notices a failure, as a message that is cut short. */
static void send_message(FILE *connection, json_t *message)
{
	char *text = json_dumps(message, JSON_COMPACT);
	size_t size = strlen(text), done = 0;
	ssize_t sent = 0;

	for (; done < size && sent >= 0; done += sent)
		sent = send(fileno(connection), text + done, size - done, MSG_NOSIGNAL);
	shutdown(fileno(connection), SHUT_WR);
	free(text);
	json_decref(message);
}

static json_t *reply_with_export(struct monitor *monitor, bool is_influx)
{
	json_t *reply;
	char *text;

	if (!monitor->closed_at.tv_sec)
		return json_pack("{ss}", "error",
				 "the running monitor's first interval has not ended yet");
	text = export_monitor(monitor, is_influx ? FORMAT_INFLUX : FORMAT_PROMETHEUS);
	reply = json_pack("{so}", "text", json_text(text));
	free(text);
	return reply;
}

static json_t *reply_with_summary(struct monitor *monitor, const json_t *request)
{
	const char *id = text_in(request, "job") ?: "";
	char *folder = format_text(JOB_FOLDER_PREFIX "%s", id);
	struct monitored_job *job;

	follow_jobs(monitor, true);
	job = find_counted_job(&monitor->jobs, text_in(request, "sluid") ?: "") ?:
		      find_counted_job(&monitor->jobs, folder);
	free(folder);
	if (!job)
		return json_pack(
			"{so}", "error",
			json_sprintf(
				"the monitor has seen no step of job %s on this node; it finds jobs by Slurm's cgroups",
				id));
	set_job_user(job, (uid_t)integer_in(request, "uid"));
	return json_pack("{so}", "summary", summarise_job(monitor, job));
}

static json_t *reply_to(struct monitor *monitor, const json_t *request)
{
	const char *action = text_in(request, "do") ?: "";

	if (!strcmp(action, "export"))
		return reply_with_export(monitor, json_is_true(json_object_get(request, "influx")));
	if (!strcmp(action, "summarise"))
		return reply_with_summary(monitor, request);
	if (strcmp(action, "release") != 0)
		return json_pack("{ss}", "error",
				 "the running monitor does not know this request; restart it");
	release_module(monitor);
	return json_object();
}

void answer_request(struct monitor *monitor, int listener)
{
	int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
	FILE *connection;
	json_t *request;

	if (fd < 0)
		return;
	connection = open_connection(fd);
	request = json_loadf(connection, 0, NULL);
	send_message(connection, reply_to(monitor, request));
	json_decref(request);
	fclose(connection);
}

json_t *ask_monitor(const char *run_directory, json_t *request)
{
	int fd = open_socket(run_directory, connect_to), error = errno;
	FILE *connection;
	json_t *reply;

	if (fd < 0) {
		json_decref(request);
		errno = error;
		return NULL;
	}
	connection = open_connection(fd);
	send_message(connection, request);
	reply = json_loadf(connection, 0, NULL);
	fclose(connection);
	if (text_in(reply, "error")) {
		warn_text("%s", text_in(reply, "error"));
		json_decref(reply);
		exit(EXIT_FAILURE);
	}
	errno = ECONNRESET;
	return reply;
}
