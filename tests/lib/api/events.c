// SPDX-License-Identifier: BSD-3-Clause
/* Names, codes, enumeration, and events that files define. Run from a folder that has tests/. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "check.h"

#define FIXTURE "tests/fixtures/software_events.csv"

static PAPI_event_info_t info;

static void presets_have_fixed_codes_and_names(void **state)
{
	int code = PAPI_PRESET_MASK, count = 0;

	assert_int_equal((unsigned int)code_of("PAPI_TOT_INS"), 0x80000032);
	assert_int_equal(code_of("PAPI_tot_cyc"), PAPI_TOT_CYC);
	for (int err = PAPI_enum_event(&code, PAPI_ENUM_FIRST); !err;
	     err = PAPI_enum_event(&code, PAPI_PRESET_ENUM_BR)) {
		assert_int_equal(code, PAPI_PRESET_MASK | count++);
		assert_ok(PAPI_get_event_info(code, &info));
		assert_int_equal(code_of(info.symbol), code);
		assert_int_equal(info.count > 0, PAPI_query_event(code) == PAPI_OK);
		assert_int_equal(PAPI_get_event_component(code), 0);
	}
	assert_int_equal(count, 108);
	assert_ok(PAPI_get_event_info(PAPI_BR_MSP, &info));
	assert_true(info.event_type & PAPI_PRESET_BIT_BR);
}

static void each_spelling_of_a_native_event_has_its_own_code(void **state)
{
	static const char *const spellings[] = {
		"perf::TASK-CLOCK",
		"task-clock",
		"PERF::PERF_COUNT_SW_TASK_CLOCK",
		"perf_event:::perf::TASK-CLOCK",
		"TASK-CLOCK:u",
		"perf::TASK-CLOCK:U=1:period=9:pinned",
	};
	char name[PAPI_MAX_STR_LEN];

	for (int i = 0; i < NR_OF(spellings); i++) {
		assert_int_equal(code_of(spellings[i]), PAPI_NATIVE_MASK | i);
		assert_ok(PAPI_event_code_to_name(code_of(spellings[i]), name));
		assert_string_equal(name, spellings[i]);
		assert_ok(PAPI_get_event_info(code_of(name), &info));
		assert_string_equal(info.units, "ns");
	}
}

static void every_kind_of_unknown_name_is_no_event(void **state)
{
	static char endless[5000];
	const char *const names[] = {
		"",
		"PAPI_NOTHING",
		"papi_tot_ins",
		"NOTHING",
		"perf::NOTHING",
		"nothing::CS",
		"nothing:::CS",
		"perf:::CS",
		"sysdetect:::CS",
		"perf::CS:nothing",
		"perf::CS:u=2",
		"perf::CS:u=",
		"perf::CS:mg",
		"perf::CS,perf::FAULTS",
		"rxyz",
		"r11112222333344445",
		"nothing/event=1/",
		"software/",
		"../software/config=1/",
		"software/config=x/",
		"software/config9=1/",
		"/",
		":",
		":::",
		"+",
		endless,
	};
	int code;

	memset(endless, 'x', sizeof(endless) - 1);
	for (int i = 0; i < NR_OF(names); i++) {
		if (PAPI_event_name_to_code(names[i], &code) != PAPI_ENOEVNT)
			fail_msg("\"%.40s\" was taken for an event", names[i]);
	}
	assert_code(PAPI_query_named_event("perf::NOTHING"), PAPI_ENOEVNT);
	assert_reason("\"perf::NOTHING\"");
	assert_code(PAPI_event_name_to_code(NULL, &code), PAPI_EINVAL);
}

static void a_long_name_is_cut_to_the_callers_buffer(void **state)
{
	char name[400] = "perf::CS", given[PAPI_MAX_STR_LEN];

	while (strlen(name) < 300)
		strcat(name, ":u");
	assert_ok(PAPI_event_code_to_name(code_of(name), given));
	assert_int_equal(strlen(given), PAPI_MAX_STR_LEN - 1);
}

static void an_event_can_be_given_by_its_pmu(void **state)
{
	int set = set_of("software/config=2/", "perf::PAGE-FAULTS");
	long long values[2];

	assert_ok(PAPI_start(set));
	fault_pages(100);
	assert_ok(PAPI_stop(set, values));
	assert_between(values[0], 100, 140);
	assert_between(values[1], 100, 140);
}

static void qualifiers_are_walked_in_turn(void **state)
{
	int code = code_of("perf::PAGE-FAULTS");

	empty_set();
	assert_ok(PAPI_enum_event(&code, PAPI_NTV_ENUM_UMASKS));
	assert_ok(PAPI_get_event_info(code, &info));
	assert_string_equal(info.symbol, "perf::PAGE-FAULTS:u=0");
	assert_string_equal(info.long_descr, "Page faults, masks:count in user mode");
	assert_ok(PAPI_enum_event(&code, PAPI_NTV_ENUM_UMASKS));
	assert_ok(PAPI_enum_event(&code, PAPI_NTV_ENUM_UMASKS));
	assert_code(PAPI_enum_event(&code, PAPI_NTV_ENUM_UMASKS), PAPI_ENOEVNT);
	assert_code(PAPI_enum_event(&code, 999), PAPI_EINVAL);
	assert_code(PAPI_enum_cmp_event(&code, PAPI_ENUM_FIRST, 99), PAPI_ENOCMP);
	assert_code(PAPI_enum_event(&(int){ 0 }, PAPI_ENUM_FIRST), PAPI_EINVAL);
}

static void enumeration_goes_on_from_any_spelling_of_an_event(void **state)
{
	int code = PAPI_NATIVE_MASK, next;

	empty_set();
	assert_ok(PAPI_enum_event(&code, PAPI_ENUM_EVENTS));
	next = code_of("perf::PAGE-FAULTS");
	assert_ok(PAPI_enum_event(&next, PAPI_ENUM_EVENTS));
	code = code_of("perf::page-faults:u");
	assert_ok(PAPI_enum_event(&code, PAPI_ENUM_EVENTS));
	assert_int_equal(code, next);
	assert_code(PAPI_enum_event(&(int){ code_of("r00c0") }, PAPI_ENUM_EVENTS), PAPI_EINVAL);
}

static int load(const char *path)
{
	return PAPI_set_opt(PAPI_USER_EVENTS_FILE, &(PAPI_option_t){ .events_file = (char *)path });
}

static void user_events_are_computed_from_shared_counters(void **state)
{
	long long values[4];
	int set = empty_set();

	assert_ok(load(FIXTURE));
	add_all(set, "faults_twice", "perf::PAGE-FAULTS", "FAULT_SUMS", "FAULTS_LESS");
	assert_ok(PAPI_start(set));
	fault_pages(100);
	assert_ok(PAPI_stop(set, values));
	assert_between(values[1], 100, 140);
	assert_between(values[0], 2 * values[1] - 3, 2 * values[1] + 3);
	assert_int_equal(values[2], (values[0] + values[1]) * 10 - 2 * values[1]);
	assert_between(values[3], -values[1], 20 - values[1]);
}

static void user_events_describe_their_terms(void **state)
{
	int code = PAPI_UE_MASK;

	empty_set();
	assert_code(PAPI_enum_event(&code, PAPI_ENUM_FIRST), PAPI_ENOEVNT);
	assert_ok(load(FIXTURE));
	assert_ok(PAPI_enum_event(&code, PAPI_ENUM_FIRST));
	assert_ok(PAPI_get_event_info(code, &info));
	assert_string_equal(info.short_descr, "faults, twice");
	assert_string_equal(info.derived, "DERIVED_ADD");
	assert_string_equal(info.name[1], "perf::MINOR-FAULTS");
	assert_int_equal(info.code[1], code_of("perf::MINOR-FAULTS"));

	assert_ok(PAPI_enum_event(&code, PAPI_ENUM_EVENTS));
	assert_ok(PAPI_get_event_info(code, &info));
	assert_string_equal(info.derived, "DERIVED_POSTFIX");
	assert_string_equal(info.postfix, "N0|N1|+|N0|+|10|*|N0|-|N0|-|");
	assert_int_equal(info.count, 2);
}

static void a_bad_line_is_named_and_the_rest_loads(void **state)
{
	empty_set();
	PAPI_shutdown();
	setenv("PAPI_USER_EVENTS_FILE", FIXTURE, 1);
	init_papi(state);
	unsetenv("PAPI_USER_EVENTS_FILE");

	assert_non_null(strstr(PAPIX_warning(0), FIXTURE ":5: "));
	assert_null(PAPIX_warning(1));
	assert_code(PAPI_query_named_event("BROKEN"), PAPI_ENOEVNT);
	assert_reason(FIXTURE ":5: this machine has no event \"NO_SUCH_EVENT\"");
	assert_ok(PAPI_query_named_event("FAULTS_LESS"));
	assert_code(load("/no/such/file"), PAPI_ESYS);
}

static void there_is_room_for_fifty_user_events(void **state)
{
	char text[4096] = "CPU,*\n";

	empty_set();
	for (int i = 0; i <= 50; i++)
		sprintf(text + strlen(text), "EVENT,E%d,NOT_DERIVED,perf::FAULTS\n", i);
	assert_ok(load(temporary_file(text)));
	assert_int_equal(code_of("E49"), PAPI_UE_MASK | 49);
	assert_code(PAPI_query_named_event("E50"), PAPI_ENOEVNT);
	assert_reason("only 50");
}

static void use_site_table(void *argument)
{
	char folder[] = "/tmp/presets.XXXXXX", path[64];
	FILE *table;

	require(mkdtemp(folder));
	snprintf(path, sizeof(path), "%s/site.csv", folder);
	table = fopen(path, "w");
	fputs("CPU,*\nPRESET,PAPI_HW_INT,NOT_DERIVED,NOTHING\n"
	      "PRESET,PAPI_HW_INT,NOT_DERIVED,perf::FAULTS,NOTE,a stand-in\n"
	      "PRESET,PAPI_CSR_FAL,NOT_DERIVED,PAPI_CSR_FAL\n",
	      table);
	fclose(table);
	setenv("PAPI_PRESET_DIR", folder, 1);
	setenv("PAPI_CSV_EVENT_FILE",
	       temporary_file(
		       "CPU,*\nPRESET,PAPI_TLB_SD,DERIVED_SUB,perf::MAJOR-FAULTS,PAPI_HW_INT\n"),
	       1);
	init_papi(NULL);

	assert_ok(PAPI_get_event_info(PAPI_HW_INT, &info));
	unlink(path);
	rmdir(folder);
	assert_string_equal(info.name[0], "perf::FAULTS");
	assert_string_equal(info.note, "a stand-in");
	assert_non_null(strstr(PAPIX_warning(0), "site.csv:2: "));
	assert_code(PAPI_query_event(PAPI_CSR_FAL), PAPI_ENOEVNT);

	/* Unlike a user's event, a preset is never negative. */
	int set = set_of("PAPI_TLB_SD");
	long long value;

	assert_ok(PAPI_start(set));
	fault_pages(100);
	assert_ok(PAPI_stop(set, &value));
	assert_int_equal(value, 0);
}

