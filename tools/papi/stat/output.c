// SPDX-License-Identifier: BSD-3-Clause
/* Writing the documents of papi stat to a stream, a file or a run directory. */
#include <errno.h>
#include <fcntl.h>

#include "document.h"
#include "journal.h"
#include "output.h"
#include "print.h"
#include "rank_messages.h"
#include "result.h"
#include "rows.h"
#include "streams.h"
#include "table.h"

/* The journal of a command that has not started yet. */
static const struct run_file *unused_journal;

static bool is_parallel(void)
{
	return papi_launch_is_parallel(this_launch());
}

static bool has_directory(const struct stat_output *output)
{
	return output->destination.kind == DESTINATION_RUN_DIRECTORY;
}

/* Does the output go to a stream that other ranks, or the command, may write to as well? */
static bool is_shared(const struct stat_output *output)
{
	return output->destination.kind == DESTINATION_NONE ||
	       output->destination.kind == DESTINATION_STDOUT || output->file.is_direct;
}

/* Any other text on its stream would make JSON or CSV unreadable, so it has the notes itself. */
static bool owns_stderr(const struct stat_output *output)
{
	return output->destination.kind == DESTINATION_NONE && output->format != FORMAT_TEXT;
}

static FILE *shared_stream(const struct stat_output *output)
{
	return output->file.stream				    ?:
		       output->destination.kind == DESTINATION_NONE ? stderr :
								      stdout;
}

static void print_document(FILE *stream, struct stat_output *output, json_t *document)
{
	const json_t *notes = json_object_get(document, "notes");
	size_t first_note = output->has_intervals ? output->nr_notes_written : 0;

	if (output->format == FORMAT_JSON) {
		bool is_series = output->has_intervals || (is_parallel() && is_shared(output));

		(is_series ? print_json_line : print_json)(stream, document);
	} else if (output->format == FORMAT_CSV) {
		if (!output->has_header)
			print_stat_header(stream);
		output->has_header |= output->has_intervals;
		print_stat_rows(stream, document, NULL, NULL);
		if (owns_stderr(output))
			print_note_rows(stream, document, first_note);
	} else {
		(output->has_intervals ? print_stat_interval : print_stat_summary)(stream,
										   document);
		if (!output->has_intervals && output->destination.kind == DESTINATION_FILE)
			print_stat_notes(stream, notes, 0);
	}
	output->nr_notes_written = json_array_size(notes);
}

/* Returns false, with errno set, on failure. */
static bool print_to_shared_stream(FILE *stream, struct stat_output *output, json_t *document)
{
	char *text = NULL;
	size_t size;
	FILE *collector = is_parallel() ? open_memstream(&text, &size) : NULL;
	bool is_written;

	print_document(collector ?: stream, output, document);
	is_written = collector ? !fclose(collector) && print_at_once(stream, text) :
				 !fflush(stream) && !ferror(stream);
	free(text);
	return is_written;
}

static void print_as_text(const struct stat_output *output, json_t *document)
{
	struct stat_output text = { .has_intervals = json_object_get(document, "time") };

	if (!owns_stderr(output))
		print_to_shared_stream(stderr, &text, document);
}

static void note_failure(struct stat_output *output)
{
	const char *name = output->destination.path ?: "the results";

	if (output->destination.kind == DESTINATION_STDOUT) {
		name = "standard output";
		clearerr(stdout);
	}
	if (!output->has_failed)
		warn_of_rank("cannot write %s: %s", name, strerror(errno));
	output->has_failed = true;
}

static void print_unsaved(struct stat_output *output, json_t *document)
{
	note_failure(output);
	if (output->destination.kind != DESTINATION_NONE)
		print_as_text(output, document);
	if (!json_object_get(document, "command"))
		exit(EXIT_FAILURE);
}

static bool open_destination(struct stat_output *output, struct replacement *file)
{
	bool is_open = open_replacement(file, AT_FDCWD, output->destination.path);

	file->keeper = output->destination.keeps_earlier ? &output->keeper : NULL;
	return is_open;
}

static bool replace_file(struct stat_output *output, json_t *document)
{
	struct replacement file;

	if (!open_destination(output, &file))
		return false;
	print_document(file.stream, output, document);
	return finish_replacement(&file);
}

static bool write_document(struct stat_output *output, json_t *document)
{
	if (is_shared(output))
		return print_to_shared_stream(shared_stream(output), output, document);
	if (!output->has_intervals)
		return replace_file(output, document);
	print_document(output->file.stream, output, document);
	return publish_replacement(&output->file);
}

static void remove_unused_journal(void)
{
	if (unused_journal)
		unlinkat(unused_journal->directory, unused_journal->name, 0);
}

static void mark_running(json_t *document)
{
	json_object_set_new(document, "running", json_true());
}

static void mark_checkpoint(json_t *document)
{
	mark_running(document);
	json_object_set_new(document, "cut_short", json_true());
}

static bool open_run_directory(struct stat_output *output, json_t *first)
{
	static const char *const suffixes[] = {
		[FORMAT_TEXT] = "txt", [FORMAT_JSON] = "json", [FORMAT_CSV] = "csv"
	};
	char name[48];

	mark_checkpoint(first);
	open_stat_journal(&output->journal, &output->destination, first);
	unused_journal = &output->journal;
	atexit(remove_unused_journal);
	snprintf(name, sizeof(name), "intervals_%06ld.%s", output->journal.number,
		 suffixes[output->format]);
	return !output->has_intervals ||
	       open_replacement(&output->file, output->journal.directory, name);
}

