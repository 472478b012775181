// SPDX-License-Identifier: BSD-3-Clause
/* Fitting an event's counts to each signature, and choosing the best fits. */
#include <math.h>

#include "cat/median.h"
#include "fit.h"
#include "tool.h"

/* The largest error that each verdict allows. Only a modelled signature can get VERDICT_ROUGH. */
#define EXACT_ERROR 1e-6
#define CLOSE_ERROR 0.05
#define ROUGH_ERROR 0.25

/* Fits with an error up to this limit count as tied with the best fit. */
#define TIE_LIMIT(best) (1.5 * (best) + 0.005)

/*
 * An error is relative to at least one event per unit of work, and to at least one event per this
 * many instructions. Otherwise a few stray events where none are expected would be an error of
 * 100%.
 */
#define INSTRUCTIONS_PER_STRAY 20
/*
 * An event gets VERDICT_RARE if it occurs less than once per this many instructions in every loop.
 */
#define INSTRUCTIONS_PER_RARE 2000

#define for_each_response(response, subject)                         \
	for (const struct response *response = (subject)->responses; \
	     response < (subject)->responses + NR_BENCHMARKS; response++)

/*
 * Returns the median of count / expected value over the loops, or NAN if the signature expects 0 or
 * nothing in all of them. The median ignores a few disturbed measurements.
 */
static double fit_factor(const struct signature *signature, const struct subject *subject)
{
	double *ratios, factor;
	size_t count = 0;

	for_each_response(response, subject)
		count += response->nr_points;
	ratios = allocate(count, sizeof(*ratios));
	count = 0;
	for_each_response(response, subject) {
		for (int i = 0; i < response->nr_points; i++) {
			double expected = expected_value(signature, response, i);

			if (expected > EXACT_ERROR)
				ratios[count++] = response_value(response, i) / expected;
		}
	}
	factor = median(ratios, count);
	free(ratios);
	return factor;
}

/* The relative error for one loop, or NAN if the signature has no prediction for that loop. */
static double point_error(const struct fit *fit, const struct response *response, int point)
{
	double expected = expected_value(fit->signature, response, point);
	double counted = response_value(response, point) / fit->factor;
	double least =
		fmax(1, response->points[point].known[INSTRUCTIONS] / INSTRUCTIONS_PER_STRAY);

	return fabs(counted - expected) / fmax(least, fmax(fabs(counted), expected));
}

/*
 * Returns the largest root-mean-square error of any series. An error over all loops would hide the
 * few loops that may be the only difference between two signatures.
 */
static double worst_series(const struct fit *fit, const struct response *response)
{
	double worst = 0, squares = 0;
	int count = 0;

	for (int i = 0; i < response->nr_points; i++) {
		double error = point_error(fit, response, i);

		if (starts_series(response, i))
			squares = count = 0;
		if (!isnan(error)) {
			squares += error * error;
			count++;
		}
		if (count && (i + 1 == response->nr_points || starts_series(response, i + 1)))
			worst = fmax(worst, sqrt(squares / count));
	}
	return fmin(worst, 1);
}

struct fit fit_signature(const struct signature *signature, const struct subject *subject)
{
	struct fit fit = { signature, fit_factor(signature, subject), 0 };

	if (isnan(fit.factor))
		return (struct fit){ .error = 1 };
	if (fit.factor <= 0)
		return (struct fit){ signature, fit.factor, 1 };
	for_each_response(response, subject)
		fit.error = fmax(fit.error, worst_series(&fit, response));
	return fit;
}

static double tolerance(const struct signature *signature)
{
	return signature->modelled ? ROUGH_ERROR : CLOSE_ERROR;
}

bool has_unit_factor(const struct fit *fit)
{
	return fit->signature->any_factor || fabs(fit->factor - 1) <= tolerance(fit->signature);
}

/* Whether the signature's value differs by more than a factor of two between the loops. */
static bool varies(const struct signature *signature, const struct subject *subject)
{
	double least = INFINITY, most = 0;

	for_each_response(response, subject) {
		for (int i = 0; i < response->nr_points; i++) {
			least = fmin(least, expected_value(signature, response, i));
			most = fmax(most, expected_value(signature, response, i));
		}
	}
	return least < most / 2;
}

