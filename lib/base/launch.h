/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The launch that this process belongs to: one mpirun or srun with all its ranks, or one program
 * that was started by itself. Regions, papi stat and papi record all ask here, so that they agree.
 * The tools link this file too, so it uses nothing else of the library.
 */
#ifndef PAPI_BASE_LAUNCH_H
#define PAPI_BASE_LAUNCH_H

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>
#include <time.h>

#define LAUNCH_ID_SIZE 17

struct launch {
	long rank; /* -1 if no launcher has given one, and in a forked child of a rank */
	long size; /* the number of ranks; 0 if the launcher does not say, or there is none */
	long node_size; /* the number of ranks on this node; 0 if the launcher does not say */
	char id[LAUNCH_ID_SIZE]; /* the same in all ranks and their forked children */
	bool id_repeats; /* the launcher gives no unique name, so a later launch may get this @id */
	bool owns_its_name; /* no other launch uses its run directory's name, and so archives it */
	int program; /* 0, or the one program of the launch whose run to join; see run_directory.h */
	char job[64]; /* the scheduler's job ID; empty outside a job */
	char host[HOST_NAME_MAX + 1];
	struct timespec start; /* when this program was loaded, by CLOCK_REALTIME */
};

/*
 * @family may be NULL. Otherwise the processes of this host that give the same text have the same
 * ID, unless a parallel launcher or PAPI_RUN_NAME decides it.
 */
void papi_launch_describe(struct launch *launch, const char *family);

/* Are there other ranks, which would write to the same file names as this process? */
static inline bool papi_launch_is_parallel(const struct launch *launch)
{
	return launch->rank >= 0 && launch->size != 1;
}

/* Is this the process that prints a message which would be the same on every rank? */
static inline bool papi_launch_speaks_for_all(const struct launch *launch)
{
	return launch->rank <= 0;
}

/* Returns the parent of @process, or 0 if it has none or /proc does not show it. */
pid_t papi_parent_of(pid_t process);

#endif
