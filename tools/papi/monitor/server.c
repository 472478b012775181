// SPDX-License-Identifier: BSD-3-Clause
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "files.h"
#include "messages.h"
#include "server.h"
#include "text.h"
#include "tool.h"

/* Relative to the folder of the papi program. */
#define SERVER_PROGRAM "../libexec/papi-monitor-http"
/* Where systemd passes a socket to a service, and the monitor passes it on. */
#define LISTENER_FD 3
/* If the monitor hangs for this long, and for three intervals, scrapes fail rather than repeat. */
#define GRACE_SECONDS 60

static const char listen_conflict[] =
	"the setting listen conflicts with the socket that systemd passes to the service; remove it, and set the address with: systemctl edit papi-monitor.socket";

static bool has_socket_from_systemd(void)
{
	return strtol(getenv("LISTEN_PID") ?: "", NULL, 10) == getpid() &&
	       strtol(getenv("LISTEN_FDS") ?: "", NULL, 10) > 0 &&
	       !fcntl(LISTENER_FD, F_SETFD, FD_CLOEXEC);
}

/* The settings have checked that @address is HOST:PORT or [HOST]:PORT. */
static struct addrinfo *resolve(const char *address)
{
	const struct addrinfo hints = { .ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM };
	const char *port = strrchr(address, ':') + 1;
	int brackets = *address == '[' && port[-2] == ']';
	char *host =
		format_text("%.*s", (int)(port - address) - 1 - 2 * brackets, address + brackets);
	struct addrinfo *found;
	int error = getaddrinfo(host, port, &hints, &found);

	free(host);
	if (error)
		exit_with_text("cannot listen on %s: %s", address, gai_strerror(error));
	return found;
}

static int listen_on(const char *address)
{
	struct addrinfo *found = resolve(address);
	int fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0), error;

	error = fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) ||
				bind(fd, found->ai_addr, found->ai_addrlen) ||
				listen(fd, SOMAXCONN) ?
			errno :
			0;
	freeaddrinfo(found);
	if (error)
		exit_with_text("cannot listen on %s: %s", address, strerror(error));
	return fd;
}

static void log_address(int listener)
{
	struct sockaddr_storage address;
	socklen_t size = sizeof(address);
	char host[NI_MAXHOST], port[NI_MAXSERV];

	if (!getsockname(listener, (struct sockaddr *)&address, &size) &&
	    !getnameinfo((struct sockaddr *)&address, size, host, sizeof(host), port, sizeof(port),
			 NI_NUMERICHOST | NI_NUMERICSERV))
		warn_text("serving /metrics on %s, port %s", host, port);
}

static char *find_program(void)
{
	char *own = realpath("/proc/self/exe", NULL), *program;

	if (!own)
		err(EXIT_FAILURE, "cannot read /proc/self/exe");
	*strrchr(own, '/') = '\0';
	program = path_in(own, SERVER_PROGRAM);
	free(own);
	if (access(program, X_OK))
		exit_with_text(
			"HTTP needs %s: %m; install the package kpapi-monitor, run \"make install-monitor\", or use --listen none",
			program);
	return program;
}

static bool send_text(const struct server *server, const char *text)
{
	return server->input && fwrite(text, strlen(text) + 1, 1, server->input) &&
	       !fflush(server->input);
}

static void spawn_server(struct server *server)
{
	char *arguments[] = { server->program, server->max_age, NULL };
	posix_spawn_file_actions_t actions;
	int ends[2], error;

	if (pipe2(ends, O_CLOEXEC) || posix_spawn_file_actions_init(&actions))
		err(EXIT_FAILURE, "cannot start %s", server->program);
	error = posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO)		  ?:
			posix_spawn_file_actions_adddup2(&actions, server->listener, LISTENER_FD) ?:
			posix_spawn(&server->pid, server->program, &actions, NULL, arguments,
				    environ);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[0]);
	if (error) {
		say_once("cannot start %s: %s", server->program, strerror(error));
		close(ends[1]);
		return;
	}
	server->input = fdopen(ends[1], "w");
	if (!server->input)
		err(EXIT_FAILURE, "no memory");
	send_text(server, server->token);
}

static bool is_socket_unit_active(void)
{
	char *const words[] = { "systemctl", "--quiet", "is-active", "papi-monitor.socket", NULL };
	int status;
	pid_t pid;

	return !posix_spawnp(&pid, *words, NULL, NULL, words, environ) &&
	       waitpid(pid, &status, 0) == pid && !status;
}

void check_server(const struct monitor_settings *settings, bool is_for_service)
{
	if (settings->listen && !strcmp(settings->listen, SETTING_NONE))
		return;
	if (settings->listen && is_for_service && is_socket_unit_active())
		exit_with_text("%s", listen_conflict);
	if (settings->listen)
		freeaddrinfo(resolve(settings->listen));
	check_token(settings->token_file);
}

void start_server(struct server *server, const struct monitor_settings *settings)
{
	bool has_socket = has_socket_from_systemd();
	int listener;

	*server = (struct server){ .listener = -1 };
	if (settings->listen && !strcmp(settings->listen, SETTING_NONE))
		return;
	/* A socket of the monitor's own would be free for any user to take during a restart. */
	if (has_socket && settings->listen)
		exit_with_text("%s", listen_conflict);
	server->program = find_program();
	make_token(settings->token_file);
	server->token = read_token(settings->token_file);
	server->max_age = format_text("%.0f", GRACE_SECONDS + 3 * settings->interval);
	listener = has_socket ? LISTENER_FD : listen_on(settings->listen ?: DEFAULT_ADDRESS);
	/* Before glibc 2.29, the child would lose a descriptor that already has the right number. */
	server->listener = fcntl(listener, F_DUPFD_CLOEXEC, LISTENER_FD + 1);
	close(listener);
	log_address(server->listener);
	spawn_server(server);
}

void serve_page(struct server *server, const char *page)
{
	if (!server->program || send_text(server, page))
		return;
	say_once("the HTTP server has ended, and is started again");
	stop_server(server);
	spawn_server(server);
	send_text(server, page);
}

void stop_server(struct server *server)
{
	if (!server->input)
		return;
	kill(server->pid, SIGKILL);
	fclose(server->input);
	server->input = NULL;
	waitpid(server->pid, NULL, 0);
}
