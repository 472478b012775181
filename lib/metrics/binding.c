// SPDX-License-Identifier: BSD-3-Clause
/* The calls PAPIX_formula_*(): a compiled formula, with its inputs bound to positions of counts. */
#include "binding.h"

#include <fnmatch.h>
#include <math.h>
#include <papi_ext.h>
#include <stdlib.h>

#include "base/event_synonyms.h"
#include "base/typed_text.h"
#include "events/event_syntax.h"
#include "expression.h"

struct PAPIX_formula {
	struct expression *expression;
	/* The count at @position is a summand of the expression's @input. */
	struct link {
		int input, position;
	} * links;
	int nr_links;
};

/* Results name an event by its label, if it has one. */
static bool has_label(const char *input, const char *label)
{
	size_t length, skip = strlen("name=");
	const char *term = papi_find_label_term(input, &length);

	return term && length == skip + strlen(label) &&
	       !strncmp(term + skip, label, length - skip);
}

bool papi_input_matches(const char *input, const char *event)
{
	const char *generic;

	if (papi_input_is_glob(input))
		return !fnmatch(input, event, FNM_CASEFOLD);
	if (papi_same_letters(input, event) || has_label(input, event))
		return true;
	generic = papi_generic_event_of(input);
	return generic && generic == papi_generic_event_of(event);
}

static int add_link(PAPIX_formula_t *formula, int input, int position)
{
	struct link *links = reallocarray(formula->links, formula->nr_links + 1, sizeof(*links));

	if (!links)
		return papi_fail_nomem();
	formula->links = links;
	links[formula->nr_links++] = (struct link){ input, position };
	return PAPI_OK;
}

/* A name that is spelled exactly as the input comes before any other that matches. */
static int link_input(PAPIX_formula_t *formula, int input, const char *const *names, int nr_names)
{
	const char *name = formula->expression->inputs[input];
	int nr_before = formula->nr_links, err = PAPI_OK;

	for (int i = 0; i < nr_names; i++) {
		if (names[i] && !strcmp(names[i], name))
			return add_link(formula, input, i);
	}
	for (int i = 0; i < nr_names && !err; i++) {
		if (!names[i] || !papi_input_matches(name, names[i]))
			continue;
		err = add_link(formula, input, i);
		if (!papi_input_is_glob(name))
			break;
	}
	if (!err && formula->nr_links == nr_before)
		return papi_failf(PAPI_ENOEVNT, "%s was not counted", name);
	return err;
}

int PAPIX_formula_create(PAPIX_formula_t **created, const char *text, const char *const *names,
			 int nr_names)
{
	PAPIX_formula_t *formula;
	int err;

	if (!created || !text || (!names && nr_names > 0))
		return papi_fail_null();
	*created = NULL;
	formula = calloc(1, sizeof(*formula));
	if (!formula)
		return papi_fail_nomem();
	err = papi_expression_compile(text, &formula->expression);
	for (int i = 0; !err && i < formula->expression->nr_inputs; i++)
		err = link_input(formula, i, names, nr_names);
	if (err)
		PAPIX_formula_destroy(formula);
	else
		*created = formula;
	return err;
}

void PAPIX_formula_destroy(PAPIX_formula_t *formula)
{
	if (!formula)
		return;
	free(formula->expression);
	free(formula->links);
	free(formula);
}

bool papi_formula_has_glob(const PAPIX_formula_t *formula)
{
	for (int i = 0; i < formula->expression->nr_inputs; i++) {
		if (papi_input_is_glob(formula->expression->inputs[i]))
			return true;
	}
	return false;
}

int PAPIX_formula_input(const PAPIX_formula_t *formula, int index)
{
	if (!formula || index < 0 || index >= formula->nr_links)
		return -1;
	return formula->links[index].position;
}

int PAPIX_formula_uses_time(const PAPIX_formula_t *formula)
{
	return formula && formula->expression->uses_time;
}

double PAPIX_formula_value(const PAPIX_formula_t *formula, const double *counts, double seconds)
{
	double inputs[formula ? formula->expression->nr_inputs + 1 : 1];

	if (!formula || (!counts && formula->nr_links))
		return NAN;
	memset(inputs, 0, sizeof(inputs));
	for (int i = 0; i < formula->nr_links; i++) {
		const struct link *link = &formula->links[i];

		/* Even if the count is only in the branch of a condition that is not taken. */
		if (isnan(counts[link->position]))
			return NAN;
		inputs[link->input] += counts[link->position];
	}
	return papi_expression_value(formula->expression, inputs, seconds);
}
