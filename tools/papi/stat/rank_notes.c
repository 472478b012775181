// SPDX-License-Identifier: BSD-3-Clause
/* Collecting the warnings of a run's ranks. */
#include "document.h"
#include "rank_notes.h"
#include "tool.h"

void add_rank_note(struct rank_notes *notes, const struct job_file *file, const char *format, ...)
{
	struct rank_note *note = notes->list, *end = note + notes->count;
	va_list args;
	char *text;

	va_start(args, format);
	text = vformat_text(format, args);
	va_end(args);
	while (note < end && strcmp(note->text, text) != 0)
		note++;
	if (note == end && notes->count < MAX_RANK_NOTES) {
		note->text = text;
		note->applies = allocate(notes->job->nr_files, sizeof(bool));
		notes->count++;
	} else {
		free(text);
	}
	if (note < notes->list + notes->count)
		note->applies[file - notes->job->files] = true;
	else
		notes->nr_dropped++;
}

struct rank_list list_files(const struct job *job, const bool *applies)
{
	struct rank_list ranks = { 0 };

	for (int i = 0; i < job->nr_files; i++) {
		if (applies[i])
			list_ranks(&ranks, job->files[i].number, job->files[i].number);
	}
	return ranks;
}

void report_rank_notes(const struct rank_notes *notes, json_t *warnings)
{
	for (int i = 0; i < notes->count; i++) {
		struct rank_list ranks = list_files(notes->job, notes->list[i].applies);
		char *names = name_ranks(&ranks);

		json_array_append_new(warnings, json_sprintf("%s: %s", names, notes->list[i].text));
		free(names);
		free_rank_list(&ranks);
	}
	if (notes->nr_dropped)
		json_array_append_new(warnings,
				      json_sprintf("%lld more notes are in the files of the ranks",
						   notes->nr_dropped));
}

void free_rank_notes(struct rank_notes *notes)
{
	for (int i = 0; i < notes->count; i++) {
		free(notes->list[i].applies);
		free(notes->list[i].text);
	}
}
