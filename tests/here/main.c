// SPDX-License-Identifier: BSD-3-Clause
/*
 * Runs every check of this machine's PMU, and fails if one does or if there is no PMU. With an
 * argument, it leaves out a loop that is too long for an emulator.
 */
#include <stdio.h>

#include "here.h"

int main(int argc, char **argv)
{
	const char *backend, *why;

	setlinebuf(stdout);
	if (has_failed("the library starts", PAPI_library_init(PAPI_VER_CURRENT)) ||
	    has_failed("this user has hardware counters", PAPI_query_event(PAPI_TOT_INS)))
		return end_checks();
	backend = PAPIX_backend(&why);
	printf("# back end: %s (%s)\n", backend, why);
	printf("# fast reads: %s\n", PAPI_get_component_info(0)->fast_counter_read ? "yes" : "no");
	check_known_work();
	check_caches();
	check_sets(argc > 1);
	check_interrupts();
	return end_checks();
}
