// SPDX-License-Identifier: BSD-3-Clause
/*
 * Calls are summed for each thread, threads for each rank, ranks for each host, and hosts for the
 * run. The files are read host by host, so only one thread, rank and host is open at a time, and
 * the memory does not grow with their number. An event that the members of a unit share is counted
 * once when they are summed.
 */
#include "merge.h"
#include "workers.h"

/* The first three stages are the scopes: the open thread, rank and host. */
#define STAGE_WORKERS NR_SCOPES /* the open rank's regions that workers ran within a region */
#define NR_STAGES (NR_SCOPES + 1)

/* A region's sums at each stage. */
struct visit {
	struct sums sums[NR_STAGES];
	bool is_entered[NR_STAGES];
	struct spread threads; /* the times of the open rank's threads */
	struct spreads thread_counts; /* and their counts, if the rank has several threads */
};

struct merge {
	struct tree *tree;
	const struct job *job;
	const struct merge_options *options;
	struct {
		struct node **nodes;
		size_t count;
	} entered[NR_STAGES]; /* the nodes that have sums at each stage */
	const struct job_file *file, *first_of_host;
	bool has_threads; /* the open rank has more than one */
	int nr_ranks; /* how many of the job's files are ranks; they come first */
	int *fields; /* maps the indexes of the open rank's fields to the tree's */
	struct sums call;
};

static struct sums *enter(struct merge *merge, struct node *node, int stage)
{
	node->visit = node->visit ?: allocate(1, sizeof(*node->visit));
	if (!node->visit->is_entered[stage]) {
		size_t count = merge->entered[stage].count++;

		merge->entered[stage].nodes =
			grow_array(merge->entered[stage].nodes, count, sizeof(struct node *));
		merge->entered[stage].nodes[count] = node;
		node->visit->is_entered[stage] = true;
	}
	return &node->visit->sums[stage];
}

static void leave(struct node *node, int stage)
{
	free(node->visit->sums[stage].tallies);
	node->visit->sums[stage] = (struct sums){ 0 };
	node->visit->is_entered[stage] = false;
}

static void add_to_spreads(struct spreads *spreads, int index, double value, long long rank)
{
	spreads->items =
		extend_array(spreads->items, &spreads->count, index + 1, sizeof(*spreads->items));
	add_to_spread(&spreads->items[index], value, rank);
}

/* Events and metrics of a node are compared between hosts, and all others between ranks. */
static void spread_counts(const struct share *share, struct node *node)
{
	const struct tree *tree = share->tree;
	bool is_host = share->scope == SCOPE_NODE;
	struct metric_value *values;

	for (int i = FIRST_EVENT; i < share->sums->nr_tallies; i++) {
		const struct tally *tally = tally_of(share->sums, i);

		if (tally->has_value && is_host == (counted_per(&tree->fields[i]) == SCOPE_NODE))
			add_to_spreads(&node->counts, i,
				       (double)tally_value(tally, &tree->fields[i]),
				       share->file->number);
	}
	values = evaluate_region_metrics(&tree->metrics, share->sums, tree->time_quality);
	for (const struct metric_value *value = values; value->metric; value++) {
		if (is_host == (value->metric->scope == SCOPE_NODE))
			add_to_spreads(&node->metrics, value->metric->id, value->value,
				       share->file->number);
	}
	free(values);
}

/* Hand the sums of the open thread, rank or host on to the next wider unit. */
static void pass_on(struct merge *merge, struct node *node, enum scope scope, long long thread)
{
	struct sums *from = &node->visit->sums[scope];
	struct sums *into = scope == SCOPE_NODE ? &node->sums : enter(merge, node, (int)scope + 1);
	const struct share share = {
		.tree = merge->tree,
		.node = node,
		.sums = from,
		.scope = scope,
		.file = scope == SCOPE_NODE ? merge->first_of_host : merge->file,
		.thread = thread,
	};

	if (merge->options->watch)
		merge->options->watch(&share);
	if (scope != SCOPE_THREAD && merge->nr_ranks > 1 && !share.file->is_extra)
		spread_counts(&share, node);
	add_sums(into, from, merge->tree->fields, scope + 1);
	leave(node, scope);
}

static void spread_thread_counts(const struct tree *tree, struct visit *visit, long long number)
{
	const struct sums *sums = &visit->sums[SCOPE_THREAD];

	for (int i = FIRST_EVENT; i < sums->nr_tallies; i++) {
		if (sums->tallies[i].has_value && is_own_count(&tree->fields[i]))
			add_to_spreads(&visit->thread_counts, i, (double)sums->tallies[i].sum,
				       number);
	}
}

