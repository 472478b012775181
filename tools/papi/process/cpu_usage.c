// SPDX-License-Identifier: BSD-3-Clause
/* Reading the CPU time and page faults of processes, from /proc and from struct rusage. */
#include <glob.h>

#include "cpu_usage.h"
#include "tool.h"

/* Fields of /proc/PID/stat, numbered as in proc(5). */
enum stat_field {
	FIELD_STATE = 3,
	FIELD_MINOR_FAULTS = 10,
	FIELD_CHILD_MINOR_FAULTS,
	FIELD_MAJOR_FAULTS,
	FIELD_CHILD_MAJOR_FAULTS,
	FIELD_USER_TICKS,
	FIELD_SYSTEM_TICKS,
	FIELD_CHILD_USER_TICKS,
	FIELD_CHILD_SYSTEM_TICKS,
	NR_FIELDS
};

static double seconds_of(struct timeval time)
{
	return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

struct cpu_usage usage_from_rusage(const struct rusage *usage)
{
	return (struct cpu_usage){
		.seconds = seconds_of(usage->ru_utime) + seconds_of(usage->ru_stime),
		.user_seconds = seconds_of(usage->ru_utime),
		.faults = (long long)usage->ru_minflt + usage->ru_majflt,
		.switches = (long long)usage->ru_nvcsw + usage->ru_nivcsw,
	};
}

void add_usage(struct cpu_usage *sum, struct cpu_usage term, int sign)
{
	sum->seconds += sign * term.seconds;
	sum->user_seconds += sign * term.user_seconds;
	sum->faults += sign * term.faults;
	sum->switches += sign * term.switches;
}

/* The whole of a file in /proc as a new string, or NULL if it is gone or empty. */
static char *read_proc_file(const char *path)
{
	FILE *file = fopen(path, "re");
	char *text = NULL;
	size_t size;

	if (!file)
		return NULL;
	if (getdelim(&text, &size, '\0', file) <= 0) {
		free(text);
		text = NULL;
	}
	fclose(file);
	return text;
}

static void read_stat_fields(pid_t pid, long long fields[NR_FIELDS])
{
	char *path = format_text("/proc/%d/stat", pid), *text = read_proc_file(path);
	/* The second field is the program's name in parentheses, and may hold any character. */
	char *rest = text ? strrchr(text, ')') : NULL;

	strsep(&rest, " ");
	for (int field = FIELD_STATE; rest && field < NR_FIELDS; field++)
		fields[field] = strtoll(strsep(&rest, " "), NULL, 10);
	free(text);
	free(path);
}

static struct cpu_usage usage_from_ticks(long long user, long long system, long long faults)
{
	double tick = 1.0 / (double)sysconf(_SC_CLK_TCK);

	return (struct cpu_usage){ .seconds = tick * (double)(user + system),
				   .user_seconds = tick * (double)user,
				   .faults = faults };
}

/*
 * A parent is read before its children. Reaping moves a child's usage to its parent, so in this
 * order a child that is reaped meanwhile is never counted twice.
 */
struct cpu_usage usage_of_process(pid_t pid, bool with_descendants)
{
	long long fields[NR_FIELDS] = { 0 };
	struct id_list children = { 0 };
	struct cpu_usage usage;

	read_stat_fields(pid, fields);
	usage = usage_from_ticks(fields[FIELD_USER_TICKS], fields[FIELD_SYSTEM_TICKS],
				 fields[FIELD_MINOR_FAULTS] + fields[FIELD_MAJOR_FAULTS]);
	if (!with_descendants)
		return usage;
	add_usage(&usage,
		  usage_from_ticks(fields[FIELD_CHILD_USER_TICKS], fields[FIELD_CHILD_SYSTEM_TICKS],
				   fields[FIELD_CHILD_MINOR_FAULTS] +
					   fields[FIELD_CHILD_MAJOR_FAULTS]),
		  1);
	list_children(pid, &children);
	for (int i = 0; i < children.count; i++)
		add_usage(&usage, usage_of_process(children.ids[i], true), 1);
	free(children.ids);
	return usage;
}

bool list_children(pid_t pid, struct id_list *children)
{
	char *pattern = format_text("/proc/%d/task/*/children", pid);
	glob_t files = { 0 };
	bool is_listed = !glob(pattern, GLOB_NOSORT, NULL, &files);

	for (size_t i = 0; is_listed && i < files.gl_pathc; i++) {
		char *text = read_proc_file(files.gl_pathv[i]), *next = text;

		for (pid_t child; next && (child = (pid_t)strtol(next, &next, 10));)
			id_list_add(children, child);
		free(text);
	}
	globfree(&files);
	free(pattern);
	return is_listed;
}
