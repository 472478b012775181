// SPDX-License-Identifier: BSD-3-Clause
/*
 * Leaving a job's summary for its user. The epilog runs as root, and the user controls the path. So
 * this process becomes that user before it touches the path, and a symbolic link gains them nothing.
 */
#include <errno.h>
#include <grp.h>
#include <pwd.h>

#include "base/hash.h"
#include "base/run_directory.h"
#include "control.h"
#include "document.h"
#include "host_list.h"
#include "state.h"
#include "summary.h"
#include "table.h"
#include "text.h"

#define RESTART_SECONDS 10
#define RETRY_MICROSECONDS 100000

static const char *slurm_variable(const char *name)
{
	const char *value = getenv(name);

	if (!value || !*value)
		exit_with_text("--summary is for Slurm's epilog, which sets %s", name);
	return value;
}

static unsigned int slurm_number(const char *name)
{
	char *end;
	unsigned long long number = strtoull(slurm_variable(name), &end, 10);

	if (*end || number >= UINT_MAX)
		exit_with_text("%s is \"%s\", which is no ID", name, getenv(name));
	return (unsigned int)number;
}

/* Each node of the job is a rank. All get the same ID, so that they join one run directory. */
static struct launch describe_launch(unsigned int job)
{
	const char *node = slurm_variable("SLURMD_NODENAME");
	const char *nodes = slurm_variable("SLURM_NODELIST");
	char *identity = format_text("%u %s %s", job, getenv("SLURM_JOB_SLUID") ?: "", nodes);
	struct launch launch = { .owns_its_name = true };
	uint64_t hash = EMPTY_HASH;

	for (const char *at = identity; *at; at++)
		hash = papi_hash_byte(hash, *at);
	launch.rank = find_in_host_list(nodes, node, &launch.size);
	if (launch.rank < 0)
		exit_with_text("the node %s is not among the job's nodes, %s", node, nodes);
	snprintf(launch.id, sizeof(launch.id), "%016llx", (unsigned long long)hash);
	snprintf(launch.job, sizeof(launch.job), "%u", job);
	snprintf(launch.host, sizeof(launch.host), "%s", node);
	clock_gettime(CLOCK_REALTIME, &launch.start);
	free(identity);
	return launch;
}

/* Returns the user's name, as a new string. */
static char *become_user(uid_t user, gid_t group)
{
	const struct passwd *entry = getpwuid(user);
	char *name = entry ? format_text("%s", entry->pw_name) : format_text("%u", user);

	if (geteuid() != user && ((entry ? initgroups(name, group) : setgroups(0, NULL)) ||
				  setresgid(group, group, group) || setresuid(user, user, user)))
		err(EXIT_FAILURE, "cannot become the job's user %s", name);
	umask(077);
	return name;
}

static char *expand_path(const char *pattern, const char *user, const char *job)
{
	char *path = format_text("%s", ""), *longer;

	for (const char *at = pattern; *at; at++) {
		char letter[2] = { *at };
		const char *piece = letter;

		if (*at == '%' && *++at != '%')
			piece = *at == 'u' ? user : slurm_variable("SLURM_JOB_WORK_DIR");
		longer = format_text("%s%s", path, piece);
		free(path);
		path = longer;
	}
	longer = format_text("%s/papi-job-%s", path, job);
	free(path);
	return longer;
}

struct summary_file {
	const struct launch *launch;
	json_t *summary;
};

static int write_summary(const struct run_file *file, void *data)
{
	const struct summary_file *source = data;
	const struct launch *launch = source->launch;
	struct stat directory;
	json_t *document;
	FILE *stream;

	/* Another user could have made the directory, with an ACL that opens new files to them. */
	if (fstat(file->directory, &directory) || directory.st_uid != geteuid()) {
		errno = EPERM;
		return -1;
	}
	stream = fchmod(file->fd, 0600) ? NULL : fdopen(dup(file->fd), "a");
	if (!stream)
		return -1;
	document = json_pack("{s{ss sI sI so ss sI}}", "kpapi", "run", file->run, "rank",
			     (json_int_t)launch->rank, "size", (json_int_t)launch->size, "host",
			     json_text(launch->host), "job", launch->job, "start_nsec",
			     nsec_of(launch->start));
	json_object_update(document, source->summary);
	print_json(stream, document);
	json_decref(document);
	return ferror(stream) | fclose(stream) ? -1 : 0;
}

/* Returns NULL if no monitor is running. */
static json_t *fetch_summary(const struct monitor_settings *settings, unsigned int job, uid_t user)
{
	for (bool may_restart = true;; usleep(RETRY_MICROSECONDS)) {
		json_t *reply = ask_monitor(settings->run_directory,
					    json_pack("{ss so so sI}", "do", "summarise", "job",
						      json_sprintf("%u", job), "sluid",
						      json_text(getenv("SLURM_JOB_SLUID")), "uid",
						      (json_int_t)user));

		if (!reply && errno == EACCES)
			err(EXIT_FAILURE, "cannot reach the monitor in %s",
			    settings->run_directory);
		if (reply || !may_restart)
			return reply;
		/* A new monitor listens before it deletes the state, so one more try will find it. */
		may_restart = has_recent_state(settings, RESTART_SECONDS);
		if (access(settings->run_directory, F_OK))
			return NULL;
	}
}

int leave_job_summary(const struct monitor_settings *settings)
{
	unsigned int job = slurm_number("SLURM_JOB_ID");
	uid_t user = slurm_number("SLURM_JOB_UID");
	json_t *reply = fetch_summary(settings, job, user);
	struct launch launch;
	struct run_file file;
	char *name, *path;
	bool has_failed;

	if (!reply || !strcmp(settings->summaries, SETTING_NONE)) {
		json_decref(reply);
		return EXIT_SUCCESS;
	}
	launch = describe_launch(job);
	name = become_user(user, slurm_number("SLURM_JOB_GID"));
	/* Writing the summary would bring back a scratch directory that the job has deleted. */
	if (strstr(settings->summaries, "%w") &&
	    access(slurm_variable("SLURM_JOB_WORK_DIR"), F_OK) && errno == ENOENT) {
		free(name);
		json_decref(reply);
		return EXIT_SUCCESS;
	}
	path = expand_path(settings->summaries, name, launch.job);
	has_failed = papi_run_file_create(&file, &launch, path, JSON_SUFFIX, write_summary,
					  &(struct summary_file){
						  &launch, json_object_get(reply, "summary") }) ||
		     close(file.fd);
	if (has_failed)
		warn_text("cannot write the summary in %s as %s: %m", path, name);
	free(path);
	free(name);
	json_decref(reply);
	return has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
