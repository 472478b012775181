/* SPDX-License-Identifier: BSD-3-Clause */
/* Run regions in a child, since their report comes at exit, and look things up in it. */
#ifndef PAPI_TEST_REPORT_H
#define PAPI_TEST_REPORT_H

#include <stdlib.h>

#include "check.h"

/* A test with an empty current directory, and with none of the regions' variables set. */
#define report_test(function) \
	cmocka_unit_test_setup_teardown(function, enter_empty_directory, leave_directory)
int enter_empty_directory(void **state);
int leave_directory(void **state);

/* For the child. */
#define BEGIN(name) require(PAPI_hl_region_begin(name) == PAPI_OK)
#define END(name) require(PAPI_hl_region_end(name) == PAPI_OK)

/* Call @program in a child with PAPI_EVENTS set to @events, and let that exit. */
void run_program(const char *events, void (*program)(void));

/* The same, and load the one report that it must have written. */
void record(const char *events, void (*program)(void));

/* The children of one test are one run, and share a directory. */
void remove_reports(void);

/* How many paths match. */
int count_files(const char *pattern);
void load_report(const char *pattern, int index);

/* A path has "|" between its keys. Text is as in the file, with its escapes. */
bool report_has(const char *format, ...) __attribute__((format(printf, 1, 2)));
const char *report_text(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define report_number(...) strtoll(report_text(__VA_ARGS__), NULL, 10)

/* Every value's path, a line each; from malloc(). */
char *report_shape(void);

#define REGION "threads|0|regions|"
#define INCOMPLETE "threads|0|incomplete_regions|"

#endif
