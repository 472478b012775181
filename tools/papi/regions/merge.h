/* SPDX-License-Identifier: BSD-3-Clause */
/* Merging the reports of a run into a tree. */
#ifndef PAPI_REGIONS_MERGE_H
#define PAPI_REGIONS_MERGE_H

#include "region_reader/run.h"
#include "tree.h"

/* One region's sums in one thread, rank or host. */
struct share {
	const struct tree *tree;
	const struct node *node;
	const struct sums *sums;
	enum scope scope; /* SCOPE_THREAD, SCOPE_PROCESS for a rank, or SCOPE_NODE for a host */
	const struct job_file *file; /* for a host, its first file */
	long long thread; /* for SCOPE_THREAD */
};

struct merge_options {
	bool for_charts; /* fill in node.heights */
	void (*watch)(const struct share *share); /* is called with each share; may be NULL */
};

/* Read the reports of @run into @tree, which must be freed with free_tree(). */
void merge_run(struct tree *tree, struct run *run, const struct merge_options *options);

#endif
