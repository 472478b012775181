// SPDX-License-Identifier: BSD-3-Clause
/* Finding this process's rank, and an ID for its launch, in what MPI and the scheduler provide. */
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiler.h"
#include "hash.h"
#include "launch.h"

/* The list of variables that tell a Slurm step from any other. A requeued job keeps its ID. */
#define SLURM_STEP "SLURM_JOB_ID", "SLURM_RESTART_COUNT", "SLURM_STEP_ID"
#define MAX_NAMES 8
#define MAX_ANCESTORS 64

/*
 * The variables of each launcher. The first entry whose rank is set applies. MPI's launchers come
 * first, because they may start their daemons through the scheduler, whose variables then describe
 * the daemon and not the rank.
 */
static const struct launcher {
	const char *rank, *size;
	const char *names[MAX_NAMES]; /* those that are set, taken together, name the launch */
	bool may_be_hydra;
} launchers[] = {
	/* Open MPI. Before version 5 the namespace has few bits, but the second name is random. */
	{ "OMPI_COMM_WORLD_RANK",
	  "OMPI_COMM_WORLD_SIZE",
	  { "PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports" },
	  false },
	/* Hydra, Flux, PALS, and srun with pmi2 or Cray's PMI, whose PMI_JOBID lacks the step. */
	{ "PMI_RANK",
	  "PMI_SIZE",
	  { "PMI_JOBID", "FLUX_JOB_ID", "PALS_APID", "ALPS_APP_ID", SLURM_STEP },
	  true },
	/* Hydra with -pmi-port. */
	{ "PMI_ID", NULL, { NULL }, true },
	{ "PALS_RANKID", NULL, { "PALS_APID", SLURM_STEP }, false },
	{ "ALPS_APP_PE", "SLURM_STEP_NUM_TASKS", { "ALPS_APP_ID", SLURM_STEP }, false },
	{ "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", { SLURM_STEP }, false },
};

static struct timespec load_time;
static pid_t loading_process;

/* Runs when the program is loaded, because it may fork before its first region. */
static __attribute__((constructor(101))) void note_load(void)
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

static uint64_t hash_text(uint64_t hash, const char *text)
{
	return hash_bytes(hash, text, strlen(text) + 1);
}

/* Returns the value of the first of @variables that is set, or NULL. NULL ends the list. */
static const char *first_set(const char *const *variables)
{
	const char *value = NULL;

	while (*variables && !value)
		value = getenv(*variables++);
	return value;
}

/* Returns the number in @variable, or -1 if it holds none from 0 to INT_MAX - 1. */
static long number_from(const char *variable)
{
	const char *text = variable ? getenv(variable) ?: "" : "";
	char *end;
	long number = strtol(text, &end, 10);

	return end == text || *end || number < 0 || number >= INT_MAX ? -1 : number;
}

/* Read the start of /proc/@process/@file, and add a NUL. Returns the length, or 0 on failure. */
static size_t read_process_file(pid_t process, const char *file, char *text, size_t size)
{
	char path[48];
	ssize_t length;
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/%s", process, file);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	length = fd < 0 ? 0 : read(fd, text, size - 1);
	if (fd >= 0)
		close(fd);
	length = length < 0 ? 0 : length;
	text[length] = '\0';
	return length;
}

pid_t papi_parent_of(pid_t process)
{
	static const char key[] = "\nPPid:";
	char status[512];
	const char *line;

	read_process_file(process, "status", status, sizeof(status));
	line = strstr(status, key);
	return line ? (pid_t)strtol(line + strlen(key), NULL, 10) : 0;
}

/*
 * MPICH's Hydra puts no name of the launch in the environment. But on each node the ranks descend
 * from a hydra_pmi_proxy, whose option --control-port has the host and TCP port of mpiexec. Add
 * those to @id, and return true if there is such an ancestor.
 */
static bool hash_hydra_port(uint64_t *id)
{
	static const char option[] = "hydra_pmi_proxy\0--control-port";
	pid_t ancestor = getppid();

	for (int i = 0; i < MAX_ANCESTORS && ancestor > 0; i++) {
		char words[PATH_MAX];
		size_t length = read_process_file(ancestor, "cmdline", words, sizeof(words));
		const char *found = memmem(words, length, option, sizeof(option));

		if (found) {
			*id = hash_text(*id, found + sizeof(option));
			return true;
		}
		ancestor = papi_parent_of(ancestor);
	}
	return false;
}

