// SPDX-License-Identifier: BSD-3-Clause
/*
 * Looking into the headers of other processes' reports and journals. This library has written
 * them, so a search for a key is enough, and no JSON parser is needed.
 */
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/run_directory.h"
#include "relatives.h"

#define MAX_ANCESTORS 64
/* A process without a rank does not know its ancestor's file, and looks at this many. */
#define SEARCHED_JOURNALS 64
#define PROCESS_HEAD_SIZE 1024
#define DROPPED_HEAD_SIZE 65536

/* The first value of @key in @head, which ends at a quote; or "" if there is none. */
static const char *value_of(const char *head, const char *key)
{
	char pattern[32];
	int length = snprintf(pattern, sizeof(pattern), "\"%s\":\"", key);
	const char *found = strstr(head, pattern);

	return found ? found + length : "";
}

static bool is_value(const char *value, const char *text)
{
	return !strncmp(value, text, strlen(text)) && value[strlen(text)] == '"';
}

/*
 * Containers use the same pids again and again, so a pid alone could match a journal that a killed
 * run has left. An ancestor that is recording also has the journal open.
 */
static bool has_open(pid_t process, int directory, const char *name)
{
	const struct dirent *entry;
	struct stat journal, held;
	bool found = false;
	char path[32];
	DIR *listing;

	snprintf(path, sizeof(path), "/proc/%d/fd", process);
	listing = fstatat(directory, name, &journal, 0) ? NULL : opendir(path);
	if (!listing)
		return false;
	while (!found && (entry = readdir(listing)))
		found = !fstatat(dirfd(listing), entry->d_name, &held, 0) &&
			papi_is_same_file(&held, &journal);
	closedir(listing);
	return found;
}

static bool is_ancestor(pid_t process)
{
	pid_t ancestor = getppid();

	for (int i = 0; i < MAX_ANCESTORS && ancestor > 0 && ancestor != process; i++)
		ancestor = papi_parent_of(ancestor);
	return process > 0 && ancestor == process;
}

static bool join_if_ancestors(struct launch *launch, int directory, const char *name)
{
	char head[PROCESS_HEAD_SIZE];
	pid_t process;

	papi_read_head(directory, name, head, sizeof(head));
	/* An ancestor that has called mpiexec is no part of that launch. */
	if (papi_launch_is_parallel(launch) &&
	    strncmp(value_of(head, "run"), launch->id, strlen(launch->id)) != 0)
		return false;
	process = (pid_t)strtol(value_of(head, "pid"), NULL, 10);
	if (!is_value(value_of(head, "host"), launch->host) || !is_ancestor(process) ||
	    !has_open(process, directory, name))
		return false;
	papi_launch_join(launch, value_of(head, "run"));
	launch->size = strtol(value_of(head, "size"), NULL, 10);
	return true;
}

void papi_join_ancestors_run(struct launch *launch, const char *path)
{
	struct run_file own = { .number = launch->rank };
	DIR *listing = opendir(path);
	const struct dirent *entry;

	if (!listing)
		return;
	if (launch->rank >= 0) {
		papi_run_file_name(&own, JOURNAL_SUFFIX);
		join_if_ancestors(launch, dirfd(listing), own.name);
	} else {
		for (int left = SEARCHED_JOURNALS; left && (entry = readdir(listing));) {
			if (strstr(entry->d_name, JOURNAL_SUFFIX))
				left = join_if_ancestors(launch, dirfd(listing), entry->d_name) ?
					       0 :
					       left - 1;
		}
	}
	closedir(listing);
}

/* Does the JSON string that starts at @value hold @name? Escaped characters match any character. */
static bool resembles(const char *value, const char *name)
{
	size_t plain = strcspn(value, "\\\"");

	return !strncmp(value, name, plain) && (value[plain] == '"') == !name[plain];
}

int papi_first_rank_dropped(int directory, const char *name)
{
	/* The journal comes first, because it is removed only once the report exists. */
	static const char *const suffixes[] = { JOURNAL_SUFFIX, JSON_SUFFIX };
	struct run_file first = { .number = 0 };
	char *head = malloc(DROPPED_HEAD_SIZE);
	int result = -1;

	for (size_t i = 0; head && result < 0 && i < 2; i++) {
		const char *value = head;

		papi_run_file_name(&first, suffixes[i]);
		if (!papi_read_head(directory, first.name, head, DROPPED_HEAD_SIZE))
			continue;
		/* Before this key, only the events that were left out have a "name". */
		*(strstr(head, "\"event_definitions\"") ?: head + strlen(head)) = '\0';
		for (result = 0; !result && *(value = value_of(value, "name"));)
			result = resembles(value, name);
	}
	free(head);
	return result;
}
