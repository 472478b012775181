// SPDX-License-Identifier: BSD-3-Clause
/* Reading /proc/PID/task. */
#include <dirent.h>
#include <errno.h>

#include "threads.h"
#include "tool.h"

struct id_list threads_of(pid_t pid)
{
	char *path = format_text("/proc/%d/task", pid);
	struct id_list threads = { 0 };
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
	return threads;
}
