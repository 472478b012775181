// SPDX-License-Identifier: BSD-3-Clause
/* Finding this process's rank, and an id for its run, in the variables that MPI and Slurm set. */
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/hash.h"
#include "launch.h"

/*
 * The environment variables of each launcher. The first entry whose rank is set wins, and also
 * supplies the run's name. Slurm comes last, because mpirun may run inside a Slurm job.
 */
static const struct launcher {
	const char *rank, *run;
	const char *detail; /* optional; tells apart runs that have the same name */
} launchers[] = {
	{ "OMPI_COMM_WORLD_RANK", "PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports" },
	{ "ALPS_APP_PE", "ALPS_APP_ID", NULL },
	{ "PMI_RANK", "PMI_JOBID", NULL },
	{ "SLURM_PROCID", "SLURM_STEP_ID", "SLURM_JOB_ID" },
};

static struct timespec load_time;
static pid_t loading_process;

/* Runs when the library is loaded, because a program may fork before its first region. */
static __attribute__((constructor)) void note_load(void)
{
	clock_gettime(CLOCK_REALTIME, &load_time);
	loading_process = getpid();
}

static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		hash = papi_hash_byte(hash, ((const unsigned char *)bytes)[i]);
	return hash;
}

static uint64_t hash_variable(uint64_t hash, const char *name)
{
	const char *value = name ? getenv(name) : NULL;

	return value ? hash_bytes(hash, value, strlen(value) + 1) : hash;
}

static long rank_from(const char *variable)
{
	const char *text = getenv(variable) ?: "";
	char *end;
	long rank = strtol(text, &end, 10);

	return end == text || *end || rank < 0 || rank >= INT_MAX ? -1 : rank;
}

void papi_hl_launch_describe(struct launch *launch)
{
	uint64_t id = hash_bytes(EMPTY_HASH, &load_time, sizeof(load_time));

	id = hash_bytes(id, &loading_process, sizeof(loading_process));
	*launch = (struct launch){
		.rank = -1,
		.forked = getpid() != loading_process,
		.start = load_time,
	};
	for (int i = 0; i < ARRAY_SIZE(launchers) && launch->rank < 0; i++) {
		const struct launcher *launcher = &launchers[i];

		launch->rank = rank_from(launcher->rank);
		launch->named = launch->rank >= 0 && getenv(launcher->run);
		if (launch->named)
			id = hash_variable(hash_variable(EMPTY_HASH, launcher->run),
					   launcher->detail);
	}
	snprintf(launch->id, sizeof(launch->id), "%016" PRIx64, id);
}