static bool open_file(struct stat_output *output)
{
	if (!open_destination(output, &output->file))
		return false;
	return output->file.is_direct || output->has_intervals || close_replacement(&output->file);
}

/* A launcher passes on the output of the ranks in any order, so no rank can write the header. */
void check_stat_output(const struct stat_output *output)
{
	const struct destination *destination = &output->destination;

	if (output->format != FORMAT_CSV || !is_parallel() || destination->names_rank)
		return;
	if (destination->kind == DESTINATION_STDOUT ||
	    (destination->kind == DESTINATION_FILE && is_written_directly(destination->path)))
		usage_error(
			"several ranks cannot write CSV to one stream, because the header would not come first; leave out -o and then run \"papi report --csv\", or give each rank a file with -o counts.%%r.csv");
}

void open_stat_output(struct stat_output *output, json_t *first)
{
	if (has_directory(output) ?
		    !open_run_directory(output, first) :
		    output->destination.kind == DESTINATION_FILE && !open_file(output))
		err(EXIT_FAILURE, "cannot write %s", output->destination.path);
	output->is_open = true;
	/* Until the command starts, hold_messages() keeps other ranks from repeating the notes. */
	if (!owns_stderr(output))
		print_stat_notes(stderr, json_object_get(first, "notes"), 0);
	output->nr_notes_told = json_array_size(json_object_get(first, "notes"));
	json_decref(first);
}

void begin_stat_output(struct stat_output *output)
{
	unused_journal = NULL;
	release_messages();
	/*
	 * A reader may wait for the file of intervals. An earlier file stays until the first one. So
	 * does a name that other programs may share, because they would replace an empty file.
	 */
	if (output->has_intervals && output->destination.kind == DESTINATION_FILE &&
	    !output->destination.keeps_earlier && access(output->destination.path, F_OK))
		publish_replacement(&output->file);
}

const char *stat_run_id(const struct stat_output *output)
{
	return *output->journal.run ? output->journal.run : output->destination.run;
}

/*
 * Print the new notes on standard error. In a run directory they wait for papi report, which merges
 * those that the ranks have in common.
 */
static void tell_notes(struct stat_output *output, const json_t *document)
{
	const json_t *notes = json_object_get(document, "notes");
	size_t first = output->nr_notes_told;

	output->nr_notes_told = json_array_size(notes);
	if (owns_stderr(output) || (is_parallel() && has_directory(output)))
		return;
	if (!is_parallel())
		print_stat_notes(stderr, notes, first);
	for (size_t i = first; is_parallel() && i < json_array_size(notes); i++)
		warn_of_rank("%s", json_string_value(json_array_get(notes, i)));
}

bool takes_checkpoints(const struct stat_output *output)
{
	return has_directory(output) || (!is_shared(output) && !output->has_intervals);
}

/* Returns a new reference to the document that has all counts up to the end of @document. */
static json_t *total_up_to(const struct stat_output *output, json_t *document)
{
	return output->has_intervals ? add_stat_interval(output->sum, document) :
				       json_incref(document);
}

bool save_stat_checkpoint(struct stat_output *output, json_t *document)
{
	json_t *total = total_up_to(output, document);
	bool is_saved;

	mark_checkpoint(total);
	is_saved = has_directory(output) ? add_to_stat_journal(&output->journal, total) :
					   replace_file(output, total);
	if (!is_saved)
		note_failure(output);
	json_decref(total);
	json_decref(document);
	return is_saved;
}

void print_stat_checkpoint(const struct stat_output *output, json_t *document)
{
	mark_checkpoint(document);
	print_as_text(output, document);
	json_decref(document);
}

static void write_interval(struct stat_output *output, json_t *document)
{
	if (!write_document(output, document))
		print_unsaved(output, document);
	if (has_directory(output)) {
		json_t *sum = total_up_to(output, document);

		json_decref(output->sum);
		output->sum = sum;
	}
}

void write_stat_interval(struct stat_output *output, json_t *document)
{
	mark_running(document);
	tell_notes(output, document);
	write_interval(output, document);
	json_decref(document);
}

void tell_stat_directory(struct stat_output *output)
{
	const char *path = output->destination.path;

	if (has_directory(output) && !output->told_directory)
		warn_once("the counts are in %s; to see them, run: papi report %s%s", path,
			  output->format == FORMAT_CSV ? "--csv " : "", path);
	output->told_directory = true;
}

void finish_stat_output(struct stat_output *output, json_t *document)
{
	tell_notes(output, document);
	/* A checkpoint that failed does not matter once the whole result is saved. */
	output->has_failed &= output->has_intervals;
	if (output->has_intervals)
		write_interval(output, document);
	if (has_directory(output) ?
		    !finish_stat_journal(&output->journal, output->sum ?: document) :
		    !output->has_intervals && !write_document(output, document))
		print_unsaved(output, output->sum ?: document);
	else
		tell_stat_directory(output);
	if (output->file.stream && !close_replacement(&output->file))
		note_failure(output);
	if (output->keeper.kept_path)
		warn_once("the earlier %s is kept as %s", output->destination.path,
			  output->keeper.kept_path);
	free(output->keeper.kept_path);
	json_decref(output->sum);
	json_decref(document);
}
