// SPDX-License-Identifier: BSD-3-Clause
/* Processors made up of CPUID leaves. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "system/probe.h"

#define GENUINE_INTEL 0x756e6547, 0x6c65746e, 0x49656e69
#define AUTHENTIC_AMD 0x68747541, 0x444d4163, 0x69746e65
#define END UINT_MAX

struct leaf {
	unsigned int leaf, subleaf;
	struct cpuid_regs regs;
};

static const struct leaf *leaves;
static PAPI_hw_info_t hw;
static char id[CPU_ID_SIZE];

static struct cpuid_regs fake_cpuid(unsigned int leaf, unsigned int subleaf)
{
	for (const struct leaf *entry = leaves; entry->leaf != END; entry++)
		if (entry->leaf == leaf && entry->subleaf == subleaf)
			return entry->regs;
	return (struct cpuid_regs){ 0 };
}

static void probe(const struct leaf *processor)
{
	leaves = processor;
	memset(&hw, 0, sizeof(hw));
	papi_cpuid_identify(fake_cpuid, &hw, id);
	papi_cpuid_brand(fake_cpuid, &hw);
	papi_cpuid_hypervisor(fake_cpuid, &hw);
	papi_cpuid_tlbs(fake_cpuid, hw.vendor, &hw.mem_hierarchy);
}

/* Type, page size in KiB, entries and ways of each TLB of a level. */
static const char *tlbs(int level)
{
	const PAPI_mh_tlb_info_t *tlb = hw.mem_hierarchy.level[level - 1].tlb;
	static char text[256];

	text[0] = '\0';
	for (int i = 0; i < PAPI_MH_MAX_LEVELS && tlb[i].type; i++)
		sprintf(strchr(text, '\0'), "%c%d:%d/%d ", "-IDU"[tlb[i].type],
			tlb[i].page_size / 1024, tlb[i].num_entries, tlb[i].associativity);
	return text;
}

static void intel_with_descriptors(void **state)
{
	static const struct leaf processor[] = {
		{ 0, 0, { 0x16, GENUINE_INTEL } },
		{ 1, 0, { .eax = 0x00050654 } },
		{ 2, 0, { 0x76036301, 0x00f0b5ff, 0x800000ca, 0x00c30000 } },
		{ 0x18, 0, { 0, 0x00080001, 4, 0x21 } }, /* beyond the last leaf */
		{ 0x80000000, 0, { .eax = 0x80000008 } },
		{ 0x80000002, 0, { 0x65582020, 0x20206e6f, 0, 0 } },
		{ .leaf = END },
	};

	probe(processor);
	assert_string_equal(id, "GenuineIntel-6-55");
	assert_int_equal(hw.vendor, PAPI_VENDOR_INTEL);
	assert_int_equal(hw.cpuid_stepping, 4);
	assert_string_equal(hw.model_string, "Xeon");
	assert_false(hw.virtualized);
	assert_string_equal(tlbs(1), "D2048:32/4 D1048576:4/4 D4:64/4 I2048:8/32767 I4:64/8 ");
	assert_string_equal(tlbs(2), "U4:1536/6 U2048:1536/6 U1048576:16/4 ");
}

static void intel_with_subleaves(void **state)
{
	static const struct leaf processor[] = {
		{ 0, 0, { 0x20, GENUINE_INTEL } },
		{ 1, 0, { .eax = 0x000806f8 } },
		{ 2, 0, { .eax = 0x0301 } },
		{ 0x18, 0, { .eax = 5 } },
		{ 0x18, 1, { 0, 0x00080001, 32, 0x22 } },
		{ 0x18, 2, { 0, 0x0010000f, 1, 0x125 } }, /* for stores */
		{ 0x18, 3, { 0, 0x00080008, 1, 0x124 } },
		{ 0x18, 4, { 0, 0x00080007, 128, 0x43 } },
		{ 0x18, 5, { 0, 0x00080001, 128, 0xe3 } }, /* level 7 */
		{ .leaf = END },
	};

	probe(processor);
	assert_string_equal(id, "GenuineIntel-6-8F");
	assert_int_equal(hw.mem_hierarchy.levels, 2);
	assert_string_equal(tlbs(1), "I4:256/8 D1048576:8/32767 ");
	assert_string_equal(tlbs(2), "U4:1024/8 U2048:1024/8 ");
}

static void amd_under_a_hypervisor(void **state)
{
	static const struct leaf processor[] = {
		{ 0, 0, { 0xd, AUTHENTIC_AMD } },
		{ 1, 0, { .eax = 0x00800f12, .ecx = 1u << 31 } },
		{ 0x40000000, 0, { 0, 0x4b4d564b, 0x564b4d56, 0x4d } },
		{ 0x80000000, 0, { .eax = 0x8000001f } },
		{ 0x80000005, 0, { .ebx = 0xff400420 } },
		{ 0x80000006, 0, { .ebx = 0x66004200 } },
		{ .leaf = END },
	};

	probe(processor);
	assert_string_equal(id, "AuthenticAMD-23-1");
	assert_true(hw.virtualized);
	assert_string_equal(hw.virtual_vendor_string, "KVMKVMKVM");
	assert_string_equal(tlbs(1), "I4:32/4 D4:64/32767 ");
	assert_string_equal(tlbs(2), "I4:512/4 D4:1536/8 ");
}

static void amd_counts_l2_entries_in_32s(void **state)
{
	static const struct leaf processor[] = {
		{ 0, 0, { 0x10, AUTHENTIC_AMD } },	  { 1, 0, { .eax = 0x00b10f10 } },
		{ 0x80000000, 0, { .eax = 0x80000028 } }, { 0x80000006, 0, { .ebx = 0x80800000 } },
		{ 0x80000021, 0, { .eax = 1u << 14 } },	  { .leaf = END },
	};

	probe(processor);
	assert_string_equal(id, "AuthenticAMD-26-11");
	assert_string_equal(tlbs(2), "D4:4096/16 ");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(intel_with_descriptors),
		cmocka_unit_test(intel_with_subleaves),
		cmocka_unit_test(amd_under_a_hypervisor),
		cmocka_unit_test(amd_counts_l2_entries_in_32s),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
