// SPDX-License-Identifier: BSD-3-Clause
/* papi monitor: parses the command line, and runs the monitor or talks to the running one. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "command.h"
#include "control.h"
#include "daemon.h"
#include "document.h"
#include "files.h"
#include "plan.h"
#include "process/descriptors.h"
#include "server.h"
#include "streams.h"
#include "summary.h"
#include "table.h"
#include "text.h"

enum action {
	ACTION_ONCE = LONG_ONLY(0),
	ACTION_CHECK,
	ACTION_MAKE_TOKEN,
	ACTION_RELEASE,
	ACTION_SUMMARY,
};

#define OPTION_INFLUX LONG_ONLY(9)
#define SETTING_OPTION(number) LONG_ONLY(10 + (number))
#define OPTION_LISTEN SETTING_OPTION(1)
#define OPTION_PROMETHEUS_FILE SETTING_OPTION(3)
#define OPTION_INFLUX_FILE SETTING_OPTION(4)

struct request {
	const struct tool_option *action; /* NULL to run until a signal */
	const char *file;
	enum export_format format;
	const char *output; /* with --once: the file that an option names, or NULL */
	json_t *changes; /* [ [ key, value ] ], for the options that are settings */
	bool names_events, names_interval, names_address;
};

static const struct tool_option *option_with_key(const struct tool *tool, int key)
{
	const struct tool_option *option = tool->options;

	while (option->key != key)
		option++;
	return option;
}

static bool asks_for(const struct request *request, enum action action)
{
	return request->action && request->action->key == (int)action;
}

/* @files are the arguments of the options for each format. */
static void choose_output(struct request *request, const char *const files[2])
{
	if (!asks_for(request, ACTION_ONCE)) {
		if (request->format == FORMAT_INFLUX)
			usage_error(
				"--influx needs --once; for lines in each interval, use --influx-file");
		return;
	}
	if (files[FORMAT_INFLUX])
		request->format = FORMAT_INFLUX;
	if (files[FORMAT_PROMETHEUS] && request->format == FORMAT_INFLUX)
		usage_error(
			"--once gives one format, so --prometheus-file excludes --influx and --influx-file");
	if (files[request->format] && strcmp(files[request->format], STANDARD_OUTPUT) != 0)
		request->output = files[request->format];
}

static void parse_request(struct request *request, const struct tool *tool, int argc, char **argv)
{
	const char *files[2] = { NULL };
	int key;

	request->changes = json_array();
	while ((key = next_option(tool, argc, argv))) {
		const struct tool_option *option = option_with_key(tool, key);

		if (key == 'c')
			request->file = optarg;
		else if (key == OPTION_INFLUX)
			request->format = FORMAT_INFLUX;
		else if (option->argument)
			json_array_append_new(
				request->changes,
				json_pack("[so]", option->name, json_string_nocheck(optarg)));
		else if (request->action && request->action != option)
			usage_error("--%s and --%s exclude each other", request->action->name,
				    option->name);
		else
			request->action = option;
		request->names_events |= key == 'e' || key == 'm';
		request->names_interval |= key == 'i';
		request->names_address |= key == OPTION_LISTEN;
		if (key == OPTION_PROMETHEUS_FILE || key == OPTION_INFLUX_FILE)
			files[key == OPTION_INFLUX_FILE ? FORMAT_INFLUX : FORMAT_PROMETHEUS] =
				optarg;
	}
	choose_output(request, files);
}

static void load_settings(struct monitor_settings *settings, const struct request *request)
{
	const json_t *change;
	size_t i;

	init_monitor_settings(settings);
	/* A mistake in a file that is being edited must not cost jobs their summaries, or an upgrade. */
	if (!read_monitor_settings(settings, request->file ?: MONITOR_SETTINGS_FILE,
				   !request->file) &&
	    !asks_for(request, ACTION_SUMMARY) && !asks_for(request, ACTION_RELEASE) &&
	    !asks_for(request, ACTION_MAKE_TOKEN))
		exit(EXIT_FAILURE);
	if (request->names_events) {
		json_array_clear(settings->events);
		json_array_clear(settings->metrics);
	}
	json_array_foreach(request->changes, i, change) {
		char *problem = change_monitor_setting(
			settings, json_string_value(json_array_get(change, 0)),
			json_string_value(json_array_get(change, 1)));

		if (problem)
			usage_error("--%s", problem);
	}
	if (settings->prometheus_file && settings->influx_file &&
	    !strcmp(settings->prometheus_file, settings->influx_file))
		exit_with_text("prometheus-file and influx-file are both %s",
			       settings->influx_file);
}

