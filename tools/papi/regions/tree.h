/* SPDX-License-Identifier: BSD-3-Clause */
/* The regions of all ranks and threads, merged where they have the same name and ancestors. */
#ifndef PAPI_REGIONS_TREE_H
#define PAPI_REGIONS_TREE_H

#include "rank_chart.h"
#include "region_metrics.h"

#define NSEC_PER_SECOND 1e9

/* A growing array of spreads. */
struct spreads {
	struct spread *items;
	int count;
};

/* The largest and the mean value of each rank's threads, summed over the ranks. */
struct unevenness {
	double largest, mean;
};

/* One region in the tree. Times are in nanoseconds. A rank's time is that of its slowest thread. */
struct node {
	const char *name;
	struct node *parent, *first_child, *last_child, *next_sibling;
	int depth; /* 0 for an outermost region */
	struct sums sums; /* over the run */
	double nested; /* the time of children in the same thread, within calls that have a time */

	struct spread ranks; /* of the time */
	struct spreads counts, metrics; /* indexed like tree.fields, and by region_metric.id */
	struct spread threads; /* of the time, in the rank whose threads differ most */
	long long uneven_rank; /* that rank */
	struct unevenness uneven_time;
	struct unevenness *uneven_counts; /* indexed like tree.fields */
	int nr_uneven_counts;
	long long nr_threads, most_threads; /* that entered the region: in all, and in one rank */
	float *heights; /* for a chart of the time along tree.axis */

	struct visit *visit; /* merge.c's state, while it reads a host that entered the region */
};

struct tree {
	struct node root; /* not a region */
	size_t nr_nodes;
	struct field *fields; /* an instant event's name ends in "=instant" */
	int nr_fields;
	struct region_metrics metrics;
	long long nr_ranks, nr_extra, nr_threads; /* @nr_extra: the processes that are not ranks */
	bool flat; /* set if any rank has it set */
	enum time_quality time_quality; /* the worst of any rank */
	bool lacks_hosts; /* events of a node were counted by several ranks that name no host */
	json_t *header; /* the first rank's */
	struct rank_axis axis; /* over the ranks, or the threads if the run has only one rank */
	bool by_thread;

	json_t *node_index, *field_index;
};

void init_tree(struct tree *tree);
void free_tree(struct tree *tree);

/*
 * Returns the tree's index for @field, and adds the field if it is new. If an event is a delta in
 * one file and instant in another, it gets two fields.
 */
int merge_field(struct tree *tree, const struct field *field);

/*
 * Returns the child @name of @parent. If there is none, the first returns NULL, the second adds it.
 */
struct node *find_child(const struct tree *tree, const struct node *parent, const char *name);
struct node *make_child(struct tree *tree, struct node *parent, const char *name);

/* Returns the node after @node in depth-first order, parents first, or NULL after the last. */
struct node *next_node(const struct node *node);
/* Returns the time spent in @node but outside its children. */
double self_time(const struct node *node);
/* Returns the spread @index, or NULL if it has fewer than two members. */
const struct spread *spread_at(const struct spreads *spreads, int index);

/* A JSON object serves as a hash table of nodes, which it stores as integers. */
json_t *json_of_node(const struct node *node);
struct node *node_of_json(const json_t *json);

#endif
