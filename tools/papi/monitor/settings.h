/* SPDX-License-Identifier: BSD-3-Clause */
/* The settings of papi monitor. Each is a key of the file, and a long option of the same name. */
#ifndef PAPI_TOOL_MONITOR_SETTINGS_H
#define PAPI_TOOL_MONITOR_SETTINGS_H

#include <jansson.h>
#include <stdbool.h>

#define MONITOR_SETTINGS_FILE SYSCONFDIR "/papi/monitor.conf"
/* The user of the systemd unit, and its group. */
#define MONITOR_USER "papi-monitor"
/* The value that switches off listen or summaries. */
#define SETTING_NONE "none"
/* The name of a file that stands for standard output. */
#define STANDARD_OUTPUT "-"

struct monitor_settings {
	double interval, keep_jobs; /* in seconds */
	json_t *events, *metrics; /* arrays of names */
	bool gives_way;
	const char *token_file, *cgroup_root, *run_directory, *summaries;
	const char *listen, *prometheus_file, *influx_file, *cluster; /* NULL unless they are set */

	json_t *texts; /* by key; owns the strings above */
};

void init_monitor_settings(struct monitor_settings *settings);

/* Returns NULL, or what is wrong with @key or @value, as a new string. A list is appended to. */
char *change_monitor_setting(struct monitor_settings *settings, const char *key, const char *value);

/*
 * Returns false, after reporting them, if the file has bad lines. Exits if it cannot be read. With
 * @may_lack, it need not exist.
 */
bool read_monitor_settings(struct monitor_settings *settings, const char *path, bool may_lack);

#endif