static void finish_thread(struct merge *merge, int position, long long number)
{
	struct tree *tree = merge->tree;
	bool is_charted = merge->options->for_charts && tree->by_thread && !merge->file->is_extra;
	int column = is_charted ? place_on_axis(&tree->axis, position, number) : 0;

	for (size_t i = 0; i < merge->entered[SCOPE_THREAD].count; i++) {
		struct node *node = merge->entered[SCOPE_THREAD].nodes[i];
		const struct tally *time = tally_of(&node->visit->sums[SCOPE_THREAD], FIELD_NSEC);

		if (time->has_value)
			add_to_spread(&node->visit->threads, (double)time->sum, number);
		if (time->has_value && is_charted)
			add_to_chart(&node->heights, column, (double)time->sum);
		if (merge->has_threads)
			spread_thread_counts(tree, node->visit, number);
		pass_on(merge, node, SCOPE_THREAD, number);
	}
	merge->entered[SCOPE_THREAD].count = 0;
}

/* The time of a record that is only a parent is in another record of the same region. */
static bool is_timed(const struct record *record)
{
	return known_value(record, FIELD_NSEC) || !record->calls;
}

/* Returns the node of each record. @main_thread is NULL while that thread itself is added. */
static struct node **add_calls(struct merge *merge, const struct thread *thread,
			       const struct main_thread *main_thread)
{
	struct node **nodes = allocate(thread->nr_records, sizeof(struct node *));
	struct tree *tree = merge->tree;

	for (int id = 0; id < thread->nr_records; id++) {
		const struct record *record = &thread->records[id];
		const struct value *nsec = known_value(record, FIELD_NSEC);
		struct node *parent = &tree->root;

		if (!record->name)
			continue;
		sum_record(&merge->call, record, tree->fields, merge->fields);
		if (record->parent != NO_PARENT) {
			parent = nodes[record->parent];
			if (nsec && is_timed(&thread->records[record->parent]))
				parent->nested += (double)value_number(nsec);
		} else if (main_thread) {
			parent = parent_of_worker_region(tree, main_thread, thread, record);
			if (parent != &tree->root)
				add_sums(enter(merge, parent, STAGE_WORKERS), &merge->call,
					 tree->fields, SCOPE_THREAD);
		}
		nodes[id] = make_child(tree, parent, record->name);
		add_sums(enter(merge, nodes[id], SCOPE_THREAD), &merge->call, tree->fields,
			 SCOPE_THREAD);
	}
	return nodes;
}

static void add_threads(struct merge *merge, const struct rank *rank)
{
	int first = find_main_thread(rank);
	struct main_thread main_thread = { .thread = &rank->threads[first] };

	main_thread.nodes = add_calls(merge, main_thread.thread, NULL);
	finish_thread(merge, first, main_thread.thread->number);
	if (rank->nr_threads > 1)
		index_main_thread(&main_thread);
	for (int i = 0; i < rank->nr_threads; i++) {
		if (i == first)
			continue;
		free(add_calls(merge, &rank->threads[i], &main_thread));
		finish_thread(merge, i, rank->threads[i].number);
	}
	free_main_thread(&main_thread);
}

/* The counts of a region include its nested regions, also those that workers ran. */
static void credit_workers(struct merge *merge)
{
	struct tree *tree = merge->tree;

	for (size_t i = 0; i < merge->entered[STAGE_WORKERS].count; i++) {
		struct node *parent = merge->entered[STAGE_WORKERS].nodes[i];
		struct sums *work = &parent->visit->sums[STAGE_WORKERS];

		for (struct node *node = parent; node != &tree->root; node = node->parent)
			add_worker_sums(&node->visit->sums[SCOPE_PROCESS], work, tree->fields);
		leave(parent, STAGE_WORKERS);
	}
	merge->entered[STAGE_WORKERS].count = 0;
}

static void add_unevenness(struct unevenness *unevenness, const struct spread *threads)
{
	unevenness->largest += threads->max;
	unevenness->mean += spread_mean(threads);
}

static void add_uneven_counts(struct node *node, struct spreads *counts)
{
	for (int i = FIRST_EVENT; i < counts->count; i++) {
		if (!spread_at(counts, i))
			continue;
		node->uneven_counts = extend_array(node->uneven_counts, &node->nr_uneven_counts,
						   i + 1, sizeof(*node->uneven_counts));
		add_unevenness(&node->uneven_counts[i], &counts->items[i]);
	}
	free(counts->items);
	*counts = (struct spreads){ 0 };
}