static void a_site_can_add_presets_without_rebuilding(void **state)
{
	empty_set();
	in_child(use_site_table, NULL);
}

static bool has_warning(const char *part)
{
	for (int i = 0; PAPIX_warning(i); i++) {
		if (strstr(PAPIX_warning(i), part))
			return true;
	}
	return false;
}

static void a_missing_user_event_is_traced_to_its_file(void **state)
{
	empty_set();
	assert_ok(load(temporary_file("CPU,no_such_cpu\nEVENT,MINE,NOT_DERIVED,faults\n")));
	assert_true(has_warning("has no block for this CPU"));
	assert_code(PAPI_query_named_event("MINE"), PAPI_ENOEVNT);
	assert_reason("has no block for this CPU");

	assert_ok(load(temporary_file("CPU,*\nEVENT,MINE,NOT_DERIVD,faults\n")));
	assert_code(PAPI_query_named_event("MINE"), PAPI_ENOEVNT);
	assert_reason(":2: \"NOT_DERIVD\" is not a type");

	assert_code(load("/"), PAPI_ESYS);
	assert_code(PAPI_query_named_event("MINE"), PAPI_ENOEVNT);
	assert_reason("Is a directory");
}

static void a_preset_is_never_a_term_of_itself(void **state)
{
	empty_set();
	assert_ok(load(temporary_file("CPU,*\nPRESET,PAPI_TLB_SD,DERIVED_INFIX,N0*2,PAPI_TLB_SD\n"
				      "PRESET,PAPI_TLB_SD,NOT_DERIVED,faults\n")));
	assert_ok(PAPI_get_event_info(PAPI_TLB_SD, &info));
	assert_string_equal(info.derived, "NOT_DERIVED");
	assert_true(has_warning(":2: PAPI_TLB_SD is defined in terms of itself"));
}

