// SPDX-License-Identifier: BSD-3-Clause
/* papi_mem_info: describes the TLBs and the caches. */
#include "banner.h"

static const struct tool tool = {
	.summary = "Describe the TLBs and the caches.",
	.init_failure_line = "Error! PAPI_library_init",
};

static const char *type_name(int type)
{
	switch (PAPI_MH_CACHE_TYPE(type)) {
	case PAPI_MH_TYPE_INST:
		return "Instruction";
	case PAPI_MH_TYPE_DATA:
		return "Data";
	default:
		return "Unified";
	}
}

static void print_associativity(int ways)
{
	if (ways == SHRT_MAX)
		puts("  Associativity:       Full\n");
	else if (!ways)
		puts("  Associativity:    Unknown\n");
	else
		printf("  Associativity:     %6d\n\n", ways);
}

static void print_tlb(int level, const PAPI_mh_tlb_info_t *tlb)
{
	if (tlb->type == PAPI_MH_TYPE_EMPTY)
		return;
	printf("L%d %s TLB:\n", level, type_name(tlb->type));
	printf("  Page Size:         %6d KB\n", tlb->page_size / 1024);
	printf("  Number of Entries: %6d\n", tlb->num_entries);
	print_associativity(tlb->associativity);
}

static void print_cache(int level, const PAPI_mh_cache_info_t *cache)
{
	if (cache->type == PAPI_MH_TYPE_EMPTY)
		return;
	printf("L%d %s Cache:\n", level, type_name(cache->type));
	printf("  Total size:        %6d KB\n", cache->size / 1024);
	printf("  Line size:         %6d B\n", cache->line_size);
	printf("  Number of Lines:   %6d\n", cache->num_lines);
	print_associativity(cache->associativity);
}

int main(int argc, char **argv)
{
	const PAPI_mh_info_t *memory;

	next_option(&tool, argc, argv);
	init_library();
	memory = &hardware_info()->mem_hierarchy;

	puts("Memory Cache and TLB Hierarchy Information.");
	print_rule('-', 72);
	puts("TLB Information.\n"
	     "  A TLB is listed once for each size of page that it can hold.\n"
	     "  Only x86 processors describe their TLBs.\n");
	for (int level = 0; level < memory->levels; level++)
		for (int i = 0; i < PAPI_MH_MAX_LEVELS; i++)
			print_tlb(level + 1, &memory->level[level].tlb[i]);

	puts("\nCache Information.\n");
	for (int level = 0; level < memory->levels; level++)
		for (int i = 0; i < PAPI_MH_MAX_LEVELS; i++)
			print_cache(level + 1, &memory->level[level].cache[i]);
	return EXIT_SUCCESS;
}
