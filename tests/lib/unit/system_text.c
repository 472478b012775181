// SPDX-License-Identifier: BSD-3-Clause
#include <errno.h>
#include <sys/resource.h>

#include "system/probe.h"
#include "scratch_dir.h"

static void text_loses_only_its_last_newline(void **state)
{
	char text[16];

	write_file("a\nb\n\n", "file7");
	assert_int_equal(papi_read_text(text, sizeof(text), "file%d", 7), 4);
	assert_string_equal(text, "a\nb\n");
	write_file("", "empty");
	assert_int_equal(papi_read_text(text, sizeof(text), "empty"), 0);
	assert_string_equal(text, "");
}

static void text_that_does_not_fit_is_an_error(void **state)
{
	static const char *const fitting[] = { "abc", "abc\n" };
	static const char *const too_long[] = { "abcd", "abcd\n", "abc\nd" };
	char text[4];

	for (int i = 0; i < 2; i++) {
		write_file(fitting[i], "file");
		assert_int_equal(papi_read_text(text, sizeof(text), "file"), 3);
		assert_string_equal(text, "abc");
	}
	for (int i = 0; i < 3; i++) {
		write_file(too_long[i], "file");
		assert_int_equal(papi_read_text(text, sizeof(text), "file"), -1);
		assert_int_equal(errno, EOVERFLOW);
		assert_string_equal(text, "abc");
	}
}

static void unreadable_text_is_empty_with_errno(void **state)
{
	char text[16] = "stale";

	assert_int_equal(papi_read_text(text, sizeof(text), "missing"), -1);
	assert_int_equal(errno, ENOENT);
	assert_string_equal(text, "");
	assert_int_equal(papi_read_text(text, sizeof(text), "."), -1);
	assert_int_equal(errno, EISDIR);
	assert_int_equal(papi_read_text(text, sizeof(text), "%*s", PATH_MAX, "x"), -1);
	assert_int_equal(errno, ENAMETOOLONG);
}

static long long number_in(const char *path)
{
	long long number;

	assert_int_equal(papi_read_number(&number, "%s", path), PAPI_OK);
	return number;
}

static void lack_of_descriptors_differs_from_a_missing_file(void **state)
{
	struct text_field field = { .key = "key" };
	struct rlimit limit;
	long long number;
	int results[4];
	char text[16];

	assert_int_equal(papi_read_text(text, sizeof(text), "missing"), FILE_UNREADABLE);
	assert_int_equal(papi_read_optional(text, sizeof(text), "missing"), PAPI_OK);

	write_file("1\n", "file");
	assert_int_equal(getrlimit(RLIMIT_NOFILE, &limit), 0);
	assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 0, limit.rlim_max }), 0);
	results[0] = papi_read_text(text, sizeof(text), "file");
	results[1] = papi_read_optional(text, sizeof(text), "file");
	results[2] = papi_read_number(&number, "file");
	results[3] = papi_read_fields("file", &field, 1);
	assert_int_equal(setrlimit(RLIMIT_NOFILE, &limit), 0);
	for (int i = 0; i < 4; i++)
		assert_int_equal(results[i], PAPI_ESYS);
}

static void number_is_the_start_of_the_file(void **state)
{
	write_file("5000000000K\n", "size");
	assert_int_equal(number_in("size"), 5000000000);
	write_file("2,4,6,8,10,12,14,16,18,20,22,24,26,28,30,32,34,36\n", "list");
	assert_int_equal(number_in("list"), 2);
	write_file("<unknown>\n", "word");
	assert_int_equal(number_in("word"), -1);
	assert_int_equal(number_in("missing"), -1);
}

static void field_takes_the_first_line_with_its_whole_key(void **state)
{
	struct text_field fields[] = { { .key = "cpu" }, { .key = "model name" }, { .key = "no" } };

	write_file("cpu MHz\t: 1\ncpu\t\t: a: b\ncpu : again\nmodel name:last", "file");
	assert_int_equal(papi_read_fields("file", fields, 3), 0);
	assert_string_equal(fields[0].value, "a: b");
	assert_string_equal(fields[1].value, "last");
	assert_string_equal(fields[2].value, "");
	assert_int_equal(papi_read_fields("missing", fields, 3), -1);
}

static void cpu_list_has_ranges_and_singles(void **state)
{
	static const int members[] = { 0, 1, 2, 8, 10, 11, -1 };
	const char *list = "0-2,8,10-11";
	int cpu = -1, found = 0;

	assert_int_equal(papi_cpu_list_count(list), 6);
	for (int i = 0; i < 7; i++) {
		cpu = papi_cpu_list_next(list, cpu);
		assert_int_equal(cpu, members[i]);
		assert_int_equal(papi_cpu_list_has(list, cpu), cpu >= 0);
	}
	for (cpu = 0; cpu < 200; cpu++)
		found += papi_cpu_list_has(list, cpu);
	assert_int_equal(found, 6);
}

static void malformed_cpu_list_is_empty(void **state)
{
	static const char *const lists[] = { "", "(null)", "3-1", "-1", "0-99999999999999999999" };

	for (int i = 0; i < 5; i++) {
		assert_int_equal(papi_cpu_list_count(lists[i]), 0);
		assert_int_equal(papi_cpu_list_next(lists[i], -1), -1);
		assert_false(papi_cpu_list_has(lists[i], 1));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_dir_test(text_loses_only_its_last_newline),
		scratch_dir_test(text_that_does_not_fit_is_an_error),
		scratch_dir_test(unreadable_text_is_empty_with_errno),
		scratch_dir_test(lack_of_descriptors_differs_from_a_missing_file),
		scratch_dir_test(number_is_the_start_of_the_file),
		scratch_dir_test(field_takes_the_first_line_with_its_whole_key),
		cmocka_unit_test(cpu_list_has_ranges_and_singles),
		cmocka_unit_test(malformed_cpu_list_is_empty),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
