// SPDX-License-Identifier: BSD-3-Clause
/* Lists of events, and perf's spellings of modifiers and labels. */
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "components/cpu/names.h"
#include "check.h"
#include "backends/encoding.h"

/* The names of @list, each in angle brackets. The copy is on the heap, for ASan. */
static const char *split(const char *list)
{
	static char names[512];
	char *copy = strdup(list), *rest = copy, *end = names;

	*names = '\0';
	for (const char *name; (name = PAPIX_next_event_name(&rest));)
		end += sprintf(end, "<%s>", name);
	assert_null(rest);
	free(copy);
	return names;
}

static void untidy_lists_split_like_clean_ones(void **state)
{
	static const char *const lists[] = {
		"A:u,p/x=1,y=2/,B",
		" A : u , p / x = 1, y=2 / ,\tB ",
		"A:u\r\np/x=1,y=2/\r\nB\r\n",
		"A:u\rp/x=1,y=2/\rB",
		"\xef\xbb\xbf"
		"A:u,,p/x=1,y=2/,\xc2\xa0"
		"B,",
		"\"A:u\";'p/x=1,y=2/';\xe2\x80\x9c"
		"B\xe2\x80\x9d",
		"# C, D\nA:u # not E, F\np/x=1,y=2/ # and/or\nB",
	};

	for (int i = 0; i < NR_OF(lists); i++)
		assert_string_equal(split(lists[i]), "<A:u><p/x=1,y=2/><B>");
	assert_string_equal(split(" ,\n\"\""), "");
	assert_null(PAPIX_next_event_name(NULL));
}

static void each_name_ends_where_its_syntax_says(void **state)
{
	static const char *const cases[][2] = {
		{ "a/x=1,y=2/+b/x=1,y=3/,C", "<a/x=1,y=2/+b/x=1,y=3/><C>" },
		{ "a/x=1,y=2/uk,a/x,y/u=instant,C", "<a/x=1,y=2/uk><a/x,y/u=instant><C>" },
		{ "perf_event_uncore:::a/x=1,y=2/:cpu=0,C",
		  "<perf_event_uncore:::a/x=1,y=2/:cpu=0><C>" },
		{ "a/x=1,name='b, c'/,C", "<a/x=1,name='b, c'/><C>" },
		{ "sde:::my lib::b/s,sde:::lib::c/s", "<sde:::my lib::b/s><sde:::lib::c/s>" },
		{ "half/open,C", "<half/open><C>" },
		{ "half/open,a/x=1,y=2/,a/x/", "<half/open><a/x=1,y=2/><a/x/>" },
		{ "{A,B}:u,C", "<{A,B}:u><C>" },
		{ "A B", "<A B>" },
	};

	for (int i = 0; i < NR_OF(cases); i++)
		assert_string_equal(split(cases[i][0]), cases[i][1]);
}

static void a_group_gives_its_members_and_their_modifiers(void **state)
{
	static const char *const good[][2] = {
		{ "{A,B}", "<A><B>" },
		{ "{ A ;\r\n 'B:k', } ", "<A><B:k>" },
		{ "{a/x=1,y=2/,B}:u", "<a/x=1,y=2/:u><B:u>" },
		{ "{A, # the first\nB}", "<A><B>" },
	};
	static const char *const bad[][2] = {
		{ "{A,B", "is missing" },      { "{A,{B}}", "another group" },
		{ "{A}{B}", "comma missing" }, { "{A,B}u", "only modifiers" },
		{ "{A}:", "only modifiers" },  { "{ , }", "no events" },
		{ "A", "must begin" },
	};
	char text[64], *rest, *members;

	for (int i = 0; i < NR_OF(good); i++) {
		rest = strcpy(text, good[i][0]);
		assert_ok(PAPIX_group_members(PAPIX_next_event_name(&rest), &members));
		assert_string_equal(split(members), good[i][1]);
		free(members);
	}
	for (int i = 0; i < NR_OF(bad); i++) {
		assert_code(PAPIX_group_members(bad[i][0], &members), PAPI_EINVAL);
		assert_reason(bad[i][1]);
		assert_null(members);
	}
}

