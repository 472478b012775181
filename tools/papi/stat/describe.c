// SPDX-License-Identifier: BSD-3-Clause
/* Making a whole document of a result: what was counted, by which rank, and how it ended. */
#include <sys/wait.h>

#include "document.h"
#include "result.h"
#include "stat.h"
#include "tool.h"

/* See origin.h. The ID of the run comes first, because it must be near the start of the file. */
static json_t *describe_origin(const struct stat_session *session)
{
	const struct launch *launch = this_launch();

	return json_pack("{ss sI sI so so sI}", "run", stat_run_id(&session->output), "rank",
			 (json_int_t)launch->rank, "size", (json_int_t)launch->size, "host",
			 json_text(launch->host), "job",
			 json_text(*launch->job ? launch->job : NULL), "start_nsec",
			 launch->start.tv_sec * 1000000000LL + launch->start.tv_nsec);
}

static json_t *describe_ids(const struct id_list *list)
{
	json_t *ids = list->count ? json_array() : NULL;

	for (int i = 0; i < list->count; i++)
		json_array_append_new(ids, json_integer(list->ids[i]));
	return ids;
}

static json_t *describe_target(const struct stat_session *session)
{
	static const char *const kinds[] = { [TARGET_COMMAND] = "command",
					     [TARGET_PROCESSES] = "processes",
					     [TARGET_CPUS] = "cpus" };
	static const char *const breakdowns[] = {
		[PER_THREAD] = "thread", [PER_CPU] = "cpu", [PER_SOCKET] = "socket"
	};
	const struct stat_target *target = &session->target;
	json_t *command = session->command ? json_array() : NULL;

	for (char **word = session->command; word && *word; word++)
		json_array_append_new(command, json_text(*word));
	return json_pack("{so ss so* so* so* ss* sb so sO}", "kpapi", describe_origin(session),
			 "target", kinds[target->kind], "command", command, "pids",
			 describe_ids(&target->processes), "cpus", describe_ids(&target->cpus),
			 "per", breakdowns[target->breakdown], "kernel", target->with_kernel,
			 "backend", json_text(PAPIX_backend(NULL)), "notes", session->plan.notes);
}

/* Without a command, a signal is the ordinary end of the counting. */
static void describe_end(json_t *document, const struct stat_session *session)
{
	int status = session->wait_status;

	json_object_set_new(
		document, "cut_short",
		json_boolean(session->command && (session->interrupt || WIFSIGNALED(status))));
	if (session->command && WIFSIGNALED(status))
		json_object_set_new(document, "signal", json_integer(WTERMSIG(status)));
	else if (session->command)
		json_object_set_new(document, "exit_code", json_integer(WEXITSTATUS(status)));
}

json_t *describe_stat_result(const struct stat_session *session, json_t *result, bool is_last)
{
	const PAPI_hw_info_t *hardware = PAPI_get_hardware_info();
	json_t *document = describe_target(session);

	if (is_last)
		describe_end(document, session);
	json_object_set_new(document, "cpu", json_text(hardware ? hardware->model_string : NULL));
	json_object_set_new(document, "node_cpus", json_integer(sysconf(_SC_NPROCESSORS_ONLN)));
	if (session->plan.nr_passes > 1)
		json_object_set_new(document, "passes", json_integer(session->plan.nr_passes));
	json_object_update(document, result);
	json_decref(result);
	return document;
}

json_t *describe_stat_runs(const struct stat_session *session, bool is_last)
{
	json_t *average = average_stat_results(session->results);

	if (!session->interval_ms)
		json_object_set_new(average, "runs",
				    json_integer((json_int_t)json_array_size(session->results)));
	return describe_stat_result(session, average, is_last);
}
