// SPDX-License-Identifier: BSD-3-Clause
/* papi_version: prints the version of the PAPI interface that the loaded library provides. */
#include "banner.h"

static const struct tool tool = {
	.summary = "Print the version of the PAPI interface that the library provides.",
};

int main(int argc, char **argv)
{
	next_option(&tool, argc, argv);
	printf("PAPI Version: %s\n", version_text());
	return EXIT_SUCCESS;
}
