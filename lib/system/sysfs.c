// SPDX-License-Identifier: BSD-3-Clause
/* Sockets, cores, NUMA nodes and caches, from sysfs. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/compiler.h"
#include "probe.h"

static int count_list(const char *root, const char *name)
{
	char list[CPU_LIST_SIZE];

	return papi_read_text(list, sizeof(list), "%s/%s", root, name) < 0 ?
		       0 :
		       papi_cpu_list_count(list);
}

/* The size of the CPU's core or package if it is that group's first CPU, else 0. */
static int group_led_by(const char *root, int cpu, const char *group)
{
	char list[CPU_LIST_SIZE];

	if (papi_read_text(list, sizeof(list), "%s/cpu/cpu%d/topology/%s", root, cpu, group) < 0)
		return 0;
	return papi_cpu_list_next(list, -1) == cpu ? papi_cpu_list_count(list) : 0;
}

void papi_sysfs_topology(const char *root, PAPI_hw_info_t *hw)
{
	char online[CPU_LIST_SIZE];
	int cpu = -1, cores = 0, sockets = 0;

	hw->threads = 1;
	papi_read_text(online, sizeof(online), "%s/cpu/online", root);
	while ((cpu = papi_cpu_list_next(online, cpu)) >= 0) {
		int threads = group_led_by(root, cpu, "thread_siblings_list");

		if (!threads)
			continue;
		cores++;
		sockets += group_led_by(root, cpu, "core_siblings_list") > 0;
		if (hw->threads < threads)
			hw->threads = threads;
	}

	/* Offline CPUs count, because programs size tables with this and index them by CPU. */
	hw->totalcpus = count_list(root, "cpu/present") ?: (int)sysconf(_SC_NPROCESSORS_CONF);
	hw->sockets = sockets ?: 1;
	hw->cores = (cores ?: hw->totalcpus) / hw->sockets;
	hw->nnodes = count_list(root, "node/online") ?: 1;
	hw->ncpu = hw->totalcpus / (count_list(root, "node/has_cpu") ?: 1);
}

static int cache_type(const char *directory)
{
	static const struct {
		const char *file, *word;
		int bits;
	} words[] = {
		{ "type", "Data", PAPI_MH_TYPE_DATA },
		{ "type", "Instruction", PAPI_MH_TYPE_INST },
		{ "type", "Unified", PAPI_MH_TYPE_UNIFIED },
		{ "write_policy", "WriteBack", PAPI_MH_TYPE_WB },
		{ "allocation_policy", "ReadAllocate", PAPI_MH_TYPE_RD_ALLOC },
		{ "allocation_policy", "WriteAllocate", PAPI_MH_TYPE_WR_ALLOC },
		{ "allocation_policy", "ReadWriteAllocate", PAPI_MH_TYPE_RW_ALLOC },
	};
	char word[32];
	int type = 0;

	for (int i = 0; i < ARRAY_SIZE(words); i++) {
		papi_read_text(word, sizeof(word), "%s/%s", directory, words[i].file);
		if (!strcmp(word, words[i].word))
			type |= words[i].bits;
	}
	return type;
}

/* Firmware may leave out any attribute, which then is 0. */
static int cache_number(const char *directory, const char *name, int unit)
{
	long long number = papi_read_number("%s/%s", directory, name);

	return number > 0 && number <= INT_MAX / unit ? (int)number * unit : 0;
}

static void add_cache(const char *directory, PAPI_mh_level_t *level)
{
	PAPI_mh_cache_info_t cache = {
		.type = cache_type(directory),
		.size = cache_number(directory, "size", 1024),
		.line_size = cache_number(directory, "coherency_line_size", 1),
		.associativity = cache_number(directory, "ways_of_associativity", 1),
	};

	if (cache.line_size)
		cache.num_lines = cache.size / cache.line_size;
	if (cache_number(directory, "number_of_sets", 1) == 1)
		cache.associativity = FULLY_ASSOCIATIVE;
	for (int i = 0; i < PAPI_MH_MAX_LEVELS; i++) {
		if (level->cache[i].type == PAPI_MH_TYPE_EMPTY) {
			level->cache[i] = cache;
			return;
		}
	}
}

/* Those of the first online CPU. */
void papi_sysfs_caches(const char *root, PAPI_mh_info_t *memory)
{
	long long cpu = papi_read_number("%s/cpu/online", root);
	char directory[PATH_MAX];

	for (int index = 0;; index++) {
		int level;

		snprintf(directory, sizeof(directory), "%s/cpu/cpu%lld/cache/index%d", root, cpu,
			 index);
		level = cache_number(directory, "level", 1);
		if (!level || level > PAPI_MAX_MEM_HIERARCHY_LEVELS)
			return;
		add_cache(directory, &memory->level[level - 1]);
		if (memory->levels < level)
			memory->levels = level;
	}
}
