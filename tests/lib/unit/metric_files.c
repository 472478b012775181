// SPDX-License-Identifier: BSD-3-Clause
/* The formulas of metrics, the built-in tables, and the declarations that stand in for jansson's. */
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "check.h"
#include "metrics/jansson.h"
#include "metrics/metric_file.h"

#define SAME_FIELD(ours, theirs, field)                                                    \
	_Static_assert(offsetof(ours, field) == offsetof(theirs, field) &&                 \
			       sizeof(((ours *)0)->field) == sizeof(((theirs *)0)->field), \
		       #field)
SAME_FIELD(struct jansson_value, json_t, type);
SAME_FIELD(struct jansson_error, json_error_t, line);
SAME_FIELD(struct jansson_error, json_error_t, text);
_Static_assert(sizeof(struct jansson_error) == sizeof(json_error_t), "json_error_t");
_Static_assert(JANSSON_REJECT_DUPLICATES == JSON_REJECT_DUPLICATES, "flags");
#define SAME_TYPE(name) _Static_assert((int)JANSSON_##name == (int)JSON_##name, "type")
SAME_TYPE(OBJECT);
SAME_TYPE(ARRAY);
SAME_TYPE(STRING);
SAME_TYPE(INTEGER);
SAME_TYPE(REAL);
SAME_TYPE(TRUE);
SAME_TYPE(FALSE);
SAME_TYPE(NULL);

/* In the formulas, a is 6, b is 2, "min" is 5, "unknown" has no count, and 4 seconds have passed. */
static double value_of(const char *text)
{
	static const char *const names[] = { "a",	NULL,  "b",   "min",
					     "unknown", "x:1", "X:2", "task-clock" };
	static const double counts[] = { 6, NAN, 2, 5, NAN, 10, 20, 7 };
	PAPIX_formula_t *formula;
	double value;

	assert_ok(PAPIX_formula_create(&formula, text, names, NR_OF(names)));
	value = PAPIX_formula_value(formula, counts, 4);
	PAPIX_formula_destroy(formula);
	return value;
}

static void formulas_have_their_values(void **state)
{
	static const struct {
		const char *text;
		double value;
	} cases[] = {
		{ "a - b - 1", 3 },
		{ "a / b / 2 + -b * -.5e1", 11.5 },
		{ "a / seconds", 1.5 },
		{ "min(a, b) + max(a, 7, b) + min", 14 },
		{ "(a < 6) + 2 * (a <= 6) + 4 * (a > b) + 8 * (b >= a) + 16 * (a == 6) + 32 * (a != 6)",
		  22 },
		{ "a + 1 if b > 2 else b + 1 if a else 0", 3 },
		{ "1 if b else a / 0", 1 },
		{ "c = a * b; c = c + 1; a = 1; c + a", 14 },
		{ "{x:*} + {perf::TASK-CLOCK} + A", 43 },
		{ "{cpu/event=1,name=b/}", 2 },
		{ "a / (b - 2)", NAN },
		{ "max(0, a / 0)", NAN },
		{ "1 if a / 0 > 0 else 2", NAN },
		{ "a if b else unknown", NAN },
		{ "#none", NAN },
		{ "1e300 * 1e300", NAN },
	};

	for (int i = 0; i < NR_OF(cases); i++) {
		double value = value_of(cases[i].text);

		if (value != cases[i].value && !(isnan(value) && isnan(cases[i].value)))
			fail_msg("%s is %g", cases[i].text, value);
	}
}

static void the_deepest_formula_fits_the_stack(void **state)
{
	char text[2048] = "", *end = text;
	PAPIX_formula_t *formula;

	for (int i = 0; i < 32; i++)
		end = stpcpy(end, "1 if 1 < 1 + 1 * min(1, ");
	end = stpcpy(end, "1 if 1 < 1 + 1 * 1 else 1");
	/* The innermost "else" is a level too. */
	for (int i = 0; i < 32; i++)
		end = stpcpy(end, ") else 1");
	assert_code(PAPIX_formula_create(&formula, text, NULL, 0), PAPI_EINVAL);
	assert_reason("32 deep");
	end[-strlen(") else 1")] = '\0';
	assert_true(value_of(text + strlen("1 if 1 < 1 + 1 * min(1, ")) == 1);
}

static void a_missing_event_is_no_syntax_error(void **state)
{
	PAPIX_formula_t *formula;

	assert_code(PAPIX_formula_create(&formula, "a + b", (const char *[]){ "a" }, 1),
		    PAPI_ENOEVNT);
	assert_reason("b was not counted");
	assert_null(formula);
}

static void assert_same_pairs(const struct metric_pair *built, const struct metric_pair *parsed)
{
	for (; parsed && parsed->name; built++, parsed++) {
		assert_string_equal(built->name, parsed->name);
		assert_string_equal(built->text, parsed->text);
	}
	assert_true(parsed ? !built->name : !built);
}

static void assert_same_group(const struct metric_group *built, const struct metric_group *parsed)
{
	int i;

	for (i = 0; parsed->metrics[i].metric.name; i++) {
		const PAPIX_metric_t *a = &built->metrics[i].metric,
				     *b = &parsed->metrics[i].metric;

		assert_string_equal(a->group, b->group);
		assert_string_equal(a->name, b->name);
		assert_string_equal(a->formula, b->formula);
		assert_string_equal(a->unit, b->unit);
		assert_string_equal(a->description, b->description);
		assert_string_equal(a->advice, b->advice);
		assert_string_equal(a->parent, b->parent);
		assert_string_equal(a->sample, b->sample);
		assert_true(a->threshold == b->threshold);
		assert_true(built->metrics[i].optional == parsed->metrics[i].optional);
	}
	assert_null(built->metrics[i].metric.name);
	for (i = 0; parsed->cpus[i].ids; i++) {
		assert_string_equal(built->cpus[i].ids, parsed->cpus[i].ids);
		assert_string_equal(built->cpus[i].when, parsed->cpus[i].when);
		assert_same_pairs(built->cpus[i].events, parsed->cpus[i].events);
		assert_same_pairs(built->cpus[i].terms, parsed->cpus[i].terms);
		assert_same_pairs(built->cpus[i].samples, parsed->cpus[i].samples);
	}
	assert_true(!built->cpus || !built->cpus[i].ids);
}

/* That also puts the built-in files through the checks that users' files get. */
static void the_built_in_tables_are_what_jansson_reads(void **state)
{
	const struct metric_group *group;

	for (group = papi_built_in_metrics; group->name; group++) {
		struct metric_file *file;
		char path[128];

		snprintf(path, sizeof(path), "lib/metrics/built_in/%s.json", group->name);
		assert_ok(papi_metric_file_read(path, group->name, &file));
		assert_same_group(group, &file->group);
		papi_metric_file_free(file);
	}
	assert_true(group - papi_built_in_metrics >= 10);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(formulas_have_their_values),
		cmocka_unit_test(the_deepest_formula_fits_the_stack),
		cmocka_unit_test(a_missing_event_is_no_syntax_error),
		cmocka_unit_test(the_built_in_tables_are_what_jansson_reads),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
