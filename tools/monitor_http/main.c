// SPDX-License-Identifier: BSD-3-Clause
/*
 * The HTTP server of papi monitor, which starts it as: papi-monitor-http MAX_AGE
 *
 * Descriptor 3 is the listening socket. Standard input has the bearer token, and then a page for each
 * interval; each of these ends with a NUL. The server answers with the latest page, for at most
 * MAX_AGE seconds, and exits at the end of its input. It is a program of its own so that papi does
 * not need libmicrohttpd, and so that the code which parses requests has no counters.
 */
#include <err.h>
#include <microhttpd.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/clock.h"

#define LISTENER_FD 3
#define IDLE_SECONDS 30
#define MAX_CONNECTIONS 256
#define MAX_STRANGERS 128
#define BYTES_PER_CONNECTION 16384
#define SCHEME "Bearer "

/* The result of the handler has been an enum since libmicrohttpd 0.9.71. RHEL 8 has 0.9.59. */
typedef typeof(MHD_queue_response(NULL, 0, NULL)) handler_result;

static char *token;
static long long max_age_nsec;

/* The main thread replaces the page, and libmicrohttpd's thread does everything else. */
static pthread_mutex_t page_lock = PTHREAD_MUTEX_INITIALIZER;
static struct MHD_Response *page;
static long long page_nsec;

/*
 * The latest connections that have not shown the token. A client that sends a byte now and then never
 * times out, so any user could take all connections. Each new one therefore ends the oldest of these.
 */
static struct MHD_Connection *strangers[MAX_STRANGERS];

static void forget_stranger(const struct MHD_Connection *connection)
{
	for (int i = 0; i < MAX_STRANGERS; i++) {
		if (strangers[i] == connection)
			strangers[i] = NULL;
	}
}

static void note_connection(void *data __attribute__((unused)), struct MHD_Connection *connection,
			    void **context __attribute__((unused)),
			    enum MHD_ConnectionNotificationCode what)
{
	static int oldest;

	if (what == MHD_CONNECTION_NOTIFY_CLOSED) {
		forget_stranger(connection);
		return;
	}
	if (strangers[oldest])
		shutdown(MHD_get_connection_info(strangers[oldest],
						 MHD_CONNECTION_INFO_CONNECTION_FD)
				 ->connect_fd,
			 SHUT_RDWR);
	strangers[oldest] = connection;
	oldest = (oldest + 1) % MAX_STRANGERS;
}

/* The time that this takes does not depend on how many characters are right. */
static bool has_token(struct MHD_Connection *connection)
{
	const char *given = MHD_lookup_connection_value(connection, MHD_HEADER_KIND,
							MHD_HTTP_HEADER_AUTHORIZATION);
	volatile unsigned char difference = 0;

	if (!given || strncasecmp(given, SCHEME, strlen(SCHEME)) != 0)
		return false;
	given += strlen(SCHEME);
	given += strspn(given, " ");
	if (strlen(given) != strlen(token))
		return false;
	for (size_t i = 0; token[i]; i++)
		difference |= given[i] ^ token[i];
	return !difference;
}

/* @header, unless it is NULL, gets @value. */
static handler_result refuse(struct MHD_Connection *connection, unsigned int status,
			     const char *reason, const char *header, const char *value)
{
	struct MHD_Response *response = MHD_create_response_from_buffer(
		strlen(reason), (void *)reason, MHD_RESPMEM_PERSISTENT);
	handler_result result;

	if (!response)
		return MHD_NO;
	if (header)
		MHD_add_response_header(response, header, value);
	result = MHD_queue_response(connection, status, response);
	MHD_destroy_response(response);
	return result;
}

static handler_result send_page(struct MHD_Connection *connection)
{
	handler_result result;

	pthread_mutex_lock(&page_lock);
	if (!page)
		result = refuse(connection, MHD_HTTP_SERVICE_UNAVAILABLE,
				"The first interval has not ended yet.\n", NULL, NULL);
	else if (papi_clock_nsec(CLOCK_MONOTONIC) - page_nsec > max_age_nsec)
		result = refuse(connection, MHD_HTTP_SERVICE_UNAVAILABLE,
				"The monitor has stopped reading the counters.\n", NULL, NULL);
	else
		result = MHD_queue_response(connection, MHD_HTTP_OK, page);
	pthread_mutex_unlock(&page_lock);
	return result;
}

static handler_result answer(void *data __attribute__((unused)), struct MHD_Connection *connection,
			     const char *url, const char *method,
			     const char *version __attribute__((unused)),
			     const char *body __attribute__((unused)), size_t *body_size,
			     void **context)
{
	if (!has_token(connection))
		return refuse(connection, MHD_HTTP_UNAUTHORIZED,
			      "Send the monitor's token in the header \"Authorization: Bearer\".\n",
			      MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
	forget_stranger(connection);
	if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0)
		return refuse(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "Use GET.\n",
			      MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
	if (strcmp(url, "/metrics") != 0)
		return refuse(connection, MHD_HTTP_NOT_FOUND, "The only page is /metrics.\n", NULL,
			      NULL);
	/* An answer before the end of the request would close the connection. */
	if (!*context || *body_size) {
		*context = connection;
		*body_size = 0;
		return MHD_YES;
	}
	return send_page(connection);
}

/* Returns the next text of standard input, or NULL if there is no whole one. */
static char *read_text(void)
{
	char *text = NULL;
	size_t size;
	ssize_t length = getdelim(&text, &size, '\0', stdin);

	if (length > 0 && !text[length - 1])
		return text;
	free(text);
	return NULL;
}

/* Takes over @text. Connections that are still sending the old page hold a reference to it. */
static void replace_page(char *text)
{
	struct MHD_Response *old, *new;

	new = MHD_create_response_from_buffer(strlen(text), text, MHD_RESPMEM_MUST_FREE);
	if (!new || !MHD_add_response_header(new, MHD_HTTP_HEADER_CONTENT_TYPE,
					     "text/plain; version=0.0.4; charset=utf-8"))
		errx(EXIT_FAILURE, "no memory");
	pthread_mutex_lock(&page_lock);
	old = page;
	page = new;
	page_nsec = papi_clock_nsec(CLOCK_MONOTONIC);
	pthread_mutex_unlock(&page_lock);
	if (old)
		MHD_destroy_response(old);
}

int main(int argc, char **argv)
{
	struct MHD_Daemon *daemon;

	if (argc != 2 || !(token = read_text()))
		errx(EXIT_FAILURE, "this program is for \"papi monitor\" to run");
	max_age_nsec = strtoll(argv[1], NULL, 10) * NSEC_PER_SEC;
	/* The socket must outlive this process, so the daemon is woken by a pipe and not by a shutdown. */
	daemon = MHD_start_daemon(
		MHD_USE_EPOLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, answer, NULL,
		MHD_OPTION_LISTEN_SOCKET, LISTENER_FD, MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS,
		MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, MHD_OPTION_CONNECTION_MEMORY_LIMIT,
		(size_t)BYTES_PER_CONNECTION, MHD_OPTION_NOTIFY_CONNECTION, note_connection, NULL,
		MHD_OPTION_END);
	if (!daemon)
		err(EXIT_FAILURE, "cannot serve HTTP");
	for (char *text; (text = read_text());)
		replace_page(text);
	MHD_stop_daemon(daemon);
	return EXIT_SUCCESS;
}
