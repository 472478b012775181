// SPDX-License-Identifier: BSD-3-Clause
#include <fcntl.h>

#include "base/run_directory.h"
#include "document.h"
#include "files.h"
#include "state.h"
#include "text.h"

#define STATE_NAME "state.json"
#define STATE_VERSION 1
#define BOOT_ID_SIZE 37

/* The state's times are by the monotonic clock, which starts anew at each boot. */
static void read_boot_id(char id[BOOT_ID_SIZE])
{
	papi_read_head(AT_FDCWD, "/proc/sys/kernel/random/boot_id", id, BOOT_ID_SIZE);
}

static json_t *describe_account(struct account *account, const struct catalog *catalog)
{
	json_t *tallies = json_object();

	for (int i = 0; i < catalog->nr_events; i++) {
		const struct tally *tally = event_tally(account, i);

		json_object_set_new(tallies, catalog->events[i].key,
				    json_pack("{sf sf sf}", "total", tally->total, "missed_seconds",
					      tally->missed_seconds, "coverage",
					      tally->last_coverage));
	}
	return json_pack("{sf so}", "seconds", account->seconds, "events", tallies);
}

static void restore_account(struct account *account, struct catalog *catalog, const json_t *saved)
{
	const json_t *entry;
	const char *key;

	account->seconds = number_in(saved, "seconds");
	json_object_foreach(json_object_get(saved, "events"), key, entry) {
		struct tally *tally = event_tally(account, find_or_add_event(catalog, key));

		tally->total = number_in(entry, "total");
		tally->missed_seconds = number_in(entry, "missed_seconds");
		tally->last_coverage = number_in(entry, "coverage");
	}
}

static json_t *describe_saved_job(struct monitored_job *job, const struct catalog *catalog)
{
	json_t *saved;
	char *cpus;

	if (hwloc_bitmap_list_asprintf(&cpus, job->account.cpus) < 0)
		err(EXIT_FAILURE, "no memory");
	saved = json_pack("{ss ss so ss sb sb sb sI sf sf sf so}", "folder", job->folder, "id",
			  job->id, "user", json_text(job->user), "cpus", cpus, "running",
			  job->is_running, "summarised", job->is_summarised, "shared",
			  job->was_shared, "since_nsec", (json_int_t)job->since_nsec, "own_seconds",
			  job->own_seconds, "all_seconds", job->all_seconds, "unchecked_seconds",
			  job->unchecked_seconds + job->open_all_seconds, "account",
			  describe_account(&job->account, catalog));
	free(cpus);
	return saved;
}

static void restore_job(struct monitor *monitor, const json_t *saved)
{
	struct monitored_job *job = add_job(&monitor->jobs, text_in(saved, "folder") ?: "");

	if (!text_in(saved, "id") || !text_in(saved, "cpus") ||
	    hwloc_bitmap_list_sscanf(job->account.cpus, text_in(saved, "cpus")) ||
	    hwloc_bitmap_weight(job->account.cpus) <= 0)
		return;
	job->id = format_text("%s", text_in(saved, "id"));
	job->user = text_in(saved, "user") ? format_text("%s", text_in(saved, "user")) : NULL;
	job->is_running = json_is_true(json_object_get(saved, "running"));
	job->is_summarised = json_is_true(json_object_get(saved, "summarised"));
	job->was_shared = json_is_true(json_object_get(saved, "shared"));
	job->since_nsec = integer_in(saved, "since_nsec");
	job->own_seconds = number_in(saved, "own_seconds");
	job->all_seconds = number_in(saved, "all_seconds");
	job->unchecked_seconds = number_in(saved, "unchecked_seconds");
	job->account.reach = reach_of_cpus(&monitor->node, job->account.cpus);
	restore_account(&job->account, &monitor->catalog, json_object_get(saved, "account"));
	/* Between steps a job may have no cgroup, so a whole step could have come and gone. */
	if (!job->is_running && !job->is_summarised)
		job->account.open_seconds = job->account.unseen_seconds =
			(double)(monotonic_nsec() - monitor->interval_start_nsec) / 1e9;
}

void save_monitor_state(struct monitor *monitor)
{
	const struct catalog *catalog = &monitor->catalog;
	json_t *sockets = json_array(), *jobs = json_array(), *state;
	char *path = path_in(monitor->settings->run_directory, STATE_NAME), *text;
	char boot[BOOT_ID_SIZE];

	for (int i = 0; i < monitor->node.nr_sockets; i++) {
		struct monitored_socket *socket = &monitor->node.sockets[i];

		json_array_append_new(sockets,
				      json_pack("{si so}", "id", socket->id, "account",
						describe_account(&socket->account, catalog)));
	}
	for (int i = 0; i < monitor->jobs.count; i++) {
		if (monitor->jobs.jobs[i]->id)
			json_array_append_new(jobs,
					      describe_saved_job(monitor->jobs.jobs[i], catalog));
	}
	read_boot_id(boot);
	state = json_pack("{si ss sI so so so}", "version", STATE_VERSION, "boot", boot, "nsec",
			  (json_int_t)monitor->interval_start_nsec, "node",
			  describe_account(&monitor->node.account, catalog), "sockets", sockets,
			  "jobs", jobs);
	text = json_dumps(state, JSON_COMPACT);
	if (!write_private_file(path, text))
		warn_text("cannot write %s: %m; the totals will start again from 0", path);
	free(text);
	free(path);
	json_decref(state);
}

static void restore_accounts(struct monitor *monitor, const json_t *state)
{
	const json_t *item;
	size_t i;

	monitor->interval_start_nsec = integer_in(state, "nsec");
	restore_account(&monitor->node.account, &monitor->catalog, json_object_get(state, "node"));
	json_array_foreach(json_object_get(state, "sockets"), i, item)
		restore_account(
			&socket_with_id(&monitor->node, (int)integer_in(item, "id"))->account,
			&monitor->catalog, json_object_get(item, "account"));
	json_array_foreach(json_object_get(state, "jobs"), i, item)
		restore_job(monitor, item);
}

void resume_monitor(struct monitor *monitor)
{
	char *path = path_in(monitor->settings->run_directory, STATE_NAME), boot[BOOT_ID_SIZE];
	json_t *state = json_load_file(path, 0, NULL);
	bool exists = !access(path, F_OK);

	read_boot_id(boot);
	if (exists && integer_in(state, "version") != STATE_VERSION)
		warn_text("%s is damaged, or from a newer papi; the totals start again from 0",
			  path);
	else if (exists && !strcmp(text_in(state, "boot") ?: "", boot) &&
		 integer_in(state, "nsec") < monotonic_nsec())
		restore_accounts(monitor, state);
	json_decref(state);
	start_monitor(monitor);
	unlink(path);
	free(path);
}

bool has_recent_state(const struct monitor_settings *settings, int seconds)
{
	char *path = path_in(settings->run_directory, STATE_NAME);
	struct stat status;
	bool is_recent = !stat(path, &status) && llabs(time(NULL) - status.st_mtime) <= seconds;

	free(path);
	return is_recent;
}
