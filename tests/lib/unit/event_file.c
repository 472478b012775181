// SPDX-License-Identifier: BSD-3-Clause
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/error.h"
#include "events/event_file.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))

/* Everything that the parser reported, a line each. */
static char transcript[16384];
static int define_result = PAPI_OK;

static void __attribute__((format(printf, 1, 2))) record(const char *format, ...)
{
	size_t used = strlen(transcript);
	va_list args;

	va_start(args, format);
	vsnprintf(transcript + used, sizeof(transcript) - used, format, args);
	va_end(args);
}

static bool is_this_cpu(void *context, const char *pattern)
{
	return !strcasecmp(pattern, context);
}

static int define(void *context, const struct event_line *line)
{
	char formula[256];

	(void)context;
	papi_formula_print(&line->formula, formula, sizeof(formula));
	record("%s %s %s %s", line->is_preset ? "preset" : "event", line->name, line->derived,
	       formula);
	for (int i = 0; i < line->nr_terms; i++)
		record(" <%s>", line->terms[i]);
	if (line->short_description)
		record(" S<%s>", line->short_description);
	if (line->long_description)
		record(" L<%s>", line->long_description);
	if (line->note)
		record(" N<%s>", line->note);
	record("\n");
	return define_result;
}

static void complain(void *context, const char *origin, int number, const char *problem)
{
	(void)context;
	record("%s:%d: %s\n", origin, number, problem);
}

static const struct event_file_reader reader = { is_this_cpu, define, complain, "mine" };

/* From a copy without a terminator, so that ASan sees any read past the end. */
static int parse_bytes(const char *text, size_t size)
{
	char *copy = malloc(size ?: 1);
	int ret;

	assert_non_null(copy);
	memcpy(copy, text, size);
	transcript[0] = '\0';
	ret = papi_event_file_parse(&reader, "f", copy, size);
	free(copy);
	return ret;
}

static const char *parse(const char *text)
{
	assert_int_equal(parse_bytes(text, strlen(text)), PAPI_OK);
	return transcript;
}

static void assert_holds(const char *text, const char *words)
{
	if (!strstr(text, words))
		fail_msg("expected \"%s\" in \"%s\"", words, text);
}

static void every_type_has_its_formula(void **state)
{
	(void)state;
	assert_string_equal(parse("CPU,mine\n"
				  "PRESET,A,NOT_DERIVED,a\n"
				  "EVENT,B,DERIVED_CMPD,a,b\n"
				  "EVENT,C,DERIVED_ADD,a,b,c\n"
				  "EVENT,D,DERIVED_SUB,a,b,c\n"
				  "EVENT,E,DERIVED_PS,a,b\n"
				  "EVENT,F,DERIVED_ADD_PS,a,b,c\n"
				  "EVENT,G,DERIVED_POSTFIX,N0|2|/|,a\n"
				  "EVENT,H,DERIVED_INFIX,#/(N1+1),a,b\n"),
			    "preset A NOT_DERIVED N0| <a>\n"
			    "event B DERIVED_CMPD N0| <a> <b>\n"
			    "event C DERIVED_ADD N0|N1|+|N2|+| <a> <b> <c>\n"
			    "event D DERIVED_SUB N0|N1|-|N2|-| <a> <b> <c>\n"
			    "event E DERIVED_PS N1|#|*|N0|/| <a> <b>\n"
			    "event F DERIVED_ADD_PS N1|N2|+|#|*|N0|/| <a> <b> <c>\n"
			    "event G DERIVED_POSTFIX N0|2|/| <a>\n"
			    "event H DERIVED_POSTFIX #|N1|1|+|/| <a> <b>\n");
}

static void only_this_cpus_blocks_are_read(void **state)
{
	(void)state;
	assert_string_equal(parse("CPU,other\nEVENT,A,nonsense\n"
				  "CPU,mine\n# a comment\n\nCPU,other\nEVENT,B,NOT_DERIVED,b\n"
				  "CPU,other\nEVENT,C,NOT_DERIVED,c\n"
				  "CPU,other,mine\nEVENT,D,NOT_DERIVED,d\n"),
			    "event B NOT_DERIVED N0| <b>\nevent D NOT_DERIVED N0| <d>\n");
}

