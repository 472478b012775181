// SPDX-License-Identifier: BSD-3-Clause
#include <math.h>

#include "catalog.h"
#include "metrics/metric.h"

int find_or_add_event(struct catalog *catalog, const char *key)
{
	for (int i = 0; i < catalog->nr_events; i++) {
		if (!strcmp(catalog->events[i].key, key))
			return i;
	}
	catalog->events = grow_array(catalog->events, catalog->nr_events, sizeof(*catalog->events));
	catalog->events[catalog->nr_events] =
		(struct monitored_event){ .key = format_text("%s", key), .socket = ANY_SOCKET };
	return catalog->nr_events++;
}

static void add_input(struct quantity *quantity, int event)
{
	quantity->inputs = grow_array(quantity->inputs, quantity->nr_inputs, sizeof(int));
	quantity->inputs[quantity->nr_inputs++] = event;
}

struct quantity quantity_of_event(const struct catalog *catalog, int event)
{
	const struct monitored_event *counted = &catalog->events[event];
	struct quantity quantity = {
		.name = format_text("%s", counted->key),
		.total = event,
		.is_counter = !counted->is_level,
		.unit = to_base_unit(counted->unit, !counted->is_level),
	};

	add_input(&quantity, event);
	return quantity;
}

/*
 * Is the metric a sum of deltas with weights that are not negative? Only then can its total never
 * fall. This measures each weight, and then tries the sum on counts of many sizes and proportions.
 */
static bool is_weighted_sum(const struct catalog *catalog, const struct quantity *metric)
{
	double counts[catalog->nr_events + 1], weights[metric->nr_inputs + 1];
	bool is_sum = !PAPIX_formula_uses_time(metric->formula) && metric->nr_inputs;

	memset(counts, 0, sizeof(counts));
	for (int i = 0; i < metric->nr_inputs; i++) {
		counts[metric->inputs[i]] = 1;
		weights[i] = PAPIX_formula_value(metric->formula, counts, 1);
		counts[metric->inputs[i]] = 0;
		is_sum &= weights[i] >= 0 && !catalog->events[metric->inputs[i]].is_level;
	}
	for (int trial = 0; trial < 16 && is_sum; trial++) {
		double sum = 0;

		for (int i = 0; i < metric->nr_inputs; i++) {
			counts[metric->inputs[i]] = pow(10, trial) * ((trial + 3 * i) % 7);
			sum += weights[i] * counts[metric->inputs[i]];
		}
		is_sum = fabs(PAPIX_formula_value(metric->formula, counts, 1) - sum) <= 1e-9 * sum;
	}
	return is_sum;
}

struct quantity quantity_of_metric(struct catalog *catalog, const PAPIX_metric_t *metric)
{
	struct quantity quantity = { .name = format_text("%s", metric->name),
				     .definition = describe_metric(metric) };
	const char *keys[catalog->nr_events + 1];

	for (int i = 0; i < catalog->nr_events; i++)
		keys[i] = catalog->events[i].key;
	check(PAPIX_formula_create(&quantity.formula, metric->formula, keys, catalog->nr_events),
	      metric->name);
	for (int i = 0, event; (event = PAPIX_formula_input(quantity.formula, i)) >= 0; i++)
		add_input(&quantity, event);
	quantity.is_counter = is_weighted_sum(catalog, &quantity);
	quantity.unit = to_base_unit(metric->unit, quantity.is_counter);
	if (quantity.is_counter) {
		char *key = format_text("total of %s", metric->name);

		quantity.total = find_or_add_event(catalog, key);
		free(key);
	}
	return quantity;
}

void free_quantity(struct quantity *quantity)
{
	free(quantity->name);
	PAPIX_formula_destroy(quantity->formula);
	json_decref(quantity->definition);
	free(quantity->inputs);
}

struct quantity *quantity_named(const struct catalog *catalog, const char *name)
{
	for (int i = 0; i < catalog->nr_quantities; i++) {
		if (!strcmp(catalog->quantities[i].name, name))
			return &catalog->quantities[i];
	}
	return NULL;
}

void store_quantity(struct catalog *catalog, struct quantity quantity)
{
	struct quantity *place = quantity_named(catalog, quantity.name);

	if (place) {
		free_quantity(place);
	} else {
		catalog->quantities =
			grow_array(catalog->quantities, catalog->nr_quantities, sizeof(quantity));
		place = &catalog->quantities[catalog->nr_quantities++];
	}
	*place = quantity;
}
