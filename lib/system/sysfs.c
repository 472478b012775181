// SPDX-License-Identifier: BSD-3-Clause
/* Sockets, cores, NUMA nodes and caches, from sysfs. */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/compiler.h"
#include "probe.h"

/*
 * Returns the number of entries in a CPU or node list, 0 if it is unreadable, or a transient error.
 */
static int count_list(const char *root, const char *name)
{
	char list[CPU_LIST_SIZE];
	int length = papi_read_text(list, sizeof(list), "%s/%s", root, name);

	return length < 0 ? papi_transient_only(length) : papi_cpu_list_count(list);
}

/*
 * @group is the file that lists the CPUs of @cpu's core or package. Returns their number if @cpu is
 * the first of them, so that each core or package is counted once; else 0, or a transient error.
 */
static int group_led_by(const char *root, int cpu, const char *group)
{
	char list[CPU_LIST_SIZE];
	int length =
		papi_read_text(list, sizeof(list), "%s/cpu/cpu%d/topology/%s", root, cpu, group);

	if (length < 0)
		return papi_transient_only(length);
	return papi_cpu_list_next(list, -1) == cpu ? papi_cpu_list_count(list) : 0;
}

static int count_cores(const char *root, int *cores, int *sockets, int *threads_per_core)
{
	char online[CPU_LIST_SIZE];
	int err = papi_read_optional(online, sizeof(online), "%s/cpu/online", root);

	if (err)
		return err;
	for (int cpu = -1; (cpu = papi_cpu_list_next(online, cpu)) >= 0;) {
		int in_package, in_core = group_led_by(root, cpu, "thread_siblings_list");

		if (in_core < 0)
			return in_core;
		if (!in_core)
			continue;
		in_package = group_led_by(root, cpu, "core_siblings_list");
		if (in_package < 0)
			return in_package;
		++*cores;
		*sockets += in_package > 0;
		if (*threads_per_core < in_core)
			*threads_per_core = in_core;
	}
	return PAPI_OK;
}

int papi_sysfs_topology(const char *root, PAPI_hw_info_t *hw)
{
	int cores = 0, sockets = 0, threads = 1, present, nodes, nodes_with_cpus;
	int err = count_cores(root, &cores, &sockets, &threads);

	if (err)
		return err;
	present = count_list(root, "cpu/present");
	if (present < 0)
		return present;
	nodes = count_list(root, "node/online");
	if (nodes < 0)
		return nodes;
	nodes_with_cpus = count_list(root, "node/has_cpu");
	if (nodes_with_cpus < 0)
		return nodes_with_cpus;

	/* Include offline CPUs: programs size arrays by totalcpus, and index them by CPU number. */
	hw->totalcpus = present ?: (int)sysconf(_SC_NPROCESSORS_CONF);
	hw->threads = threads;
	hw->sockets = sockets ?: 1;
	hw->cores = (cores ?: hw->totalcpus) / hw->sockets;
	hw->nnodes = nodes ?: 1;
	hw->ncpu = hw->totalcpus / (nodes_with_cpus ?: 1);
	return PAPI_OK;
}

/*
 * The kernel removes a CPU's topology directory when the CPU goes offline, and creates a new one when
 * the CPU comes back. Inode numbers of sysfs are not reused until they wrap.
 */
uint64_t papi_cpu_online_stamp(int cpu)
{
	char path[64];
	struct stat status;

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/topology", cpu);
	return stat(path, &status) ? 0 : status.st_ino;
}

static int read_cache_type(const char *directory, int *type)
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

	*type = 0;
	for (int i = 0; i < ARRAY_SIZE(words); i++) {
		int err = papi_read_optional(word, sizeof(word), "%s/%s", directory, words[i].file);

		if (err)
			return err;
		if (!strcmp(word, words[i].word))
			*type |= words[i].bits;
	}
	return PAPI_OK;
}

/* Firmware may leave out any attribute of a cache; @value is then 0. */
static int read_cache_number(const char *directory, const char *name, int unit, int *value)
{
	long long number;
	int err = papi_read_number(&number, "%s/%s", directory, name);

	*value = number > 0 && number <= INT_MAX / unit ? (int)number * unit : 0;
	return err;
}

static int add_cache(const char *directory, PAPI_mh_level_t *level)
{
	PAPI_mh_cache_info_t cache = { 0 };
	int nr_sets, err = read_cache_type(directory, &cache.type);

	err = err ?: read_cache_number(directory, "size", 1024, &cache.size);
	err = err ?: read_cache_number(directory, "coherency_line_size", 1, &cache.line_size);
	err = err ?: read_cache_number(directory, "ways_of_associativity", 1, &cache.associativity);
	err = err ?: read_cache_number(directory, "number_of_sets", 1, &nr_sets);
	if (err)
		return err;

	if (cache.line_size)
		cache.num_lines = cache.size / cache.line_size;
	if (nr_sets == 1)
		cache.associativity = FULLY_ASSOCIATIVE;
	for (int i = 0; i < PAPI_MH_MAX_LEVELS; i++) {
		if (level->cache[i].type == PAPI_MH_TYPE_EMPTY) {
			level->cache[i] = cache;
			break;
		}
	}
	return PAPI_OK;
}

/* Describe the caches of the first online CPU. */
int papi_sysfs_caches(const char *root, PAPI_mh_info_t *memory)
{
	char directory[PATH_MAX];
	long long cpu;
	int err = papi_read_number(&cpu, "%s/cpu/online", root);

	for (int index = 0; !err; index++) {
		int level;

		snprintf(directory, sizeof(directory), "%s/cpu/cpu%lld/cache/index%d", root, cpu,
			 index);
		err = read_cache_number(directory, "level", 1, &level);
		if (err || !level || level > PAPI_MAX_MEM_HIERARCHY_LEVELS)
			break;
		err = add_cache(directory, &memory->level[level - 1]);
		if (memory->levels < level)
			memory->levels = level;
	}
	return err;
}
