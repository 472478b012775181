// SPDX-License-Identifier: BSD-3-Clause
/* Where the results of papi stat go, and in which form. */
#include <fcntl.h>
#include <sys/stat.h>

#include "document.h"
#include "print.h"
#include "rank_messages.h"
#include "replace.h"
#include "stat.h"
#include "streams.h"
#include "table.h"

static void __attribute__((noreturn)) fail_to_write(const struct stat_session *session)
{
	err(EXIT_FAILURE, "cannot write %s", session->output_path ?: "the results");
}

/* Exit on a write error only if there is no command, which would be left running unattended. */
static void note_failed_write(struct stat_session *session)
{
	if (!session->command)
		fail_to_write(session);
	if (!session->write_failed)
		warn("cannot write %s", session->output_path ?: "the results");
	session->write_failed = true;
}

static bool goes_to_file(const struct stat_session *session)
{
	return session->output_path && strcmp(session->output_path, "-") != 0;
}

void open_stat_output(struct stat_session *session)
{
	int fd;

	release_messages();
	if (!goes_to_file(session)) {
		session->output = session->output_path ? stdout : stderr;
		return;
	}
	/* O_APPEND, because the path may be /dev/stdout, which the command writes to as well. */
	fd = open(session->output_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	session->output = fd < 0 ? NULL : fdopen(fd, "a");
	if (!session->output)
		fail_to_write(session);
}

void begin_stat_output(const struct stat_session *session)
{
	int fd = stream_descriptor(session->output);

	if (goes_to_file(session) && !is_written_directly(session->output_path) && ftruncate(fd, 0))
		fail_to_write(session);
}

/*
 * Print the new notes on standard error, unless the JSON output goes there: the JSON includes the
 * notes, and other text on its stream would make it unparsable.
 */
void tell_stat_notes(struct stat_session *session)
{
	if (!session->as_json || session->output != stderr)
		print_stat_notes(stderr, session->plan.notes, session->nr_notes_told);
	session->nr_notes_told = json_array_size(session->plan.notes);
}

static json_t *describe_session(const struct stat_session *session)
{
	static const char *const kinds[] = { [TARGET_COMMAND] = "command",
					     [TARGET_PROCESSES] = "processes",
					     [TARGET_CPUS] = "cpus" };
	const struct id_list *processes = &session->target.processes;
	json_t *command = session->command ? json_array() : NULL;
	json_t *pids = session->target.kind == TARGET_PROCESSES ? json_array() : NULL;

	for (char **word = session->command; word && *word; word++)
		json_array_append_new(command, json_text(*word));
	for (int i = 0; pids && i < processes->count; i++)
		json_array_append_new(pids, json_integer(processes->ids[i]));
	return json_pack("{ss so* so* sb so sO}", "target", kinds[session->target.kind], "command",
			 command, "pids", pids, "kernel", session->target.with_kernel, "backend",
			 json_text(PAPIX_backend(NULL)), "notes", session->plan.notes);
}

void write_stat_result(struct stat_session *session, json_t *result)
{
	json_t *document = describe_session(session);

	tell_stat_notes(session);
	json_object_update(document, result);
	if (session->as_json)
		(session->interval_ms ? print_json_line : print_json)(session->output, document);
	else
		(session->interval_ms ? print_stat_interval : print_stat_summary)(session->output,
										  document);
	if (!session->as_json && !session->interval_ms && goes_to_file(session))
		print_stat_notes(session->output, session->plan.notes, 0);
	if (fflush(session->output) || ferror(session->output))
		note_failed_write(session);
	json_decref(document);
	json_decref(result);
}
