/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The socket in the run directory, through which commands talk to the running monitor. Only root and
 * the monitor's user can connect. A connection carries one JSON request and one reply:
 *
 *   { "do": "export", "influx": BOOL }                     { "text": ... }
 *   { "do": "release" }                                    { }
 *   { "do": "summarise", "job": ID, "sluid": ..., "uid": N }  { "summary": ... }
 *
 * Any reply may be { "error": ... } instead.
 */
#ifndef PAPI_TOOL_MONITOR_CONTROL_H
#define PAPI_TOOL_MONITOR_CONTROL_H

#include "monitor.h"

/* Returns the listening socket. The caller has claimed the run directory. Exits on failure. */
int open_control_socket(const char *run_directory);
void close_control_socket(const char *run_directory, int listener);
void answer_request(struct monitor *monitor, int listener);

/*
 * Takes the reference to @request. Returns the reply, or NULL with errno set if no monitor can be
 * reached. Exits if the monitor answers with an error.
 */
json_t *ask_monitor(const char *run_directory, json_t *request);

#endif
