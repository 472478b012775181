// SPDX-License-Identifier: BSD-3-Clause
/* The site's file of grants, and the file in /run/papi/jobs for each running job. */
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "grant_file.h"
#include "netlink.h"
#include "saved_grants.h"
#include "tool.h"

#define STATE_DIR "/run/papi"
#define JOBS_DIR STATE_DIR "/jobs"

/*
 * Open the directory of job files, and lock it until closedir(). Only root can enter the directory,
 * so no other user can hold the lock and block this command.
 */
static DIR *open_jobs(void)
{
	DIR *jobs = NULL;

	if ((!mkdir(STATE_DIR, 0700) || errno == EEXIST) &&
	    (!mkdir(JOBS_DIR, 0700) || errno == EEXIST))
		jobs = opendir(JOBS_DIR);
	if (!jobs || flock(dirfd(jobs), LOCK_EX))
		err(EXIT_FAILURE, "cannot use " JOBS_DIR "%s",
		    geteuid() ? ", which is for root" : "");
	return jobs;
}

static bool is_missing(const char *path)
{
	return access(path, F_OK) && errno == ENOENT;
}

static int read_standing(DIR *jobs, const char *except_job, struct grant_list *list)
{
	int status = is_missing(SITE_GRANTS) ? EXIT_SUCCESS : read_grants(SITE_GRANTS, list);
	const struct dirent *entry;

	while ((entry = readdir(jobs))) {
		char *job_file;

		if (!is_job_name(entry->d_name) || !strcmp(entry->d_name, except_job))
			continue;
		job_file = format_text(JOBS_DIR "/%s", entry->d_name);
		status |= read_grants(job_file, list);
		free(job_file);
	}
	return status;
}

int grant_standing(void)
{
	struct grant_list list = { 0 };
	DIR *jobs = open_jobs();
	int status = read_standing(jobs, "", &list);

	status |= give_all(&list);
	free(list.grants);
	closedir(jobs);
	return status;
}

bool is_job_name(const char *job)
{
	return *job && *job != '.' && !strchr(job, '/') && strlen(job) <= NAME_MAX;
}

/* The job's file is written first, so that revoke_for_job() can find every right that was given. */
int grant_for_job(const char *job, struct grant grant)
{
	char *job_file = format_text(JOBS_DIR "/%s", job);
	DIR *jobs = open_jobs();
	int status = write_grant(job_file, grant);

	if (!status && give_rights(grant)) {
		warnx("job %s is recorded, and gets its rights when the module loads", job);
		status = EXIT_FAILURE;
	}
	free(job_file);
	closedir(jobs);
	return status;
}

static int take_all_but(const struct grant_list *ending, const struct grant_list *staying)
{
	for (size_t i = 0; i < ending->count; i++) {
		struct grant grant = ending->grants[i];

		for (size_t j = 0; j < staying->count; j++) {
			const struct grant *other = &staying->grants[j];

			if (other->is_group == grant.is_group && other->id == grant.id)
				grant.rights &= ~other->rights;
		}
		if (take_rights(grant))
			return EXIT_FAILURE;
	}
	return EXIT_SUCCESS;
}

static int end_job(DIR *jobs, const char *job, const char *job_file)
{
	struct grant_list ending = { 0 }, staying = { 0 };
	int status = read_grants(job_file, &ending);

	/* An unreadable file or line is reported, but does not keep a right from being revoked. */
	read_standing(jobs, job, &staying);
	if (!netlink_module_is_absent())
		status |= take_all_but(&ending, &staying);
	if (!status && unlink(job_file)) {
		warn("cannot remove %s", job_file);
		status = EXIT_FAILURE;
	}
	free(ending.grants);
	free(staying.grants);
	return status;
}

int revoke_for_job(const char *job)
{
	char *job_file = format_text(JOBS_DIR "/%s", job);
	DIR *jobs = open_jobs();
	int status = is_missing(job_file) ? EXIT_SUCCESS : end_job(jobs, job, job_file);

	free(job_file);
	closedir(jobs);
	return status;
}
