// SPDX-License-Identifier: BSD-3-Clause
/* Selecting this CPU's lines of an event file, and building a definition from such a line. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "definition.h"
#include "base/error.h"
#include "event.h"
#include "preset.h"
#include "system/system.h"
#include "user_event.h"

/* Bounds the recursion through presets that are defined in terms of presets. */
#define MAX_NESTING 8

/* The context of the parser's callbacks, for one file. */
struct file_state {
	define_fn *define;
	void *context;
	const char *cpu_id;
	bool has_own_block;
};

static bool is_this_cpu(void *context, const char *pattern)
{
	struct component *cpu = papi_components[CPU_COMPONENT];
	struct file_state *file = context;
	bool matches;

	/*
	 * A pattern with one of these characters is a CPU id or a wildcard, since no libpfm4 PMU
	 * has them in its name. Testing for them first avoids the slow start of libpfm4.
	 */
	if (strpbrk(pattern, "-*?["))
		matches = !fnmatch(pattern, file->cpu_id, FNM_CASEFOLD);
	else
		matches = !cpu->disabled && cpu->ops->has_pmu(pattern);
	file->has_own_block |= matches;
	return matches;
}

static int pass_definition(void *context, const struct event_line *line)
{
	const struct file_state *file = context;

	return file->define(file->context, line);
}

static void complain(void *context maybe_unused, const char *origin, int number,
		     const char *problem)
{
	papi_warn("%s:%d: %s", origin, number, problem);
}

int papi_read_event_file(const char *path, define_fn *define, void *context, bool *unreadable)
{
	struct file_state file = { .define = define, .context = context };
	const struct event_file_reader reader = { is_this_cpu, pass_definition, complain, &file };
	int err = papi_cpu_id(&file.cpu_id);

	*unreadable = false;
	err = err ?: papi_event_file_load(&reader, path, unreadable);
	if (!err && !file.has_own_block)
		papi_warn(
			"%s has no block for this CPU, which is %s; the line \"CPU,*\" matches every CPU",
			path, file.cpu_id);
	return err;
}

int papi_read_builtin_table(const char *name, const char *text, define_fn *define, void *context)
{
	struct file_state file = { .define = define, .context = context };
	const struct event_file_reader reader = { is_this_cpu, pass_definition, complain, &file };

	return papi_cpu_id(&file.cpu_id) ?:
					   papi_event_file_parse(&reader, name, text, strlen(text));
}

struct saved_line *papi_save_line(const struct event_line *line)
{
	struct event_line copy = *line;
	const char **strings[FORMULA_MAX_TERMS + 5] = {
		&copy.origin,		&copy.name, &copy.short_description,
		&copy.long_description, &copy.note,
	};
	int nr_strings = 5;
	struct saved_line *saved;
	size_t size = 0;
	char *end;

	for (int i = 0; i < line->nr_terms; i++)
		strings[nr_strings++] = &copy.terms[i];
	for (int i = 0; i < nr_strings; i++) {
		*strings[i] = *strings[i] ? *strings[i] : "";
		size += strlen(*strings[i]) + 1;
	}

	saved = malloc(sizeof(*saved) + size);
	if (!saved) {
		papi_fail_nomem();
		return NULL;
	}
	end = saved->strings;
	for (int i = 0; i < nr_strings; i++) {
		const char *original = *strings[i];

		*strings[i] = end;
		end = stpcpy(end, original) + 1;
	}
	saved->next = NULL;
	saved->was_reported = false;
	saved->line = copy;
	return saved;
}

