// SPDX-License-Identifier: BSD-3-Clause
/*
 * Each count appears in one row, of the thread, rank or host that it belongs to, so that a sum over
 * the rows counts nothing twice.
 */
#include <math.h>

#include "csv.h"
#include "rows.h"

static const char *const more_columns[] = { "calls", "status" };

void print_region_header(void)
{
	print_csv_header(stdout, more_columns, ARRAY_SIZE(more_columns));
}

/* Returns the names of @node's ancestors and its own, with slashes between, as a new string. */
static char *path_of(const struct node *node)
{
	size_t size = 0;
	char *path;

	for (const struct node *at = node; at->parent; at = at->parent)
		size += strlen(at->name) + 1;
	path = allocate(size, 1);
	for (const struct node *at = node; at->parent; at = at->parent) {
		size -= strlen(at->name) + 1;
		memcpy(path + size, at->name, strlen(at->name));
		if (size)
			path[size - 1] = '/';
	}
	return path;
}

static void print_field(const struct share *share, const char *path, int index)
{
	const struct field *field = &share->tree->fields[index];
	const struct tally *tally = tally_of(share->sums, index);
	bool is_time = index == FIELD_NSEC;
	char calls[24];
	const char *const more[] = {
		calls,
		tally_status(tally, is_time && share->tree->time_quality != TIME_EXACT),
	};
	const struct csv_row row = {
		.rank = share->scope == SCOPE_NODE ? -1 : share->file->number,
		.thread = share->scope == SCOPE_THREAD ? share->thread : -1,
		.region = path,
		.event = field->name,
		.value = tally->has_value ? tally_value(tally, field) : NAN,
		.coverage = tally->has_value ? 1 - tally->missed : 0,
		.unit = is_time ? "ns" : NULL,
		.host = share->file->origin.host,
	};

	sprintf(calls, "%lld", share->sums->calls);
	print_csv_row(stdout, &row, more, ARRAY_SIZE(more));
}

void print_region_rows(const struct share *share)
{
	char *path = NULL;

	for (int i = FIELD_NSEC; i < share->tree->nr_fields; i++) {
		if (counted_per(&share->tree->fields[i]) != share->scope)
			continue;
		path = path ?: path_of(share->node);
		print_field(share, path, i);
	}
	free(path);
}
