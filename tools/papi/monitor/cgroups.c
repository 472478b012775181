// SPDX-License-Identifier: BSD-3-Clause
#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <math.h>

#include "base/run_directory.h"
#include "cgroups.h"
#include "node.h"
#include "nsec.h"
#include "process/task_status.h"

#define V1_CPUSETS "cpuset"
#define SLUID_DIGITS "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
#define SLUID_LENGTH 14
/* Slurm's own tree ends at step/user/task. A job may have been allowed to go deeper. */
#define MAX_STEP_DEPTH 3
/* In /proc/PID/stat, counted from 1. It is in clock ticks since the boot. */
#define START_TIME_FIELD 22

/* Returns true to end the walk. */
typedef bool folder_fn(void *data, const char *path);
typedef bool process_fn(void *data, long pid);

static bool for_each_folder(const char *path, const char *pattern, folder_fn *visit, void *data)
{
	DIR *listing = opendir(path);
	const struct dirent *entry;
	bool is_done = false;

	while (listing && !is_done && (entry = readdir(listing))) {
		char *inner;

		if (entry->d_type == DT_REG || fnmatch(pattern, entry->d_name, FNM_PERIOD))
			continue;
		inner = path_in(path, entry->d_name);
		is_done = visit(data, inner);
		free(inner);
	}
	if (listing)
		closedir(listing);
	return is_done;
}

/* Returns N if @name is @prefix and then the number N, and otherwise 0. */
static unsigned long number_in_name(const char *name, const char *prefix)
{
	size_t length = strlen(prefix);

	if (strncmp(name, prefix, length) != 0 ||
	    name[length + strspn(name + length, "0123456789")])
		return 0;
	return strtoul(name + length, NULL, 10);
}

static bool is_job_folder(const char *name)
{
	return number_in_name(name, JOB_FOLDER_PREFIX) ||
	       (*name == 's' && strlen(name) == SLUID_LENGTH &&
		strspn(name + 1, SLUID_DIGITS) == SLUID_LENGTH - 1);
}

struct job_search {
	const char *const *patterns; /* for each level that is left, and then NULL */
	bool is_v1;
	struct watches *watches;
	job_cgroup_fn *visit;
	void *data;
};

static bool search_folder(void *data, const char *path)
{
	struct job_search search = *(struct job_search *)data;
	const char *pattern = *search.patterns++;

	if (pattern) {
		watch_folder(search.watches, path);
		for_each_folder(path, pattern, search_folder, &search);
	} else if (is_job_folder(basename(path))) {
		search.visit(search.data, &(struct job_cgroup){ (char *)path, search.is_v1 });
	}
	return false;
}

void for_each_job_cgroup(const char *root, struct watches *watches, job_cgroup_fn *visit,
			 void *data)
{
	static const char *const v1[] = { V1_CPUSETS, "slurm*", "uid_*", "*", NULL };
	static const char *const v2[] = { "*.slice", "*slurmstepd.scope", "*", NULL };

	search_folder(&(struct job_search){ v1, true, watches, visit, data }, root);
	search_folder(&(struct job_search){ v2, false, watches, visit, data }, root);
}

struct process_search {
	process_fn *visit;
	void *data;
	int depth;
};

static bool search_processes(void *data, const char *path)
{
	struct process_search search = *(struct process_search *)data;
	char *list = path_in(path, "cgroup.procs"), line[32];
	FILE *file = fopen(list, "re");
	bool is_done = false;

	while (file && !is_done && fgets(line, sizeof(line), file))
		is_done = search.visit(search.data, strtol(line, NULL, 10));
	if (file)
		fclose(file);
	free(list);
	return is_done || (++search.depth < MAX_STEP_DEPTH &&
			   for_each_folder(path, "*", search_processes, &search));
}

static bool for_each_process(const struct job_cgroup *cgroup, process_fn *visit, void *data)
{
	return for_each_folder(cgroup->path, "step_*", search_processes,
			       &(struct process_search){ visit, data, 0 });
}

static bool count_down(void *left, long pid __attribute__((unused)))
{
	return --*(int *)left == 0;
}

static bool step_has_tasks(void *data __attribute__((unused)), const char *path)
{
	return search_processes(&(struct process_search){ count_down, &(int){ 2 }, 0 }, path);
}

