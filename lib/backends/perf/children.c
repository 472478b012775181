// SPDX-License-Identifier: BSD-3-Clause
/*
 * Finding out whether a living thread or process has inherited a set's events.
 *
 * The kernel keeps a list of each event's inherited copies, but shows it only indirectly: reading a
 * group fails with ECHILD while a copy of the group has different members from the original (Linux
 * 6.6, and the stable kernels with the fix of CVE-2023-5717). So this file adds to the set's oldest
 * event a temporary sibling, which no child can have yet, reads the group, and closes the sibling
 * again. The set's own reads are not disturbed, because inherited events are read without
 * PERF_FORMAT_GROUP.
 */
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "perf.h"
#include "system/system.h"

/* The kernel's flag for an exiting thread, as shown in the flags field of /proc/PID/stat. */
#define PF_EXITING 0x4

/* How long to wait for exiting threads to drop their events, before they count as living. */
#define EXIT_PATIENCE_US 1000000
#define EXIT_POLL_US 100

static bool is_exiting(const char *tid)
{
	char stat[1024];
	const char *field;

	if (papi_read_text(stat, sizeof(stat), "/proc/self/task/%s/stat", tid) < 0)
		return false;
	/*
	 * The thread's name ends at the last parenthesis. The state is the next field, and the
	 * flags are the sixth field after the state. A zombie has dropped its events already.
	 */
	field = strrchr(stat, ')');
	if (!field || !strncmp(field, ") Z", 3))
		return false;
	for (int i = 0; i < 7 && field; i++)
		field = strchr(field + 1, ' ');
	return field && (strtoul(field, NULL, 10) & PF_EXITING);
}

/*
 * pthread_join() returns a moment before the kernel takes the joined thread's events away. The
 * program must not see that thread as a living child, so wait until its exit is complete.
 */
static void wait_for_exiting_threads(void)
{
	long long deadline = PAPI_get_real_usec() + EXIT_PATIENCE_US;
	DIR *threads = opendir("/proc/self/task");

	if (!threads)
		return;
	for (const struct dirent *thread; (thread = readdir(threads));) {
		while (thread->d_name[0] != '.' && is_exiting(thread->d_name) &&
		       PAPI_get_real_usec() < deadline)
			usleep(EXIT_POLL_US);
	}
	closedir(threads);
}

/* Returns 1 if some child has a copy of @member_fd's group, 0 if none has, or an error code. */
static int group_has_copies(int member_fd)
{
	uint64_t reading[2 + PLAIN_CAPACITY]; /* the number of members, and a count for each */

	if (read(member_fd, reading, sizeof(reading)) >= 0)
		return 0;
	return errno == ECHILD ? 1 : papi_fail_errno("looking for the set's children");
}

int papi_perf_has_children(struct counters *counters)
{
	const struct perf_counters *perf = papi_perf_of(counters);
	const struct perf_part *oldest = perf->parts;
	struct perf_event_attr attr = papi_perf_dummy_attr();
	int fd, result;

	if (!perf->nr_parts || perf->cpu.options.cpu >= 0)
		return 0;
	attr.disabled = true;
	attr.read_format = PERF_FORMAT_GROUP;
	/* The kernel refuses a sibling that differs from its leader in these attributes. */
	attr.inherit = oldest->attr.inherit;
	attr.use_clockid = oldest->attr.use_clockid;
	attr.clockid = oldest->attr.clockid;

	fd = papi_perf_event_open(&attr, perf->cpu.options.tid, oldest->cpu, oldest->fd);
	if (fd < 0 && papi_errno_is_transient(errno))
		return papi_fail_errno("perf_event_open");
	/*
	 * If the target has exited, no new counters can be opened on it, so none can miss a child:
	 * answer 0. After any other refusal, as for a target that has changed its ids, there may be
	 * children: answer 1.
	 */
	if (fd < 0)
		return !papi_perf_try_target(perf->cpu.options.tid, -1, false) || errno != ESRCH;
	result = group_has_copies(fd);
	if (result > 0 && papi_perf_is_own_thread(perf->cpu.options.tid)) {
		wait_for_exiting_threads();
		result = group_has_copies(fd);
	}
	close(fd);
	return result;
}
