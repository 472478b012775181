// SPDX-License-Identifier: BSD-3-Clause
/* Listing the threads of running processes, for papi stat -p. */
#include <dirent.h>
#include <errno.h>

#include "process.h"
#include "process/task_status.h"
#include "tool.h"

bool thread_has_exited(pid_t tid)
{
	return read_task_status(tid).exited;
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
