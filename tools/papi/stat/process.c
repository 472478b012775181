// SPDX-License-Identifier: BSD-3-Clause
/* Listing and naming the threads of running processes. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>

#include "base/run_directory.h"
#include "process.h"
#include "process/task_status.h"
#include "tool.h"

bool thread_has_exited(pid_t tid)
{
	return read_task_status(tid).exited;
}

void read_thread_name(pid_t tid, char name[THREAD_NAME_SIZE])
{
	char *path = format_text("/proc/%d/comm", tid), line[THREAD_NAME_SIZE + 1];
	size_t length = papi_read_head(AT_FDCWD, path, line, sizeof(line));

	if (length)
		snprintf(name, THREAD_NAME_SIZE, "%.*s", (int)length - 1, line);
	free(path);
}

struct id_list threads_of(const struct id_list *processes)
{
	struct id_list threads = { 0 };

	for (int i = 0; i < processes->count; i++) {
		char *path = format_text("/proc/%d/task", processes->ids[i]);
		DIR *folder = opendir(path);

		if (!folder && errno != ENOENT && errno != ESRCH)
			err(EXIT_FAILURE, "cannot list %s", path);
		for (const struct dirent *entry; folder && (entry = readdir(folder));) {
			if (entry->d_name[0] != '.')
				id_list_add(&threads, (pid_t)strtol(entry->d_name, NULL, 10));
		}
		if (folder)
			closedir(folder);
		free(path);
	}
	return threads;
}
