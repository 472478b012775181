// SPDX-License-Identifier: BSD-3-Clause
/* Merging the records of each rank into the tree of regions. */
#include <math.h>
#include <stdint.h>

#include "document.h"
#include "tool.h"
#include "tree.h"

/* Linked lists of the nodes that have a time in the current thread, and in the current rank. */
struct entered {
	struct node *by_thread, *by_rank;
};

void init_tree(struct tree *tree, int max_ranks, int max_buckets)
{
	*tree = (struct tree){
		.root.depth = -1,
		.node_index = json_object(),
		.field_index = json_object(),
		.max_ranks = max_ranks,
		.max_buckets = max_buckets,
	};
}

static void make_buckets(struct tree *tree, int nr_members)
{
	tree->bucket_size = (nr_members - 1) / tree->max_buckets + 1;
	tree->buckets = allocate(tree->max_buckets, sizeof(*tree->buckets));
}

/* Returns the bucket for the next rank or thread, the one at index @position, called @number. */
static int next_bucket(struct tree *tree, long long position, long long number)
{
	if (position % tree->bucket_size == 0)
		tree->buckets[tree->nr_buckets++].first = number;
	tree->buckets[tree->nr_buckets - 1].last = number;
	return tree->nr_buckets - 1;
}

static void fill_bucket(const struct tree *tree, struct node *node, int bucket, double time)
{
	if (!node->bucket_times) {
		node->bucket_times = allocate(tree->max_buckets, sizeof(*node->bucket_times));
		for (int i = 0; i < tree->max_buckets; i++)
			node->bucket_times[i] = -1;
	}
	node->bucket_times[bucket] = fmaxf(node->bucket_times[bucket], (float)time);
}

static struct node *indexed_node(const json_t *address)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return (struct node *)(uintptr_t)json_integer_value(address);
}

void free_tree(struct tree *tree)
{
	const char *key;
	json_t *address;

	json_object_foreach(tree->node_index, key, address) {
		struct node *node = indexed_node(address);

		free(node->tallies);
		free(node->bucket_times);
		free(node);
	}
	json_decref(tree->node_index);
	json_decref(tree->field_index);
	json_decref(tree->header);
	free(tree->fields);
	free(tree->buckets);
}

struct node *next_node(const struct node *node)
{
	if (node->first_child)
		return node->first_child;
	while (node && !node->next_sibling)
		node = node->parent;
	return node ? node->next_sibling : NULL;
}

const struct tally *tally_of(const struct node *node, int field)
{
	static const struct tally empty;

	return field < node->nr_tallies ? &node->tallies[field] : &empty;
}

double self_time(const struct node *node)
{
	return fmax((double)tally_of(node, FIELD_NSEC)->sum - node->nested, 0);
}

/*
 * Returns the tree's index for @field. If an event is a delta in one file and instant in another,
 * it gets two fields.
 */
static int merge_field(struct tree *tree, const struct field *field)
{
	char *name = format_text("%s%s", field->name, field->instant ? "=instant" : "");
	int index;

	if (!json_object_get(tree->field_index, name)) {
		json_object_set_new(tree->field_index, name, json_integer(tree->nr_fields));
		tree->fields = reallocate(tree->fields, tree->nr_fields + 1, sizeof(*tree->fields));
		tree->fields[tree->nr_fields++] = (struct field){
			.name = json_object_iter_key(json_object_iter_at(tree->field_index, name)),
			.instant = field->instant,
		};
	}
	index = (int)integer_in(tree->field_index, name);
	free(name);
	return index;
}

static struct node *find_child(struct tree *tree, struct node *parent, const char *name)
{
	char *key = format_text("%p %s", (void *)parent, name);
	struct node *node = indexed_node(json_object_get(tree->node_index, key));

	if (!node) {
		node = allocate(1, sizeof(*node));
		json_object_set_new(tree->node_index, key, json_integer((intptr_t)node));
		node->name = json_object_iter_key(json_object_iter_at(tree->node_index, key)) +
			     strlen(key) - strlen(name);
		node->parent = parent;
		node->depth = parent->depth + 1;
		*(parent->last_child ? &parent->last_child->next_sibling : &parent->first_child) =
			node;
		parent->last_child = node;
		tree->nr_nodes++;
	}
	free(key);
	return node;
}

