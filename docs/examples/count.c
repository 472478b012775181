// SPDX-License-Identifier: BSD-3-Clause
/* Count a stretch of code. All the counting calls here are standard PAPI. */
#include "example.h"

int main(void)
{
	long long values[2];
	int set = PAPI_NULL;

	CHECK(PAPI_library_init(PAPI_VER_CURRENT));
	CHECK(PAPI_create_eventset(&set));
	CHECK(PAPI_add_event(set, PAPI_TOT_INS));
	CHECK(PAPI_add_event(set, PAPI_TOT_CYC));

	CHECK(PAPI_start(set));
	work(1000000);
	CHECK(PAPI_stop(set, values));

	printf("%lld instructions in %lld cycles\n", values[0], values[1]);
	return 0;
}