static void commas_between_slashes_stay_in_the_term(void **state)
{
	(void)state;
	assert_holds(parse("CPU,mine\nEVENT,A,DERIVED_INFIX,N0/N1,cpu/event=1, umask=2,inv/,"
			   "a/b=1,c=2/+d/e=3,f=4/,sde:::x/y,z,NOTE,and/or,SDESC,s"),
		     " <cpu/event=1,umask=2,inv/> <a/b=1,c=2/+d/e=3,f=4/>"
		     " <sde:::x/y> <z> S<s> N<and/or>\n");
}

static void terms_are_split_like_any_list_of_events(void **state)
{
	(void)state;
	assert_holds(parse("CPU,mine\nEVENT,A,DERIVED_ADD,perf_event:::p/a=1,b=2/u,\"c, d\","
			   "p/a=1,name='x,y'/,p/a=1,p/a=2/"),
		     " <perf_event:::p/a=1,b=2/u> <c> <d> <p/a=1,name='x,y'/> <p/a=1> <p/a=2/>\n");
}

static void quotes_keep_text_whole(void **state)
{
	(void)state;
	assert_holds(parse("CPU,mine\nEVENT,A,NOT_DERIVED,a,SDESC,\"x, \"\"y\"\"; #z\","
			   "LDESC,'it's, well',NOTE,5\" \xc3\xa9"),
		     " S<x, \"y\"; #z> L<it's, well> N<5\" \xc3\xa9>\n");
}

static void untidy_files_read_like_clean_ones(void **state)
{
	static const char *const files[] = {
		"CPU,mine\nEVENT,A,DERIVED_ADD,a,p/b,c/,NOTE,\"x, y\"",
		"CPU,mine\r\nEVENT,A,DERIVED_ADD,a,p/b,c/,NOTE,\"x, y\"\r\n",
		"CPU,mine\rEVENT,A,DERIVED_ADD,a,p/b,c/,NOTE,\"x, y\"\r",
		"\xef\xbb\xbf# c\n\xef\xbb\xbf CPU,mine\n"
		"EVENT,A,DERIVED_ADD,a,p/b,c/,NOTE,\"x, y\"\n",
		"\n \t\n CPU , mine \n\tEVENT\t,\tA , DERIVED_ADD, a ,p/b,c/, NOTE , \"x, y\" \n",
		"cpu,mine\nEvent,A,derived_add,a,p/b,c/,note,\"x, y\"\n",
		"CPU mine\nEVENT A,DERIVED_ADD,a,p/b,c/,NOTE,'x, y'\n",
		"\"# a, b\",,\n,,,\nCPU,mine,,,\n"
		"EVENT,A,DERIVED_ADD,,a,p/b,c/,,SDESC,,NOTE,\"x, y\",,\n",
		"\"CPU\",\"mine\",\"\"\n\"EVENT\",\"A\",\"DERIVED_ADD\","
		"\"a\",\"p/b\",\"c/\",\"NOTE\",\"x, y\"\n",
		"sep=;\nCPU;mine;;\nEVENT;A;DERIVED_ADD;a;p/b,c/;NOTE;x, y\n",
		"CPU\tmine\t\t\nEVENT\tA\tDERIVED_ADD\ta\tp/b,c/\tNOTE\tx, y\n",
		"CPU\xc2\xa0,mine\xc2\xa0\nEVENT,A,DERIVED_ADD,\xc2\xa0 a,p/b,c/,NOTE,\"x, y\"\n",
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		assert_string_equal(parse(files[i]),
				    "event A DERIVED_ADD N0|N1|+| <a> <p/b,c/> N<x, y>\n");
}

static void a_bad_line_is_reported_and_the_rest_loads(void **state)
{
	static const struct {
		const char *line, *problem;
	} cases[] = {
		{ "EVNET,A,NOT_DERIVED,a", "a line must start with" },
		{ "EVENT", "the definition has no name" },
		{ "EVENT,,NOT_DERIVED,a", "the definition has no name" },
		{ "EVENT,A", "the name must be followed" },
		{ "EVENT,A,DERIVED_MUL,a,b", "\"DERIVED_MUL\" is not a type" },
		{ "EVENT,A,DERIVED_ADD,NOTE,x", "the definition has no terms" },
		{ "EVENT,A,DERIVED_INFIX", "the definition has no terms" },
		{ "EVENT,A,DERIVED_INFIX,N0+N1,a", "the formula uses a term" },
		{ "EVENT,A,DERIVED_PS,a", "a rate needs two terms" },
		{ "EVENT,A,DERIVED_ADD,1,2,3,4,5,6,7,8,9,10,11,12,13", "the definition has more" },
		{ "EVENT,A,DERIVED_ADD,a,# b,c", "a term has a # in it" },
		{ "EVENT,A,NOT_DERIVED,a,NOTE,x, y", "\"y\" is not SDESC" },
		{ "EVENT,A,NOT_DERIVED,a,NOTE,x,NOTE,y", "\"NOTE\" is given twice" },
		{ "EVENT,A,NOT_DERIVED,a,NOTE,\"x", "a quote is not closed" },
		{ "EVENT,A,NOT_DERIVED,a,NOTE,\"x\"y\"", "a quote inside quotes" },
		{ "CPU,,", "the CPU line names no CPU" },
		{ "CPU,\"x", "a quote is not closed" },
	};
	char text[256];

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		snprintf(text, sizeof(text), "CPU,mine\r\n\r\n\n\r%s\nEVENT,Z,NOT_DERIVED,z",
			 cases[i].line);
		parse(text);
		snprintf(text, sizeof(text), "f:5: %s", cases[i].problem);
		assert_holds(transcript, text);
		assert_string_equal(strchr(transcript, '\n'), "\nevent Z NOT_DERIVED N0| <z>\n");
	}
}

