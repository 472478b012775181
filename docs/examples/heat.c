// SPDX-License-Identifier: BSD-3-Clause
/* The program that docs/tour.md measures: heat spreads over a plate. It makes no PAPI calls. */
#include <stdio.h>

#define N 256
#define STEPS 40

static double plate[N][N];

static void __attribute__((noinline)) relax(void)
{
	for (int i = 1; i < N - 1; i++)
		for (int j = 1; j < N - 1; j++)
			plate[i][j] = (plate[i - 1][j] + plate[i + 1][j] + plate[i][j - 1] +
				       plate[i][j + 1]) /
				      4;
}

static double __attribute__((noinline)) total_heat(void)
{
	double sum = 0;

	for (int i = 0; i < N; i++)
		for (int j = 0; j < N; j++)
			sum += plate[i][j];
	return sum;
}

int main(void)
{
	double heat = 0;

	for (int j = 0; j < N; j++)
		plate[0][j] = 100;
	for (int step = 0; step < STEPS; step++) {
		relax();
		heat += total_heat();
	}
	printf("mean heat: %.0f\n", heat / STEPS);
	return 0;
}