static void spread_times(const struct merge *merge, struct node *node, const struct spread *threads)
{
	const struct job_file *file = merge->file;
	struct tree *tree = merge->tree;

	add_unevenness(&node->uneven_time, threads);
	node->nr_threads += threads->nr_ranks;
	if (threads->nr_ranks > node->most_threads)
		node->most_threads = threads->nr_ranks;
	if (file->is_extra)
		return;
	if (!node->threads.nr_ranks || spread_excess(threads) > spread_excess(&node->threads)) {
		node->threads = *threads;
		node->uneven_rank = file->number;
	}
	add_to_spread(&node->ranks, threads->max, file->number);
	if (merge->options->for_charts && !tree->by_thread)
		add_to_chart(
			&node->heights,
			place_on_axis(&tree->axis, (int)(file - merge->job->files), file->number),
			threads->max);
}

static void finish_rank(struct merge *merge)
{
	credit_workers(merge);
	for (size_t i = 0; i < merge->entered[SCOPE_PROCESS].count; i++) {
		struct node *node = merge->entered[SCOPE_PROCESS].nodes[i];

		if (node->visit->threads.nr_ranks)
			spread_times(merge, node, &node->visit->threads);
		node->visit->threads = (struct spread){ 0 };
		add_uneven_counts(node, &node->visit->thread_counts);
		pass_on(merge, node, SCOPE_PROCESS, 0);
	}
	merge->entered[SCOPE_PROCESS].count = 0;
}

/*
 * Ranks that name no host may have run on one node or on many. One node's count is a lower bound.
 */
static void doubt_node_counts(struct tree *tree, struct sums *sums)
{
	for (int i = FIRST_EVENT; i < sums->nr_tallies; i++) {
		if (counted_per(&tree->fields[i]) == SCOPE_NODE && sums->tallies[i].chosen)
			tree->lacks_hosts = sums->tallies[i].partial = true;
	}
}

static void finish_host(struct merge *merge)
{
	for (size_t i = 0; i < merge->entered[SCOPE_NODE].count; i++) {
		struct node *node = merge->entered[SCOPE_NODE].nodes[i];

		if (!merge->file->host && merge->file != merge->first_of_host)
			doubt_node_counts(merge->tree, &node->visit->sums[SCOPE_NODE]);
		pass_on(merge, node, SCOPE_NODE, 0);
		free(node->visit);
		node->visit = NULL;
	}
	merge->entered[SCOPE_NODE].count = 0;
	merge->first_of_host = NULL;
}

static void add_header(struct tree *tree, const struct rank *rank, const struct job_file *file)
{
	enum time_quality quality = rank->unknown_clock	 ? TIME_UNKNOWN :
				    rank->estimated_time ? TIME_ESTIMATED :
							   TIME_EXACT;

	tree->nr_ranks += !file->is_extra;
	tree->nr_extra += file->is_extra;
	tree->nr_threads += rank->nr_threads;
	tree->flat |= rank->flat;
	if (quality > tree->time_quality)
		tree->time_quality = quality;
	tree->header = tree->header ?: json_incref(rank->header);
	if (tree->by_thread && !file->is_extra)
		init_rank_axis(&tree->axis, "thread", rank->nr_threads);
}

static void add_rank(void *data, const struct rank *rank)
{
	const struct job_file *file = rank->file;
	struct merge *merge = data;
	struct tree *tree = merge->tree;

	if (merge->file && merge->file->host != file->host)
		finish_host(merge);
	merge->file = file;
	merge->has_threads = rank->nr_threads > 1;
	merge->first_of_host = merge->first_of_host ?: file;
	add_header(tree, rank, file);
	merge->fields = reallocate(merge->fields, rank->nr_fields, sizeof(*merge->fields));
	for (int i = 0; i < rank->nr_fields; i++)
		merge->fields[i] = merge_field(tree, &rank->fields[i]);
	choose_region_metrics(&tree->metrics, rank->header, tree->fields, tree->nr_fields);
	if (rank->nr_threads)
		add_threads(merge, rank);
	finish_rank(merge);
}

void merge_run(struct tree *tree, struct run *run, const struct merge_options *options)
{
	struct merge merge = { .tree = tree, .job = &run->job, .options = options };
	const struct job *job = &run->job;

	init_tree(tree);
	while (merge.nr_ranks < job->nr_files && !job->files[merge.nr_ranks].is_extra)
		merge.nr_ranks++;
	/* A rank may have both a report and a journal. */
	tree->by_thread =
		!merge.nr_ranks || job->files[0].number == job->files[merge.nr_ranks - 1].number;
	init_rank_axis(&tree->axis, "rank", merge.nr_ranks);
	for (int i = 0; i < merge.nr_ranks; i++)
		place_on_axis(&tree->axis, i, job->files[i].number);

	read_run(run, BY_HOST, add_rank, &merge);
	finish_host(&merge);

	for (int stage = 0; stage < NR_STAGES; stage++)
		free(merge.entered[stage].nodes);
	free(merge.fields);
	free(merge.call.tallies);
}