static void a_definition_needs_a_cpu_line(void **state)
{
	(void)state;
	assert_string_equal(
		parse("EVENT,A,NOT_DERIVED,a\n"),
		"f:1: a definition needs a CPU line before it; \"CPU,*\" matches every CPU\n");
}

static void limits_are_reported(void **state)
{
	static const char with_nul[] = "CPU,mine\nEVENT,A,DERIVED_ADD,a\0,b";
	char text[8192];

	(void)state;
	assert_holds(parse("CPU,mine\nEVENT,A,DERIVED_ADD_PS,0,1,2,3,4,5,6,7,8,9,10,11"),
		     "N11|+|#|*|N0|/|");
	snprintf(text, sizeof(text), "CPU,mine\nEVENT,%0127d,NOT_DERIVED,a,NOTE,%03900d", 1, 2);
	assert_holds(parse(text), "0002>\n");
	snprintf(text, sizeof(text), "CPU,mine\nEVENT,%0128d,NOT_DERIVED,a", 1);
	assert_string_equal(parse(text), "f:2: the name is longer than 127 bytes\n");
	snprintf(text, sizeof(text), "CPU,mine\nEVENT,A,NOT_DERIVED,a,NOTE,%04096d", 2);
	assert_string_equal(parse(text), "f:2: the line is longer than 4096 bytes\n");
	assert_int_equal(parse_bytes(with_nul, sizeof(with_nul) - 1), PAPI_OK);
	assert_string_equal(transcript, "f:2: the line holds a NUL byte\n");
}

static void utf16_is_refused(void **state)
{
	static const char files[][4] = { "\xff\xfe#\0", "\xfe\xff\0#", "C\0P\0", "\0C\0P" };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		assert_int_equal(parse_bytes(files[i], sizeof(files[i])), PAPI_EINVAL);
		assert_holds(papi_last_message(), "f is UTF-16");
	}
}

