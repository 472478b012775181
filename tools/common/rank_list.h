/* SPDX-License-Identifier: BSD-3-Clause */
/* A set of ranks, kept as ranges so that a message can name thousands of ranks in one line. */
#ifndef PAPI_TOOLS_RANK_LIST_H
#define PAPI_TOOLS_RANK_LIST_H

#include <stddef.h>

/* A zeroed list is empty. */
struct rank_list {
	struct rank_range *ranges;
	size_t nr_ranges;
	long long count;
};

/* Add the ranks from @first to @last. Add ranks in ascending order; repeating one is harmless. */
void list_ranks(struct rank_list *list, long long first, long long last);
void free_rank_list(struct rank_list *list);

/* Returns the whole list, such as "3-7,12". The caller frees the text. */
char *format_rank_list(const struct rank_list *list);
/*
 * Returns the list for use in a sentence: "rank 3" or "ranks 3-7,12". A long list is cut off, and
 * ends as in "and 250 more". The caller frees the text.
 */
char *name_ranks(const struct rank_list *list);
/* As name_ranks(), for a list of other things, such as threads. */
char *name_members(const struct rank_list *list, const char *noun);

#endif