static const char *name_reach(const struct catalog *catalog, const struct quantity *quantity)
{
	static const char *const names[] = {
		[REACH_CPU] = "CPU", [REACH_SOCKET] = "socket", [REACH_NODE] = "node"
	};
	enum reach widest = REACH_CPU;

	for (int i = 0; i < quantity->nr_inputs; i++) {
		if (catalog->events[quantity->inputs[i]].reach > widest)
			widest = catalog->events[quantity->inputs[i]].reach;
	}
	return names[widest];
}

static int check_monitor(struct monitor *monitor, const struct request *request)
{
	static const struct column columns[] = {
		{ "name", "NAME", COLUMN_TEXT },
		{ "type", "TYPE", COLUMN_TEXT },
		{ "unit", "UNIT", COLUMN_TEXT },
		{ "reach", "COUNTED FOR EACH", COLUMN_TEXT },
		{ 0 },
	};
	const struct catalog *catalog = &monitor->catalog;
	const struct monitor_settings *settings = monitor->settings;
	json_t *rows;

	/* An address on the command line is for a run by hand, since the service has only the file. */
	check_server(settings, !request->names_address);
	if (access(settings->cgroup_root, X_OK))
		exit_with_text("no job can be found in the cgroup-root %s: %m",
			       settings->cgroup_root);
	rows = json_array();
	plan_catalog(&monitor->catalog, monitor->settings, &monitor->node);
	for (int i = 0; i < catalog->nr_quantities; i++) {
		const struct quantity *quantity = &catalog->quantities[i];

		json_array_append_new(rows,
				      json_pack("{so ss so ss}", "name", json_text(quantity->name),
						"type", quantity->is_counter ? "counter" : "gauge",
						"unit", json_text(quantity->unit.symbol), "reach",
						name_reach(catalog, quantity)));
	}
	if (catalog->nr_quantities)
		print_table(stdout, columns, rows);
	json_decref(rows);
	return catalog->lacks_named || !catalog->nr_quantities;
}

static int release(const struct monitor_settings *settings)
{
	json_t *reply = ask_monitor(settings->run_directory, json_pack("{ss}", "do", "release"));

	if (!reply && errno != ENOENT && errno != ECONNREFUSED)
		err(EXIT_FAILURE, "cannot reach the monitor in %s", settings->run_directory);
	json_decref(reply);
	return EXIT_SUCCESS;
}

/* A shell creates the file of "papi monitor --once >FILE" with the caller's umask. */
static void hide_output_file(void)
{
	struct stat status;

	if (!fstat(STDOUT_FILENO, &status) && S_ISREG(status.st_mode) && status.st_mode & S_IRWXO &&
	    fchmod(STDOUT_FILENO, status.st_mode & (S_IRWXU | S_IRWXG)))
		err(EXIT_FAILURE,
		    "every user can read the output file, and that cannot be changed");
}

static int print_once(struct monitor *monitor, const struct request *request)
{
	bool has_failed = false;
	json_t *reply = NULL;
	char *text;

	if (!request->names_events && !request->names_interval)
		reply = ask_monitor(monitor->settings->run_directory,
				    json_pack("{ss sb}", "do", "export", "influx",
					      request->format == FORMAT_INFLUX));
	if (reply) {
		text = format_text("%s", text_in(reply, "text") ?: "");
		json_decref(reply);
	} else {
		text = run_monitor_once(monitor, request->format, !request->names_events);
		has_failed = monitor->catalog.lacks_named || !monitor->catalog.nr_quantities;
	}
	if (!request->output) {
		fputs(text, stdout);
	} else if (!write_private_file(request->output, text)) {
		warn_text("cannot write %s: %m", request->output);
		has_failed = true;
	}
	free(text);
	return has_failed;
}