static void a_failed_definition_ends_the_parse(void **state)
{
	static const char text[] = "CPU,mine\nEVENT,A,NOT_DERIVED,a\nEVENT,B,NOT_DERIVED,b\n";
	int ret;

	(void)state;
	define_result = PAPI_ENOMEM;
	ret = parse_bytes(text, strlen(text));
	define_result = PAPI_OK;
	assert_int_equal(ret, PAPI_ENOMEM);
	assert_string_equal(transcript, "event A NOT_DERIVED N0| <a>\n");
}

static void load_reads_a_whole_file(void **state)
{
	int fd = memfd_create("events", 0);
	char path[64];
	bool unreadable;

	(void)state;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	transcript[0] = '\0';
	assert_int_equal(papi_event_file_load(&reader, path, &unreadable), PAPI_OK);
	assert_false(unreadable);
	dprintf(fd, "CPU,mine\n#%050000d\nEVENT,A,NOT_DERIVED,a", 0);
	assert_int_equal(papi_event_file_load(&reader, path, &unreadable), PAPI_OK);
	assert_false(unreadable);
	assert_string_equal(transcript, "event A NOT_DERIVED N0| <a>\n");
	close(fd);
}

static void load_names_a_file_it_cannot_read(void **state)
{
	bool unreadable;

	(void)state;
	assert_int_equal(papi_event_file_load(&reader, "no/such.csv", &unreadable), PAPI_ESYS);
	assert_true(unreadable);
	assert_holds(papi_last_message(), "no/such.csv");
	assert_int_equal(papi_event_file_load(&reader, "/", &unreadable), PAPI_ESYS);
	assert_true(unreadable);
	assert_int_equal(papi_event_file_load(&reader, "/dev/zero", &unreadable), PAPI_EINVAL);
	assert_true(unreadable);
	assert_holds(papi_last_message(), "/dev/zero is larger");
}

static void a_damaged_line_never_costs_the_next_one(void **state)
{
	static const char good[] =
		"CPU,mine\nEVENT,A,DERIVED_INFIX,(N0+1)/N1,p/a,b/,c,NOTE,\"x,y\"\n"
		"EVENT,Z,NOT_DERIVED,z";
	static const char noise[] = ",,;\"\"'/ \t#(N9\r\xc2\xa0\xef";
	size_t start = strlen("CPU,mine\n"), length = strcspn(good + start, "\n");
	unsigned int seed = 3;
	char text[sizeof(good)];

	(void)state;
	for (int round = 0; round < 50000; round++) {
		memcpy(text, good, sizeof(good));
		for (int i = rand_r(&seed) % 6; i >= 0; i--) {
			size_t place = start + rand_r(&seed) % length;

			text[place] = noise[rand_r(&seed) % sizeof(noise)];
		}
		assert_int_equal(parse_bytes(text, sizeof(good) - 1), PAPI_OK);
		assert_holds(transcript, "event Z NOT_DERIVED N0| <z>\n");
		assert_int_equal(parse_bytes(text, rand_r(&seed) % sizeof(good)), PAPI_OK);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_type_has_its_formula),
		cmocka_unit_test(only_this_cpus_blocks_are_read),
		cmocka_unit_test(commas_between_slashes_stay_in_the_term),
		cmocka_unit_test(terms_are_split_like_any_list_of_events),
		cmocka_unit_test(quotes_keep_text_whole),
		cmocka_unit_test(untidy_files_read_like_clean_ones),
		cmocka_unit_test(a_bad_line_is_reported_and_the_rest_loads),
		cmocka_unit_test(a_definition_needs_a_cpu_line),
		cmocka_unit_test(limits_are_reported),
		cmocka_unit_test(utf16_is_refused),
		cmocka_unit_test(a_failed_definition_ends_the_parse),
		cmocka_unit_test(load_reads_a_whole_file),
		cmocka_unit_test(load_names_a_file_it_cannot_read),
		cmocka_unit_test(a_damaged_line_never_costs_the_next_one),
	};

	return cmocka_run_group_tests_name("event_file", tests, NULL, NULL);
}
