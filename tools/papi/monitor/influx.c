// SPDX-License-Identifier: BSD-3-Clause
/*
 * InfluxDB's line protocol, as far as ClusterCockpit takes it: the tags cluster, hostname, type and
 * type-id, and one field, "value". So a coverage is a measurement of its own.
 */
#include <limits.h>
#include <math.h>

#include "export.h"

#define SPECIAL_IN_NAME ", "
#define SPECIAL_IN_TAG ", ="

struct line_context {
	FILE *stream;
	const struct subject *subject;
	char *node_tags, *id, *user; /* escaped; @user may be NULL */
	long long nsec;
};

/* Readers disagree on a backslash that comes before a special character or the end, so that is '?'. */
static char *escape(const char *value, const char *special)
{
	char *text = as_exported_text(value), *escaped = allocate(2 * strlen(text) + 1, 1);
	char *end = escaped;

	for (const char *at = text; *at; at++) {
		if (strchr(special, *at))
			*end++ = '\\';
		*end++ = *at == '\\' && strchr(SPECIAL_IN_TAG "\\", at[1]) ? '?' : *at;
	}
	free(text);
	return escaped;
}

static void print_line(const struct line_context *context, const char *name, const char *suffix,
		       const char *unit, double value)
{
	if (!isfinite(value))
		return;
	fprintf(context->stream, "papi_%s%s,%s,type=%s,type-id=%s%s%s%s%s value=", name, suffix,
		context->node_tags, context->subject->kind, context->id, *unit ? ",unit=" : "",
		unit, context->user ? ",user=" : "", context->user ?: "");
	print_exported_number(context->stream, value);
	fprintf(context->stream, " %lld\n", context->nsec);
}

static void print_quantity(const struct line_context *context, const struct quantity *quantity,
			   const struct quantity_value *value)
{
	char *name = escape(quantity->name, SPECIAL_IN_NAME);
	char *unit = escape(quantity->unit.symbol, SPECIAL_IN_TAG);

	print_line(context, name, quantity->is_counter ? "_total" : "", unit, value->value);
	print_line(context, name, "_coverage", "", value->coverage);
	if (quantity->is_counter)
		print_line(context, name, "_missed_seconds_total", "", value->missed_seconds);
	free(name);
	free(unit);
}

static char *tag_node(const struct monitor_settings *settings)
{
	char name[HOST_NAME_MAX + 1] = "", *cluster, *host, *tags;

	gethostname(name, sizeof(name) - 1);
	name[strcspn(name, ".")] = '\0';
	host = escape(*name ? name : "localhost", SPECIAL_IN_TAG);
	cluster = escape(settings->cluster ?: "", SPECIAL_IN_TAG);
	tags = *cluster ? format_text("cluster=%s,hostname=%s", cluster, host) :
			  format_text("hostname=%s", host);
	free(cluster);
	free(host);
	return tags;
}

void print_influx(FILE *stream, const struct monitor *monitor, const struct subjects *subjects)
{
	const struct catalog *catalog = &monitor->catalog;
	struct line_context context = {
		.stream = stream,
		.node_tags = tag_node(monitor->settings),
		.nsec = nsec_of(monitor->closed_at),
	};

	for (int i = 0; i < subjects->count; i++) {
		const struct subject *subject = context.subject = &subjects->list[i];

		context.id = escape(subject->id, SPECIAL_IN_TAG);
		context.user = subject->user ? escape(subject->user, SPECIAL_IN_TAG) : NULL;
		for (int fact = 0; fact < NR_FACTS; fact++)
			print_line(&context, monitor_facts[fact].name,
				   monitor_facts[fact].is_counter ? "_total" : "", "",
				   subject->facts[fact]);
		for (int j = 0; j < catalog->nr_quantities; j++) {
			if (subject->values[j].applies)
				print_quantity(&context, &catalog->quantities[j],
					       &subject->values[j]);
		}
		free(context.id);
		free(context.user);
	}
	free(context.node_tags);
}
