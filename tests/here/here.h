/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Checks of this machine's own PMU, with the tolerances of real processors. They use only the public
 * API and no test library, so that they build wherever kpapi does. Each check prints a TAP line with
 * what it measured.
 */
#ifndef PAPI_TEST_HERE_H
#define PAPI_TEST_HERE_H

#include <papi_ext.h>
#include <stdbool.h>
#include <stddef.h>

#include "spin.h"

#define NR_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* verdict.c. Each of the first three reports one check. */
void expect_between(const char *check, double value, double low, double high);
void skip_check(const char *check, const char *reason);
/* If @result is an error, report @check as failed, with the library's reason, and return true. */
bool has_failed(const char *check, int result);
/* Print the plan, and return the exit status. */
int end_checks(void);

/* measure.c */
typedef void work_fn(unsigned long amount);

/* A set with the event @code; or PAPI_NULL, after reporting @check as skipped or failed. */
int set_for(const char *check, int code);
void drop_set(int set);

/* Check that the event counts from @low to @high times for each unit of @amount. */
void expect_count(const char *check, int code, work_fn *work, unsigned long amount, double low,
		  double high);

/* Spin for this much of the thread's CPU time. Returns the number of turns. */
long long spin_for(int milliseconds);

void check_known_work(void);
void check_caches(void);
void check_sets(bool is_brief);
void check_interrupts(void);

#endif
