/* SPDX-License-Identifier: BSD-3-Clause */
/* The regions of all ranks and threads, merged where they have the same name and ancestors. */
#ifndef PAPI_REGIONS_TREE_H
#define PAPI_REGIONS_TREE_H

#include "region_reader/rank.h"

/* The statistics of one field (a clock or an event) over all calls of a region. */
struct tally {
	long double sum, min, max;
	long long calls; /* the calls that have a value for this field */
	float missed; /* the largest value.missed of any call */
	bool real;
};

/* The times of the ranks, or of one rank's threads, that entered a region. */
struct spread {
	double sum, min, max;
	long long count;
	long long slowest; /* the number of the slowest rank or thread */
};

/* One region in the tree. Times are in nanoseconds. A rank's time is that of its slowest thread. */
struct node {
	const char *name;
	struct node *parent, *first_child, *last_child, *next_sibling;
	int depth; /* 0 for an outermost region */
	long long calls, incomplete_calls, nr_threads;
	struct tally *tallies; /* indexed like tree.fields */
	int nr_tallies;
	double nested; /* the children's time, within those calls of this region that have a time */
	struct spread ranks;
	double slowest_threads, mean_threads; /* each rank's slowest and mean thread time, summed */
	long long most_threads; /* the most threads of one rank that entered the region */
	float *bucket_times; /* the longest time in each bucket; negative if there is none */

	/* Working state for the thread and the rank that add_rank() is adding. */
	double thread_time;
	struct spread threads;
	struct node *next_in_thread, *next_in_rank;
	bool in_thread;
};

struct tree {
	struct node root; /* not a region */
	size_t nr_nodes;
	struct field *fields; /* an instant event's name ends in "=instant" */
	int nr_fields;
	long long nr_ranks, nr_threads;
	bool flat, estimated_time; /* set if any rank has them set */
	json_t *header; /* the first rank's */

	/*
	 * A bucket is one column of a chart. It covers @bucket_size consecutive ranks, or
	 * consecutive threads if the run has only one rank.
	 */
	int max_ranks, max_buckets, nr_buckets, bucket_size;
	struct bucket {
		long long first, last;
	} * buckets;

	json_t *node_index, *field_index;
};

/* @max_ranks is the number of report files. @max_buckets is 0 if no charts will be drawn. */
void init_tree(struct tree *tree, int max_ranks, int max_buckets);
void free_tree(struct tree *tree);
/* Merge @rank into @tree. This is a callback for read_run(). */
void add_rank(void *tree, const struct rank *rank);

/* Returns the node after @node in depth-first order, parents first, or NULL after the last. */
struct node *next_node(const struct node *node);
/* Returns the time spent in @node but outside its children. */
double self_time(const struct node *node);
/* Returns an empty tally if @node has no value for @field. */
const struct tally *tally_of(const struct node *node, int field);

#endif