bool job_has_tasks(const struct job_cgroup *cgroup)
{
	return for_each_folder(cgroup->path, "step_*", step_has_tasks, NULL);
}

/* Returns the number after @label in the file, or NaN. Takes over @path. */
static double read_labelled(char *path, const char *label)
{
	char text[1024];
	const char *found;

	papi_read_head(AT_FDCWD, path, text, sizeof(text));
	free(path);
	found = strstr(text, label);
	return found ? strtod(found + strlen(label), NULL) : NAN;
}

/*
 * A new cgroup has all CPUs until slurmstepd confines it. Under v1, slurmstepd joins the cgroup only
 * after that. Under v2 it joins first, and if tasks come without a list of CPUs, none will follow.
 */
void read_job_cpus(const struct job_cgroup *cgroup, hwloc_bitmap_t cpus)
{
	hwloc_bitmap_zero(cpus);
	if (cgroup->is_v1) {
		if (for_each_process(cgroup, count_down, &(int){ 1 }))
			read_cpu_list(cgroup->path, "cpuset.cpus", cpus);
	} else if (read_labelled(path_in(cgroup->path, "cgroup.events"), "populated ") == 1 &&
		   !read_cpu_list(cgroup->path, "cpuset.cpus", cpus) && job_has_tasks(cgroup) &&
		   !read_cpu_list(cgroup->path, "cpuset.cpus", cpus)) {
		hwloc_bitmap_fill(cpus);
	}
}

static bool take_greater_age(void *age, long pid)
{
	double now = (double)nsec_by(CLOCK_BOOTTIME) / 1e9;
	uint64_t ticks;

	if (read_stat_field((pid_t)pid, START_TIME_FIELD, &ticks))
		*(double *)age =
			fmax(*(double *)age, now - (double)ticks / (double)sysconf(_SC_CLK_TCK));
	return false;
}

/* A cgroup's own time stamp may be as late as its first use, or its latest step. */
double age_of_job(const struct job_cgroup *cgroup)
{
	struct stat status;
	double age = 0;

	if (!stat(cgroup->path, &status))
		age = (double)(nsec_by(CLOCK_REALTIME) - nsec_of(status.st_ctim)) / 1e9;
	for_each_process(cgroup, take_greater_age, &age);
	return age;
}

double read_job_user_seconds(const struct job_cgroup *cgroup, const char *root)
{
	const char *below;

	if (!cgroup->is_v1)
		return read_labelled(path_in(cgroup->path, "cpu.stat"), "user_usec ") / 1e6;
	/* Slurm makes this cgroup only with JobAcctGatherType=jobacct_gather/cgroup. */
	below = strstr(cgroup->path + strlen(root), V1_CPUSETS) + strlen(V1_CPUSETS);
	return read_labelled(format_text("%s/cpuacct%s/cpuacct.stat", root, below), "user ") /
	       (double)sysconf(_SC_CLK_TCK);
}

static double real_user_of(long pid)
{
	return read_labelled(format_text("/proc/%ld/status", pid), "\nUid:");
}

/* slurmstepd has a title such as "slurmstepd: [1234.batch]". A user could fake that, but not as root. */
static bool take_job_id(void *id, long pid)
{
	double found = read_labelled(format_text("/proc/%ld/cmdline", pid), "slurmstepd: [");

	if (!(found >= 1 && found <= UINT_MAX) || real_user_of(pid) != 0)
		return false;
	*(unsigned long *)id = (unsigned long)found;
	return true;
}

unsigned long find_job_id(const struct job_cgroup *cgroup)
{
	unsigned long id = number_in_name(basename(cgroup->path), JOB_FOLDER_PREFIX);

	if (!id)
		for_each_process(cgroup, take_job_id, &id);
	return id;
}

/* slurmstepd is root's, and so is each task for a moment. */
static bool take_user(void *user, long pid)
{
	double found = real_user_of(pid);

	if (found > 0)
		*(uid_t *)user = (uid_t)found;
	return found > 0;
}

uid_t find_job_user(const struct job_cgroup *cgroup)
{
	const char *end = strrchr(cgroup->path, '/');
	const char *number = memrchr(cgroup->path, '_', end - cgroup->path);
	uid_t user = NO_USER;

	if (cgroup->is_v1)
		return (uid_t)strtoul(number + 1, NULL, 10);
	for_each_process(cgroup, take_user, &user);
	return user;
}
