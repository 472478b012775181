// SPDX-License-Identifier: BSD-3-Clause
/* What the tools make of names and numbers in tables, markup and JSON. */
#include <limits.h>
#include <math.h>
#include <sys/wait.h>

#include "check.h"
#include "document.h"
#include "streams.h"
#include "table.h"

#define BAD "\xef\xbf\xbd"

#define assert_prints(expected, function, ...)               \
	do {                                                 \
		char *text;                                  \
		size_t size;                                 \
		FILE *stream = open_memstream(&text, &size); \
                                                             \
		function(stream, __VA_ARGS__);               \
		fclose(stream);                              \
		assert_string_equal(text, expected);         \
		free(text);                                  \
	} while (0)

static void terminal_gets_no_controls(void **state)
{
	assert_prints("?[2J ? ? é 日", print_text, "\033[2J \xc2\x9b \xe2\x80\xae é 日");
	assert_prints("?? ??? ??", print_text, "\xc0\xaf \xed\xa0\x80 \xe2\x82");
}

static void markup_stays_text(void **state)
{
	assert_prints("&#60;a b=&#34;&#39;&#62;&#38;é" BAD BAD, print_markup, "<a b=\"'>&é\1\xff");
}

static void json_keeps_all_but_bad_bytes(void **state)
{
	json_t *string = json_text("\n\"é\xff");

	assert_string_equal(json_string_value(string), "\n\"é" BAD);
	assert_true(json_is_null(json_number(NAN)));
	json_decref(string);
}

static void json_escapes_what_a_terminal_obeys(void **state)
{
	json_t *list = json_pack("[s]", "\033\x7f\xc2\x9b\xe2\x80\xae é");

	assert_prints("[\n \"\\u001B\\u007F\\u009B\\u202E é\"\n]", dump_json, list, JSON_INDENT(1));
	json_decref(list);
}

static void csv_cells_are_never_formulas(void **state)
{
	assert_prints("\"'=1+1\"", print_csv_cell, "=1+1", false);
	assert_prints("\"' @a\"", print_csv_cell, " @a", false);
	assert_prints("\"'-\"\"a\"\"\"", print_csv_cell, "-\"a\"", true);
	assert_prints("?+1?", print_csv_cell, "\r+1\033", false);
	assert_prints("N0|N1|+|", print_csv_cell, "N0|N1|+|", false);
	assert_prints("", print_csv_cell, "", true);
}

static void standard_streams_filter_across_writes(void **state)
{
	char text[32] = "";
	int ends[2], status;

	assert_int_equal(pipe(ends), 0);
	if (!fork()) {
		dup2(ends[1], STDERR_FILENO);
		filter_standard_streams();
		/* Make each call a write of its own. */
		setvbuf(stderr, NULL, _IONBF, 0);
		fputs("\033a\t\r\xe6\x97", stderr);
		fputs("\xa5\xc2", stderr);
		fputs("\x9b\x9b\xc3", stderr);
		fputs("\n", stderr);
		_exit(0);
	}
	close(ends[1]);
	wait(&status);
	assert_true(read(ends[0], text, sizeof(text) - 1) > 0);
	assert_string_equal(text, "?a\t?日???\n");
	close(ends[0]);
}

static void counts_are_grouped(void **state)
{
	char text[COUNT_TEXT_SIZE];

	assert_string_equal(format_count(text, 999), "999");
	assert_string_equal(format_count(text, -100000), "-100,000");
	assert_string_equal(format_count(text, LLONG_MIN), "-9,223,372,036,854,775,808");
}

static void columns_line_up(void **state)
{
	static const struct column columns[] = {
		{ "name", "NAME", COLUMN_TEXT },
		{ "count", "N", COLUMN_COUNT },
		{ "share", "SHARE", COLUMN_PERCENT },
		{ "notes", "NOTES", COLUMN_TEXT },
		{ 0 },
	};
	json_t *rows = json_pack("[{ss si sf s[ss]} {ss ss}]", "name", "日本語", "count", 1234,
				 "share", 0.5, "notes", "a", "b", "name", "x", "notes", "");

	assert_prints("NAME        N  SHARE  NOTES\n"
		      "日本語  1,234  50.0%  a b\n"
		      "x           -      -\n",
		      print_table, columns, rows);
	json_decref(rows);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(terminal_gets_no_controls),
		cmocka_unit_test(markup_stays_text),
		cmocka_unit_test(json_keeps_all_but_bad_bytes),
		cmocka_unit_test(json_escapes_what_a_terminal_obeys),
		cmocka_unit_test(csv_cells_are_never_formulas),
		cmocka_unit_test(standard_streams_filter_across_writes),
		cmocka_unit_test(counts_are_grouped),
		cmocka_unit_test(columns_line_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
