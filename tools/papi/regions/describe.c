// SPDX-License-Identifier: BSD-3-Clause
/* Converting the tree of regions into the JSON document of the region report. */
#include <limits.h>
#include <math.h>

#include "describe.h"
#include "document.h"
#include "metrics/metric.h"
#include "table.h"

/* A node's entry in an array of all nodes in depth-first order. Its index is the region's "id". */
struct place {
	const struct node *node;
	size_t parent; /* the parent's index; the root has the last entry */
	double children; /* the sum of the children's spans */
	bool shown;
	/* The region's time, plus its children's time during calls that were never ended. */
	double span;
};

static json_t *json_seconds(double nsec)
{
	return json_number(nsec / NSEC_PER_SECOND);
}

static const char *status_of(const struct node *node, const struct tally *tally, bool estimate)
{
	if (tally->calls < node->calls)
		return "partial";
	return estimate || tally->missed > 0 ? "estimate" : "exact";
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

static json_t *describe_count(const struct node *node, const struct tally *tally, bool instant)
{
	bool rounded = !instant && !tally->real && !fits_integer(tally->sum);
	json_t *count = json_pack("{so ss sI}", "value",
				  instant ? json_number((double)(tally->sum / tally->calls)) :
					    json_count(tally, tally->sum),
				  "status", status_of(node, tally, rounded), "calls", tally->calls);

	if (instant) {
		json_object_set_new(count, "min", json_count(tally, tally->min));
		json_object_set_new(count, "max", json_count(tally, tally->max));
	}
	if (tally->missed > 0)
		json_object_set_new(count, "coverage",
				    json_number(round(1e6 * (1 - tally->missed)) / 1e6));
	return count;
}

/*
 * Compute the metrics from @inputs. @exact holds only the exact counts among @inputs: a metric is
 * exact if computing it from @exact gives the same result, and otherwise an estimate.
 */
static json_t *describe_metrics(const json_t *inputs, double seconds, const json_t *exact,
				double exact_seconds)
{
	json_t *metrics = evaluate_metrics(inputs, seconds), *metric, *twin;
	json_t *exact_metrics = evaluate_metrics(exact, exact_seconds), *by_name = json_object();
	size_t i, j;

	json_array_foreach(metrics, i, metric) {
		bool is_exact = false;

		json_array_foreach(exact_metrics, j, twin)
			is_exact |= json_equal(metric, twin);
		json_object_set_new(by_name, text_in(metric, "name"),
				    json_pack("{sO sO ss}", "value",
					      json_object_get(metric, "value"), "unit",
					      json_object_get(metric, "unit"), "status",
					      is_exact ? "exact" : "estimate"));
	}
	json_decref(metrics);
	json_decref(exact_metrics);
	return by_name;
}

/*
 * Add "counts" and "metrics" to @region. Metrics use only the sums that cover all calls; otherwise
 * a formula would combine counts of different work.
 */
static void add_counts(json_t *region, const struct tree *tree, const struct node *node)
{
	const struct tally *time = tally_of(node, FIELD_NSEC);
	double seconds = time->calls == node->calls ? (double)time->sum / NSEC_PER_SECOND : NAN;
	json_t *counts = json_object(), *inputs = json_object(), *exact = json_object();

	for (int i = FIRST_EVENT; i < node->nr_tallies; i++) {
		const struct tally *tally = tally_of(node, i);
		const struct field *field = &tree->fields[i];

		if (!tally->calls)
			continue;
		json_object_set_new(counts, field->name,
				    describe_count(node, tally, field->instant));
		if (field->instant || tally->calls < node->calls)
			continue;
		json_object_set_new(inputs, field->name, json_count(tally, tally->sum));
		if (!tally->missed)
			json_object_set_new(exact, field->name, json_count(tally, tally->sum));
	}
	json_object_set_new(region, "counts", counts);
	json_object_set_new(
		region, "metrics",
		describe_metrics(inputs, seconds, exact, tree->estimated_time ? NAN : seconds));
	json_decref(inputs);
	json_decref(exact);
}

static json_t *describe_ranks(const struct spread *ranks)
{
	double mean = ranks->sum / (double)ranks->count;

	return json_pack("{sI so so so sI so}", "count", ranks->count, "min_seconds",
			 json_seconds(ranks->min), "mean_seconds", json_seconds(mean),
			 "max_seconds", json_seconds(ranks->max), "slowest", ranks->slowest,
			 "imbalance", json_number(ranks->max / mean));
}

static json_t *describe_threads(const struct node *node)
{
	return json_pack("{sI sI so}", "count", node->nr_threads, "most_in_a_rank",
			 node->most_threads, "imbalance",
			 json_number(node->slowest_threads / node->mean_threads));
}

static json_t *describe_region(const struct tree *tree, const struct place *places, size_t id)
{
	const struct place *place = &places[id];
	const struct node *node = place->node;
	const struct tally *time = tally_of(node, FIELD_NSEC);
	json_t *region;

	region = json_pack(
		"{sI so? si ss sI sI so? so? so? ss so? so?}", "id", (json_int_t)id, "parent",
		node->depth ? json_integer((json_int_t)place->parent) : NULL, "depth", node->depth,
		"name", node->name, "calls", node->calls, "incomplete_calls",
		node->incomplete_calls, "seconds",
		time->calls || place->span > 0 ? json_seconds(place->span) : NULL, "self_seconds",
		time->calls && !tree->flat ? json_seconds(self_time(node)) : NULL, "share",
		tree->flat ? NULL : json_number(place->span / places[tree->nr_nodes].children),
		"time_status", status_of(node, time, tree->estimated_time), "ranks",
		time->calls ? describe_ranks(&node->ranks) : NULL, "threads",
		time->calls ? describe_threads(node) : NULL);
	add_counts(region, tree, node);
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
	json_t *events = json_array();

	for (int i = FIRST_EVENT; i < tree->nr_fields; i++)
		json_array_append_new(events,
				      json_pack("{ss ss}", "name", tree->fields[i].name, "type",
						tree->fields[i].instant ? "instant" : "delta"));
	return events;
}

json_t *describe_tree(const struct run *run, const struct tree *tree, size_t top)
{
	json_t *regions = json_array(), *warnings = describe_problems(run), *document;
	struct place *places = place_nodes(tree);

	show_longest(places, tree->nr_nodes, top);
	for (size_t id = 0; id < tree->nr_nodes; id++) {
		if (places[id].shown)
			json_array_append_new(regions, describe_region(tree, places, id));
	}
	document =
		json_pack("{so ss? sI sI sI so? so so sO so}", "path", json_text(run->path), "cpu",
			  text_in(tree->header, "cpu_info"), "ranks", tree->nr_ranks, "threads",
			  tree->nr_threads, "region_count", (json_int_t)tree->nr_nodes, "seconds",
			  tree->flat ? NULL : json_seconds(places[tree->nr_nodes].children),
			  "events", describe_events(tree), "regions", regions, "skipped",
			  run->skipped, "warnings", warnings);
	free(places);
	return document;
}
