// SPDX-License-Identifier: BSD-3-Clause
/*
 * Prometheus's text format, version 0.0.4. The names of the series are fixed, and every name that a
 * site or a user chooses is the value of a label. All lines of a family must follow each other.
 */
#include <math.h>

#include "export.h"

static const struct fact_description families[NR_FAMILIES] = {
	[FAMILY_EVENTS] = { "events", "Events that were counted; never scaled up.", true },
	[FAMILY_BYTES] = { "bytes", "Bytes that were counted; never scaled up.", true },
	[FAMILY_JOULES] = { "joules", "Energy that was counted; never scaled up.", true },
	[FAMILY_SECONDS] = { "seconds", "Time that an event has counted; never scaled up.", true },
	[FAMILY_PER_SECOND] = { "per_second", "A rate in the last interval.", false },
	[FAMILY_BYTES_PER_SECOND] = { "bytes_per_second", "A bandwidth in the last interval.",
				      false },
	[FAMILY_WATTS] = { "watts", "Power in the last interval.", false },
	[FAMILY_RATIO] = { "ratio", "A share in the last interval.", false },
	[FAMILY_VALUE] = { "value", "Another metric or a level, in the last interval.", false },
};

static const struct fact_description coverage = {
	"coverage_ratio", "The share of the last interval that was counted; 0 means blind.", false
};
static const struct fact_description missed = {
	"missed_seconds", "The time that a total lacks, weighted by the work of the CPUs.", true
};
static const struct fact_description info = { "info", "The job's user.", false };

/* The subjects of one kind. Each label is text such as name="value", or is empty. */
struct page {
	FILE *stream;
	const struct catalog *catalog;
	const struct subject *subjects;
	int nr_subjects;
	char **subject_labels, **quantity_labels;
	const struct fact_description *family; /* whose header has been printed last */
	char name[64]; /* of that family */
};

static char *make_label(const char *name, const char *value)
{
	char *text = as_exported_text(value);
	char *label = allocate(strlen(name) + 2 * strlen(text) + sizeof("=\"\""), 1);
	char *end = stpcpy(stpcpy(label, name), "=\"");

	for (const char *at = text; *at; *end++ = *at++) {
		if (*at == '"' || *at == '\\')
			*end++ = '\\';
	}
	*end = '"';
	free(text);
	return label;
}

static char *label_quantity(const struct quantity *quantity)
{
	char *name = make_label("name", quantity->name), *unit, *both;

	if (quantity->unit.is_implied || !*quantity->unit.symbol)
		return name;
	unit = make_label("unit", quantity->unit.symbol);
	both = format_text("%s,%s", name, unit);
	free(name);
	free(unit);
	return both;
}

static char *label_subject(const struct subject *subject)
{
	if (!strcmp(subject->kind, "node"))
		return format_text("%s", "");
	/* Prometheus keeps the label "job" for itself. */
	return make_label(strcmp(subject->kind, "job") ? subject->kind : "job_id", subject->id);
}

static void print_header(FILE *stream, const char *name, const char *help, bool is_counter)
{
	fprintf(stream, "# HELP %s %s\n# TYPE %s %s\n", name, help, name,
		is_counter ? "counter" : "gauge");
}

/* This runs for each of up to 10,000 lines, and takes a third of the time that fprintf() would. */
static void print_series(FILE *stream, const char *name, const char *first, const char *second)
{
	char line[strlen(name) + strlen(first) + strlen(second) + sizeof("{,} ")];
	char *end = stpcpy(line, name);

	if (*first || *second) {
		*end++ = '{';
		end = stpcpy(end, first);
		if (*first && *second)
			*end++ = ',';
		end = stpcpy(end, second);
		*end++ = '}';
	}
	*end++ = ' ';
	fwrite_unlocked(line, end - line, 1, stream);
}

