// SPDX-License-Identifier: BSD-3-Clause
#include <math.h>
#include <pwd.h>

#include "jobs.h"
#include "node.h"

/* An ended job is kept for its epilog, which may come hours after the last step, or never. */
#define MAX_ENDED_JOBS 512
/* The least time that marks the counts of a job that was found late. */
#define MIN_UNSEEN_SECONDS 0.001

void init_job_table(struct job_table *table, const struct monitor_settings *settings,
		    const struct monitored_node *node)
{
	*table = (struct job_table){ .settings = settings, .node = node };
	init_watches(&table->watches);
}

static struct monitored_job *find_job(const struct job_table *table, const char *folder,
				      bool needs_id)
{
	for (int i = table->count - 1; i >= 0; i--) {
		if (!strcmp(table->jobs[i]->folder, folder) && (table->jobs[i]->id || !needs_id))
			return table->jobs[i];
	}
	return NULL;
}

struct monitored_job *find_counted_job(const struct job_table *table, const char *folder)
{
	return find_job(table, folder, true);
}

struct monitored_job *add_job(struct job_table *table, const char *folder)
{
	struct monitored_job *job = allocate(1, sizeof(*job));

	job->folder = format_text("%s", folder);
	job->next_cpus = new_cpu_set();
	job->own_base = NAN;
	init_account(&job->account, REACH_CPU);
	job->account.is_job = true;
	table->jobs = grow_array(table->jobs, table->count, sizeof(struct monitored_job *));
	table->jobs[table->count++] = job;
	return job;
}

static void free_job(struct monitored_job *job)
{
	free(job->folder);
	free(job->id);
	free(job->user);
	free(job->cgroup.path);
	free_account(&job->account);
	hwloc_bitmap_free(job->next_cpus);
	free(job);
}

void set_job_user(struct monitored_job *job, uid_t user)
{
	const struct passwd *entry = job->user || user == NO_USER ? NULL : getpwuid(user);

	if (!job->user && user != NO_USER)
		job->user = entry ? format_text("%s", entry->pw_name) : format_text("%u", user);
}

struct survey {
	struct job_table *table;
	bool is_thorough;
};

static void survey_job(void *data, const struct job_cgroup *cgroup)
{
	const struct survey *survey = data;
	struct job_table *table = survey->table;
	const char *folder = basename(cgroup->path);
	struct monitored_job *job = find_job(table, folder, false);

	/* After its epilog, a job's name comes back only if Slurm has requeued the job. */
	if (!job || (job->is_summarised && !job->is_running))
		job = add_job(table, folder);
	if (job->is_present)
		return;
	job->is_present = true;
	free(job->cgroup.path);
	job->cgroup = (struct job_cgroup){ format_text("%s", cgroup->path), cgroup->is_v1 };
	if (job->is_running && !survey->is_thorough) {
		hwloc_bitmap_copy(job->next_cpus, job->account.cpus);
		return;
	}
	if (!job->is_running)
		watch_folder(&table->watches, cgroup->path);
	read_job_cpus(cgroup, job->next_cpus);
	hwloc_bitmap_and(job->next_cpus, job->next_cpus, table->node->account.cpus);
	if (job->is_running || hwloc_bitmap_iszero(job->next_cpus))
		return;
	job->own_base = read_job_user_seconds(cgroup, table->settings->cgroup_root);
	job->is_late = job_has_tasks(cgroup);
}

void survey_jobs(struct job_table *table, bool is_thorough, hwloc_bitmap_t changed)
{
	begin_watching(&table->watches);
	for (int i = 0; i < table->count; i++) {
		table->jobs[i]->is_present = false;
		hwloc_bitmap_zero(table->jobs[i]->next_cpus);
	}
	for_each_job_cgroup(table->settings->cgroup_root, &table->watches, survey_job,
			    &(struct survey){ table, is_thorough });
	drop_other_watches(&table->watches);
	hwloc_bitmap_zero(changed);
	for (int i = 0; i < table->count; i++) {
		struct monitored_job *job = table->jobs[i];

		if (!job->is_running) {
			hwloc_bitmap_or(changed, changed, job->next_cpus);
		} else if (!hwloc_bitmap_isequal(job->next_cpus, job->account.cpus)) {
			job->has_grown =
				!hwloc_bitmap_isincluded(job->next_cpus, job->account.cpus);
			hwloc_bitmap_or(job->account.cpus, job->account.cpus, job->next_cpus);
			hwloc_bitmap_or(changed, changed, job->account.cpus);
		}
	}
}

