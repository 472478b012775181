// SPDX-License-Identifier: BSD-3-Clause
/* Count a matrix product in two loop orders, with the events that this machine has. */
#include <string.h>

#include "example.h"

#define N 384

static const char *const wishes[] = {
	"PAPI_TOT_INS", "PAPI_TOT_CYC",	    "PAPI_BR_INS",
	"PAPI_L1_DCM",	"perf::TASK-CLOCK", "perf::PAGE-FAULTS",
};
#define NR_WISHES (int)(sizeof(wishes) / sizeof(wishes[0]))

static double a[N][N], b[N][N], c[N][N];

static void down_columns(void)
{
	for (int i = 0; i < N; i++)
		for (int j = 0; j < N; j++)
			for (int k = 0; k < N; k++)
				c[i][j] += a[i][k] * b[k][j];
}

static void along_rows(void)
{
	for (int i = 0; i < N; i++)
		for (int k = 0; k < N; k++)
			for (int j = 0; j < N; j++)
				c[i][j] += a[i][k] * b[k][j];
}

static double measure(int set, void (*multiply)(void), long long *values)
{
	memset(c, 0, sizeof(c));
	CHECK(PAPI_start(set));
	multiply();
	CHECK(PAPI_stop(set, values));
	return c[N / 2][N / 3];
}

int main(void)
{
	long long columns[NR_WISHES], rows[NR_WISHES];
	const char *names[NR_WISHES], *backend, *why;
	int set = PAPI_NULL, count = 0;
	char reason[512] = "";

	CHECK(PAPI_library_init(PAPI_VER_CURRENT));
	backend = PAPIX_backend(&why);
	printf("Back end: %s, because %s.\n", backend ? backend : "none", why);
	if (!backend)
		return EXIT_FAILURE;

	CHECK(PAPI_create_eventset(&set));
	for (int i = 0; i < NR_WISHES; i++) {
		if (PAPI_add_named_event(set, wishes[i]) == PAPI_OK) {
			names[count++] = wishes[i];
		} else if (strcmp(reason, PAPIX_last_error()) != 0) {
			snprintf(reason, sizeof(reason), "%s", PAPIX_last_error());
			printf("No %s: %s.\n", wishes[i], reason);
		}
	}

	for (int i = 0; i < N; i++) {
		for (int j = 0; j < N; j++) {
			a[i][j] = i + j;
			b[i][j] = i - j;
		}
	}
	if (measure(set, down_columns, columns) != measure(set, along_rows, rows)) {
		fprintf(stderr, "the two products differ\n");
		return EXIT_FAILURE;
	}

	printf("\nA %d x %d matrix product %16s %16s\n", N, N, "down columns", "along rows");
	for (int i = 0; i < count; i++)
		printf("%-26s %16lld %16lld\n", names[i], columns[i], rows[i]);
	PAPI_shutdown();
	return EXIT_SUCCESS;
}
