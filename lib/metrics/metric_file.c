// SPDX-License-Identifier: BSD-3-Clause
/* Turning the JSON of a metric file into the structs of catalog.h. */
#include "metric_file.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/typed_text.h"
#include "expression.h"
#include "jansson.h"

#define MAX_FILE_SIZE (1 << 20)
/* jansson's JSON_ERROR_TEXT_LENGTH - 1 has the code of the error, and this one means ENOMEM. */
#define JANSSON_OUT_OF_MEMORY 1

typedef const struct jansson_value json;

struct allocation {
	struct allocation *next;
	max_align_t data[];
};

struct reader {
	struct jansson jansson;
	struct metric_file *file;
	int version;
	char place[48]; /* for messages, such as "metric 3" */
};

/* A key of an object whose value is text. */
struct text_key {
	const char *key, **text;
	bool is_required;
	int first_version; /* earlier versions ignore the key, as they do all unknown ones */
};

/* Returns zeroed memory that lives as long as the file, or NULL. */
static void *allocate(struct reader *reader, size_t size)
{
	struct allocation *allocation = calloc(1, sizeof(*allocation) + size);

	if (!allocation)
		return NULL;
	allocation->next = reader->file->allocations;
	reader->file->allocations = allocation;
	return allocation->data;
}

static int keep_text(struct reader *reader, const char *text, const char **kept)
{
	size_t size = strlen(text) + 1;
	char *copy = allocate(reader, size);

	*kept = copy ? memcpy(copy, text, size) : "";
	return copy ? PAPI_OK : papi_fail_nomem();
}

/* Returns NULL for a member that is absent or null, or that this version of the format lacks. */
static json *member_of(const struct reader *reader, json *object, const char *key,
		       int first_version)
{
	json *value = reader->jansson.object_get(object, key);

	return value && value->type != JANSSON_NULL && reader->version >= first_version ? value :
											  NULL;
}

static int fail_type(const struct reader *reader, const char *key, const char *type)
{
	return papi_failf(PAPI_EINVAL, "%s: \"%s\" must be %s", reader->place, key, type);
}

static int read_texts(struct reader *reader, json *object, const struct text_key *keys, int count)
{
	int err = PAPI_OK;

	for (const struct text_key *key = keys; key < keys + count; key++)
		*key->text = "";
	for (const struct text_key *key = keys; key < keys + count && !err; key++) {
		json *value = member_of(reader, object, key->key, key->first_version);

		if (value && value->type == JANSSON_STRING)
			err = keep_text(reader, reader->jansson.string_value(value), key->text);
		else if (value)
			err = fail_type(reader, key->key, "text in quotes");
		else if (key->is_required)
			err = papi_failf(PAPI_EINVAL, "%s needs \"%s\"", reader->place, key->key);
	}
	return err;
}

static int check_name(const char *name, const char *signs, const char *rule)
{
	const char *end = name;

	while (*end && (papi_is_word_character(*end) || strchr(signs, *end)))
		end++;
	return *name && !*end ? PAPI_OK : papi_failf(PAPI_EINVAL, "\"%s\": %s", name, rule);
}

static int check_metric_name(const char *name)
{
	return check_name(name, "-.", "a name has only letters, digits, '_', '-' and '.'");
}

/* A term becomes one assignment in a metric's formula, and so can have none of its own. */
static int check_formula(const char *owner, const char *text, bool is_term)
{
	struct expression *expression;
	int err = papi_expression_compile(text, &expression);

	if (!err && is_term && expression->nr_variables)
		err = papi_fail(PAPI_EINVAL, "only the formula of a metric can have assignments");
	if (!err && !is_term && !expression->nr_inputs)
		err = papi_fail(PAPI_EINVAL, "it has no event");
	free(expression);
	return err == PAPI_EINVAL ? papi_failf(err, "%s: %s", owner, papi_last_message()) : err;
}

