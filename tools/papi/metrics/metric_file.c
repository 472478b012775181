// SPDX-License-Identifier: BSD-3-Clause
/* Finding, parsing and validating the files that define metrics. */
#include <dirent.h>
#include <fnmatch.h>
#include <unistd.h>

#include "formula.h"
#include "metric.h"
#include "metric_file.h"
#include "text.h"
#include "tool.h"

#define FORMAT_VERSION 1
#define SUFFIX ".json"
#define MAX_FILE_SIZE (1 << 20)
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."

static const struct metric *metrics, **end_of_metrics = &metrics;
/* Maps the name of each loaded group to its JSON document, which owns the metrics' strings. */
static json_t *groups;

static void report(const char *path, char *problem)
{
	warn_text("warning: %s is skipped: %s", path, problem);
	free(problem);
}

static double note_input(const char *name, void *inputs)
{
	if (strcmp(name, ELAPSED_TIME) != 0)
		json_array_append_new(inputs, json_string(name));
	return 1;
}

/* read_texts(), parse_metric() and parse_group() return NULL, or an error as a new string. */
static char *read_texts(const json_t *definition, size_t index, struct metric *metric)
{
	const struct {
		const char *key, **text;
		bool required;
	} fields[] = {
		{ "name", &metric->name, true },
		{ "formula", &metric->formula, true },
		{ "unit", &metric->unit, false },
		{ "description", &metric->description, false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		const json_t *value = json_object_get(definition, fields[i].key);

		*fields[i].text = json_string_value(value) ?: "";
		if (json_is_string(value))
			continue;
		if (value && !json_is_null(value))
			return format_text("metric %zu: \"%s\" must be text in quotes", index + 1,
					   fields[i].key);
		if (fields[i].required)
			return format_text("metric %zu needs \"%s\"", index + 1, fields[i].key);
	}
	return NULL;
}

static char *parse_metric(json_t *definition, size_t index, struct metric *metric)
{
	const char *problem;
	char *unreadable;
	double value;

	*metric = (struct metric){ .inputs = json_array() };
	unreadable = read_texts(definition, index, metric);
	if (unreadable)
		return unreadable;
	if (!*metric->name || metric->name[strspn(metric->name, NAME_CHARACTERS)])
		return format_text("\"%s\": a name has only letters, digits, '_', '-' and '.'",
				   metric->name);
	problem = evaluate_formula(metric->formula, note_input, metric->inputs, &value);
	if (!problem && !json_array_size(metric->inputs))
		problem = "it has no event";
	return problem ? format_text("the formula of %s: %s", metric->name, problem) : NULL;
}

static char *parse_group(const char *group, json_t *document)
{
	const json_t *version = json_object_get(document, "version");
	const json_t *definitions = json_object_get(document, "metrics");
	size_t count = json_array_size(definitions), parsed = 0;
	struct metric *list;
	char *problem = NULL;

	if (json_number_value(version) != FORMAT_VERSION)
		return format_text("it needs \"version\": %d, %s", FORMAT_VERSION,
				   json_is_string(version) ?
					   "without quotes" :
					   "the only version that this papi reads");
	if (!count)
		return format_text("it needs \"metrics\": [ ... ], with at least one metric");
	list = allocate(count, sizeof(*list));
	for (; parsed < count && !problem; parsed++)
		problem = parse_metric(json_array_get(definitions, parsed), parsed, &list[parsed]);
	if (problem) {
		while (parsed)
			json_decref(list[--parsed].inputs);
		free(list);
		return problem;
	}

	json_object_set_nocheck(groups, group, document);
	group = json_object_iter_key(json_object_iter_at(groups, group));
	for (size_t i = 0; i < count; i++) {
		list[i].group = group;
		*end_of_metrics = &list[i];
		end_of_metrics = &list[i].next;
	}
	return NULL;
}

static char *group_of_file(const char *path)
{
	const char *name = strrchr(path, '/') + 1;

	return format_text("%.*s", (int)(strlen(name) - strlen(SUFFIX)), name);
}

/* A file is ignored if an earlier file has defined its group, so users can replace a group. */
static void load_text(const char *path, const char *text, size_t size)
{
	char *group = group_of_file(path);
	size_t skipped = byte_order_mark_length(text);
	json_error_t error;
	json_t *document =
		json_loadb(text + skipped, size - skipped, JSON_REJECT_DUPLICATES, &error);
	char *problem = NULL;

	if (memchr(text, '\0', size))
		problem = format_text("it is not text in UTF-8");
	else if (!document)
		problem = format_text("line %d: %s", error.line, error.text);
	else if (!json_object_get(groups, group))
		problem = parse_group(group, document);
	if (problem)
		report(path, problem);
	json_decref(document);
	free(group);
}

static void load_file(const char *path)
{
	char *text = allocate(MAX_FILE_SIZE + 1, 1);
	FILE *file = fopen(path, "re");
	size_t size = file ? fread(text, 1, MAX_FILE_SIZE + 1, file) : 0;

	if (!file || ferror(file))
		report(path, format_text("%m"));
	else if (size > MAX_FILE_SIZE)
		report(path, format_text("it is larger than 1 MiB"));
	else
		load_text(path, text, size);
	if (file)
		fclose(file);
	free(text);
}

/* Hidden files and editors' backups are not meant to be read, so skipping them needs no warning. */
static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.' && fnmatch("*~", entry->d_name, 0);
}

/* @own_files maps each group that this folder has defined so far to the path of its file. */
static void load_entry(const char *path, json_t *own_files)
{
	const char *earlier;
	char *group;

	if (fnmatch("*" SUFFIX, path, FNM_CASEFOLD)) {
		report(path, format_text("its name does not end in " SUFFIX));
		return;
	}
	group = group_of_file(path);
	earlier = json_string_value(json_object_get(own_files, group));
	if (earlier) {
		report(path, format_text("%s is a file of the same group", earlier));
	} else {
		json_object_set_new_nocheck(own_files, group, json_string_nocheck(path));
		load_file(path);
	}
	free(group);
}

/* A folder that does not exist gets a warning only if it is @expected. */
static void load_folder(const char *folder, bool expected)
{
	struct dirent **entries = NULL;
	json_t *own_files = json_object();
	int count = scandir(folder, &entries, is_visible, alphasort);

	if (count < 0 && (expected || !access(folder, F_OK)))
		report(folder, format_text("%m"));
	for (int i = 0; i < count; i++) {
		char *path = format_text("%s/%s", folder, entries[i]->d_name);

		load_entry(path, own_files);
		free(path);
		free(entries[i]);
	}
	free(entries);
	json_decref(own_files);
}

static void load_users_folder(void)
{
	const char *config = getenv("XDG_CONFIG_HOME") ?: "";
	char *folder = *config ? format_text("%s/papi/metrics", config) :
				 format_text("%s/.config/papi/metrics", getenv("HOME") ?: "");

	load_folder(folder, false);
	free(folder);
}

const struct metric *first_metric(void)
{
	const char *chosen = getenv("PAPI_METRIC_DIR");

	if (groups)
		return metrics;
	groups = json_object();
	if (chosen && *chosen)
		load_folder(chosen, true);
	load_users_folder();
	load_folder(SITE_METRIC_DIR, false);
	for (const struct embedded_file *file = built_in_metrics; file->path; file++)
		load_text(file->path, file->text, strlen(file->text));
	return metrics;
}
