// SPDX-License-Identifier: BSD-3-Clause
/* Replacing the terms, constants and named events in a metric's formula; see expand.h. */
#include "expand.h"

#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "expression.h"

#define MAX_TERM_DEPTH 16

enum section {
	SECTION_EVENTS,
	SECTION_TERMS,
	SECTION_SAMPLES
};

struct expansion {
	const struct metric_group *group;
	machine_fn *get_machine;
	struct machine machine; /* zeroed until it is needed */
	struct expanded_metric *result;
	const char *assigned[MAX_VARIABLES];
	int nr_assigned;
};

static int need_machine(struct expansion *expansion)
{
	return expansion->machine.cpu_id ? PAPI_OK : expansion->get_machine(&expansion->machine);
}

/* @kept gets a copy of @name that lives for ever. */
static int find_constant(struct expansion *expansion, const char *name, const char **kept,
			 int *value)
{
	const struct machine *machine = &expansion->machine;
	int err = need_machine(expansion);
	const struct {
		const char *name;
		int value;
	} constants[] = {
		{ "#smt", machine->smt },
		{ "#revision", machine->revision },
		{ "#line_size", machine->line_size },
		{ 0 },
	}, *constant = constants;

	while (constant->name && strcmp(constant->name, name) != 0)
		constant++;
	*kept = constant->name;
	*value = constant->value;
	if (!err && !constant->name)
		return papi_failf(PAPI_EINVAL,
				  "%s is none of the constants #smt, #revision and #line_size",
				  name);
	return err;
}

static bool matches_any(const char *patterns, const char *id)
{
	static const char separators[] = ", \t";
	char pattern[PAPI_MAX_STR_LEN];

	while (*(patterns += strspn(patterns, separators))) {
		int length = (int)strcspn(patterns, separators);

		snprintf(pattern, sizeof(pattern), "%.*s", length, patterns);
		if (!fnmatch(pattern, id, FNM_CASEFOLD))
			return true;
		patterns += length;
	}
	return false;
}

static int test_condition(struct expansion *expansion, const char *text, bool *holds)
{
	struct expression *condition;
	double inputs[MAX_INPUTS];
	int err = papi_expression_compile(text, &condition);

	for (int i = 0; !err && i < condition->nr_inputs; i++) {
		const char *name;
		int value;

		err = find_constant(expansion, condition->inputs[i], &name, &value);
		inputs[i] = value;
	}
	*holds = !err && papi_expression_value(condition, inputs, 0) > 0;
	free(condition);
	return err;
}

static int test_block(struct expansion *expansion, const struct metric_cpus *block, bool *applies)
{
	int err = need_machine(expansion);

	*applies = !err && matches_any(block->ids, expansion->machine.cpu_id);
	return *applies && *block->when ? test_condition(expansion, block->when, applies) : err;
}

static const struct metric_pair *find_pair(const struct metric_cpus *block, enum section section,
					   const char *name)
{
	const struct metric_pair *pair = section == SECTION_EVENTS ? block->events :
					 section == SECTION_TERMS  ? block->terms :
								     block->samples;

	while (pair && pair->name && strcmp(pair->name, name) != 0)
		pair++;
	return pair && pair->name ? pair : NULL;
}

/*
 * Find @name in the first block for this machine that has it. Sets *@is_known if any block has it,
 * for whatever machine.
 */
static int look_up(struct expansion *expansion, enum section section, const char *name,
		   const struct metric_pair **found, bool *is_known)
{
	const struct metric_cpus *block = expansion->group->cpus;
	int err = PAPI_OK;

	for (*found = NULL; block && block->ids && !*found && !err; block++) {
		const struct metric_pair *pair = find_pair(block, section, name);
		bool applies = false;

		if (pair)
			err = test_block(expansion, block, &applies);
		*is_known |= !!pair;
		*found = applies ? pair : NULL;
	}
	return err;
}

static int __attribute__((format(printf, 2, 3)))
append_text(struct expanded_metric *result, const char *format, ...)
{
	size_t used = result->formula ? strlen(result->formula) : 0;
	va_list arguments;
	char *longer;
	int length;

	va_start(arguments, format);
	length = vsnprintf(NULL, 0, format, arguments);
	va_end(arguments);
	longer = realloc(result->formula, used + length + 1);
	if (!longer)
		return papi_fail_nomem();
	result->formula = longer;
	va_start(arguments, format);
	vsnprintf(longer + used, length + 1, format, arguments);
	va_end(arguments);
	return PAPI_OK;
}

