// SPDX-License-Identifier: BSD-3-Clause
/* The TLBs of an x86 processor, from CPUID. The 4 MiB pages of 32-bit kernels are left out. */
#include "base/compiler.h"
#include "probe.h"

#define LEAF_INTEL_DESCRIPTORS 2
#define LEAF_INTEL_TLBS 0x18
#define LEAF_AMD_L1 0x80000005
#define LEAF_AMD_L2 0x80000006
#define LEAF_AMD_1G 0x80000019
#define LEAF_AMD_FEATURES 0x80000021
#define AMD_FEATURE_L2_TLB_X32 (1u << 14)

#define DATA PAPI_MH_TYPE_DATA
#define INST PAPI_MH_TYPE_INST
#define UNIFIED PAPI_MH_TYPE_UNIFIED
#define FULL FULLY_ASSOCIATIVE

/* Page sizes, as bits with the values that Intel's leaf 0x18 uses. */
enum {
	PAGE_4K = 1,
	PAGE_2M = 2,
	PAGE_1G = 8,
};

struct tlb {
	unsigned int level, type, pages, entries, ways;
};

static void add_for_page(PAPI_mh_level_t *level, const struct tlb *tlb, int page_size)
{
	for (int i = 0; i < PAPI_MH_MAX_LEVELS; i++) {
		if (level->tlb[i].type != PAPI_MH_TYPE_EMPTY)
			continue;
		level->tlb[i] = (PAPI_mh_tlb_info_t){
			.type = (int)tlb->type,
			.num_entries = (int)tlb->entries,
			.page_size = page_size,
			.associativity = (int)tlb->ways,
		};
		return;
	}
}

static void add(PAPI_mh_info_t *memory, struct tlb tlb)
{
	PAPI_mh_level_t *level;

	if (!tlb.type || !tlb.entries || !tlb.level || tlb.level > PAPI_MAX_MEM_HIERARCHY_LEVELS)
		return;
	level = &memory->level[tlb.level - 1];
	if (tlb.pages & PAGE_4K)
		add_for_page(level, &tlb, 4 << 10);
	if (tlb.pages & PAGE_2M)
		add_for_page(level, &tlb, 2 << 20);
	if (tlb.pages & PAGE_1G)
		add_for_page(level, &tlb, 1 << 30);
	if (memory->levels < (int)tlb.level)
		memory->levels = (int)tlb.level;
}

/*
 * AMD's registers describe an instruction TLB in the lower half and a data TLB in the upper half.
 * The narrow format has 8 bits each for entries and ways; the wide one has 12 bits for entries, and
 * a 4-bit code for ways.
 */
static void add_amd_narrow(PAPI_mh_info_t *memory, unsigned int pages, unsigned int reg)
{
	for (unsigned int type = INST; type <= DATA; type++, reg >>= 16) {
		unsigned int ways = reg >> 8 & 0xff;

		add(memory, (struct tlb){ 1, type, pages, reg & 0xff, ways == 0xff ? FULL : ways });
	}
}

static void add_amd_wide(PAPI_mh_info_t *memory, unsigned int level, unsigned int pages,
			 unsigned int reg, unsigned int scale)
{
	static const unsigned short ways[16] = {
		0, 1, 2, 3, 4, 6, 8, 0, 16, 0, 32, 48, 64, 96, 128, FULL,
	};

	for (unsigned int type = INST; type <= DATA; type++, reg >>= 16)
		add(memory, (struct tlb){ level, type, pages, (reg & 0xfff) * scale,
					  ways[reg >> 12 & 0xf] });
}

static void add_amd(cpuid_fn cpuid, PAPI_mh_info_t *memory)
{
	struct cpuid_regs l1 = papi_cpuid_leaf(cpuid, LEAF_AMD_L1, 0);
	struct cpuid_regs l2 = papi_cpuid_leaf(cpuid, LEAF_AMD_L2, 0);
	struct cpuid_regs huge = papi_cpuid_leaf(cpuid, LEAF_AMD_1G, 0);
	unsigned int features = papi_cpuid_leaf(cpuid, LEAF_AMD_FEATURES, 0).eax;
	unsigned int l2_scale = features & AMD_FEATURE_L2_TLB_X32 ? 32 : 1;

	add_amd_narrow(memory, PAGE_4K, l1.ebx);
	add_amd_narrow(memory, PAGE_2M, l1.eax);
	add_amd_wide(memory, 1, PAGE_1G, huge.eax, 1);
	add_amd_wide(memory, 2, PAGE_4K, l2.ebx, l2_scale);
	add_amd_wide(memory, 2, PAGE_2M, l2.eax, l2_scale);
	add_amd_wide(memory, 2, PAGE_1G, huge.ebx, l2_scale);
}

