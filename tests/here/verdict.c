// SPDX-License-Identifier: BSD-3-Clause
/* The TAP lines of the checks. */
#include <stdio.h>
#include <stdlib.h>

#include "here.h"

static int nr_checks, nr_failed;

static void begin_line(bool passed, const char *check)
{
	nr_checks++;
	nr_failed += !passed;
	printf("%s - %s", passed ? "ok" : "not ok", check);
}

void expect_between(const char *check, double value, double low, double high)
{
	begin_line(value >= low && value <= high, check);
	printf(": %.6g, expected %.6g to %.6g\n", value, low, high);
}

/* The report is read by people, so a check that does not apply is no test, but a comment. */
void skip_check(const char *check, const char *reason)
{
	printf("# not checked - %s: %s\n", check, reason);
}

bool has_failed(const char *check, int result)
{
	if (result >= 0)
		return false;
	begin_line(false, check);
	printf(": %s\n", PAPIX_last_error());
	return true;
}

int end_checks(void)
{
	printf("1..%d\n", nr_checks);
	return nr_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