int papi_expanded_pin(struct expanded_metric *expanded, const char *name, char *const *events,
		      int count)
{
	char *rest = expanded->formula;
	int err;

	expanded->formula = NULL;
	err = append_text(expanded, "{%s} =", name);
	for (int i = 0; i < count && !err; i++)
		err = append_text(expanded, "%s {%s}", i ? " +" : "", events[i]);
	err = err ?: append_text(expanded, "; %s", rest);
	free(rest);
	return err;
}

static bool is_assigned(const struct expansion *expansion, const char *name)
{
	for (int i = 0; i < expansion->nr_assigned; i++) {
		if (!strcmp(expansion->assigned[i], name))
			return true;
	}
	return false;
}

static int assign(struct expansion *expansion, const char *name, const char *text)
{
	if (expansion->nr_assigned == MAX_VARIABLES)
		return papi_fail(PAPI_EINVAL, "the formula has more than 64 variables and terms");
	expansion->assigned[expansion->nr_assigned++] = name;
	return append_text(expansion->result, "%s = %s; ", name, text);
}

static int assign_constant(struct expansion *expansion, const char *name)
{
	char text[16];
	int value, err = find_constant(expansion, name, &name, &value);

	snprintf(text, sizeof(text), "%d", value);
	return err ?: assign(expansion, name, text);
}

/* The event's name becomes its label, so that results show the name and not the encoding. */
static int add_named_event(struct expanded_metric *result, const struct metric_pair *event)
{
	const char *last_slash = strrchr(event->text, '/');
	char spelling[PAPI_HUGE_STR_LEN + 1];

	snprintf(spelling, sizeof(spelling), "%.*s,name=%s%s", (int)(last_slash - event->text),
		 event->text, event->name, last_slash);
	return papi_expanded_add_event(result, spelling);
}

static int expand_inputs(struct expansion *expansion, const char *text, int depth);

static int expand_input(struct expansion *expansion, const char *name, int depth)
{
	const struct metric_pair *found;
	bool is_known = false;
	int err;

	if (is_assigned(expansion, name))
		return PAPI_OK;
	if (*name == '#')
		return assign_constant(expansion, name);
	if (depth == MAX_TERM_DEPTH)
		return papi_failf(PAPI_EINVAL,
				  "the terms that lead to %s are circular, or nest too deeply",
				  name);
	err = look_up(expansion, SECTION_TERMS, name, &found, &is_known);
	if (found)
		return expand_inputs(expansion, found->text, depth + 1) ?:
			       assign(expansion, found->name, found->text);
	err = err ?: look_up(expansion, SECTION_EVENTS, name, &found, &is_known);
	if (found)
		return add_named_event(expansion->result, found);
	if (!err && is_known)
		return papi_failf(PAPI_ENOEVNT,
				  "no suitable events are known for this processor, %s",
				  expansion->machine.cpu_id);
	return err ?: papi_expanded_add_event(expansion->result, name);
}

static int expand_inputs(struct expansion *expansion, const char *text, int depth)
{
	struct expression *expression;
	int err = papi_expression_compile(text, &expression);

	for (int i = 0; !err && i < expression->nr_inputs; i++)
		err = expand_input(expansion, expression->inputs[i], depth);
	free(expression);
	return err;
}

int papi_metric_expand(const struct metric_group *group, const PAPIX_metric_t *metric,
		       machine_fn *get_machine, struct expanded_metric *expanded)
{
	struct expansion expansion = { group, get_machine, .result = expanded };
	const struct metric_pair *sample;
	int err;

	*expanded = (struct expanded_metric){ 0 };
	err = look_up(&expansion, SECTION_SAMPLES, metric->name, &sample, &(bool){ false });
	expanded->sample = sample ? sample->text : metric->sample;
	err = err ?: expand_inputs(&expansion, metric->formula, 0);
	if (!err && !expanded->nr_events)
		return papi_fail(PAPI_EINVAL, "the formula has no event");
	return err ?: append_text(expanded, "%s", metric->formula);
}

int papi_expanded_add_event(struct expanded_metric *expanded, const char *name)
{
	char **events;

	for (int i = 0; i < expanded->nr_events; i++) {
		if (!strcmp(expanded->events[i], name))
			return PAPI_OK;
	}
	events = reallocarray(expanded->events, expanded->nr_events + 1, sizeof(*events));
	if (!events)
		return papi_fail_nomem();
	expanded->events = events;
	events[expanded->nr_events] = strdup(name);
	if (!events[expanded->nr_events])
		return papi_fail_nomem();
	expanded->nr_events++;
	return PAPI_OK;
}

void papi_expanded_free(struct expanded_metric *expanded)
{
	while (expanded->nr_events)
		free(expanded->events[--expanded->nr_events]);
	free(expanded->events);
	free(expanded->formula);
	*expanded = (struct expanded_metric){ 0 };
}