static int run_monitor(const struct command *command, int argc, char **argv)
{
	static struct monitor_settings settings;
	static struct request request;
	static struct monitor monitor;
	int action;

	parse_request(&request, &command->tool, argc, argv);
	load_settings(&settings, &request);
	action = request.action ? request.action->key : 0;
	umask(027);
	if (action == ACTION_RELEASE)
		return release(&settings);
	if (action == ACTION_SUMMARY)
		return leave_job_summary(&settings);
	if (action == ACTION_MAKE_TOKEN) {
		make_token(settings.token_file);
		return EXIT_SUCCESS;
	}
	if ((action == ACTION_ONCE && !request.output) ||
	    !strcmp(settings.influx_file ?: "", STANDARD_OUTPUT) ||
	    !strcmp(settings.prometheus_file ?: "", STANDARD_OUTPUT))
		hide_output_file();
	allow_all_descriptors();
	init_monitor(&monitor, &settings);
	if (action == ACTION_CHECK)
		return check_monitor(&monitor, &request);
	return action == ACTION_ONCE ? print_once(&monitor, &request) :
				       run_monitor_daemon(&monitor);
}

const struct command monitor_command = {
	.run = run_monitor,
	.tool = {
		.subcommand = "monitor",
		.summary = "Count every job of a node all the time, for Prometheus or InfluxDB.",
		.options = {
			{ 'c', "config", "FILE", "read the settings from FILE" },
			{ ACTION_CHECK, "check", NULL, "only say what would be counted, and what not" },
			{ ACTION_ONCE, "once", NULL, "print one interval in Prometheus's format" },
			{ OPTION_INFLUX, "influx", NULL, "with --once: print InfluxDB lines instead" },
			{ ACTION_RELEASE, "release", NULL, "have the running monitor let go of the module" },
			{ ACTION_SUMMARY, "summary", NULL, "in Slurm's epilog: leave the job's summary" },
			{ ACTION_MAKE_TOKEN, "make-token", NULL, "only create the token, if there is none" },
			{ 'i', "interval", "SECONDS", "the time between readings; 10" },
			{ 'e', "events", "EVENTS", "count these; \"default\" stands for the default list" },
			{ 'm', "metrics", "METRICS", "and these metrics or groups" },
			{ SETTING_OPTION(0), "give-way", "ANSWER", "no: count without the module, beside users" },
			{ OPTION_LISTEN, "listen", "ADDRESS", "for HTTP, or none; " DEFAULT_ADDRESS },
			{ SETTING_OPTION(2), "token-file", "FILE", "the bearer token that HTTP needs" },
			{ OPTION_PROMETHEUS_FILE, "prometheus-file", "FILE", "also write each interval to FILE" },
			{ OPTION_INFLUX_FILE, "influx-file", "FILE", "the same as InfluxDB lines; - for stdout" },
			{ SETTING_OPTION(5), "cluster", "NAME", "the tag \"cluster\" of those lines" },
			{ SETTING_OPTION(6), "keep-jobs", "SECONDS", "export an ended job this long; 120" },
			{ SETTING_OPTION(7), "summaries", "DIR", "where they go, or none; the job's directory" },
			{ SETTING_OPTION(8), "cgroup-root", "DIR", "where the cgroups are mounted" },
			{ SETTING_OPTION(9), "run-directory", "DIR", "for the monitor's socket and state" },
		},
		.details = "The options from --interval on can also be lines \"name = value\" in\n"
			   MONITOR_SETTINGS_FILE ". The monitor needs the rights self, cpu and uncore.\n"
			   "The unit papi-monitor.service runs it with those, and needs no settings.\n\n"
			   "Examples:\n"
			   "  papi monitor --check\n"
			   "  papi monitor --once -i 1 -m ipc,energy\n"
			   "  papi monitor --release && rmmod papi\n",
	},
};
