// SPDX-License-Identifier: BSD-3-Clause
/* The second pass over a recording: its samples by time, function, stack and data. See loader.h. */
#include <math.h>

#include "csv.h"
#include "document.h"
#include "loader.h"

struct pass {
	struct loader *loader;
	const struct job_file *file;
	const struct first_reading *reading;
	long long nr_wanted; /* the samples of the first pass that are still to come */
	bool has_changed; /* the file has something that the first pass did not see */
	/* By their indexes in the file. The data are sampled_objects, and rows of data objects. */
	struct key_counts objects, data;
	const struct stack **frames; /* the stack of each frame that has been needed so far */
	size_t nr_frames;
	/* For each event, by thread and function. The weights are the sums of the periods. */
	struct key_counts threads[MAX_EVENTS];
};

static const char *const csv_columns[] = { "object", "period" };

static const struct location *locate(struct pass *pass, const struct recording *recording,
				     uint32_t index, uint64_t address)
{
	const struct loader *loader = pass->loader;
	const struct recorded_object *file = &recording->objects[index];
	struct key_count *entry = count_key(&pass->objects, index, 0);
	const struct sampled_object *object;

	entry->data =
		entry->data								      ?:
			find_object(&loader->code, file, owner_in(loader, pass->file, index)) ?:
			find_object(&loader->code, file, 0);
	object = entry->data;
	entry = object ? find_key(&object->addresses, kept_address(loader, object, address)) : NULL;
	pass->has_changed |= !entry;
	return entry ? entry->data : NULL;
}

/* @number is that of a frame in @pass->frames, or an enum stack_end. */
static const struct stack *stack_of(const struct pass *pass, uint32_t number)
{
	return number < FIRST_FRAME ? pass->loader->stacks.ends[number] :
				      pass->frames[number - FIRST_FRAME];
}

static void add_frames_up_to(struct pass *pass, const struct recording *recording, uint32_t number)
{
	while (FIRST_FRAME + pass->nr_frames <= number) {
		const struct recorded_frame *frame = &recording->frames[pass->nr_frames];
		const struct location *location =
			locate(pass, recording, frame->object, frame->address);
		const struct stack *stack;

		if (!location)
			return;
		stack = extend_stack(&pass->loader->stacks, stack_of(pass, frame->caller),
				     location);
		pass->frames = grow_array(pass->frames, pass->nr_frames, sizeof(struct stack *));
		pass->frames[pass->nr_frames++] = stack;
	}
}

static void add_access(struct pass *pass, const struct recording *recording,
		       const struct recorded_sample *sample, const struct location *location)
{
	struct loads *loads = &pass->loader->loads;
	struct key_count *entry = count_key(&pass->data, sample->data, 0);

	entry->data = entry->data ?: find_data_row(loads, &recording->data[sample->data]);
	add_load(loads, sample, location, entry->data);
}

static void distribute_sample(void *data, const struct recording *recording,
			      const struct recorded_sample *sample)
{
	struct pass *pass = data;
	struct loader *loader = pass->loader;
	const struct sampled_function *function;
	const struct location *location;
	struct stack *stack;

	if (!pass->nr_wanted)
		return;
	pass->nr_wanted--;
	if (!selects_sample(loader->options, recording, sample))
		return;
	add_frames_up_to(pass, recording, sample->caller);
	location = locate(pass, recording, sample->object, sample->address);
	function = location ? location->levels[0].function : NULL;
	pass->has_changed |= sample->event >= loader->stacks.nr_events;
	pass->has_changed |= function && !function->has_own_samples;
	if (!function || pass->has_changed)
		return;

	stack = extend_stack(&loader->stacks, stack_of(pass, sample->caller), location);
	add_tally(
		&stack->tallies[sample->event],
		(struct tally){ 1, (double)sample->period * pass->reading->scales[sample->event] });
	count_key(&pass->threads[sample->event], pair_key(sample->tid, function->position), 1)
		->weight += (double)sample->period;
	if ((int)sample->event != loader->summary.shown_event)
		return;
	add_to_timeline(&loader->distribution, function, sample->nanoseconds / 1000000);
	if (sample->has_access)
		add_access(pass, recording, sample, location);
}

static void print_csv_rows(struct pass *pass, const struct recording *recording, size_t position)
{
	const struct recorded_event *event = &recording->events[position];
	struct key_counts *threads = &pass->threads[position];
	struct csv_row row = {
		.rank = pass->file->number,
		.event = event->name,
		.coverage = event->has_count ? (double)event->coverage / FULL_COVERAGE : NAN,
		.unit = "samples",
		.host = recording->origin.host,
	};

	sort_by_key(threads);
	for (size_t i = 0; i < threads->nr_entries; i++) {
		const struct key_count *entry = threads->entries[i];
		const json_t *function = pass->loader->code.functions[(uint32_t)entry->key]->row;
		char *period = format_text("%.0f", entry->weight / (double)entry->count);
		const char *more[] = { text_in(function, "object"), period };

		row.thread = (long long)(entry->key >> 32);
		row.region = text_in(function, "function");
		row.value = (long double)entry->count;
		print_csv_row(pass->loader->csv, &row, more, ARRAY_SIZE(more));
		free(period);
	}
}

static void add_rank(struct pass *pass)
{
	const struct key_counts *threads = &pass->threads[pass->loader->summary.shown_event];
	struct key_counts functions = { 0 };

	for (size_t i = 0; i < threads->nr_entries; i++)
		count_key(&functions, (uint32_t)threads->entries[i]->key,
			  threads->entries[i]->count);
	add_rank_to_distribution(&pass->loader->distribution, pass->file->number, &functions);
	free_key_counts(&functions);
}

void start_second_passes(struct loader *loader)
{
	const struct recording *all = &loader->summary.all;

	start_distribution(&loader->distribution, &loader->code, all->nanoseconds);
	start_stacks(&loader->stacks, &loader->code, all->nr_events, all->unwinding);
	if (loader->csv)
		print_csv_header(loader->csv, csv_columns, ARRAY_SIZE(csv_columns));
}

void second_pass(struct loader *loader, const struct job_file *file)
{
	const struct first_reading *reading = &loader->readings[file - loader->job.files];
	struct pass pass = { loader, file, reading, .nr_wanted = reading->nr_samples };
	struct recording recording;
	bool is_valid =
		read_recording_at(file->path, &recording,
				  (struct sample_sink){ .take = distribute_sample, .data = &pass });

	if (!is_valid || pass.nr_wanted || pass.has_changed)
		exit_with_text("cannot read %s: the file has changed while it was read",
			       file->path);
	add_rank(&pass);
	for (size_t i = 0; i < recording.nr_events; i++) {
		if (loader->csv)
			print_csv_rows(&pass, &recording, i);
		free_key_counts(&pass.threads[i]);
	}
	free_key_counts(&pass.objects);
	free_key_counts(&pass.data);
	free(pass.frames);
	free_recording(&recording);
}
