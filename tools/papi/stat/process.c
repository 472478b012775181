// SPDX-License-Identifier: BSD-3-Clause
/* The names and states of the threads of running processes. */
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
