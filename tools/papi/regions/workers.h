/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Where the regions of worker threads belong. In an OpenMP program the main thread begins "step",
 * and then all threads begin "work". Only the main thread has "work" inside "step"; for the workers
 * it is outermost. To compare the threads, all of these must be one region of the tree.
 */
#ifndef PAPI_REGIONS_WORKERS_H
#define PAPI_REGIONS_WORKERS_H

#include "tree.h"

/* The main thread of one rank, after its records have been placed in the tree. */
struct main_thread {
	const struct thread *thread;
	struct node **nodes; /* of each record; the caller fills this in */
	json_t *places; /* maps a name to its node, or to null if it is in several places */
	json_t *times; /* maps each node's key to the time there, or to null if unknown */
};

/* Returns the index of the main thread among the threads of @rank. */
int find_main_thread(const struct rank *rank);

/* Call this before the first parent_of_worker_region(). */
void index_main_thread(struct main_thread *main_thread);
void free_main_thread(struct main_thread *main_thread);

/*
 * Returns the node under which @record belongs, an outermost region of @worker. That is the root
 * unless the main thread has a region of the same name.
 */
struct node *parent_of_worker_region(struct tree *tree, const struct main_thread *main_thread,
				     const struct thread *worker, const struct record *record);

#endif
