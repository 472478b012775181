// SPDX-License-Identifier: BSD-3-Clause
/* An x86 processor's identity, from CPUID. */
#include <stdio.h>
#include <string.h>

#include "probe.h"

#define LEAF_RANGE_MASK 0xffff0000
#define LEAF_VENDOR 0
#define LEAF_SIGNATURE 1
#define LEAF_HYPERVISOR 0x40000000
#define LEAF_BRAND 0x80000002
#define SIGNATURE_ECX_HYPERVISOR (1u << 31)

struct cpuid_regs papi_cpuid_leaf(cpuid_fn cpuid, unsigned int leaf, unsigned int subleaf)
{
	/*
	 * The first leaf of each range gives the number of the range's last leaf. That must be
	 * checked, because beyond it Intel CPUs return another leaf's data instead of zeros.
	 */
	if (cpuid(leaf & LEAF_RANGE_MASK, 0).eax < leaf)
		return (struct cpuid_regs){ 0 };
	return cpuid(leaf, subleaf);
}

/* Store the 12 characters of three registers in @text, as a string. */
static void spell(char *text, unsigned int first, unsigned int second, unsigned int third)
{
	const unsigned int words[] = { first, second, third, 0 };

	memcpy(text, words, sizeof(words));
}

static int vendor_code(const char *name)
{
	if (!strcmp(name, "GenuineIntel"))
		return PAPI_VENDOR_INTEL;
	if (!strcmp(name, "AuthenticAMD") || !strcmp(name, "HygonGenuine"))
		return PAPI_VENDOR_AMD;
	return PAPI_VENDOR_UNKNOWN;
}

void papi_cpuid_identify(cpuid_fn cpuid, PAPI_hw_info_t *hw, char id[CPU_ID_SIZE])
{
	struct cpuid_regs vendor = cpuid(LEAF_VENDOR, 0);
	unsigned int signature = cpuid(LEAF_SIGNATURE, 0).eax;
	unsigned int family = signature >> 8 & 0xf, model = signature >> 4 & 0xf;

	if (family == 0xf)
		family += signature >> 20 & 0xff;
	if (family >= 6)
		model |= (signature >> 16 & 0xf) << 4;

	spell(hw->vendor_string, vendor.ebx, vendor.edx, vendor.ecx);
	hw->vendor = vendor_code(hw->vendor_string);
	hw->cpuid_family = (int)family;
	hw->model = hw->cpuid_model = (int)model;
	hw->cpuid_stepping = (int)(signature & 0xf);
	hw->revision = (float)hw->cpuid_stepping;
	snprintf(id, CPU_ID_SIZE, "%.12s-%u-%X", hw->vendor_string, family, model);
}

void papi_cpuid_brand(cpuid_fn cpuid, PAPI_hw_info_t *hw)
{
	struct cpuid_regs regs[4] = { 0 };
	const char *brand = (const char *)regs;
	size_t length;

	for (unsigned int i = 0; i < 3; i++)
		regs[i] = papi_cpuid_leaf(cpuid, LEAF_BRAND + i, 0);
	brand += strspn(brand, " ");
	length = strlen(brand);
	while (length && brand[length - 1] == ' ')
		length--;
	snprintf(hw->model_string, sizeof(hw->model_string), "%.*s", (int)length, brand);
}

void papi_cpuid_hypervisor(cpuid_fn cpuid, PAPI_hw_info_t *hw)
{
	struct cpuid_regs name;

	if (!(cpuid(LEAF_SIGNATURE, 0).ecx & SIGNATURE_ECX_HYPERVISOR))
		return;
	name = cpuid(LEAF_HYPERVISOR, 0);
	hw->virtualized = 1;
	spell(hw->virtual_vendor_string, name.ebx, name.ecx, name.edx);
}