/* Two jobs with one ID would give the same series twice, so an earlier run makes room. */
static void name_job(const struct job_table *table, struct monitored_job *job)
{
	unsigned long number = find_job_id(&job->cgroup);
	char *id = number ? format_text("%lu", number) : format_text("%s", job->folder);

	for (int i = 0; i < table->count; i++) {
		struct monitored_job *other = table->jobs[i];

		if (!other->id || strcmp(other->id, id) != 0)
			continue;
		if (other->is_running) {
			free(id);
			id = format_text("%s", job->folder);
		} else {
			free(other->id);
			other->id = NULL;
		}
	}
	job->id = id;
}

static void start_job(const struct job_table *table, struct monitored_job *job, long long now)
{
	double unseen = job->is_late ? age_of_job(&job->cgroup) : 0;

	if (job->id)
		unseen = fmin(unseen, (double)(now - job->since_nsec) / 1e9);
	else
		name_job(table, job);
	unseen = job->is_late ? fmax(unseen, MIN_UNSEEN_SECONDS) : 0;
	job->account.open_seconds += unseen;
	job->account.unseen_seconds += unseen;
	job->unchecked_seconds += job->open_all_seconds;
	job->open_all_seconds = 0;
	job->next_search_nsec = 0;
	job->is_late = false;
}

void settle_jobs(struct job_table *table, long long now)
{
	for (int i = 0; i < table->count; i++) {
		struct monitored_job *job = table->jobs[i];
		bool is_running = !hwloc_bitmap_iszero(job->next_cpus);

		if (is_running && !job->is_running)
			start_job(table, job, now);
		if (is_running != job->is_running)
			job->since_nsec = now;
		job->is_running = is_running;
		job->has_grown = false;
		if (!is_running)
			continue;
		hwloc_bitmap_copy(job->account.cpus, job->next_cpus);
		job->account.reach = reach_of_cpus(table->node, job->account.cpus);
		/* A job of root's never shows its user, so each search waits longer than the last. */
		if (!job->user && now >= job->next_search_nsec) {
			set_job_user(job, find_job_user(&job->cgroup));
			job->next_search_nsec = now + (now - job->since_nsec) / 2;
		}
	}
}

bool has_waiting_job(const struct job_table *table)
{
	for (int i = 0; i < table->count; i++) {
		if (table->jobs[i]->is_present && !table->jobs[i]->is_running)
			return true;
	}
	return false;
}

static void close_user_times(const struct job_table *table, struct monitored_job *job)
{
	double own = read_job_user_seconds(&job->cgroup, table->settings->cgroup_root);

	if (own >= job->own_base) {
		job->own_seconds += own - job->own_base;
		job->all_seconds += job->open_all_seconds;
	} else {
		job->unchecked_seconds += job->open_all_seconds;
	}
	job->own_base = own;
	job->open_all_seconds = 0;
}

/* However short keep-jobs is, the interval in which a job has ended is exported. */
bool is_job_exported(const struct job_table *table, const struct monitored_job *job, long long now)
{
	const struct monitor_settings *settings = table->settings;

	return job->id && job->account.seconds > 0 &&
	       (job->is_running || job->account.last_seconds > 0 ||
		(double)(now - job->since_nsec) / 1e9 < settings->keep_jobs + settings->interval);
}

void close_job_intervals(struct job_table *table, const struct catalog *catalog, long long now)
{
	int nr_ended = 0, nr_kept = 0;

	for (int i = 0; i < table->count; i++) {
		struct monitored_job *job = table->jobs[i];

		close_interval(table->node, &job->account, catalog);
		if (job->is_running)
			close_user_times(table, job);
		nr_ended += !job->is_present;
	}
	for (int i = 0; i < table->count; i++) {
		struct monitored_job *job = table->jobs[i];
		bool is_needed =
			is_job_exported(table, job, now) || (job->id && !job->is_summarised);

		if (job->is_present || job->account.last_seconds > 0 ||
		    (is_needed && nr_ended <= MAX_ENDED_JOBS)) {
			table->jobs[nr_kept++] = job;
		} else {
			free_job(job);
			nr_ended--;
		}
	}
	table->count = nr_kept;
}
