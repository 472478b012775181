// SPDX-License-Identifier: BSD-3-Clause
/*
 * Reading recordings into a profile, in memory that does not grow with the number of samples. Each
 * file is read twice. The first pass counts the samples at each address. The addresses of all ranks
 * are then named together. The second pass knows each sample's function, and so can distribute the
 * functions over time, ranks and threads.
 */
#include <errno.h>
#include <libgen.h>
#include <math.h>

#include "csv.h"
#include "distribution.h"
#include "document.h"
#include "format.h"
#include "profile.h"
#include "rows.h"
#include "spool.h"
#include "summary.h"
#include "terminal.h"
#include "text.h"

#define FILES_PER_PROGRESS_STEP 64

struct loader {
	struct job job;
	struct summary summary;
	struct sampled_code code;
	struct distribution distribution;
	json_t *ranks, *processes, *threads; /* tables; a run has only the first */
	/* For each of job.files, the samples that the first pass found. A running job adds more. */
	long long *nr_samples;
	FILE *csv;
};

/* One pass over one file. */
struct pass {
	struct loader *loader;
	long long nr_wanted; /* second pass: the samples that are still to come */
	/* By the object's index in the file. First pass: the data are key_counts by address. */
	struct key_counts objects;
	/* First pass: by process and thread. Second pass: by thread and function. */
	struct key_counts threads;
};

/* The run-time addresses of different ranks have nothing in common, and would fill the memory. */
static uint64_t address_of(const struct pass *pass, const struct recording *recording,
			   const struct recorded_sample *sample)
{
	const struct recorded_object *object = &recording->objects[sample->object];

	if (pass->loader->summary.has_ranks && !object->size &&
	    (!strcmp(object->name, OBJECT_ANONYMOUS) || !strcmp(object->name, OBJECT_UNKNOWN)))
		return 0;
	return sample->address;
}

static void count_address(void *data, const struct recording *recording,
			  const struct recorded_sample *sample)
{
	struct pass *pass = data;
	struct key_count *object = count_key(&pass->objects, sample->object, 1);

	object->data = object->data ?: allocate(1, sizeof(struct key_counts));
	count_key(object->data, address_of(pass, recording, sample), 1);
	count_key(&pass->threads, pair_key(sample->process, sample->tid), 1);
}

/* A file's counts join the others only at its end, because a damaged file must add nothing. */
static void add_addresses(struct pass *pass, const struct recording *recording)
{
	sort_by_key(&pass->objects);
	for (size_t i = 0; i < pass->objects.nr_entries; i++) {
		const struct key_counts *addresses = pass->objects.entries[i]->data;
		struct sampled_object *object = find_object(
			&pass->loader->code, &recording->objects[pass->objects.entries[i]->key]);

		for (size_t j = 0; j < addresses->nr_entries; j++)
			count_key(&object->addresses, addresses->entries[j]->key,
				  addresses->entries[j]->count);
	}
	add_recorded_functions(&pass->loader->code, recording);
}

static json_t *add_process_row(json_t *rows, const struct recorded_process *process)
{
	json_t *row = add_row(rows);

	json_object_set_new(row, "name", json_text(process->name));
	json_object_set_new(row, "pid", json_integer(process->pid));
	return row;
}

static void add_thread_rows(struct pass *pass, const struct recording *recording)
{
	json_t *process_row = NULL;

	sort_by_key(&pass->threads);
	for (size_t i = 0; i < pass->threads.nr_entries; i++) {
		const struct key_count *thread = pass->threads.entries[i];
		const struct recorded_process *process = &recording->processes[thread->key >> 32];
		json_t *row = add_process_row(pass->loader->threads, process);

		json_object_set_new(row, "tid", json_integer((uint32_t)thread->key));
		add_samples(row, thread->count);
		if (!i || thread->key >> 32 != pass->threads.entries[i - 1]->key >> 32)
			process_row = add_process_row(pass->loader->processes, process);
		add_samples(process_row, thread->count);
	}
}

