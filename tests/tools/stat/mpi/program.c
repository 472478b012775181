// SPDX-License-Identifier: BSD-3-Clause
/* Rank R faults 1,000 * (R + 1) pages in. With an argument, it then creates a file and waits. */
#include <fcntl.h>
#include <mpi.h>
#include <sys/mman.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	size_t page = sysconf(_SC_PAGESIZE), size;
	volatile char *memory;
	int rank;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	size = 1000 * page * (rank + 1);
	memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	madvise((void *)memory, size, MADV_NOHUGEPAGE);
	for (size_t offset = 0; offset < size; offset += page)
		memory[offset] = 1;
	MPI_Barrier(MPI_COMM_WORLD);
	if (argc > 1 && creat("waiting", 0666) >= 0)
		pause();
	return MPI_Finalize();
}
