// SPDX-License-Identifier: BSD-3-Clause
/*
 * Writing and reading the result files of cat_collect. The rows of numbers are laid out as upstream
 * PAPI's are. kpapi adds a trailer: one comment line with a JSON description of the loops. The
 * trailer comes last so that it shifts no row, and so that a truncated file can be recognised by
 * its absence.
 */
#include <errno.h>
#include <math.h>

#include "document.h"
#include "lines.h"
#include "output.h"
#include "replace.h"
#include "response.h"
#include "table.h"

#define TRAILER "# kpapi-cat "
#define VERSION 1
#define DIGITS 10
/* Larger than any real count, yet small enough that sums of squares cannot overflow. */
#define MAX_VALUE 1e30

#define DAMAGED_TRAILER "the last line, which describes the benchmark loops, is damaged"

static void write_rows(FILE *file, const struct response *response)
{
	const struct benchmark *benchmark = response->benchmark;
	const double *value = response->values;

	for (int i = 0; i < response->nr_points; i++) {
		if (benchmark->size_name && starts_series(response, i))
			fprintf(file, "# %s: %s, count per %s\n", response->points[i].series,
				benchmark->size_name, benchmark->unit);
		if (benchmark->size_name)
			fprintf(file, "%lld ", response->points[i].size);
		for (int left = response->threads; left--;)
			fprintf(file, "%.*g%c", DIGITS, *value++, left ? ' ' : '\n');
	}
}

static json_t *describe(const struct response *response)
{
	json_t *caches = json_array(), *loops = json_array();

	for (int level = 0; level < NR_CACHE_LEVELS; level++)
		json_array_append_new(caches, json_integer(response->caches[level]));
	for (int i = 0; i < response->nr_points; i++) {
		const struct point *point = &response->points[i];
		json_t *known = json_object();

		for (int quantity = 0; quantity < NR_QUANTITIES; quantity++)
			if (point->known[quantity] != 0)
				json_object_set_new(known, quantity_name(quantity),
						    json_number(point->known[quantity]));
		json_array_append_new(
			loops, json_pack("{ss so}", "series", point->series, "known", known));
	}
	return json_pack("{si so ss si so si so}", "version", VERSION, "event",
			 json_text(response->event), "benchmark", response->benchmark->name,
			 "threads", response->threads, "caches", caches, "sve_bits",
			 response->sve_bits, "kernels", loops);
}

void write_response(const struct response *response, const char *directory)
{
	json_t *description = describe(response);
	char *path = event_path(directory, response->event, response->benchmark->suffix);
	FILE *file = start_replacing(path);

	if (!description)
		errx(EXIT_FAILURE, "no memory to describe the benchmark loops");
	write_rows(file, response);
	fputs(TRAILER, file);
	json_dumpf(description, file, JSON_COMPACT | JSON_REAL_PRECISION(DIGITS));
	fputc('\n', file);
	finish_replacing(file);
	free(path);
	json_decref(description);
}

static bool read_point(struct point *point, json_t *loop)
{
	const char *series, *name;
	json_t *known, *value;

	if (json_unpack(loop, "{ss so}", "series", &series, "known", &known) ||
	    !json_is_object(known))
		return false;
	snprintf(point->series, SERIES_SIZE, "%s", series);
	json_object_foreach(known, name, value) {
		int quantity = find_quantity(name);

		if (!json_is_null(value) &&
		    (!json_is_number(value) || fabs(json_number_value(value)) > MAX_VALUE))
			return false;
		if (quantity >= 0)
			point->known[quantity] =
				json_is_null(value) ? NAN : json_number_value(value);
	}
	return true;
}

static const char *read_description(struct response *response, json_t *description)
{
	const char *event, *name;
	json_t *caches, *loops;
	int benchmark;

	if (integer_in(description, "version") > VERSION)
		return "a newer version of cat_collect wrote this file";
	if (json_unpack(description, "{ss ss si so si so}", "event", &event, "benchmark", &name,
			"threads", &response->threads, "caches", &caches, "sve_bits",
			&response->sve_bits, "kernels", &loops))
		return DAMAGED_TRAILER;
	benchmark = find_benchmark(name);
	if (benchmark < 0 || response->threads < 1 || !json_array_size(loops))
		return DAMAGED_TRAILER;

	response->event = format_text("%s", event);
	response->benchmark = benchmarks[benchmark];
	for (int level = 0; level < NR_CACHE_LEVELS; level++)
		response->caches[level] = json_integer_value(json_array_get(caches, level));
	response->nr_points = json_array_size(loops);
	response->points = allocate(response->nr_points, sizeof(*response->points));
	for (int i = 0; i < response->nr_points; i++)
		if (!read_point(&response->points[i], json_array_get(loops, i)))
			return DAMAGED_TRAILER;
	return NULL;
}

/* The numbers read from a file, row after row. */
struct table {
	double *numbers;
	size_t count, rows, columns;
};

static bool read_row(struct table *table, char *line)
{
	size_t first = table->count;
	char *end;

	for (; *line; line = end) {
		double number = strtod(line, &end);

		if (end == line || !strchr(" \t", *end) || !(fabs(number) <= MAX_VALUE))
			return false;
		table->numbers = grow_array(table->numbers, table->count, sizeof(double));
		table->numbers[table->count++] = number;
	}
	if (!table->rows++)
		table->columns = table->count;
	return table->count - first == table->columns;
}

static const char *take_rows(struct response *response, const struct table *table)
{
	size_t sized = !!response->benchmark->size_name, threads = response->threads;

	if (table->rows != (size_t)response->nr_points || table->columns != sized + threads)
		return "the number of rows or columns differs from what the last line describes";
	response->values = allocate(table->rows, threads * sizeof(double));
	for (size_t i = 0; i < table->rows; i++) {
		const double *row = &table->numbers[i * table->columns];

		if (sized && (row[0] < 1 || row[0] > 0x1p62))
			return "a size in the first column is out of range";
		response->points[i].size = sized ? (long long)row[0] : 0;
		memcpy(&response->values[i * threads], row + sized, threads * sizeof(double));
	}
	return NULL;
}

static const char *read_lines(FILE *file, struct table *table, json_t **description)
{
	static char bad_row[64];
	const char *problem = NULL;
	char *buffer = NULL;
	size_t capacity = 0;

	for (int number = 1; !problem && getline(&buffer, &capacity, file) >= 0; number++) {
		char *line = trim(buffer);

		if (!*description && !strncmp(line, TRAILER, strlen(TRAILER))) {
			*description = json_loads(line + strlen(TRAILER), 0, NULL);
			problem = *description ? NULL : DAMAGED_TRAILER;
		} else if (*line && *line != '#' && !read_row(table, line)) {
			snprintf(bad_row, sizeof(bad_row), "line %d is not a valid row of numbers",
				 number);
			problem = bad_row;
		}
	}
	if (ferror(file))
		problem = strerror(errno);
	free(buffer);
	if (!problem && !*description)
		return "the final \"# kpapi-cat\" line is missing: the file was cut short, or does not come from kpapi's cat_collect";
	return problem;
}

const char *read_response(struct response *response, const char *path)
{
	FILE *file = fopen(path, "re");
	json_t *description = NULL;
	struct table table = { 0 };
	const char *problem;

	*response = (struct response){ 0 };
	if (!file)
		return strerror(errno);
	problem = read_lines(file, &table, &description);
	fclose(file);
	if (!problem)
		problem = read_description(response, description);
	if (!problem)
		problem = take_rows(response, &table);
	if (problem)
		free_response(response);
	json_decref(description);
	free(table.numbers);
	return problem;
}