static void add_value(struct node *node, int field, const struct value *value, long long calls)
{
	long double number = value_number(value);
	struct tally *tally;

	if (field >= node->nr_tallies) {
		node->tallies = reallocate(node->tallies, field + 1, sizeof(*node->tallies));
		while (node->nr_tallies <= field)
			node->tallies[node->nr_tallies++] = (struct tally){ 0 };
	}
	tally = &node->tallies[field];
	if (!tally->calls || number < tally->min)
		tally->min = number;
	if (!tally->calls || number > tally->max)
		tally->max = number;
	tally->sum += number;
	tally->calls += calls;
	tally->missed = fmaxf(tally->missed, value->missed);
	tally->real |= value->kind == VALUE_REAL;
}

static void add_time(struct spread *spread, double time, long long number)
{
	if (!spread->count || time < spread->min)
		spread->min = time;
	if (!spread->count || time > spread->max) {
		spread->max = time;
		spread->slowest = number;
	}
	spread->sum += time;
	spread->count++;
}

static void enter(struct entered *entered, struct node *node, double time)
{
	if (!node->in_thread) {
		node->in_thread = true;
		node->thread_time = 0;
		node->next_in_thread = entered->by_thread;
		entered->by_thread = node;
	}
	node->thread_time += time;
}

static void finish_thread(struct tree *tree, struct entered *entered, int number)
{
	int bucket = tree->buckets && tree->max_ranks == 1 ? next_bucket(tree, number, number) : -1;

	for (struct node *node = entered->by_thread; node; node = node->next_in_thread) {
		if (!node->threads.count) {
			node->next_in_rank = entered->by_rank;
			entered->by_rank = node;
		}
		add_time(&node->threads, node->thread_time, number);
		if (bucket >= 0)
			fill_bucket(tree, node, bucket, node->thread_time);
		node->in_thread = false;
	}
	entered->by_thread = NULL;
}

static void add_thread(struct tree *tree, struct entered *entered, const struct thread *thread,
		       const int *fields)
{
	struct node **nodes = allocate(thread->nr_records, sizeof(struct node *));

	for (int id = 0; id < thread->nr_records; id++) {
		const struct record *record = &thread->records[id];
		const struct value *nsec = known_value(record, FIELD_NSEC);
		struct node *parent;

		if (!record->name)
			continue;
		parent = record->parent == NO_PARENT ? &tree->root : nodes[record->parent];
		nodes[id] = find_child(tree, parent, record->name);
		nodes[id]->calls += record->calls;
		nodes[id]->incomplete_calls += record->incomplete;
		for (int i = 0; i < record->nr_values; i++) {
			if (known_value(record, i))
				add_value(nodes[id], fields[i], &record->values[i], record->calls);
		}
		if (!nsec)
			continue;
		enter(entered, nodes[id], (double)value_number(nsec));
		if (record->parent != NO_PARENT &&
		    known_value(&thread->records[record->parent], FIELD_NSEC))
			parent->nested += (double)value_number(nsec);
	}
	free(nodes);
}

static void finish_rank(struct tree *tree, const struct entered *entered, long long number)
{
	int bucket = tree->buckets && tree->max_ranks > 1 ?
			     next_bucket(tree, tree->nr_ranks, number) :
			     -1;

	for (struct node *node = entered->by_rank; node; node = node->next_in_rank) {
		add_time(&node->ranks, node->threads.max, number);
		node->slowest_threads += node->threads.max;
		node->mean_threads += node->threads.sum / (double)node->threads.count;
		node->nr_threads += node->threads.count;
		if (node->threads.count > node->most_threads)
			node->most_threads = node->threads.count;
		if (bucket >= 0)
			fill_bucket(tree, node, bucket, node->threads.max);
		node->threads = (struct spread){ 0 };
	}
	tree->nr_ranks++;
}

void add_rank(void *data, const struct rank *rank)
{
	int *fields = allocate(rank->nr_fields, sizeof(*fields));
	struct entered entered = { 0 };
	struct tree *tree = data;

	if (tree->max_buckets && !tree->buckets)
		make_buckets(tree, tree->max_ranks > 1 ? tree->max_ranks : rank->nr_threads ?: 1);
	for (int i = 0; i < rank->nr_fields; i++)
		fields[i] = merge_field(tree, &rank->fields[i]);
	for (int i = 0; i < rank->nr_threads; i++) {
		add_thread(tree, &entered, &rank->threads[i], fields);
		finish_thread(tree, &entered, i);
	}
	finish_rank(tree, &entered, rank->number);
	tree->nr_threads += rank->nr_threads;
	tree->flat |= rank->flat;
	tree->estimated_time |= rank->estimated_time;
	tree->header = tree->header ?: json_incref(rank->header);
	free(fields);
}
