/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The monitor's side of HTTP. Clients talk to a child process, tools/monitor_http, which has only the
 * text of the last interval. So no client can cause a read, delay one, or make the monitor lose counts.
 */
#ifndef PAPI_TOOL_MONITOR_SERVER_H
#define PAPI_TOOL_MONITOR_SERVER_H

#include <stdio.h>
#include <sys/types.h>

#include "settings.h"

#define DEFAULT_ADDRESS "127.0.0.1:7274"

struct server {
	char *program, *token, *max_age;
	int listener;
	pid_t pid;
	FILE *input; /* the child's standard input; NULL if there is no child */
};

/* Exit if start_server() would refuse the settings: here, or if @is_for_service, under systemd. */
void check_server(const struct monitor_settings *settings, bool is_for_service);
/* Does nothing if the settings switch HTTP off. Exits on failure. */
void start_server(struct server *server, const struct monitor_settings *settings);
/* Have the server answer with @page from now on. A server that has died is started again. */
void serve_page(struct server *server, const char *page);
void stop_server(struct server *server);

#endif