static int read_metric(struct reader *reader, json *object, struct metric_definition *definition)
{
	PAPIX_metric_t *metric = &definition->metric;
	const struct text_key keys[] = {
		{ "name", &metric->name, true, 1 },
		{ "formula", &metric->formula, true, 1 },
		{ "unit", &metric->unit, false, 1 },
		{ "description", &metric->description, false, 1 },
		{ "advice", &metric->advice, false, 2 },
		{ "parent", &metric->parent, false, 2 },
		{ "sample", &metric->sample, false, 2 },
	};
	json *threshold = member_of(reader, object, "threshold", 2);
	json *optional = member_of(reader, object, "optional", 2);
	int err = read_texts(reader, object, keys, ARRAY_SIZE(keys));

	if (err)
		return err;
	if (threshold && threshold->type != JANSSON_INTEGER && threshold->type != JANSSON_REAL)
		return fail_type(reader, "threshold", "a number, without quotes");
	if (optional && optional->type != JANSSON_TRUE && optional->type != JANSSON_FALSE)
		return fail_type(reader, "optional", "true or false, without quotes");
	metric->group = reader->file->group.name;
	metric->threshold = reader->jansson.number_value(threshold);
	definition->optional = optional && optional->type == JANSSON_TRUE;
	return check_metric_name(metric->name) ?:
						 check_formula(metric->name, metric->formula, false);
}

static int check_parent(const struct metric_definition *metrics, const PAPIX_metric_t *child)
{
	const struct metric_definition *parent = metrics;

	if (!*child->parent)
		return PAPI_OK;
	while (&parent->metric != child && strcmp(parent->metric.name, child->parent) != 0)
		parent++;
	if (&parent->metric == child)
		return papi_failf(PAPI_EINVAL, "%s: its parent \"%s\" is no earlier metric",
				  child->name, child->parent);
	if (!*child->advice || !*parent->metric.advice)
		return papi_failf(PAPI_EINVAL, "%s and its parent both need \"advice\"",
				  child->name);
	return PAPI_OK;
}

static int read_metrics(struct reader *reader, json *array)
{
	size_t count = reader->jansson.array_size(array);
	struct metric_definition *metrics = allocate(reader, (count + 1) * sizeof(*metrics));
	int err = PAPI_OK;

	if (!metrics)
		return papi_fail_nomem();
	if (!count)
		return papi_fail(PAPI_EINVAL,
				 "it needs \"metrics\": [ ... ], with at least one metric");
	reader->file->group.metrics = metrics;
	for (size_t i = 0; i < count && !err; i++) {
		snprintf(reader->place, sizeof(reader->place), "metric %zu", i + 1);
		err = read_metric(reader, reader->jansson.array_get(array, i), &metrics[i]) ?:
			      check_parent(metrics, &metrics[i].metric);
	}
	return err;
}

/* The name becomes the event's label, for which only this form of an event has a place. */
static int check_event(const struct metric_pair *event)
{
	const char *slash = strchr(event->text, '/');

	if (!slash || !strchr(slash + 1, '/'))
		return papi_failf(
			PAPI_EINVAL,
			"%s: an encoding has the form pmu/term=value/; put any other event in \"terms\"",
			event->name);
	return check_metric_name(event->name);
}

static int check_term(const struct metric_pair *term)
{
	if (*term->name >= '0' && *term->name <= '9')
		return papi_failf(PAPI_EINVAL, "\"%s\": a term cannot begin with a digit",
				  term->name);
	return check_name(term->name, "", "the name of a term has only letters, digits and '_'") ?:
		       check_formula(term->name, term->text, true);
}

static int check_sample(const struct metric_pair *sample)
{
	return check_metric_name(sample->name);
}

static int read_pairs(struct reader *reader, json *block, const char *key,
		      int (*check)(const struct metric_pair *pair),
		      const struct metric_pair **pairs)
{
	const struct jansson *jansson = &reader->jansson;
	json *object = member_of(reader, block, key, 2);
	struct metric_pair *pair;
	int err = PAPI_OK;

	if (!object)
		return PAPI_OK;
	if (object->type != JANSSON_OBJECT)
		return fail_type(reader, key, "{ \"NAME\": \"TEXT\", ... }");
	*pairs = pair = allocate(reader, (jansson->object_size(object) + 1) * sizeof(*pair));
	if (!pair)
		return papi_fail_nomem();
	for (void *at = jansson->object_iter(object); at && !err;
	     at = jansson->object_iter_next(object, at), pair++) {
		const struct text_key text = { jansson->object_iter_key(at), &pair->text, true, 2 };

		err = keep_text(reader, text.key, &pair->name) ?:
								 read_texts(reader, object, &text, 1);
		err = err ?: check(pair);
	}
	return err;
}

static int read_block(struct reader *reader, json *object, struct metric_cpus *block)
{
	const struct text_key keys[] = {
		{ "ids", &block->ids, true, 2 },
		{ "when", &block->when, false, 2 },
	};
	int err = read_texts(reader, object, keys, ARRAY_SIZE(keys));

	if (!err && *block->when)
		err = check_formula(reader->place, block->when, true);
	err = err ?: read_pairs(reader, object, "events", check_event, &block->events);
	err = err ?: read_pairs(reader, object, "terms", check_term, &block->terms);
	return err ?: read_pairs(reader, object, "samples", check_sample, &block->samples);
}

