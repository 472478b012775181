/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A sample has only an address, which means something only while its mapping
 * lasts. So samples wait with their process until its mappings have been read
 * after them, and are then written as places in objects.
 */
#ifndef PAPI_RECORD_PROCESS_H
#define PAPI_RECORD_PROCESS_H

#include <papi_ext.h>

#include "maps.h"

struct process {
	pid_t pid; /* first, as the key */
	struct identity identity;
	int index; /* in the recording; -1 until it has a sample */

	struct maps maps, earlier_maps; /* as last read, and the time before */
	PAPIX_sample_t *pending;
	size_t nr_pending;
	struct process *next_pending;
	bool is_listed; /* among those that may have samples waiting */

	/* The tracer stops it at each system call, so its mappings cannot change unseen. */
	bool traces_syscalls;
	bool has_fresh_maps; /* no call has run since they were read */
	long long nr_stops;
};

/* It is made if it is not known. */
struct process *find_process(pid_t pid);

/* Move the sampler's samples to their processes. */
void collect_samples(void);

/* Read its mappings now, through thread @tid. Returns false if they are gone. */
bool refresh_maps(struct process *process, pid_t tid);

/* Write its waiting samples, after a look through @tid, or through their own threads for 0. */
void resolve_samples(struct process *process, pid_t tid);
void resolve_all_samples(void);

/* After its exec or exit: write its samples by the last look, and forget it. */
void end_process(pid_t pid);

/* For tsearch(), on structs that begin with a pid_t. */
int compare_pids(const void *a, const void *b);

#endif
