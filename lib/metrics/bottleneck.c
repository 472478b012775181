// SPDX-License-Identifier: BSD-3-Clause
/* Finding the node of a tree of shares that holds the code back most. */
#include <math.h>
#include <papi_ext.h>
#include <stdbool.h>
#include <string.h>

/* A share without a value is taken to be no problem if it can be at most this large. */
#define HARMLESS_SHARE 10

struct shares {
	const PAPIX_metric_t *const *metrics;
	const double *values;
	int count;
	const char *group; /* that of the tree */
};

static bool is_child(const struct shares *shares, int index, const char *parent)
{
	const PAPIX_metric_t *metric = shares->metrics[index];

	return metric && *metric->advice && !isnan(shares->values[index]) &&
	       !strcmp(metric->group, shares->group) && !strcmp(metric->parent, parent);
}

static bool is_problem(const struct shares *shares, int index)
{
	return shares->values[index] > shares->metrics[index]->threshold;
}

/* A share above its threshold comes first, because useful work may be the largest share of all. */
static bool is_worse(const struct shares *shares, int a, int b)
{
	if (is_problem(shares, a) != is_problem(shares, b))
		return is_problem(shares, a);
	return shares->values[a] > shares->values[b];
}

/*
 * Returns the worst child of @parent, whose own share is @whole. Returns -1 if there is none, or if
 * a child that has no value may be worse.
 */
static int worst_child(const struct shares *shares, const char *parent, double whole)
{
	int worst = -1;

	for (int i = 0; i < shares->count; i++) {
		if (!is_child(shares, i, parent))
			continue;
		whole -= shares->values[i];
		if (worst < 0 || is_worse(shares, i, worst))
			worst = i;
	}
	if (worst < 0 || shares->values[worst] <= 0 || shares->values[worst] < whole)
		return -1;
	return is_problem(shares, worst) || whole <= HARMLESS_SHARE ? worst : -1;
}

int PAPIX_find_bottleneck(const PAPIX_metric_t *const *metrics, const double *values, int count)
{
	struct shares shares = { metrics, values, count, NULL };
	int node;

	for (node = 0; metrics && values && node < count; node++) {
		if (metrics[node] && *metrics[node]->advice)
			break;
	}
	if (!metrics || !values || node >= count)
		return -1;
	shares.group = metrics[node]->group;
	node = worst_child(&shares, "", 100);
	/* The bound ends the descent in a file whose metrics are each other's parents. */
	for (int depth = 0; node >= 0 && depth < count; depth++) {
		int child = worst_child(&shares, metrics[node]->name, values[node]);

		if (child < 0)
			break;
		node = child;
	}
	return node;
}
