// SPDX-License-Identifier: BSD-3-Clause
/* Parsing /proc/TID/status. */
#include <fcntl.h>
#include <errno.h>

#include "base/run_directory.h"
#include "task_status.h"
#include "tool.h"

/* @ids lists the real, effective, saved and file system IDs. Returns the third. */
static id_t saved_id(char *ids)
{
	unsigned long id = 0;

	for (int i = 0; i < 3; i++)
		id = strtoul(ids, &ids, 10);
	return (id_t)id;
}

struct task_status read_task_status(pid_t tid)
{
	struct task_status status = { .exited = true };
	char *path = format_text("/proc/%d/status", tid), *line = NULL;
	FILE *file = fopen(path, "re");
	size_t size;

	/* Running out of file descriptors must not be mistaken for the thread's exit. */
	if (!file && (errno == EMFILE || errno == ENFILE))
		err(EXIT_FAILURE, "cannot read %s", path);
	while (file && getline(&line, &size, file) > 0) {
		char *value = line, *key = strsep(&value, "\t");

		if (!value)
			continue;
		if (!strcmp(key, "State:"))
			status.exited = *value == 'Z' || *value == 'X';
		else if (!strcmp(key, "Tgid:"))
			status.process = (pid_t)strtol(value, NULL, 10);
		else if (!strcmp(key, "Threads:"))
			status.nr_threads = strtol(value, NULL, 10);
		else if (!strcmp(key, "Uid:"))
			status.saved_uid = saved_id(value);
		else if (!strcmp(key, "Gid:"))
			status.saved_gid = saved_id(value);
	}
	if (file)
		fclose(file);
	free(line);
	free(path);
	return status;
}

/* A main thread that has exited remains as a zombie while the process's other threads run. */
pid_t live_process_of(pid_t tid)
{
	struct task_status status = read_task_status(tid);

	return !status.exited || status.nr_threads > 1 ? status.process : 0;
}

bool read_stat_field(pid_t tid, int number, uint64_t *value)
{
	char *path = format_text("/proc/%d/stat", tid), text[1024];
	const char *field =
		papi_read_head(AT_FDCWD, path, text, sizeof(text)) ? strrchr(text, ')') : NULL;

	free(path);
	/* The name, which ends with that parenthesis, is the second field. */
	for (int at = 2; field && at < number; at++)
		field = strchr(field + 1, ' ');
	if (field)
		*value = strtoull(field, NULL, 10);
	return field;
}