static void add_rank_row(struct pass *pass, const struct recording *recording, long long rank)
{
	const char *host = recording->origin.host;
	json_t *row = add_row(pass->loader->ranks);

	add_samples(row, recording->nr_samples);
	json_object_set_new(row, "rank", json_integer(rank));
	json_object_set_new(row, "host", json_text(*host ? host : NULL));
	describe_ending(row, recording);
}

/* As read_recording(). */
static bool read_file(const char *path, struct recording *recording, struct sample_sink sink)
{
	FILE *stream = fopen(readable_path(path), "re");
	bool is_valid;

	*recording = (struct recording){ 0 };
	if (!stream) {
		snprintf(recording->error, sizeof(recording->error), "%s", strerror(errno));
		return false;
	}
	is_valid = read_recording(stream, recording, &sink);
	fclose(stream);
	return is_valid;
}

static char *first_pass(void *data, const struct job_file *file)
{
	struct loader *loader = data;
	struct pass pass = { .loader = loader };
	struct recording recording;
	bool is_valid = read_file(file->path, &recording,
				  (struct sample_sink){ .take = count_address, .data = &pass });
	char *error = is_valid ? add_to_summary(&loader->summary, &recording, file->number) :
				 format_text("%s", recording.error);

	if (is_valid && !error) {
		loader->nr_samples[file - loader->job.files] = recording.nr_samples;
		add_addresses(&pass, &recording);
		if (loader->summary.has_ranks)
			add_rank_row(&pass, &recording, file->number);
		else
			add_thread_rows(&pass, &recording);
	}
	for (size_t i = 0; i < pass.objects.nr_entries; i++) {
		free_key_counts(pass.objects.entries[i]->data);
		free(pass.objects.entries[i]->data);
	}
	free_key_counts(&pass.objects);
	free_key_counts(&pass.threads);
	free_recording(&recording);
	return error;
}

static void count_function(void *data, const struct recording *recording,
			   const struct recorded_sample *sample)
{
	struct pass *pass = data;
	struct key_count *entry = count_key(&pass->objects, sample->object, 1), *address;
	const struct sampled_function *function;
	const struct sampled_object *object;

	entry->data = entry->data ?:
			      find_object(&pass->loader->code, &recording->objects[sample->object]);
	object = entry->data;
	address = find_key(&object->addresses, address_of(pass, recording, sample));
	if (!address || !pass->nr_wanted)
		return;
	pass->nr_wanted--;
	function = address->data;
	add_to_timeline(&pass->loader->distribution, function, sample->milliseconds);
	count_key(&pass->threads, pair_key(sample->tid, function->position), 1);
}

static const char *const csv_columns[] = { "object", "period" };

static void print_csv_rows(struct pass *pass, const struct recording *recording, long long rank)
{
	char *period = format_text("%lld", recording->period);
	struct csv_row row = {
		.rank = rank,
		.event = recording->event,
		.coverage =
			recording->has_count ? (double)recording->coverage / FULL_COVERAGE : NAN,
		.unit = "samples",
		.host = recording->origin.host,
	};

	sort_by_key(&pass->threads);
	for (size_t i = 0; i < pass->threads.nr_entries; i++) {
		const struct key_count *entry = pass->threads.entries[i];
		const json_t *function = pass->loader->code.functions[(uint32_t)entry->key]->row;
		const char *more[] = { text_in(function, "object"), period };

		row.thread = (long long)(entry->key >> 32);
		row.region = text_in(function, "function");
		row.value = (long double)entry->count;
		print_csv_row(pass->loader->csv, &row, more, ARRAY_SIZE(more));
	}
	free(period);
}

