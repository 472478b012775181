// SPDX-License-Identifier: BSD-3-Clause
/*
 * An MPI and OpenMP program whose work is uneven in two known ways. Rank r does r + 1 times the
 * work of rank 0. And each rank sums a triangle of rows, so that with two threads and OpenMP's
 * static schedule the second thread does three times the work of the first.
 *
 *	mpicc -O2 -fopenmp uneven.c -lpapi -o uneven
 *	OMP_NUM_THREADS=2 mpiexec -n 4 ./uneven [STEPS]
 */
#include <mpi.h>
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>

#define ROWS 2000
#define DEFAULT_STEPS 10

static double sum_row(long length)
{
	double sum = 0;

	for (long i = 1; i <= length; i++)
		sum += 1.0 / (double)i;
	return sum;
}

static double sum_triangle(int weight)
{
	double sum = 0;

#pragma omp parallel reduction(+ : sum)
	{
		PAPI_hl_region_begin("work");
		/* Without nowait, each thread's region would include its wait for the slowest. */
#pragma omp for schedule(static) nowait
		for (long row = 0; row < ROWS; row++)
			sum += sum_row(row * weight);
		PAPI_hl_region_end("work");
	}
	return sum;
}

int main(int argc, char **argv)
{
	long steps = argc > 1 ? strtol(argv[1], NULL, 10) : DEFAULT_STEPS;
	double own, total = 0;
	int rank, provided;

	MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	for (long step = 0; step < steps; step++) {
		PAPI_hl_region_begin("step");
		own = sum_triangle(rank + 1);
		PAPI_hl_region_begin("exchange");
		MPI_Allreduce(&own, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
		PAPI_hl_region_end("exchange");
		PAPI_hl_region_end("step");
	}
	if (!rank)
		printf("The sum is %.1f.\n", total);
	MPI_Finalize();
	return EXIT_SUCCESS;
}
