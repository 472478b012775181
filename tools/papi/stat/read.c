// SPDX-License-Identifier: BSD-3-Clause
/* Parsing and checking a stored result of papi stat. */
#include <ctype.h>
#include <errno.h>

#include "document.h"
#include "read.h"
#include "result.h"
#include "spool.h"
#include "text.h"
#include "tool.h"

#define NEWEST_VERSION 1

static bool has_named_rows(const json_t *object, const char *table)
{
	const json_t *rows = json_object_get(object, table), *row;
	size_t i;

	json_array_foreach(rows, i, row) {
		if (!text_in(row, "name"))
			return false;
	}
	return json_is_array(rows);
}

static bool has_tables(const json_t *object)
{
	return has_named_rows(object, "events") && has_named_rows(object, "metrics");
}

static bool is_well_formed(const json_t *document)
{
	const json_t *item;
	size_t i;

	json_array_foreach(json_object_get(document, "parts"), i, item) {
		if (!has_tables(item))
			return false;
	}
	json_array_foreach(json_object_get(document, "notes"), i, item) {
		if (!json_is_string(item))
			return false;
	}
	return text_in(document, "target") && has_tables(document) &&
	       json_is_number(json_object_get(document, "seconds"));
}

/* Takes the reference to @document, which is NULL if jansson has set @problem. */
static json_t *check_document(json_t *document, const json_error_t *problem, char **error)
{
	if (!document)
		*error = format_text("it is not valid JSON: %s", problem->text);
	else if (integer_in(document, "version") > NEWEST_VERSION)
		*error = format_text("it has the format %lld, which needs a newer papi",
				     integer_in(document, "version"));
	else if (json_object_get(document, "functions") || json_object_get(document, "regions"))
		*error = format_text(
			"it is the output of papi report --json, which only papi diff reads");
	else if (!is_well_formed(document))
		*error = format_text("it is not a result of papi stat");
	else if (json_object_get(document, "slowest"))
		*error = format_text("it is the report of a run; name the run's directory instead");
	else
		return document;
	json_decref(document);
	return NULL;
}

static json_t *read_journal(FILE *stream, char **error)
{
	char *line = NULL, *last = NULL;
	json_error_t problem;
	json_t *document;
	ssize_t length;
	size_t size;

	while ((length = getline(&line, &size, stream)) > 0 && line[length - 1] == '\n') {
		free(last);
		last = line;
		line = NULL;
	}
	document = json_loads(last ?: "", 0, &problem);
	free(last);
	free(line);
	return check_document(document, &problem, error);
}

/* Skip white space, and the byte-order mark that an editor may add. Returns false at the end. */
static bool has_more(FILE *stream)
{
	int byte;

	while ((byte = getc(stream)) != EOF &&
	       (isspace(byte) || (byte && strchr("\xef\xbb\xbf", byte))))
		;
	return byte != EOF && ungetc(byte, stream) != EOF;
}

/* Is @next the interval after @sum, of the same rank? Takes the references to both. */
static json_t *add_next_interval(json_t *sum, json_t *next, char **error)
{
	bool follows = json_object_get(next, "time") &&
		       (!sum || json_equal(json_object_get(sum, "kpapi") ?: json_null(),
					   json_object_get(next, "kpapi") ?: json_null()));
	json_t *longer = follows ? add_stat_interval(sum, next) : NULL;

	if (!longer)
		*error = format_text(
			"it holds several results; behind a launcher, give papi stat no -o, or a directory");
	json_decref(sum);
	json_decref(next);
	return longer;
}

static json_t *read_documents(FILE *stream, char **error)
{
	json_t *result = NULL;

	do {
		json_error_t problem;
		json_t *next = json_loadf(stream, JSON_DISABLE_EOF_CHECK, &problem);

		/* papi stat was killed while it wrote an interval. */
		if (!next && feof(stream) && json_object_get(result, "running"))
			break;
		next = check_document(next, &problem, error);
		if (!next) {
			json_decref(result);
			return NULL;
		}
		result = result || json_object_get(next, "time") ?
				 add_next_interval(result, next, error) :
				 next;
	} while (result && has_more(stream));
	if (json_object_get(result, "running"))
		json_object_set_new(result, "cut_short", json_true());
	return result;
}

json_t *read_stat_file(const struct job_file *file, char **error)
{
	FILE *stream = fopen(readable_path(file->path), "re");
	json_t *result = NULL;

	*error = NULL;
	if (!stream || !has_more(stream))
		*error =
			format_text("%s", stream && feof(stream) ? "it is empty" : strerror(errno));
	else
		result = (file->is_journal ? read_journal : read_documents)(stream, error);
	if (stream)
		fclose(stream);
	return result;
}
