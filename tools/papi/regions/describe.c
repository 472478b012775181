// SPDX-License-Identifier: BSD-3-Clause
/* Converting the tree of regions into the JSON document of the region report. */
#include <limits.h>
#include <math.h>

#include "describe.h"
#include "document.h"
#include "metrics/bottleneck.h"

/* A node's entry in an array of all nodes in depth-first order. Its index is the region's "id". */
struct place {
	const struct node *node;
	size_t parent; /* the parent's index; the root has the last entry */
	double children; /* the sum of the children's spans */
	bool shown;
	/*
	 * The region's time, plus its children's time in workers and in calls that were never
	 * ended.
	 */
	double span;
};

static json_t *json_seconds(double nsec)
{
	return json_number(nsec / NSEC_PER_SECOND);
}

static bool fits_integer(long double number)
{
	return fabsl(number) <= LLONG_MAX;
}

static json_t *json_count(const struct tally *tally, long double number)
{
	if (tally->real || !fits_integer(number))
		return json_number((double)number);
	return json_integer((json_int_t)number);
}

/* Add the host of the rank in the member @rank_key of @object, if the host is known. */
static void add_host(json_t *object, const char *key, const struct job *job, const char *rank_key)
{
	const char *host = host_of_rank(job, integer_in(object, rank_key));

	if (host)
		json_object_set_new(object, key, json_text(host));
}

static void add_spread(json_t *object, const struct job *job, const struct spread *spread)
{
	json_t *description;

	if (!spread)
		return;
	description = describe_spread(spread);
	add_host(description, "min_host", job, "min_rank");
	add_host(description, "max_host", job, "max_rank");
	json_object_set_new(object, "spread", description);
}

static json_t *describe_count(const struct tally *tally, const struct field *field)
{
	bool rounded = !field->instant && !tally->real && !fits_integer(tally->sum);
	json_t *count = json_pack("{so ss sI}", "value",
				  field->instant ? json_number((double)tally_value(tally, field)) :
						   json_count(tally, tally->sum),
				  "status", tally_status(tally, rounded), "calls", tally->calls);

	if (field->instant) {
		json_object_set_new(count, "min", json_count(tally, tally->min));
		json_object_set_new(count, "max", json_count(tally, tally->max));
	}
	if (tally->missed > 0)
		json_object_set_new(count, "coverage",
				    json_number(round(1e6 * (1 - tally->missed)) / 1e6));
	return count;
}

static json_t *describe_counts(const struct job *job, const struct tree *tree,
			       const struct node *node)
{
	json_t *counts = json_object();

	for (int i = FIRST_EVENT; i < node->sums.nr_tallies; i++) {
		const struct tally *tally = tally_of(&node->sums, i);
		json_t *count;

		if (!tally->has_value)
			continue;
		count = describe_count(tally, &tree->fields[i]);
		add_spread(count, job, spread_at(&node->counts, i));
		if (i < node->nr_uneven_counts && node->uneven_counts[i].mean > 0)
			json_object_set_new(count, "thread_imbalance",
					    json_number(node->uneven_counts[i].largest /
							node->uneven_counts[i].mean));
		json_object_set_new(counts, tree->fields[i].name, count);
	}
	return counts;
}

/* Set the "metrics" of @region, and its "bottleneck" if it has one. */
static void add_metrics(json_t *region, const struct job *job, const struct tree *tree,
			const struct node *node)
{
	struct metric_value *values =
		evaluate_region_metrics(&tree->metrics, &node->sums, tree->time_quality);
	json_t *metrics = json_object(), *tree_rows = json_array();

	for (const struct metric_value *value = values; value->metric; value++) {
		const PAPIX_metric_t *definition = &value->metric->definition;
		json_t *metric = json_pack("{so ss ss}", "value", json_number(value->value), "unit",
					   definition->unit, "status",
					   value->is_exact ? "exact" : "estimate");
		json_t *row = *definition->advice ? describe_metric(definition) : NULL;

		add_spread(metric, job, spread_at(&node->metrics, value->metric->id));
		json_object_set_new(metrics, definition->name, metric);
		json_object_set_new(row, "value", json_number(value->value));
		json_object_set_new(row, "exact", json_boolean(value->is_exact));
		json_array_append_new(tree_rows, row);
	}
	json_object_set_new(region, "metrics", metrics);
	json_object_set_new(region, "bottleneck", find_bottleneck(tree_rows));
	json_decref(tree_rows);
	free(values);
}

