// SPDX-License-Identifier: BSD-3-Clause
/* The table of user events, and a record of the skipped lines for later error messages. */
#include <papi_ext.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "preset.h"
#include "user_event.h"

struct user_event {
	struct saved_line *saved;
	struct definition definition;
};

/* A line that would have defined an event, kept to explain why the event is missing. */
struct skipped_line {
	const char *name;
	char problem[]; /* "file:line: cause"; @name is stored after this string */
};

static struct user_event *events[PAPI_MAX_USER_EVENTS];
static int nr_events;

/* A tsearch() tree, by name. Every term of every line is looked up, so a list would be too slow. */
static void *skipped_lines;

static char file_problem[ERROR_MESSAGE_SIZE];

bool papi_user_event_find(const char *name, int *code)
{
	for (int i = 0; i < nr_events; i++) {
		if (!strcasecmp(events[i]->saved->line.name, name)) {
			*code = PAPI_UE_MASK | i;
			return true;
		}
	}
	return false;
}

const struct definition *papi_user_event_at(int code)
{
	int index = code & PAPI_UE_AND_MASK;

	if ((code & PAPI_UE_MASK) != PAPI_UE_MASK || index >= nr_events)
		return NULL;
	return &events[index]->definition;
}

static int compare_names(const void *a, const void *b)
{
	return strcasecmp(((const struct skipped_line *)a)->name,
			  ((const struct skipped_line *)b)->name);
}

int papi_user_event_explain(const char *name)
{
	struct skipped_line **found =
		tfind(&(struct skipped_line){ .name = name }, &skipped_lines, compare_names);

	return found ? papi_failf(PAPI_ENOEVNT, "%s", (*found)->problem) : PAPI_OK;
}

const char *papi_user_events_problem(void)
{
	return *file_problem ? file_problem : NULL;
}

/* Warn that @line is skipped because of the thread's last error, and record that by name. */
static int skip_line(const struct event_line *line)
{
	struct skipped_line *skipped, **slot;
	char problem[ERROR_MESSAGE_SIZE], *name;

	snprintf(problem, sizeof(problem), "%s:%d: %s", line->origin, line->number,
		 papi_last_message());
	skipped = malloc(sizeof(*skipped) + strlen(problem) + strlen(line->name) + 2);
	if (!skipped)
		return papi_fail_nomem();
	name = stpcpy(skipped->problem, problem) + 1;
	skipped->name = memcpy(name, line->name, strlen(line->name) + 1);

	slot = tsearch(skipped, &skipped_lines, compare_names);
	if (!slot) {
		free(skipped);
		return papi_fail_nomem();
	}
	if (*slot != skipped) {
		free(*slot);
		*slot = skipped;
	}
	papi_warn("%s", problem);
	return PAPI_OK;
}

static int check_name(const char *name)
{
	int code;

	if (papi_preset_find(name, &code))
		return papi_failf(PAPI_EINVAL, "%s is a preset; redefine it with a PRESET line",
				  name);
	if (papi_user_event_find(name, &code))
		return papi_failf(PAPI_EINVAL, "%s is already defined", name);
	if (strlen(name) >= PAPI_MAX_STR_LEN)
		return papi_failf(PAPI_EINVAL, "an event name can have at most %d characters",
				  PAPI_MAX_STR_LEN - 1);
	if (nr_events == PAPI_MAX_USER_EVENTS)
		return papi_failf(PAPI_ECOUNT, "there can be only %d user events",
				  PAPI_MAX_USER_EVENTS);
	return PAPI_OK;
}

static void event_free(struct user_event *event)
{
	free(event->saved);
	free(event);
}

static int define(void *context maybe_unused, const struct event_line *line)
{
	struct user_event *event;
	int err;

	if (line->is_preset)
		return papi_preset_override(line);
	event = calloc(1, sizeof(*event));
	if (!event)
		return papi_fail_nomem();
	event->saved = papi_save_line(line);
	err = !event->saved	     ? PAPI_ENOMEM :
	      check_name(line->name) ?:
				       papi_definition_build(&event->definition, event->saved);

	if (err) {
		event_free(event);
		return papi_is_transient(err) ? err : skip_line(line);
	}
	events[nr_events++] = event;
	return PAPI_OK;
}

static void forget_all_but(int nr_kept)
{
	while (nr_events > nr_kept)
		event_free(events[--nr_events]);
}

static int load(const char *path, bool *unreadable)
{
	int nr_before = nr_events, first_warning = papi_next_warning_index(), err;

	*file_problem = '\0';
	papi_presets_begin_batch();
	err = papi_read_event_file(path, define, NULL, unreadable);
	papi_presets_end_batch();

	/*
	 * After a transient error, drop this file's events, or a retry would find them already
	 * defined.
	 */
	if (err && !*unreadable) {
		forget_all_but(nr_before);
		return err;
	}
	snprintf(file_problem, sizeof(file_problem), "%s",
		 err			      ? papi_last_message() :
		 PAPIX_warning(first_warning) ?:
						"");
	return err;
}

int papi_user_events_load(const char *path)
{
	bool unreadable;

	return load(path, &unreadable);
}

int papi_user_events_init(void)
{
	const char *path = secure_getenv("PAPI_USER_EVENTS_FILE");
	bool unreadable = false;
	int err = path && *path ? load(path, &unreadable) : PAPI_OK;

	if (!unreadable)
		return err;
	/* All other events still work without the file. */
	papi_warn("PAPI_USER_EVENTS_FILE: %s", papi_last_message());
	return PAPI_OK;
}

void papi_user_events_shutdown(void)
{
	forget_all_but(0);
	tdestroy(skipped_lines, free);
	skipped_lines = NULL;
	*file_problem = '\0';
}
