// SPDX-License-Identifier: BSD-3-Clause
#include <math.h>

#include "account.h"

/*
 * Beside a user's set, the monitor counts just the moments in which that user's thread does not run.
 * Those say nothing about the job. So with less coverage than this, a counter would stand nearly still
 * and a gauge would be a guess, and neither is exported.
 */
#define MIN_COUNTER_COVERAGE 0.1
#define MIN_GAUGE_COVERAGE 0.9

hwloc_bitmap_t new_cpu_set(void)
{
	hwloc_bitmap_t cpus = hwloc_bitmap_alloc();

	if (!cpus)
		errx(EXIT_FAILURE, "no memory");
	return cpus;
}

void init_account(struct account *account, enum reach reach)
{
	*account = (struct account){ .cpus = new_cpu_set(), .reach = reach };
}

void free_account(struct account *account)
{
	hwloc_bitmap_free(account->cpus);
	free(account->tallies);
}

struct tally *event_tally(struct account *account, int event)
{
	if (event >= account->nr_tallies)
		account->tallies = reallocate(account->tallies, event + 1, sizeof(struct tally));
	while (event >= account->nr_tallies)
		account->tallies[account->nr_tallies++] =
			(struct tally){ .missed_seconds = account->seconds };
	return &account->tallies[event];
}

void add_portion(struct account *account, const struct catalog *catalog, int event,
		 struct portion portion)
{
	struct portion *open = &event_tally(account, event)->open;

	if (!catalog->events[event].is_level)
		open->count += portion.count;
	else if (portion.counted_nsec)
		open->count = portion.count;
	add_portion_times(open, &portion);
}

bool is_elsewhere(const struct monitored_node *node, const struct account *account, int socket)
{
	for (int i = 0; i < node->nr_sockets && account != &node->account; i++) {
		if (node->sockets[i].id == socket)
			return !hwloc_bitmap_intersects(node->sockets[i].account.cpus,
							account->cpus);
	}
	return false;
}

/* The open portion of a metric that is a counter has the times of its worst input. */
static void sum_up_metric(const struct monitored_node *node, struct account *account,
			  const struct catalog *catalog, const struct quantity *metric)
{
	struct portion sum = { .wanted_nsec = 1, .counted_nsec = 1 };
	double counts[catalog->nr_events];

	for (int i = 0; i < metric->nr_inputs; i++) {
		int input = metric->inputs[i];
		const struct portion *open = &event_tally(account, input)->open;

		counts[input] = open->count;
		if (!is_elsewhere(node, account, catalog->events[input].socket) &&
		    coverage_of_portion(open) < coverage_of_portion(&sum))
			sum = *open;
	}
	sum.count = PAPIX_formula_value(metric->formula, counts, 0);
	event_tally(account, metric->total)->open = sum;
}

/* An account without any time in the open interval, such as an ended job's, keeps its values. */
void close_interval(const struct monitored_node *node, struct account *account,
		    const struct catalog *catalog)
{
	double seconds = account->open_seconds;

	for (int i = 0; i < catalog->nr_quantities && seconds > 0; i++) {
		if (catalog->quantities[i].is_counter && catalog->quantities[i].formula)
			sum_up_metric(node, account, catalog, &catalog->quantities[i]);
	}
	for (int event = 0; event < catalog->nr_events && seconds > 0; event++) {
		struct tally *tally = event_tally(account, event);
		const struct portion *open = &tally->open;

		tally->last_coverage =
			coverage_of_portion(open) * (1 - account->unseen_seconds / seconds);
		tally->last_count = open->count;
		tally->missed_seconds += (1 - tally->last_coverage) * seconds;
		if (!catalog->events[event].is_level)
			tally->total += open->count;
		else if (open->counted_nsec)
			tally->total = open->count;
		tally->open = (struct portion){ 0 };
	}
	account->seconds += seconds;
	account->last_seconds = seconds;
	account->open_seconds = account->unseen_seconds = 0;
}

bool applies_to_account(const struct monitored_node *node, const struct account *account,
			const struct catalog *catalog, const struct quantity *quantity)
{
	bool applies = !quantity->nr_inputs;

	for (int i = 0; i < quantity->nr_inputs; i++) {
		const struct monitored_event *event = &catalog->events[quantity->inputs[i]];

		if (event->reach > account->reach ||
		    (account->is_job && event->serves_all_sockets && account->reach != REACH_NODE))
			return false;
		applies |= !is_elsewhere(node, account, event->socket);
	}
	return applies;
}

bool is_enough_coverage(const struct catalog *catalog, const struct monitored_event *event,
			double coverage, double least)
{
	return coverage * (event->reach == REACH_CPU ? catalog->nr_turns : 1) >= least;
}

/* The last total of an ended job is shown if any of its time was counted. */
static struct quantity_value value_of_counter(struct account *account,
					      const struct catalog *catalog,
					      const struct quantity *counter)
{
	const struct tally *tally = event_tally(account, counter->total);
	bool is_known = account->last_seconds > 0 ?
				is_enough_coverage(catalog, &catalog->events[counter->inputs[0]],
						   tally->last_coverage, MIN_COUNTER_COVERAGE) :
				tally->missed_seconds < account->seconds;

	return (struct quantity_value){ true, is_known ? tally->total : NAN, tally->last_coverage,
					tally->missed_seconds };
}

/* A gauge describes the time for which its events were counted, so their counts are scaled up. */
static struct quantity_value value_of_gauge(const struct monitored_node *node,
					    struct account *account, const struct catalog *catalog,
					    const struct quantity *gauge)
{
	struct quantity_value result = { .applies = true, .coverage = 1 };
	double counts[catalog->nr_events + 1];
	bool is_known = true;

	for (int i = 0; i < gauge->nr_inputs; i++) {
		int input = gauge->inputs[i];
		const struct monitored_event *event = &catalog->events[input];
		const struct tally *tally = event_tally(account, input);

		counts[input] = tally->last_count;
		if (is_elsewhere(node, account, event->socket))
			continue;
		if (!event->is_level && tally->last_coverage > 0)
			counts[input] /= tally->last_coverage;
		result.coverage = fmin(result.coverage, tally->last_coverage);
		is_known &= is_enough_coverage(catalog, event, tally->last_coverage,
					       MIN_GAUGE_COVERAGE);
	}
	if (!is_known)
		result.value = NAN;
	else if (gauge->formula)
		result.value = PAPIX_formula_value(gauge->formula, counts, account->last_seconds);
	else
		result.value = event_tally(account, gauge->total)->last_count;
	return result;
}

struct quantity_value value_of_quantity(const struct monitored_node *node, struct account *account,
					const struct catalog *catalog,
					const struct quantity *quantity)
{
	struct quantity_value result = { .value = NAN };

	if (!applies_to_account(node, account, catalog, quantity))
		return result;
	if (quantity->is_counter)
		result = value_of_counter(account, catalog, quantity);
	else if (account->last_seconds > 0)
		result = value_of_gauge(node, account, catalog, quantity);
	result.value *= quantity->unit.factor;
	return result;
}
