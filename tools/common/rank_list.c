// SPDX-License-Identifier: BSD-3-Clause
/* Sets of ranks, and their compact text. */
#include "rank_list.h"
#include "tool.h"

#define NAMED_RANGES 12
#define RANGE_TEXT_SIZE sizeof(",9223372036854775807-9223372036854775807")

struct rank_range {
	long long first, last;
};

void list_ranks(struct rank_list *list, long long first, long long last)
{
	struct rank_range *range = list->nr_ranges ? &list->ranges[list->nr_ranges - 1] : NULL;

	if (first > last)
		return;
	if (!range || first - 1 > range->last) {
		list->ranges = grow_array(list->ranges, list->nr_ranges, sizeof(*list->ranges));
		list->ranges[list->nr_ranges++] = (struct rank_range){ first, last };
		list->count += last - first + 1;
	} else if (last > range->last) {
		list->count += last - range->last;
		range->last = last;
	}
}

void free_rank_list(struct rank_list *list)
{
	free(list->ranges);
	*list = (struct rank_list){ 0 };
}

static char *format_ranges(const struct rank_range *ranges, size_t count)
{
	char *text = allocate(count, RANGE_TEXT_SIZE), *end = text;

	for (size_t i = 0; i < count; i++) {
		end += sprintf(end, "%s%lld", i ? "," : "", ranges[i].first);
		if (ranges[i].last > ranges[i].first)
			end += sprintf(end, "-%lld", ranges[i].last);
	}
	return text;
}

char *format_rank_list(const struct rank_list *list)
{
	return format_ranges(list->ranges, list->nr_ranges);
}

char *name_members(const struct rank_list *list, const char *noun)
{
	size_t nr_named = list->nr_ranges < NAMED_RANGES ? list->nr_ranges : NAMED_RANGES;
	char *ranges = format_ranges(list->ranges, nr_named), *text;
	long long unnamed = list->count;

	for (size_t i = 0; i < nr_named; i++)
		unnamed -= list->ranges[i].last - list->ranges[i].first + 1;
	if (unnamed)
		text = format_text("%ss %s and %lld more", noun, ranges, unnamed);
	else
		text = format_text("%s%s %s", noun, list->count == 1 ? "" : "s", ranges);
	free(ranges);
	return text;
}

char *name_ranks(const struct rank_list *list)
{
	return name_members(list, "rank");
}
