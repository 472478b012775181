/* SPDX-License-Identifier: BSD-3-Clause */
/* The regions of all ranks and threads, merged where they have the same name and ancestors. */
#ifndef PAPI_REGIONS_TREE_H
#define PAPI_REGIONS_TREE_H

#include "region_reader/rank.h"

/* What the calls of a region measured in one field. */
struct tally {
	long double sum, min, max;
	long long calls; /* those that have a value */
	float missed; /* the most of any call; see struct value */
	bool real;
};

/* The times of the ranks, or of one rank's threads, that entered a region. */
struct spread {
	double sum, min, max;
	long long count;
	long long slowest; /* its number */
};

/* Times are in nanoseconds. A rank's time is that of its slowest thread. */
struct node {
	const char *name;
	struct node *parent, *first_child, *last_child, *next_sibling;
	int depth; /* 0 for an outermost region */
	long long calls, incomplete_calls, nr_threads;
	struct tally *tallies; /* by field */
	int nr_tallies;
	double nested; /* the time of the children, during calls that have a time */
	struct spread ranks;
	double slowest_threads, mean_threads; /* sums over the ranks */
	long long most_threads; /* in one rank */
	float *bucket_times; /* of the slowest in each; negative if none entered */

	/* The thread and the rank that are being added. */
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
	bool flat, estimated_time; /* of any rank */
	json_t *header; /* the first rank's */

	/* For charts, runs of ranks share a bucket; runs of threads, if there is one rank. */
	int max_ranks, max_buckets, nr_buckets, bucket_size;
	struct bucket {
		long long first, last;
	} * buckets;

	json_t *node_index, *field_index;
};

/* With @max_buckets 0, nodes have none. */
void init_tree(struct tree *tree, int max_ranks, int max_buckets);
void free_tree(struct tree *tree);
/* A visitor for read_run(). */
void add_rank(void *tree, const struct rank *rank);

/* Parents before children, from the root on; NULL at the end. */
struct node *next_node(const struct node *node);
/* Outside its children. */
double self_time(const struct node *node);
/* An empty one if the node has none. */
const struct tally *tally_of(const struct node *node, int field);

#endif
