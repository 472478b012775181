/* SPDX-License-Identifier: BSD-3-Clause */
/* The cores and caches of a node that this process may use. */
#ifndef PAPI_ROOFLINE_NODE_H
#define PAPI_ROOFLINE_NODE_H

#include <hwloc.h>
#include <jansson.h>

#define MAX_CACHE_LEVELS 5
#define MAX_CPUS_PER_CORE 8

struct core {
	int cpus[MAX_CPUS_PER_CORE]; /* its hardware threads, as the kernel numbers them */
	int nr_cpus;
	/* Its data caches, from L1. Cores share a cache if they have the same id at that level. */
	struct {
		size_t bytes; /* 0 if there is no such cache, or its size is unknown */
		unsigned int id;
	} caches[MAX_CACHE_LEVELS];
};

struct node {
	struct core *cores;
	int nr_cores;
	double memory_bytes; /* of the NUMA nodes that the process may allocate from */
	json_t *type; /* see describe_node() */
};

/* Both exit on an error. The CPUs are those of the caller's affinity mask and its cgroup's quota. */
void read_this_node(struct node *node);
/* The part of that which needs no real machine. @quota is a number of CPUs, and may be infinite. */
void read_node(struct node *node, hwloc_topology_t topology, hwloc_const_cpuset_t allowed,
	       double quota);
void free_node(struct node *node);

#endif
