/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The processes that are being recorded. A sample carries only run-time addresses, whose meaning
 * depends on the mappings that its process had at that moment. The stream has records of forks,
 * execs and mappings between the samples, in the order of time, so following those keeps each
 * process as it was at the sample that comes next.
 */
#ifndef PAPI_RECORD_PROCESS_H
#define PAPI_RECORD_PROCESS_H

#include <papi_ext.h>

#include "object.h"

#define PROCESS_NAME_SIZE 64

/* One program that a process runs. An exec begins a new struct process. */
struct process {
	pid_t pid; /* must be the first member */
	char name[PROCESS_NAME_SIZE];
	int index; /* its number in the recording; -1 until its first sample is written */
	long nr_threads;
	struct maps maps;
	unsigned long
		nr_losses; /* the losses of records that its mappings have been mended after */
	long long next_mending; /* the earliest time for that */

	/* For the names of JIT-compiled code. */
	struct object *anonymous; /* NULL until a sample needs it */
	long long start; /* of the program, on CLOCK_MONOTONIC; 0 if that is not known */
	pid_t forked_from; /* if it runs the same program as that process; else 0 */
	uid_t owner;
};

/* Keep the mappings that are not executable too. */
void want_data_mappings(void);

/*
 * Returns the process of @record. If that started before the recording, or if records were lost,
 * its mappings are read from /proc.
 */
struct process *process_of(const PAPIX_record_t *record);
/* Follow a record that is not a sample. */
void follow_record(const PAPIX_record_t *record);
/* Write what is still to be written of the processes that have not ended. */
void end_processes(void);

/* Returns the object behind an executable @mapping of @process. */
struct object *object_of(struct process *process, struct mapping *mapping);
/* Returns the site of the run-time @address, or NULL if @process has no code there. */
struct site *site_at(struct process *process, uint64_t address);

#endif