/*
 * Whether @fit can say anything about the event. A signature with about the same value in every
 * loop matches any constant count once it is scaled, so such a signature must match with a factor
 * of 1.
 */
static bool is_evidence(const struct fit *fit, const struct subject *subject)
{
	return fit->signature && (has_unit_factor(fit) || varies(fit->signature, subject));
}

/* The event's highest count per instruction, over all loops and threads. */
static double highest_rate(const struct subject *subject)
{
	double highest = 0;

	for_each_response(response, subject) {
		for (int i = 0; i < response->nr_points * response->threads; i++) {
			const double *known = response->points[i / response->threads].known;

			highest = fmax(highest,
				       fabs(response->values[i]) / fmax(known[INSTRUCTIONS], 1));
		}
	}
	return highest;
}

/*
 * Keep only the fits that are tied with the best. If one of those has a factor of 1, drop the fits
 * with other factors, which are less likely to be the true explanation.
 */
static void keep_the_best(struct finding *finding)
{
	double best = 1;
	bool any_unit = false;
	size_t kept = 0;

	for (size_t i = 0; i < finding->nr_fits; i++)
		best = fmin(best, finding->fits[i].error);
	for (size_t i = 0; i < finding->nr_fits; i++) {
		const struct fit *fit = &finding->fits[i];

		any_unit |= fit->error <= TIE_LIMIT(best) && has_unit_factor(fit) &&
			    !fit->signature->any_factor;
	}
	for (size_t i = 0; i < finding->nr_fits; i++) {
		const struct fit *fit = &finding->fits[i];

		if (fit->error <= TIE_LIMIT(best) && (!any_unit || has_unit_factor(fit)))
			finding->fits[kept++] = *fit;
	}
	finding->nr_fits = kept;
}

struct finding examine(const struct subject *subject)
{
	struct finding finding = { .verdict = VERDICT_NONE, .nearest.error = 1 };
	double rate = highest_rate(subject), error;
	size_t count;
	const struct signature *signatures = list_signatures(&count);

	if (rate * INSTRUCTIONS_PER_RARE < 1)
		return (struct finding){ .verdict = rate > 0 ? VERDICT_RARE : VERDICT_DEAD };

	finding.fits = allocate(count, sizeof(*finding.fits));
	for (size_t i = 0; i < count; i++) {
		struct fit fit = fit_signature(&signatures[i], subject);

		if (!is_evidence(&fit, subject))
			continue;
		if (fit.error <= tolerance(fit.signature))
			finding.fits[finding.nr_fits++] = fit;
		else if (fit.error < finding.nearest.error - EXACT_ERROR)
			finding.nearest = fit;
	}
	if (!finding.nr_fits)
		return finding;

	keep_the_best(&finding);
	finding.nearest = (struct fit){ 0 };
	error = finding.fits[0].error;
	finding.verdict = error <= EXACT_ERROR ? VERDICT_EXACT :
			  error <= CLOSE_ERROR ? VERDICT_CLOSE :
						 VERDICT_ROUGH;
	return finding;
}

void free_finding(struct finding *finding)
{
	free(finding->fits);
}

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[] = { "exact", "close", "rough", "none", "rare", "dead" };

	return names[verdict];
}

char *describe_finding(const struct finding *finding)
{
	const struct fit *fits = finding->fits;

	if (finding->verdict == VERDICT_DEAD)
		return format_text("nothing");
	if (finding->verdict == VERDICT_RARE)
		return format_text("next to nothing");
	if (!finding->nr_fits && !finding->nearest.signature)
		return format_text("nothing fits");
	if (!finding->nr_fits)
		return format_text("nothing fits (nearest: %s)", finding->nearest.signature->name);
	if (finding->nr_fits == 1)
		return format_text("%s", fits[0].signature->name);
	if (finding->nr_fits == 2)
		return format_text("%s, or %s", fits[0].signature->name, fits[1].signature->name);
	return format_text("%s, or %zu others", fits[0].signature->name, finding->nr_fits - 1);
}