static void print_sample(struct page *page, const struct fact_description *family, int subject,
			 const char *label, double value)
{
	if (!isfinite(value))
		return;
	if (page->family != family) {
		snprintf(page->name, sizeof(page->name), "papi_%s_%s%s", page->subjects->kind,
			 family->name, family->is_counter ? "_total" : "");
		print_header(page->stream, page->name, family->help, family->is_counter);
		page->family = family;
	}
	print_series(page->stream, page->name, page->subject_labels[subject], label);
	print_exported_number(page->stream, value);
	fputc_unlocked('\n', page->stream);
}

/* Returns the sample that @quantity has in @family, or NaN. */
static double sample_of(const struct fact_description *family, const struct quantity *quantity,
			const struct quantity_value *value)
{
	if (!value->applies)
		return NAN;
	if (family == &coverage)
		return value->coverage;
	if (family == &missed)
		return quantity->is_counter ? value->missed_seconds : NAN;
	return family == &families[quantity->unit.family] ? value->value : NAN;
}

static void print_family(struct page *page, const struct fact_description *family)
{
	for (int i = 0; i < page->nr_subjects; i++) {
		for (int j = 0; j < page->catalog->nr_quantities; j++)
			print_sample(page, family, i, page->quantity_labels[j],
				     sample_of(family, &page->catalog->quantities[j],
					       &page->subjects[i].values[j]));
	}
}

static void print_subjects(struct page *page)
{
	page->family = NULL;
	for (int i = 0; i < page->nr_subjects; i++)
		page->subject_labels[i] = label_subject(&page->subjects[i]);
	for (int i = 0; i < page->nr_subjects && !strcmp(page->subjects->kind, "job"); i++) {
		char *user = make_label("user", page->subjects[i].user ?: "");

		print_sample(page, &info, i, user, 1);
		free(user);
	}
	for (int fact = 0; fact < NR_FACTS; fact++) {
		for (int i = 0; i < page->nr_subjects; i++)
			print_sample(page, &monitor_facts[fact], i, "",
				     page->subjects[i].facts[fact]);
	}
	for (int family = 0; family < NR_FAMILIES; family++)
		print_family(page, &families[family]);
	print_family(page, &coverage);
	print_family(page, &missed);
	for (int i = 0; i < page->nr_subjects; i++)
		free(page->subject_labels[i]);
}

static void print_own_series(FILE *stream, const struct monitor *monitor)
{
	static const char *const reading = "papi_monitor_last_reading_timestamp_seconds";
	static const char *const left_out = "papi_monitor_left_out";
	const json_t *reason;
	const char *name;

	print_header(stream, reading, "The end of the last interval.", false);
	fprintf(stream, "%s %lld.%03ld\n", reading, (long long)monitor->closed_at.tv_sec,
		monitor->closed_at.tv_nsec / 1000000);
	if (json_object_size(monitor->catalog.left_out))
		print_header(stream, left_out, "A name that cannot be counted; the log says why.",
			     false);
	json_object_foreach(monitor->catalog.left_out, name, reason) {
		char *label = make_label("name", name);

		fprintf(stream, "%s{%s} 1\n", left_out, label);
		free(label);
	}
}

void print_prometheus(FILE *stream, const struct monitor *monitor, const struct subjects *subjects)
{
	const struct catalog *catalog = &monitor->catalog;
	const struct subject *end = subjects->list + subjects->count;
	struct page page = {
		.stream = stream,
		.catalog = catalog,
		.subject_labels = allocate(subjects->count, sizeof(char *)),
		.quantity_labels = allocate(catalog->nr_quantities + 1, sizeof(char *)),
	};

	print_own_series(stream, monitor);
	for (int i = 0; i < catalog->nr_quantities; i++)
		page.quantity_labels[i] = label_quantity(&catalog->quantities[i]);
	for (page.subjects = subjects->list; page.subjects < end;
	     page.subjects += page.nr_subjects) {
		page.nr_subjects = 1;
		while (page.subjects + page.nr_subjects < end &&
		       !strcmp(page.subjects[page.nr_subjects].kind, page.subjects->kind))
			page.nr_subjects++;
		print_subjects(&page);
	}
	for (int i = 0; i < catalog->nr_quantities; i++)
		free(page.quantity_labels[i]);
	free(page.quantity_labels);
	free(page.subject_labels);
}
