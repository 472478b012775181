/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Resolving samples to objects. A sample carries only a run-time address, whose meaning depends on
 * the mappings that its process had at that moment. So each sample stays pending until the mappings
 * have been read again. It is then resolved: written to the recording as an object and an address
 * within that object.
 */
#ifndef PAPI_RECORD_PROCESS_H
#define PAPI_RECORD_PROCESS_H

#include <papi_ext.h>

#include "maps.h"

struct process {
	pid_t pid; /* must be the first member; see compare_pids() */
	struct identity identity;
	int index; /* its number in the recording; -1 until its first sample is written */

	struct maps maps, earlier_maps; /* the latest reading of the mappings, and the one before */
	PAPIX_sample_t *pending; /* samples that are not yet resolved */
	size_t nr_pending;
	struct process *next_pending; /* in the list of processes that may have such samples */
	bool is_listed; /* the process is on that list */

	/* The tracer stops the process at each system call, so no mapping can change unnoticed. */
	bool traces_syscalls;
	bool has_fresh_maps; /* no syscall stop since maps was read; valid if traces_syscalls */
	long long nr_stops; /* syscall stops so far */
};

/* Returns the entry for @pid, and creates it if there is none. */
struct process *find_process(pid_t pid);

/* Empty the sampler's ring, and add each sample to the pending samples of its process. */
void collect_samples(void);

/*
 * Read the mappings of @process again, through thread @tid. Returns false, and keeps the old
 * mappings, if the process has exited.
 */
bool refresh_maps(struct process *process, pid_t tid);

/*
 * Resolve the pending samples of @process. Unless the mappings are known to be current, they are
 * first read again through thread @tid, or through the thread of the latest sample if @tid is 0.
 */
void resolve_samples(struct process *process, pid_t tid);
/* Collect new samples, and resolve those of all processes. */
void resolve_all_samples(void);

/*
 * Call after process @pid has exec'd or exited, when its old mappings can no longer be read.
 * Resolves its remaining samples with the latest reading, and frees its entry.
 */
void end_process(pid_t pid);

/* A tsearch() comparison for structs whose first member is a pid_t. */
int compare_pids(const void *a, const void *b);

#endif
