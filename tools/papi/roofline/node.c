// SPDX-License-Identifier: BSD-3-Clause
/* Reading the node's topology with hwloc, and describing its type. */
#include <math.h>

#include "allowance.h"
#include "document.h"
#include "kernels.h"
#include "node.h"
#include "store.h"
#include "tool.h"

#define GIB (1024.0 * 1024 * 1024)

static hwloc_obj_t core_of(hwloc_topology_t topology, hwloc_obj_t cpu)
{
	return hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, cpu) ?: cpu;
}

static void note_caches(struct core *core, hwloc_obj_t cpu)
{
	for (hwloc_obj_t above = cpu; above; above = above->parent) {
		if (!hwloc_obj_type_is_dcache(above->type))
			continue;
		core->caches[above->type - HWLOC_OBJ_L1CACHE].bytes = above->attr->cache.size;
		core->caches[above->type - HWLOC_OBJ_L1CACHE].id = above->logical_index;
	}
}

/* hwloc lists the CPUs of a core one after the other. */
static void list_cores(struct node *node, hwloc_topology_t topology, hwloc_const_cpuset_t allowed)
{
	hwloc_obj_t cpu = NULL, previous = NULL;
	struct core *core = NULL;

	node->cores = allocate(hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU), sizeof(*core));
	while ((cpu = hwloc_get_next_obj_inside_cpuset_by_type(topology, allowed, HWLOC_OBJ_PU,
							       cpu))) {
		if (!core || core_of(topology, cpu) != previous) {
			previous = core_of(topology, cpu);
			core = &node->cores[node->nr_cores++];
			note_caches(core, cpu);
		}
		if (core->nr_cpus < MAX_CPUS_PER_CORE)
			core->cpus[core->nr_cpus++] = cpu->os_index;
	}
}

/*
 * More threads than the quota allows would be stopped for most of each period. So keep only as many
 * cores, spread over the node as the scheduler would spread them, and one CPU of each.
 */
static void apply_quota(struct node *node, double quota)
{
	int kept = fmax(1, fmin(quota, node->nr_cores)), nr_cpus = 0;

	for (int i = 0; i < node->nr_cores; i++)
		nr_cpus += node->cores[i].nr_cpus;
	if (quota >= nr_cpus)
		return;
	for (int i = 0; i < kept; i++) {
		node->cores[i] = node->cores[i * node->nr_cores / kept];
		node->cores[i].nr_cpus = 1;
	}
	node->nr_cores = kept;
}

/* Returns the number of objects of @type that serve any of @cpus, or for caches their bytes. */
static json_int_t amount_of(hwloc_topology_t topology, hwloc_const_cpuset_t cpus,
			    hwloc_obj_type_t type)
{
	hwloc_obj_t object = NULL;
	json_int_t amount = 0;

	while ((object = hwloc_get_next_obj_covering_cpuset_by_type(topology, cpus, type, object)))
		amount += hwloc_obj_type_is_cache(type) ? object->attr->cache.size : 1;
	return amount;
}

static json_t *describe_cpus(hwloc_topology_t topology, hwloc_const_cpuset_t cpus)
{
	json_int_t nr_cpus = amount_of(topology, cpus, HWLOC_OBJ_PU);

	return json_pack("{sI sI sI sI sI sI}", "cpus", nr_cpus, "cores",
			 amount_of(topology, cpus, HWLOC_OBJ_CORE) ?: nr_cpus, "numa_nodes",
			 amount_of(topology, cpus, HWLOC_OBJ_NUMANODE), "l1_bytes",
			 amount_of(topology, cpus, HWLOC_OBJ_L1CACHE), "l2_bytes",
			 amount_of(topology, cpus, HWLOC_OBJ_L2CACHE), "l3_bytes",
			 amount_of(topology, cpus, HWLOC_OBJ_L3CACHE));
}

/*
 * Nodes with more memory often have other modules, and so another bandwidth. But equal nodes differ
 * in what the firmware and the kernel reserve, so round up to one of 1, 2, 3, 4, 6, 8, 12... GiB.
 */
static json_int_t memory_class(double bytes)
{
	double power = exp2(ceil(log2(fmax(bytes / GIB, 1))));

	return ceil(bytes / GIB <= 0.75 * power ? 0.75 * power : power);
}

void read_node(struct node *node, hwloc_topology_t topology, hwloc_const_cpuset_t allowed,
	       double quota)
{
	hwloc_obj_t root = hwloc_get_root_obj(topology), numa = NULL;
	hwloc_cpuset_t used = hwloc_bitmap_alloc();

	*node = (struct node){ .type = describe_cpus(topology, root->cpuset) };
	list_cores(node, topology, allowed);
	if (!node->nr_cores)
		errx(EXIT_FAILURE,
		     "hwloc's topology has none of the CPUs that this process may use");
	apply_quota(node, quota);
	for (int i = 0; i < node->nr_cores; i++) {
		for (int j = 0; j < node->cores[i].nr_cpus; j++)
			hwloc_bitmap_set(used, node->cores[i].cpus[j]);
	}
	while ((numa = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_NUMANODE, numa))) {
		if (hwloc_bitmap_isset(hwloc_topology_get_allowed_nodeset(topology),
				       numa->os_index))
			node->memory_bytes += numa->attr->numanode.local_memory;
	}
	json_object_set_new(node->type, "memory_gib",
			    json_integer(memory_class(root->total_memory)));
	json_object_set_new(node->type, "used", describe_cpus(topology, used));
	hwloc_bitmap_free(used);
}

/* The model is libpapi's, so that it equals the one in the reports that libpapi writes. */
static json_t *describe_processor(void)
{
	struct instruction_set sets[MAX_INSTRUCTION_SETS];
	const struct instruction_set *widest = &sets[native_instruction_sets(sets) - 1];
	const PAPI_hw_info_t *hardware;

	if (PAPI_is_initialized() == PAPI_NOT_INITED)
		init_library();
	hardware = PAPI_get_hardware_info();
	return json_pack("{so si si ss si}", "model", json_text(hardware->model_string), "family",
			 hardware->cpuid_family, "model_number", hardware->cpuid_model, "vectors",
			 widest->name, "vector_bits", 8 * widest->vector_bytes);
}

void read_this_node(struct node *node)
{
	hwloc_cpuset_t allowed = hwloc_bitmap_alloc();
	json_t *type = describe_processor();
	hwloc_topology_t topology;

	/* hwloc's x86 back end would run on every CPU, also on those of other jobs. */
	if (hwloc_topology_init(&topology) ||
	    hwloc_topology_set_flags(topology,
				     HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED |
					     HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM |
					     HWLOC_TOPOLOGY_FLAG_THISSYSTEM_ALLOWED_RESOURCES))
		err(EXIT_FAILURE, "cannot start hwloc");
	hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
	if (hwloc_topology_load(topology) ||
	    hwloc_get_cpubind(topology, allowed, HWLOC_CPUBIND_THREAD))
		err(EXIT_FAILURE, "hwloc cannot read this node's topology");
	read_node(node, topology, allowed, read_allowance("").cpus);
	json_object_update(type, node->type);
	json_decref(node->type);
	node->type = type;
	hwloc_topology_destroy(topology);
	hwloc_bitmap_free(allowed);
}

void free_node(struct node *node)
{
	json_decref(node->type);
	free(node->cores);
}

json_t *describe_node(void)
{
	struct node node;

	read_this_node(&node);
	free(node.cores);
	return node.type;
}