static void what_a_query_has_found_lasts_until_a_line_or_a_shutdown(void **state)
{
	char reason[512];
	int nr_presets;

	empty_set();
	assert_code(PAPI_query_event(PAPI_BRU_IDL), PAPI_ENOEVNT);
	snprintf(reason, sizeof(reason), "%s", PAPIX_last_error());
	assert_code(PAPI_query_named_event("no:::such"), PAPI_ENOEVNT);
	assert_code(PAPI_query_event(PAPI_BRU_IDL), PAPI_ENOEVNT);
	assert_string_equal(PAPIX_last_error(), reason);

	nr_presets = PAPI_get_component_info(0)->num_preset_events;
	assert_ok(load(temporary_file("CPU,*\nPRESET,PAPI_BRU_IDL,NOT_DERIVED,faults\n")));
	assert_ok(PAPI_query_event(PAPI_BRU_IDL));
	assert_ok(PAPI_query_event(PAPI_BRU_IDL));
	assert_int_equal(PAPI_get_component_info(0)->num_preset_events, nr_presets + 1);

	PAPI_shutdown();
	assert_code(PAPI_query_event(PAPI_BRU_IDL), PAPI_ENOINIT);
	init_papi(NULL);
	assert_code(PAPI_query_event(PAPI_BRU_IDL), PAPI_ENOEVNT);
}