static void perfs_modifiers_have_perfs_meaning(void **state)
{
	static const struct {
		const char *name;
		int domain, precision;
	} cases[] = {
		{ "page-faults:uk", PAPI_DOM_USER | PAPI_DOM_KERNEL, 0 },
		{ "page-faults:kpp", PAPI_DOM_KERNEL, 2 },
		{ "page-faults:h", PAPI_DOM_SUPERVISOR, 0 },
		{ "page-faults:H", 0, 0 },
		{ "page-faults:PDu", PAPI_DOM_USER, 3 },
		{ "page-faults//k", PAPI_DOM_KERNEL, 0 },
		{ "page-faults/period=10,freq=1/k", PAPI_DOM_KERNEL, 0 },
		{ "software/config=2/u", PAPI_DOM_USER, 0 },
		{ "software/config=2/:u", PAPI_DOM_USER, 0 },
		{ "software/config=2,period=10/ku:precise=1", PAPI_DOM_USER | PAPI_DOM_KERNEL, 1 },
	};
	struct cpu_event event;

	for (int i = 0; i < NR_OF(cases); i++) {
		assert_ok(papi_cpu_parse(cases[i].name, &event));
		assert_int_equal(event.parts[0].type, PERF_TYPE_SOFTWARE);
		assert_int_equal(event.parts[0].config[0], PERF_COUNT_SW_PAGE_FAULTS);
		assert_int_equal(event.domain_on, cases[i].domain);
		assert_int_equal(event.precision, cases[i].precision);
	}
}

static void a_label_changes_nothing_but_the_name(void **state)
{
	static const char *const cases[][2] = {
		{ "page-faults/name=Mine/u", "Mine" },
		{ "software/name=first,config=2,name=second/", "first" },
		{ "perf_event:::software/config=2,name='a,b:::c=d'/u", "a,b:::c=d" },
	};

	for (int i = 0; i < NR_OF(cases); i++) {
		int set = set_of(cases[i][0]);
		long long value;

		assert_string_equal(PAPIX_event_label(code_of(cases[i][0])), cases[i][1]);
		assert_ok(PAPI_start(set));
		fault_pages(1000);
		assert_ok(PAPI_stop(set, &value));
		assert_between(value, 1000, 1200);
	}
	assert_null(PAPIX_event_label(code_of("page-faults")));
	assert_null(PAPIX_event_label(PAPI_TOT_INS));
}

static void a_refusal_names_the_mistake(void **state)
{
	static const char *const cases[][2] = {
		{ "{task-clock,page-faults}", "one event is needed here" },
		{ "page-faults:G", "guests" },
		{ "page-faults:uI", "idle" },
		{ "page-faults:pppp", "highest precision" },
		{ "software/config=2/x", "\"x\" after the closing slash" },
		{ "software/config=2", "closing slash is missing" },
		{ "software/config=2,name=/", "takes a label" },
		{ "software/config=2,name=x", "must follow name=" },
		{ "page-faults task-clock", "space or tab" },
		{ "PAPI_TOT_INS\n", "line break" },
		{ "page\xe2\x80\x93"
		  "faults",
		  "not ASCII" },
	};

	for (int i = 0; i < NR_OF(cases); i++) {
		assert_code(PAPI_query_named_event(cases[i][0]), PAPI_ENOEVNT);
		assert_reason(cases[i][1]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(untidy_lists_split_like_clean_ones),
		cmocka_unit_test(each_name_ends_where_its_syntax_says),
		cmocka_unit_test(a_group_gives_its_members_and_their_modifiers),
		papi_test(perfs_modifiers_have_perfs_meaning),
		papi_test(a_label_changes_nothing_but_the_name),
		papi_test(a_refusal_names_the_mistake),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