/* Returns an array with a row for each metric that regions may have. */
static json_t *describe_definitions(const struct region_metrics *metrics)
{
	json_t *rows = json_array();

	for (int i = 0; i < metrics->count; i++) {
		json_t *row = describe_metric(&metrics->items[i].definition);

		json_object_del(row, "value");
		json_array_append_new(rows, row);
	}
	return rows;
}

static json_t *describe_ranks(const struct job *job, const struct spread *ranks)
{
	json_t *description;

	if (!ranks->nr_ranks)
		return json_null();
	description = json_pack("{sI so so so sI so sI}", "count", ranks->nr_ranks, "min_seconds",
				json_seconds(ranks->min), "mean_seconds",
				json_seconds(spread_mean(ranks)), "max_seconds",
				json_seconds(ranks->max), "slowest", ranks->max_rank, "imbalance",
				json_number(spread_imbalance(ranks)), "fastest", ranks->min_rank);
	add_host(description, "slowest_host", job, "slowest");
	return description;
}

static json_t *describe_threads(const struct node *node)
{
	const struct spread *threads = &node->threads;
	json_t *description;

	if (!node->nr_threads)
		return json_null();
	description = json_pack("{sI sI so}", "count", node->nr_threads, "most_in_a_rank",
				node->most_threads, "imbalance",
				json_number(node->uneven_time.largest / node->uneven_time.mean));
	if (threads->nr_ranks > 1)
		json_object_set_new(description, "most_uneven",
				    json_pack("{sI so so so sI}", "rank", node->uneven_rank,
					      "min_seconds", json_seconds(threads->min),
					      "mean_seconds", json_seconds(spread_mean(threads)),
					      "max_seconds", json_seconds(threads->max), "slowest",
					      threads->max_rank));
	return description;
}

static json_t *describe_region(const struct job *job, const struct tree *tree,
			       const struct place *places, size_t id)
{
	const struct place *place = &places[id];
	const struct node *node = place->node;
	const struct tally *time = tally_of(&node->sums, FIELD_NSEC);
	json_t *region = json_pack(
		"{sI so? si ss sI sI so? so? so? so? ss so so so}", "id", (json_int_t)id, "parent",
		node->depth ? json_integer((json_int_t)place->parent) : NULL, "depth", node->depth,
		"name", node->name, "calls", node->sums.calls, "incomplete_calls",
		node->sums.incomplete_calls, "seconds",
		time->has_value || place->span > 0 ? json_seconds(place->span) : NULL,
		"seconds_per_call",
		time->has_value ? json_seconds((double)(time->sum / time->calls)) : NULL,
		"self_seconds",
		time->has_value && !tree->flat ? json_seconds(self_time(node)) : NULL, "share",
		tree->flat ? NULL : json_number(place->span / places[tree->nr_nodes].children),
		"time_status", tally_status(time, tree->time_quality != TIME_EXACT), "ranks",
		describe_ranks(job, &node->ranks), "threads", describe_threads(node), "counts",
		describe_counts(job, tree, node));

	add_metrics(region, job, tree, node);
	return region;
}

/* Returns the array of places. It does not recurse, since regions may nest to any depth. */
static struct place *place_nodes(const struct tree *tree)
{
	struct place *places = allocate(tree->nr_nodes + 1, sizeof(*places));
	size_t id = 0, parent = tree->nr_nodes;

	places[parent].node = &tree->root;
	for (const struct node *node = next_node(&tree->root); node; node = next_node(node)) {
		while (places[parent].node != node->parent)
			parent = places[parent].parent;
		places[id] = (struct place){ .node = node, .parent = parent };
		parent = id++;
	}
	while (id--) {
		struct place *place = &places[id];

		place->span = self_time(place->node) + place->children;
		places[place->parent].children += place->span;
	}
	return places;
}

/* Longest first. A parent is at least as long as its child and wins a tie, so it sorts earlier. */
static int compare_spans(const void *left, const void *right)
{
	const struct place *a = *(struct place *const *)left, *b = *(struct place *const *)right;

	if (a->span != b->span)
		return a->span < b->span ? 1 : -1;
	return COMPARE(a, b);
}

