// SPDX-License-Identifier: BSD-3-Clause
/* Making a profile: choosing the files, running the two passes of loader.h, and adding the tables. */
#include <errno.h>
#include <libgen.h>

#include "call_tree.h"
#include "document.h"
#include "loader.h"
#include "spool.h"
#include "terminal.h"

#define FILES_PER_PROGRESS_STEP 64

bool read_recording_at(const char *path, struct recording *recording, struct sample_sink sink)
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

/* Move the files of the selected ranks to the front, and count only those. */
static void select_files(struct job *job, const struct profile_options *options)
{
	int nr_selected = 0;

	for (int i = 0; i < job->nr_files; i++) {
		struct job_file file = job->files[i];

		if (!selects_rank(options, file.number))
			continue;
		job->files[i] = job->files[nr_selected];
		job->files[nr_selected++] = file;
	}
	if (!nr_selected)
		exit_with_text("%s has none of the ranks %s", job->path, options->ranks);
	job->nr_files = nr_selected;
}

/* Returns false, after a message, if the only file is unusable. */
static bool count_addresses(struct loader *loader)
{
	struct job *job = &loader->job;
	char *error;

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

static void distribute_functions(struct loader *loader, json_t *profile)
{
	const struct job *job = &loader->job;

	start_second_passes(loader);
	for (int i = 0; i < job->nr_files; i++) {
		if (!loader->csv && (i + 1) % FILES_PER_PROGRESS_STEP == 0)
			show_progress(i, job->nr_files, "comparing the ranks");
		if (job->files[i].is_read)
			second_pass(loader, &job->files[i]);
	}
	clear_progress();
	finish_distribution(&loader->distribution, profile);
}

static void set_table(json_t *profile, const char *key, json_t *rows)
{
	json_object_set(profile, key, rows);
	sort_table(profile, key);
}

static void use_stacks(const struct loader *loader, json_t *profile, json_t **flame_graph)
{
	const struct profile_options *options = loader->options;
	int event = loader->summary.shown_event;
	struct call_tree tree;

	build_call_tree(&tree, &loader->code, &loader->stacks, event, options->omits_inlined);
	if (loader->stacks.unwinding) {
		describe_stacks(profile, &loader->stacks, event);
		add_call_tables(profile, &tree);
		if (options->function)
			add_neighbour_tables(profile, &tree, options->function);
		if (flame_graph)
			*flame_graph = describe_flame_graph(&tree, number_in(profile, "estimate"));
	}
	if (options->folded)
		print_folded(stdout, &tree, integer_in(profile, "rate"));
	if (options->pprof)
		write_pprof(options->pprof, profile, &loader->stacks, event,
			    options->omits_inlined);
	free_call_tree(&tree);
}

static json_t *make_profile(struct loader *loader, json_t **flame_graph)
{
	const struct recording *all = &loader->summary.all;
	json_t *profile = finish_summary(&loader->summary, &loader->job);
	char *path;

	if (loader->options->function && !all->unwinding)
		exit_with_text("%s has no call stacks, which --function needs; record with -g",
			       loader->job.path);
	path = format_text("%s", loader->job.files->path);
	add_code_tables(profile, &loader->code, dirname(path));
	free(path);
	if (loader->summary.has_ranks) {
		set_table(profile, "ranks", loader->ranks);
	} else {
		set_table(profile, "processes", loader->processes);
		set_table(profile, "threads", loader->threads);
	}
	distribute_functions(loader, profile);
	if (all->nr_events > 1)
		add_ratios(profile, &loader->stacks, &loader->code, loader->summary.shown_event);
	if (all->has_memory_samples)
		add_load_tables(profile, &loader->loads);
	use_stacks(loader, profile, flame_graph);
	return profile;
}

json_t *load_profile(const struct job_source *source, const struct profile_options *options,
		     FILE *csv, json_t **flame_graph)
{
	struct loader loader = {
		.options = options,
		.csv = csv,
		.summary.options = options,
		.ranks = json_array(),
		.processes = json_array(),
		.threads = json_array(),
	};
	struct job *job = &loader.job;
	json_t *profile;
	int nr_files;

	open_job(job, source, RECORDING_SUFFIX, read_recording_origin);
	nr_files = job->nr_files;
	if (!nr_files)
		exit_with_text("%s has no recordings", job->path);
	loader.summary.has_ranks = !job->is_one_file && (nr_files > 1 || job->run.size != 1);
	select_files(job, options);
	loader.readings = allocate(job->nr_files, sizeof(*loader.readings));
	profile = count_addresses(&loader) ? make_profile(&loader, flame_graph) : NULL;

	json_decref(loader.ranks);
	json_decref(loader.processes);
	json_decref(loader.threads);
	free(loader.readings);
	free_loads(&loader.loads);
	free_stacks(&loader.stacks);
	free_code(&loader.code);
	job->nr_files = nr_files;
	close_job(job);
	return profile;
}
