// SPDX-License-Identifier: BSD-3-Clause
/* Reading the limits of cgroups, in version 1 and 2. A cgroup's ancestors limit it too. */
#include <math.h>

#include "allowance.h"
#include "tool.h"

/*
 * Returns the number that follows @key at the start of a line of the file. A missing file, a
 * negative number and "max" all mean that there is no limit, and give NaN, which fmin() ignores.
 * If @second is not NULL, it gets the line's next number.
 */
static double read_numbers(const char *folder, const char *name, const char *key, double *second)
{
	char *path = path_in(folder, name), line[256], *end;
	FILE *file = fopen(path, "re");
	double number = NAN;

	while (file && fgets(line, sizeof(line), file)) {
		if (strncmp(line, key, strlen(key)) != 0)
			continue;
		number = strtod(line + strlen(key), &end);
		if (end == line + strlen(key) || number < 0)
			number = NAN;
		if (second)
			*second = strtod(end, NULL);
		break;
	}
	if (file)
		fclose(file);
	free(path);
	return number;
}

static double read_number(const char *folder, const char *name)
{
	return read_numbers(folder, name, "", NULL);
}

/* The kernel drops inactive file pages before it kills anything, so they do not count as used. */
static double memory_in_use(const char *folder, const char *name, const char *inactive_key)
{
	double inactive = fmax(read_numbers(folder, "memory.stat", inactive_key, NULL), 0);

	return fmax(read_number(folder, name) - inactive, 0);
}

/* A folder has the files of only one version. */
static void apply_cgroup(struct allowance *allowance, const char *folder)
{
	double period = NAN, quota = read_numbers(folder, "cpu.max", "", &period);
	double limit = fmin(read_number(folder, "memory.max"), read_number(folder, "memory.high"));

	allowance->cpus = fmin(allowance->cpus, quota / period);
	allowance->bytes = fmin(allowance->bytes,
				limit - memory_in_use(folder, "memory.current", "inactive_file "));

	quota = read_number(folder, "cpu.cfs_quota_us");
	limit = read_number(folder, "memory.limit_in_bytes");
	allowance->cpus = fmin(allowance->cpus, quota / read_number(folder, "cpu.cfs_period_us"));
	allowance->bytes =
		fmin(allowance->bytes, limit - memory_in_use(folder, "memory.usage_in_bytes",
							     "total_inactive_file "));
}

/*
 * In a container, the cgroup's own folder may be mounted as the top of the hierarchy. The lower
 * parts of @cgroup then do not exist, and the last step finds the limit.
 */
static void apply_hierarchy(struct allowance *allowance, const char *root, const char *controller,
			    const char *cgroup)
{
	char *folder = format_text("%s/sys/fs/cgroup/%s%s", root, controller, cgroup);
	char *below_top = strchr(folder, '\0') - strlen(cgroup), *slash;

	apply_cgroup(allowance, folder);
	while ((slash = strrchr(below_top, '/'))) {
		*slash = '\0';
		apply_cgroup(allowance, folder);
	}
	free(folder);
}

struct allowance read_allowance(const char *root)
{
	struct allowance allowance = {
		.cpus = INFINITY,
		.bytes = fmin(1024 * read_numbers(root, "proc/meminfo", "MemAvailable:", NULL),
			      INFINITY),
	};
	char *path = format_text("%s/proc/self/cgroup", root), *line = NULL;
	FILE *file = fopen(path, "re");
	size_t size;

	/* Each line is NUMBER:CONTROLLER,CONTROLLER...:CGROUP. Version 2 names no controller. */
	while (file && getline(&line, &size, file) > 0) {
		char *cgroup = line, *controllers;

		line[strcspn(line, "\n")] = '\0';
		strsep(&cgroup, ":");
		controllers = strsep(&cgroup, ":");
		for (const char *name; cgroup && (name = strsep(&controllers, ","));) {
			if (!*name || !strcmp(name, "cpu") || !strcmp(name, "memory"))
				apply_hierarchy(&allowance, root, name, cgroup);
		}
	}
	if (file)
		fclose(file);
	free(line);
	free(path);
	allowance.bytes = fmax(allowance.bytes, 0);
	return allowance;
}