static void show_longest(struct place *places, size_t count, size_t top)
{
	struct place **order = allocate(count, sizeof(struct place *));

	for (size_t i = 0; i < count; i++)
		order[i] = &places[i];
	qsort(order, count, sizeof(struct place *), compare_spans);
	for (size_t i = 0; i < count && (i < top || !top); i++)
		order[i]->shown = true;
	free(order);
}

static json_t *describe_events(const struct tree *tree)
{
	const json_t *definitions = json_object_get(tree->header, "event_definitions");
	json_t *events = json_array();

	for (int i = FIRST_EVENT; i < tree->nr_fields; i++) {
		const struct field *field = &tree->fields[i];
		json_t *event = json_pack("{ss ss ss}", "name", field->name, "type",
					  field->instant ? "instant" : "delta", "scope",
					  scope_names[field->scope]);

		if (json_object_get(json_object_get(definitions, field->name), "for_metrics"))
			json_object_set_new(event, "for_metrics", json_true());
		json_array_append_new(events, event);
	}
	return events;
}

json_t *describe_warnings(const struct run *run, const struct tree *tree)
{
	json_t *warnings = describe_problems(run);

	explain_region_metrics(&tree->metrics, warnings);
	if (tree->lacks_hosts)
		json_array_append_new(
			warnings,
			json_string(
				"the files do not name their hosts, so the events of a whole node are given for one node only"));
	return warnings;
}

static bool is_empty(const json_t *document, const char *key)
{
	return !json_array_size(json_object_get(document, key));
}

/* Returns the document without its regions. */
static json_t *describe_run(const struct run *run, const struct tree *tree,
			    const struct place *places)
{
	json_t *document =
		json_pack("{so ss? sI sI sI sI so? so sO so}", "path", json_text(run->job.path),
			  "cpu", text_in(tree->header, "cpu_info"), "ranks", tree->nr_ranks,
			  "other_processes", tree->nr_extra, "threads", tree->nr_threads,
			  "region_count", (json_int_t)tree->nr_nodes, "seconds",
			  tree->flat ? NULL : json_seconds(places[tree->nr_nodes].children),
			  "events", describe_events(tree), "skipped", run->job.skipped, "warnings",
			  describe_warnings(run, tree));
	const json_t *own_header = json_object_get(tree->header, "kpapi");
	struct value node_cpus;

	json_object_set_new(document, "metrics", describe_definitions(&tree->metrics));
	json_object_set(document, "command", json_object_get(own_header, "command"));
	if (parse_value(json_object_get(own_header, "node_cpus"), &node_cpus))
		json_object_set_new(document, "node_cpus", json_integer(node_cpus.as_signed));
	json_object_update_new(document, describe_job(&run->job));
	describe_notices(&run->notices, document);
	json_object_set_new(document, "complete",
			    json_boolean(!run->job.missing.count && is_empty(document, "skipped") &&
					 is_empty(document, "cut_short") &&
					 is_empty(document, "uncounted")));
	return document;
}

json_t *describe_tree(const struct run *run, const struct tree *tree, size_t top)
{
	struct place *places = place_nodes(tree);
	json_t *document = describe_run(run, tree, places), *regions = json_array();

	show_longest(places, tree->nr_nodes, top);
	for (size_t id = 0; id < tree->nr_nodes; id++) {
		if (places[id].shown)
			json_array_append_new(regions,
					      describe_region(&run->job, tree, places, id));
	}
	json_object_set_new(document, "regions", regions);
	free(places);
	return document;
}

void print_tree_json(const struct run *run, const struct tree *tree, size_t top, json_t *roofline)
{
	struct place *places = place_nodes(tree);
	json_t *document = describe_run(run, tree, places);
	struct json_list list;

	json_object_set_new(document, "roofline", roofline);
	list = begin_json_list(stdout, document, "regions");
	show_longest(places, tree->nr_nodes, top);
	for (size_t id = 0; id < tree->nr_nodes; id++) {
		json_t *region;

		if (!places[id].shown)
			continue;
		region = describe_region(&run->job, tree, places, id);
		print_json_item(&list, region);
		json_decref(region);
	}
	end_json_list(&list);
	json_decref(document);
	free(places);
}

json_t *describe_regions(const struct job_source *source)
{
	json_t *document;
	struct tree tree;
	struct run run;

	open_run_at(&run, source);
	merge_run(&tree, &run, &(struct merge_options){ 0 });
	document = describe_tree(&run, &tree, 0);
	free_tree(&tree);
	close_run(&run);
	return document;
}
