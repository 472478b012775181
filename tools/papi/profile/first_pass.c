// SPDX-License-Identifier: BSD-3-Clause
/* The first pass over a recording: its samples by address and by thread. See loader.h. */
#include "document.h"
#include "loader.h"

/* The addresses in one object of the file; the same two as in struct sampled_object. */
struct addresses {
	struct key_counts of_shown_event, of_other_events;
};

struct pass {
	struct loader *loader;
	const struct job_file *file;
	int event; /* the shown one; chosen at the first sample */
	struct key_counts objects; /* by the object's index in the file; the data are addresses */
	struct key_counts
		with_functions; /* the indexes of the objects that the file has names for */
	struct key_counts threads; /* by process and thread */
	struct tally selected;
	double scale;
};

static struct addresses *addresses_in(struct pass *pass, uint32_t object)
{
	struct key_count *entry = count_key(&pass->objects, object, 0);

	return entry->data = entry->data ?: allocate(1, sizeof(struct addresses));
}

static void count_address(void *data, const struct recording *recording,
			  const struct recorded_sample *sample)
{
	struct pass *pass = data;
	double weight = (double)sample->period;
	struct addresses *addresses;

	if (recording->nr_samples == 1)
		pass->event = select_event(pass->loader->options, recording);
	if (!selects_sample(pass->loader->options, recording, sample))
		return;
	addresses = addresses_in(pass, sample->object);
	if ((int)sample->event != pass->event) {
		count_key(&addresses->of_shown_event, sample->address, 0);
		count_key(&addresses->of_other_events, sample->address, 0);
		return;
	}
	count_key(&addresses->of_shown_event, sample->address, 1)->weight += weight;
	count_key(&pass->threads, pair_key(sample->process, sample->tid), 1)->weight += weight;
	add_tally(&pass->selected, (struct tally){ 1, weight });
}

static struct tally tally_of(const struct pass *pass, const struct key_count *entry)
{
	return (struct tally){ entry->count, entry->weight * pass->scale };
}

static struct sampled_object *object_at(const struct pass *pass, const struct recording *recording,
					uint32_t index)
{
	const struct recorded_object *file = &recording->objects[index];
	bool is_jit =
		!strcmp(file->name, OBJECT_ANONYMOUS) && find_key(&pass->with_functions, index);

	return add_object(&pass->loader->code, file,
			  is_jit ? owner_in(pass->loader, pass->file, index) : 0);
}

static void add_addresses(const struct pass *pass, const struct addresses *addresses,
			  struct sampled_object *object)
{
	const struct key_counts *shown = &addresses->of_shown_event;

	for (size_t i = 0; i < shown->nr_entries; i++) {
		uint64_t address = shown->entries[i]->key;
		uint64_t kept = kept_address(pass->loader, object, address);
		struct tally tally = tally_of(pass, shown->entries[i]);

		count_key(&object->addresses, kept, tally.samples)->weight += tally.estimate;
		if (find_key(&addresses->of_other_events, address))
			count_key(&object->of_other_events, kept, 0);
	}
}

/* A file's counts join the others only at its end, because a damaged file must add nothing. */
static void add_code(struct pass *pass, const struct recording *recording)
{
	for (size_t i = 0; i < recording->nr_frames; i++)
		count_key(&addresses_in(pass, recording->frames[i].object)->of_shown_event,
			  recording->frames[i].address, 0);
	for (size_t i = 0; i < recording->nr_functions; i++)
		count_key(&pass->with_functions, recording->functions[i].object, 1);
	sort_by_key(&pass->objects);
	for (size_t i = 0; i < pass->objects.nr_entries; i++)
		add_addresses(pass, pass->objects.entries[i]->data,
			      object_at(pass, recording, pass->objects.entries[i]->key));
	for (size_t i = 0; i < recording->nr_functions; i++)
		add_recorded_function(object_at(pass, recording, recording->functions[i].object),
				      &recording->functions[i]);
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
		add_samples(row, tally_of(pass, thread));
		if (!i || thread->key >> 32 != pass->threads.entries[i - 1]->key >> 32)
			process_row = add_process_row(pass->loader->processes, process);
		add_samples(process_row, tally_of(pass, thread));
	}
}

static void add_rank_row(struct pass *pass, const struct recording *recording)
{
	const char *host = recording->origin.host;
	json_t *row = add_row(pass->loader->ranks);

	add_samples(row, pass->selected);
	json_object_set_new(row, "rank", json_integer(pass->file->number));
	json_object_set_new(row, "host", json_text(*host ? host : NULL));
	describe_ending(row, recording);
}

static void add_recording(struct pass *pass, const struct recording *recording)
{
	struct loader *loader = pass->loader;
	struct first_reading *reading = &loader->readings[pass->file - loader->job.files];

	reading->nr_samples = recording->nr_samples;
	for (size_t i = 0; i < recording->nr_events; i++) {
		long long coverage = recording->events[i].coverage;

		reading->scales[i] = coverage ? (float)FULL_COVERAGE / (float)coverage : 1;
	}
	pass->scale = reading->scales[loader->summary.shown_event];
	pass->selected.estimate *= pass->scale;
	add_tally(&loader->summary.selected, pass->selected);
	add_code(pass, recording);
	if (loader->summary.has_ranks)
		add_rank_row(pass, recording);
	else
		add_thread_rows(pass, recording);
}

char *first_pass(void *data, const struct job_file *file)
{
	struct loader *loader = data;
	struct pass pass = { .loader = loader, .file = file };
	struct recording recording;
	bool is_valid =
		read_recording_at(file->path, &recording,
				  (struct sample_sink){ .take = count_address, .data = &pass });
	char *error = is_valid ? add_to_summary(&loader->summary, &recording, file->number) :
				 format_text("%s", recording.error);

	if (is_valid && !error)
		add_recording(&pass, &recording);
	for (size_t i = 0; i < pass.objects.nr_entries; i++) {
		struct addresses *addresses = pass.objects.entries[i]->data;

		free_key_counts(&addresses->of_shown_event);
		free_key_counts(&addresses->of_other_events);
	}
	free_keys_and_data(&pass.objects);
	free_key_counts(&pass.with_functions);
	free_key_counts(&pass.threads);
	free_recording(&recording);
	return error;
}
