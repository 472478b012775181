// SPDX-License-Identifier: BSD-3-Clause
/* papi_error_codes: lists the library's error codes with their descriptions. */
#include "banner.h"

#define RULE_WIDTH 34

static const struct tool tool = {
	.summary = "List the library's error codes and their texts.",
	.init_failure_line = "Error with PAPI_library_init!",
};

int main(int argc, char **argv)
{
	int count;

	next_option(&tool, argc, argv);
	putchar('\n');
	print_rule('-', RULE_WIDTH);
	printf("For PAPI Version: %s\n", version_text());
	print_rule('-', RULE_WIDTH);
	for (count = 0; PAPI_strerror(-count); count++)
		printf("Error code %4d: %s\n", -count, PAPI_strerror(-count));
	printf("There are %d error codes defined\n", count);
	print_rule('-', RULE_WIDTH);
	putchar('\n');
	return EXIT_SUCCESS;
}
