// SPDX-License-Identifier: BSD-3-Clause
#include <math.h>

#include "median.h"
#include "fit.h"
#include "tool.h"

/* The largest error of each verdict. Only what is modelled may be rough. */
#define EXACT_ERROR 1e-6
#define CLOSE_ERROR 0.05
#define ROUGH_ERROR 0.25

/* A fit is as good as the best while its error is within this. */
#define TIE_LIMIT(best) (1.5 * (best) + 0.005)

/* Where few are expected, errors are relative to one event, or to one in so many instructions. */
#define INSTRUCTIONS_PER_STRAY 20
/* An event that never reaches one in so many instructions is not caused by the loops. */
#define INSTRUCTIONS_PER_RARE 2000

#define for_each_response(response, subject)                         \
	for (const struct response *response = (subject)->responses; \
	     response < (subject)->responses + NR_BENCHMARKS; response++)

/* The median, which a few disturbed loops do not move. NAN if none shows the signature. */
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

/* NAN where nothing is expected. */
static double point_error(const struct fit *fit, const struct response *response, int point)
{
	double expected = expected_value(fit->signature, response, point);
	double counted = response_value(response, point) / fit->factor;
	double least =
		fmax(1, response->points[point].known[INSTRUCTIONS] / INSTRUCTIONS_PER_STRAY);

	return fabs(counted - expected) / fmax(least, fmax(fabs(counted), expected));
}

/* Series are judged apart, since a few loops may be all that tells two signatures apart. */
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

/* Whether some loop has less than half as much of it as another. */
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

/* With a free factor, a signature that is the same everywhere would explain any steady count. */
static bool is_evidence(const struct fit *fit, const struct subject *subject)
{
	return fit->signature && (has_unit_factor(fit) || varies(fit->signature, subject));
}

/* The most that it counted for an instruction, on any thread. */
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

/* Of equal fits, those that count one for one are the likelier. */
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
