// SPDX-License-Identifier: BSD-3-Clause
/* Rank R takes (R + 1) * 10 page faults in an operation that the MPI library calls. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

void leaf(long faults);

static int rank;

static void combine(void *in, void *in_out, int *length, MPI_Datatype *type)
{
	leaf((rank + 1) * 10L);
	*(int *)in_out += *(int *)in;
}

static int __attribute__((noinline)) exchange(void)
{
	int in = 1, in_out = 1;
	MPI_Op operation;

	MPI_Op_create(combine, 1, &operation);
	MPI_Reduce_local(&in, &in_out, 1, MPI_INT, operation);
	return in_out != 2;
}

/* MPI_Init() can fill the recorder's buffer. The recorder sleeps only if there is room again. */
static void await_recorder(void)
{
	char path[32], state = 0;

	snprintf(path, sizeof(path), "/proc/%d/stat", getppid());
	for (FILE *file; state != 'S' && (file = fopen(path, "r")); fclose(file)) {
		usleep(1000);
		if (fscanf(file, "%*d %*s %c", &state) != 1)
			state = 'S';
	}
}

int main(int argc, char **argv)
{
	int has_failed;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Barrier(MPI_COMM_WORLD);
	await_recorder();
	has_failed = exchange();
	return MPI_Finalize() || has_failed;
}
