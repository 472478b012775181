// SPDX-License-Identifier: BSD-3-Clause
/*
 * An MPI program with a known imbalance: rank R takes (R + 1) * 100 page faults in uneven(). With
 * an argument, each rank then creates the file ready.R, and waits to be killed.
 */
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>

#include "work.h"

static void __attribute__((noinline)) uneven(struct work work, int times)
{
	WORK(work, times);
}

int main(int argc, char **argv)
{
	char name[32];
	int rank;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	uneven((struct work){ .amount = 100 }, rank + 1);
	if (argc > 1) {
		snprintf(name, sizeof(name), "ready.%d", rank);
		close(creat(name, 0666));
		for (;;)
			pause();
	}
	return MPI_Finalize();
}