/*
 * Given a range, mpiexec takes its first free port, and not a random one. Hydra accepts a dozen
 * names for that variable, such as MPIEXEC_PORT_RANGE and MPICH_PORTRANGE.
 */
static bool has_port_range(void)
{
	for (char **entry = environ; *entry; entry++) {
		if (!fnmatch("MPI*_PORT*RANGE=*", *entry, 0))
			return true;
	}
	return false;
}

/* Add to @id whatever names the launch. Returns false if a later launch may get the same result. */
static bool hash_names(const struct launcher *launcher, uint64_t *id)
{
	const char *intel_uuid = getenv("I_MPI_HYDRA_UUID");
	bool is_named = false;

	if (launcher->may_be_hydra && intel_uuid) {
		*id = hash_text(*id, intel_uuid);
		return true;
	}
	if (launcher->may_be_hydra && hash_hydra_port(id))
		return !has_port_range();
	for (const char *const *name = launcher->names; *name; name++) {
		*id = hash_text(*id, getenv(*name) ?: "");
		/* A job's ID and restarts are the same in all the launches of that job. */
		is_named |= getenv(*name) && strcmp(*name, "SLURM_JOB_ID") != 0 &&
			    strcmp(*name, "SLURM_RESTART_COUNT") != 0;
	}
	return is_named;
}

static const struct launcher *find_launcher(struct launch *launch)
{
	for (int i = 0; i < ARRAY_SIZE(launchers); i++) {
		const struct launcher *launcher = &launchers[i];

		launch->rank = number_from(launcher->rank);
		if (launch->rank < 0)
			continue;
		launch->size = number_from(launcher->size);
		if (launch->size <= launch->rank)
			launch->size = 0;
		/*
		 * A batch script and the shell of salloc have SLURM_PROCID=0, but are in no
		 * numbered step. A program that they start directly runs alone.
		 */
		if (i == ARRAY_SIZE(launchers) - 1 && !launch->rank &&
		    number_from("SLURM_STEP_ID") < 0)
			launch->size = 1;
		return launcher;
	}
	return NULL;
}

void papi_launch_describe(struct launch *launch, const char *family)
{
	/* Slurm's list, such as 16(x3),15, gives each node's tasks. Its first number is used. */
	static const char *const node_sizes[] = { "OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS",
						  "PALS_LOCAL_SIZE", "SLURM_STEP_TASKS_PER_NODE",
						  NULL };
	static const char *const jobs[] = { "SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID",
					    NULL };
	const char *name = getenv("PAPI_RUN_NAME") ?: "";
	const struct launcher *launcher;
	uint64_t id;

	*launch = (struct launch){ .start = load_time };
	snprintf(launch->job, sizeof(launch->job), "%s", first_set(jobs) ?: "");
	gethostname(launch->host, sizeof(launch->host) - 1);
	launcher = find_launcher(launch);
	if (papi_launch_is_parallel(launch)) {
		int64_t size = launch->size; /* the same bytes in 32-bit and 64-bit ranks */

		launch->node_size = labs(strtol(first_set(node_sizes) ?: "", NULL, 10) % INT_MAX);
		id = hash_bytes(EMPTY_HASH, &size, sizeof(size));
		launch->id_repeats = !hash_names(launcher, &id);
	} else if (*name) {
		/* The user has made one run of processes that no launcher has started together. */
		id = hash_text(EMPTY_HASH, name);
		launch->rank = -1;
		launch->size = 0;
	} else if (family) {
		id = hash_text(hash_text(EMPTY_HASH, family), launch->host);
	} else {
		id = hash_bytes(EMPTY_HASH, &load_time, sizeof(load_time));
		id = hash_bytes(id, &loading_process, sizeof(loading_process));
		id = hash_text(id, launch->host);
	}
	snprintf(launch->id, sizeof(launch->id), "%016" PRIx64, id);
	if (getpid() != loading_process)
		launch->rank = -1;
}