/* Returns the position of @native among the definition's natives, adding it if new; or an error. */
static int position_of(struct definition *definition, const struct native *native)
{
	int i = 0;

	while (i < definition->nr_natives && definition->natives[i] != native)
		i++;
	if (i == FORMULA_MAX_TERMS)
		return papi_failf(PAPI_ECOUNT, "the definition needs more than %d native events",
				  FORMULA_MAX_TERMS);
	if (i && native->component != definition->natives[0]->component)
		return papi_fail(PAPI_ECOMBO,
				 "the terms of the definition belong to different components");
	if (papi_native_is_double(native))
		return papi_failf(PAPI_ECOMBO,
				  "%s is a floating-point event, and formulas take integers",
				  native->name);
	if (i == definition->nr_natives)
		definition->natives[definition->nr_natives++] = native;
	return i;
}

/*
 * Look up one term. In a preset, a native name without a prefix is sought only in the cpu
 * component: the tables try many events that this CPU lacks, and each miss would otherwise start
 * the other components.
 */
static int find_term(const struct definition *definition, const char *name, int *code)
{
	struct native *native;
	int err;

	if (!papi_preset_find(definition->source->line.name, code) ||
	    papi_preset_find(name, code) || papi_user_event_find(name, code))
		return papi_event_find(name, code);
	err = papi_native_find_cpu(name, &native);
	if (!err)
		*code = native->code;
	return err;
}

/*
 * Add the native events behind the term @name to @definition. @formula gets the term's own formula,
 * renumbered to refer to positions in definition->natives.
 */
static int add_term(struct definition *definition, const char *name, struct formula *formula)
{
	int positions[FORMULA_MAX_TERMS];
	struct event event;
	int code, err;

	err = find_term(definition, name, &code) ?: papi_event_resolve(code, &event);
	for (int i = 0; !err && i < papi_event_nr_natives(&event); i++) {
		positions[i] = position_of(definition, papi_event_native(&event, i));
		err = positions[i] < 0 ? positions[i] : PAPI_OK;
	}
	if (err)
		return err;

	if (event.definition)
		*formula = event.definition->formula;
	else
		*formula = (struct formula){ .nr_steps = 1, .steps[0].op = FORMULA_TERM };
	for (int i = 0; i < formula->nr_steps; i++) {
		if (formula->steps[i].op == FORMULA_TERM)
			formula->steps[i].operand = positions[formula->steps[i].operand];
	}
	return PAPI_OK;
}

static int build(struct definition *definition, const struct event_line *line,
		 struct formula *parts)
{
	const char *problem;
	int err;

	definition->derived = line->derived;
	for (int i = 0; i < line->nr_terms; i++) {
		err = add_term(definition, line->terms[i], &parts[i]);
		if (err)
			return err;
		/*
		 * A type such as DERIVED_ADD implies a formula that uses each native once, in
		 * order. That no longer holds if a term is itself derived, or repeats a native.
		 */
		if (parts[i].nr_steps > 1 || definition->nr_natives != i + 1)
			definition->derived = "DERIVED_POSTFIX";
	}
	problem = papi_formula_compose(&definition->formula, &line->formula, parts);
	if (problem)
		return papi_fail(PAPI_ECOUNT, problem);

	for (int i = 0; i < definition->formula.nr_steps; i++) {
		int mhz;

		if (definition->formula.steps[i].op != FORMULA_HZ)
			continue;
		mhz = papi_cpu_max_mhz();
		if (mhz < 0)
			return mhz;
		definition->hz = mhz * 1000000LL;
	}
	definition->is_sum =
		papi_formula_as_sum(&definition->formula, definition->weights, definition->hz);
	return PAPI_OK;
}

int papi_definition_build(struct definition *definition, const struct saved_line *saved)
{
	static int nesting;
	struct formula *parts;
	int err;

	if (nesting == MAX_NESTING)
		return papi_fail(PAPI_ECOUNT, "too many definitions are nested inside each other");
	parts = calloc(saved->line.nr_terms, sizeof(*parts));
	if (!parts)
		return papi_fail_nomem();

	*definition = (struct definition){ .source = saved };
	nesting++;
	err = build(definition, &saved->line, parts);
	nesting--;
	free(parts);
	return err;
}
