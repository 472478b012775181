// SPDX-License-Identifier: BSD-3-Clause
/* The program behind the upstream fixtures. Each argument names one more region. */
#include <papi.h>
#include <pthread.h>

#define TURNS 1000000

static void work(const char *name, long units)
{
	PAPI_hl_region_begin(name);
	for (volatile long i = 0; i < units * TURNS; i++)
		;
	PAPI_hl_region_end(name);
}

static void *run_worker(void *units)
{
	work("worker", *(long *)units);
	return NULL;
}

int main(int argc, char **argv)
{
	PAPI_hl_region_begin("main");
	for (int i = 0; i < 3; i++)
		work("step", 10);
	PAPI_hl_region_begin("solve");
	work("step", 20);
	PAPI_hl_read("solve");
	PAPI_hl_region_end("solve");
	for (int i = 1; i < argc; i++)
		work(argv[i], 0);

	/* The second gets the id of the first, which PAPI 6.0 then lists twice. */
	for (long units = 10; units <= 30; units += 20) {
		pthread_t thread;

		pthread_create(&thread, NULL, run_worker, &units);
		pthread_join(thread, NULL);
	}
	return PAPI_hl_region_end("main");
}
