// SPDX-License-Identifier: BSD-3-Clause
/* Welch's t-test, two-sided, at a confidence of 99%. */
#include <math.h>

#include "noise.h"
#include "tool.h"

/* The parallel form of Welford's algorithm, which loses no digits to large counts. */
void add_observations(struct observations *all, const struct observations *more)
{
	double count = all->count + more->count, step = more->mean - all->mean;

	if (!more->count)
		return;
	all->squares += more->squares + step * (all->count * more->count / count) * step;
	all->mean += step * (more->count / count);
	all->count = count;
	all->sampling_variance += more->sampling_variance;
	if (more->accuracy > all->accuracy)
		all->accuracy = more->accuracy;
}

/* Student's t at 0.995. Between the entries it is close to linear in 1 / @freedom. */
static double critical_value(double freedom)
{
	static const struct {
		double freedom, t;
	} table[] = {
		{ 1, 63.657 },	  { 1.1, 44.538 }, { 1.25, 29.272 },	{ 1.5, 17.82 },
		{ 1.75, 12.683 }, { 2, 9.925 },	   { 2.5, 7.164 },	{ 3, 5.841 },
		{ 4, 4.604 },	  { 5, 4.032 },	   { 7, 3.499 },	{ 10, 3.169 },
		{ 15, 2.947 },	  { 30, 2.750 },   { INFINITY, 2.576 },
	};
	size_t i = 1;
	double part;

	while (table[i].freedom < freedom)
		i++;
	part = (1 / freedom - 1 / table[i].freedom) /
	       (1 / table[i - 1].freedom - 1 / table[i].freedom);
	return table[i].t + part * (table[i - 1].t - table[i].t);
}

struct scatter {
	double variance; /* of one observation; NaN if it is unknown */
	double freedom; /* the degrees of freedom with which the variance is known */
};

/* Repeats include the sampling noise, but a few of them can agree by chance. */
static struct scatter scatter_of(const struct observations *observations)
{
	double sampling = observations->sampling_variance / observations->count;
	double freedom = observations->count - 1;

	if (freedom && observations->squares / freedom >= sampling)
		return (struct scatter){ observations->squares / freedom, freedom };
	return (struct scatter){ observations->accuracy == ACCURACY_SAMPLED ? sampling : NAN,
				 INFINITY };
}

double noise_between(const struct observations *a, const struct observations *b)
{
	struct scatter left = scatter_of(a), right = scatter_of(b);
	double of_a, of_b;

	/* A single run is taken to scatter as the repeats on the other side do. */
	if (isnan(left.variance) || isnan(right.variance)) {
		struct scatter known = isnan(left.variance) ? right : left;

		return critical_value(known.freedom) *
		       sqrt(known.variance * (1 / a->count + 1 / b->count));
	}
	of_a = left.variance / a->count;
	of_b = right.variance / b->count;
	if (!(of_a + of_b))
		return 0;
	return critical_value(pow(of_a + of_b, 2) /
			      (of_a * of_a / left.freedom + of_b * of_b / right.freedom)) *
	       sqrt(of_a + of_b);
}