/* Ice Lake and later describe each TLB in a subleaf. */
static void add_intel_subleaves(cpuid_fn cpuid, PAPI_mh_info_t *memory)
{
	/*
	 * Type 4, for loads only, is reported as the data TLB. Type 5, for stores only, is left
	 * out.
	 */
	static const unsigned char types[32] = { [1] = DATA, INST, UNIFIED, DATA };
	unsigned int last = papi_cpuid_leaf(cpuid, LEAF_INTEL_TLBS, 0).eax & 0xff;

	for (unsigned int i = 0; i <= last; i++) {
		struct cpuid_regs regs = papi_cpuid_leaf(cpuid, LEAF_INTEL_TLBS, i);
		unsigned int ways = regs.ebx >> 16;
		struct tlb tlb = {
			.level = regs.edx >> 5 & 7,
			.type = types[regs.edx & 0x1f],
			.pages = regs.ebx & 0xf,
			.entries = ways * regs.ecx,
			.ways = regs.edx & 1u << 8 ? FULL : ways,
		};

		add(memory, tlb);
	}
}

/* The one-byte descriptors of Nehalem to Cooper Lake, and of the Atoms of their time. */
static const struct {
	unsigned char byte;
	struct tlb tlb;
} intel_descriptors[] = {
	{ 0x01, { 1, INST, PAGE_4K, 32, 4 } },
	{ 0x03, { 1, DATA, PAGE_4K, 64, 4 } },
	{ 0x55, { 1, INST, PAGE_2M, 7, FULL } },
	{ 0x5a, { 1, DATA, PAGE_2M, 32, 4 } },
	{ 0x61, { 1, INST, PAGE_4K, 48, FULL } },
	{ 0x63, { 1, DATA, PAGE_2M, 32, 4 } },
	{ 0x63, { 1, DATA, PAGE_1G, 4, 4 } },
	{ 0x76, { 1, INST, PAGE_2M, 8, FULL } },
	{ 0xa0, { 1, DATA, PAGE_4K, 32, FULL } },
	{ 0xb0, { 1, INST, PAGE_4K, 128, 4 } },
	{ 0xb1, { 1, INST, PAGE_2M, 8, 4 } },
	{ 0xb2, { 1, INST, PAGE_4K, 64, 4 } },
	{ 0xb3, { 1, DATA, PAGE_4K, 128, 4 } },
	{ 0xb5, { 1, INST, PAGE_4K, 64, 8 } },
	{ 0xb6, { 1, INST, PAGE_4K, 128, 8 } },
	{ 0xc1, { 2, UNIFIED, PAGE_4K | PAGE_2M, 1024, 8 } },
	{ 0xc2, { 1, DATA, PAGE_4K | PAGE_2M, 16, 4 } },
	{ 0xc3, { 2, UNIFIED, PAGE_4K | PAGE_2M, 1536, 6 } },
	{ 0xc3, { 2, UNIFIED, PAGE_1G, 16, 4 } },
	{ 0xc4, { 1, DATA, PAGE_2M, 32, 4 } },
	{ 0xca, { 2, UNIFIED, PAGE_4K, 512, 4 } },
};

static void add_intel_register(PAPI_mh_info_t *memory, unsigned int reg)
{
	if (reg & 1u << 31) /* bit 31 marks a register without descriptors */
		return;
	for (; reg; reg >>= 8)
		for (int i = 0; i < ARRAY_SIZE(intel_descriptors); i++)
			if (intel_descriptors[i].byte == (reg & 0xff))
				add(memory, intel_descriptors[i].tlb);
}

static void add_intel(cpuid_fn cpuid, PAPI_mh_info_t *memory)
{
	struct cpuid_regs regs = papi_cpuid_leaf(cpuid, LEAF_INTEL_DESCRIPTORS, 0);

	add_intel_subleaves(cpuid, memory);
	if (memory->level[0].tlb[0].type != PAPI_MH_TYPE_EMPTY)
		return;
	add_intel_register(memory, regs.eax & ~0xffu); /* the low byte is a count */
	add_intel_register(memory, regs.ebx);
	add_intel_register(memory, regs.ecx);
	add_intel_register(memory, regs.edx);
}

void papi_cpuid_tlbs(cpuid_fn cpuid, int vendor, PAPI_mh_info_t *memory)
{
	if (vendor == PAPI_VENDOR_AMD)
		add_amd(cpuid, memory);
	else if (vendor == PAPI_VENDOR_INTEL)
		add_intel(cpuid, memory);
}
