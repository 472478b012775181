// SPDX-License-Identifier: BSD-3-Clause
/*
 * A matrix times a vector, twice: the same operations on the same data, in two orders.
 * Build it with: cc -O3 -march=native -ffast-math matrix.c -lpapi -o matrix
 */
#include <papi.h>
#include <stdio.h>

#define SIZE 1024
#define REPEATS 4

static double matrix[SIZE][SIZE], vector[SIZE], result[SIZE];

/* Each step goes to another cache line, and uses one of its eight numbers. */
static __attribute__((noinline)) void by_columns(void)
{
	for (int column = 0; column < SIZE; column++) {
		for (int row = 0; row < SIZE; row++)
			result[row] += matrix[row][column] * vector[column];
		/* Keep the compiler from exchanging the loops, as it could not in most real code. */
		__asm__ volatile("" ::: "memory");
	}
}

static __attribute__((noinline)) void by_rows(void)
{
	for (int row = 0; row < SIZE; row++) {
		for (int column = 0; column < SIZE; column++)
			result[row] += matrix[row][column] * vector[column];
	}
}

static void measure(const char *name, void (*multiply)(void))
{
	PAPI_hl_region_begin(name);
	for (int i = 0; i < REPEATS; i++)
		multiply();
	PAPI_hl_region_end(name);
}

int main(void)
{
	for (int row = 0; row < SIZE; row++) {
		vector[row] = 1.0 / SIZE;
		for (int column = 0; column < SIZE; column++)
			matrix[row][column] = row + column;
	}
	measure("by_columns", by_columns);
	measure("by_rows", by_rows);
	printf("The last result is %g.\n", result[SIZE - 1]);
	return 0;
}