static void second_pass(struct loader *loader, const struct job_file *file)
{
	struct pass pass = { loader, .nr_wanted = loader->nr_samples[file - loader->job.files] };
	struct key_counts functions = { 0 };
	struct recording recording;
	bool is_valid = read_file(file->path, &recording,
				  (struct sample_sink){ .take = count_function, .data = &pass });

	if (!is_valid || pass.nr_wanted)
		exit_with_text("cannot read %s: the file has changed while it was read",
			       file->path);
	for (size_t i = 0; i < pass.threads.nr_entries; i++)
		count_key(&functions, (uint32_t)pass.threads.entries[i]->key,
			  pass.threads.entries[i]->count);
	add_rank_to_distribution(&loader->distribution, file->number, &functions);
	if (loader->csv)
		print_csv_rows(&pass, &recording, file->number);
	free_key_counts(&functions);
	free_key_counts(&pass.objects);
	free_key_counts(&pass.threads);
	free_recording(&recording);
}

bool read_recording_origin(const char *path, struct origin *origin)
{
	FILE *stream = fopen(path, "re");
	struct recording recording;
	bool has_head;

	if (!stream)
		return false;
	has_head = read_recording_head(stream, &recording);
	if (has_head)
		*origin = recording.origin;
	free_recording(&recording);
	fclose(stream);
	return has_head;
}

/* Returns false, after a message, if the only file is unusable. */
static bool count_addresses(struct loader *loader)
{
	struct job *job = &loader->job;
	char *error;

	if (!job->nr_files)
		exit_with_text("%s has no recordings", job->path);
	if (!job->is_one_file) {
		read_job(job, first_pass, loader);
		return true;
	}
	error = first_pass(loader, job->files);
	job->nr_read = job->files->is_read = !error;
	if (error)
		warn_text("cannot read %s: %s", job->path, error);
	free(error);
	return job->nr_read;
}

static void distribute_functions(struct loader *loader, json_t *profile, long long nanoseconds)
{
	const struct job *job = &loader->job;

	start_distribution(&loader->distribution, &loader->code, nanoseconds);
	if (loader->csv)
		print_csv_header(loader->csv, csv_columns, ARRAY_SIZE(csv_columns));
	for (int i = 0; i < job->nr_files; i++) {
		if (!loader->csv && (i + 1) % FILES_PER_PROGRESS_STEP == 0)
			show_progress(i, job->nr_files, "comparing the ranks");
		if (job->files[i].is_read)
			second_pass(loader, &job->files[i]);
	}
	clear_progress();
	finish_distribution(&loader->distribution, profile);
}

static void add_table(json_t *profile, const char *key, json_t *rows)
{
	sort_rows(rows, integer_in(profile, "samples"));
	json_object_set(profile, key, rows);
}

static json_t *make_profile(struct loader *loader)
{
	json_t *profile = finish_summary(&loader->summary, &loader->job);
	char *path = format_text("%s", loader->job.files->path);

	add_code_tables(profile, &loader->code, dirname(path));
	free(path);
	if (loader->summary.has_ranks) {
		add_table(profile, "ranks", loader->ranks);
	} else {
		add_table(profile, "processes", loader->processes);
		add_table(profile, "threads", loader->threads);
	}
	distribute_functions(loader, profile, loader->summary.all.nanoseconds);
	return profile;
}

json_t *load_profile(const struct job_source *source, FILE *csv)
{
	struct loader loader = {
		.ranks = json_array(),
		.processes = json_array(),
		.threads = json_array(),
		.csv = csv,
	};
	struct job *job = &loader.job;
	json_t *profile;

	open_job(job, source, RECORDING_SUFFIX, read_recording_origin);
	loader.summary.has_ranks = !job->is_one_file && (job->nr_files > 1 || job->run.size != 1);
	loader.nr_samples = allocate(job->nr_files, sizeof(*loader.nr_samples));
	profile = count_addresses(&loader) ? make_profile(&loader) : NULL;

	json_decref(loader.ranks);
	json_decref(loader.processes);
	json_decref(loader.threads);
	free(loader.nr_samples);
	free_code(&loader.code);
	close_job(job);
	return profile;
}