static int read_blocks(struct reader *reader, json *array)
{
	size_t count = reader->jansson.array_size(array);
	struct metric_cpus *blocks = allocate(reader, (count + 1) * sizeof(*blocks));
	int err = PAPI_OK;

	if (!blocks)
		return papi_fail_nomem();
	if (array && array->type != JANSSON_ARRAY)
		return papi_fail(PAPI_EINVAL, "\"cpus\" must be a list, [ { ... }, ... ]");
	reader->file->group.cpus = blocks;
	for (size_t i = 0; i < count && !err; i++) {
		snprintf(reader->place, sizeof(reader->place), "item %zu of \"cpus\"", i + 1);
		err = read_block(reader, reader->jansson.array_get(array, i), &blocks[i]);
	}
	return err;
}

static int read_document(struct reader *reader, json *document)
{
	json *version = reader->jansson.object_get(document, "version");
	double number = reader->jansson.number_value(version);

	if (number != 1 && number != 2)
		return papi_failf(PAPI_EINVAL, "it needs \"version\": 1 or 2, %s",
				  version && version->type == JANSSON_STRING ?
					  "without quotes" :
					  "the only versions that this library reads");
	reader->version = (int)number;
	return read_metrics(reader, member_of(reader, document, "metrics", 1)) ?:
		       read_blocks(reader, member_of(reader, document, "cpus", 2));
}

static int read_json(struct reader *reader, const char *text, size_t size)
{
	size_t mark = strlen(BYTE_ORDER_MARK),
	       skip = strncmp(text, BYTE_ORDER_MARK, mark) ? 0 : mark;
	struct jansson_error error = { 0 };
	struct jansson_value *document;
	int err = papi_jansson_open(&reader->jansson);

	if (err)
		return err;
	document =
		reader->jansson.loadb(text + skip, size - skip, JANSSON_REJECT_DUPLICATES, &error);
	if (document) {
		err = read_document(reader, document);
		reader->jansson.delete(document);
	} else if (error.text[sizeof(error.text) - 1] == JANSSON_OUT_OF_MEMORY) {
		err = papi_fail_nomem();
	} else {
		err = papi_failf(PAPI_EINVAL, "line %d: %s", error.line, error.text);
	}
	papi_jansson_close(&reader->jansson);
	return err;
}

int papi_metric_file_parse(const char *text, size_t size, const char *group,
			   struct metric_file **file)
{
	struct reader reader = { 0 };
	int err;

	*file = NULL;
	if (memchr(text, '\0', size))
		return papi_fail(PAPI_EINVAL, "it is not text in UTF-8");
	reader.file = calloc(1, sizeof(*reader.file));
	if (!reader.file)
		return papi_fail_nomem();
	err = keep_text(&reader, group, &reader.file->group.name) ?: read_json(&reader, text, size);
	if (err)
		papi_metric_file_free(reader.file);
	else
		*file = reader.file;
	return err;
}

/* Returns the number of bytes, of which @text has room for @size, or -1. */
static ssize_t read_whole(const char *path, char *text, size_t size)
{
	/* O_NONBLOCK: a named pipe in the folder must not hang the program. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), error;
	ssize_t length = 0, more = fd < 0 ? -1 : 1;

	while (more > 0) {
		more = TEMP_FAILURE_RETRY(read(fd, text + length, size - length));
		length += more;
	}
	error = errno;
	if (fd >= 0)
		close(fd);
	errno = error;
	return more < 0 ? -1 : length;
}

int papi_metric_file_read(const char *path, const char *group, struct metric_file **file)
{
	char *text = malloc(MAX_FILE_SIZE + 1);
	ssize_t size = text ? read_whole(path, text, MAX_FILE_SIZE + 1) : -1;
	int err;

	*file = NULL;
	if (size < 0) {
		err = papi_fail_if_transient(errno) ?: papi_failf(PAPI_EINVAL, "%m");
	} else if (size > MAX_FILE_SIZE) {
		err = papi_fail(PAPI_EINVAL, "it is larger than 1 MiB");
	} else {
		text[size] = '\0';
		err = papi_metric_file_parse(text, size, group, file);
	}
	free(text);
	return err;
}

void papi_metric_file_free(struct metric_file *file)
{
	while (file->allocations) {
		struct allocation *allocation = file->allocations;

		file->allocations = allocation->next;
		free(allocation);
	}
	free(file);
}