/* The CPU time to load @count copies of @lines, where "%1$d" numbers them, and to use a preset. */
static long long time_to_load(const char *lines, int count)
{
	struct timespec start, end;
	size_t size;
	char *text;
	FILE *stream = open_memstream(&text, &size);
	const char *path;

	fputs("CPU,*\n", stream);
	for (int i = 0; i < count; i++)
		fprintf(stream, lines, i);
	fclose(stream);
	path = temporary_file(text);
	free(text);

	PAPI_shutdown();
	init_papi(NULL);
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
	assert_ok(load(path));
	PAPI_query_event(PAPI_CSR_SUC);
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
	return (end.tv_sec - start.tv_sec) * 1000000000LL + end.tv_nsec - start.tv_nsec;
}

/* Ten times the lines take about ten times as long; a quadratic cost would make it a hundred. */
static void event_files_load_in_linear_time(void **state)
{
	static const char *const kinds[] = {
		"PRESET,PAPI_CSR_SUC,NOT_DERIVED,no:::%1$d\n",
		"EVENT,E%1$d,NOT_DERIVED,no:::such\n",
		"PRESET,PAPI_CSR_SUC,DERIVED_ADD,r%1$d,no:::such\n",
		"PRESET,PAPI_CSR_SUC,NOT_DERIVED,PAPI_CSR_FAL\nPRESET,PAPI_CSR_FAL,NOT_DERIVED,PAPI_CSR_SUC\n",
		"PRESET,PAPI_CSR_SUC,NOT_DERIVED,no:::such\nEVENT,E%1$d,NOT_DERIVED,PAPI_CSR_SUC\n",
	};

	empty_set();
	for (int i = 0; i < NR_OF(kinds); i++) {
		long long few = time_to_load(kinds[i], 2000);

		assert_between(time_to_load(kinds[i], 20000), 0, 30 * few);
	}
	assert_true(has_warning("there are more warnings"));
}

static void print_hostile_error(void *path)
{
	require(freopen(path, "w", stderr));
	PAPI_query_named_event("a\033[2Jb\xc2\x9b\xffz");
	PAPI_perror("gr\xc3\xb6\xc3\x9f\033c\n");
	fclose(stderr);
}

static void messages_hold_no_control_characters(void **state)
{
	const char *path = temporary_file("");
	char printed[512] = "";
	FILE *file;

	empty_set();
	in_child(print_hostile_error, (void *)path);
	file = fopen(path, "r");
	assert_true(fread(printed, 1, sizeof(printed) - 1, file) > 0);
	fclose(file);
	assert_non_null(strstr(printed, "gr\xc3\xb6\xc3\x9f?c\n: "));
	assert_non_null(strstr(printed, "\"a?[2Jb??z\""));

	assert_ok(load(temporary_file("CPU,*\nEVENT,A,\033c,faults\n")));
	assert_true(has_warning("\"?c\" is not a type"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		papi_test(presets_have_fixed_codes_and_names),
		papi_test(each_spelling_of_a_native_event_has_its_own_code),
		papi_test(every_kind_of_unknown_name_is_no_event),
		papi_test(what_a_query_has_found_lasts_until_a_line_or_a_shutdown),
		papi_test(a_long_name_is_cut_to_the_callers_buffer),
		papi_test(an_event_can_be_given_by_its_pmu),
		papi_test(qualifiers_are_walked_in_turn),
		papi_test(enumeration_goes_on_from_any_spelling_of_an_event),
		papi_test(user_events_are_computed_from_shared_counters),
		papi_test(user_events_describe_their_terms),
		papi_test(a_bad_line_is_named_and_the_rest_loads),
		papi_test(there_is_room_for_fifty_user_events),
		papi_test(a_site_can_add_presets_without_rebuilding),
		papi_test(a_missing_user_event_is_traced_to_its_file),
		papi_test(a_preset_is_never_a_term_of_itself),
		papi_test(event_files_load_in_linear_time),
		papi_test(messages_hold_no_control_characters),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
