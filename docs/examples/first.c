// SPDX-License-Identifier: BSD-3-Clause
/* The program of the README: count the instructions of a loop. */
#include <papi.h>
#include <stdio.h>

int main(void)
{
	int set = PAPI_NULL;
	long long instructions;

	if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT || PAPI_create_eventset(&set) ||
	    PAPI_add_event(set, PAPI_TOT_INS) || PAPI_start(set))
		goto failed;
	for (volatile int i = 0; i < 1000000; i++)
		continue;
	if (PAPI_stop(set, &instructions))
		goto failed;
	printf("%lld instructions\n", instructions);
	return 0;
failed:
	PAPI_perror("first");
	return 1;
}
