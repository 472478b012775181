/* SPDX-License-Identifier: BSD-3-Clause */
/* Whether the difference between two means is more than chance. */
#ifndef PAPI_DIFF_NOISE_H
#define PAPI_DIFF_NOISE_H

/* From the best to the worst. */
enum accuracy {
	ACCURACY_EXACT,
	ACCURACY_SAMPLED, /* its error is known, and is part of the noise */
	ACCURACY_ESTIMATE,
	ACCURACY_PARTIAL,
};

/* Observations of one quantity. A zeroed struct has none. */
struct observations {
	double count, mean;
	double squares; /* the sum of the squared differences from the mean */
	double sampling_variance; /* summed over the observations */
	enum accuracy accuracy; /* the worst */
};

void add_observations(struct observations *all, const struct observations *more);

/*
 * Returns the difference between the means of @a and @b that chance exceeds 1 time in 100, or NaN
 * if neither has repeats or is sampled.
 */
double noise_between(const struct observations *a, const struct observations *b);

#endif
