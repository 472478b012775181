/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The functions that fill in PAPI_hw_info_t. Most take their source, a path or a CPUID function, as
 * an argument, so that tests can supply another machine's. Those that return a PAPI code fail only
 * with a transient error.
 */
#ifndef PAPI_LIB_SYSTEM_PROBE_H
#define PAPI_LIB_SYSTEM_PROBE_H

#include <papi.h>

#include "system.h"

#define PROC_CPUINFO "/proc/cpuinfo"
#define SYSFS_SYSTEM "/sys/devices/system"

/* The buffer size for a CPU list. Sysfs gives at most a page, and ranges keep a list short. */
#define CPU_LIST_SIZE 4096
#define CPU_ID_SIZE 32
#define FULLY_ASSOCIATIVE SHRT_MAX

struct text_field {
	const char *key;
	char value[PAPI_MAX_STR_LEN]; /* empty if the key is missing */
};

/*
 * Give each field the value of the file's first "key: value" line with that key. Returns PAPI_OK,
 * FILE_UNREADABLE or a transient error.
 */
must_check int papi_read_fields(const char *path, struct text_field *fields, size_t nr_fields);

struct cpuid_regs {
	unsigned int eax, ebx, ecx, edx;
};

typedef struct cpuid_regs (*cpuid_fn)(unsigned int leaf, unsigned int subleaf);

/* Returns zeros for a leaf that the CPU does not have. */
struct cpuid_regs papi_cpuid_leaf(cpuid_fn cpuid, unsigned int leaf, unsigned int subleaf);
void papi_cpuid_identify(cpuid_fn cpuid, PAPI_hw_info_t *hw, char id[CPU_ID_SIZE]);
void papi_cpuid_brand(cpuid_fn cpuid, PAPI_hw_info_t *hw);
void papi_cpuid_hypervisor(cpuid_fn cpuid, PAPI_hw_info_t *hw);
void papi_cpuid_tlbs(cpuid_fn cpuid, int vendor, PAPI_mh_info_t *memory);

/* Identify an Arm or POWER CPU from /proc/cpuinfo. @id is "unknown" for any other. */
must_check int papi_cpuinfo_identify(const char *path, PAPI_hw_info_t *hw, char id[CPU_ID_SIZE]);
/* Returns the clock rate, 0 if the file does not give it, or a transient error. */
must_check int papi_cpuinfo_mhz(const char *path);

/* Vendor, model, clock rates, hypervisor and TLBs of this machine. */
must_check int papi_cpu_describe(PAPI_hw_info_t *hw);

/* @root is SYSFS_SYSTEM. */
must_check int papi_sysfs_topology(const char *root, PAPI_hw_info_t *hw);
must_check int papi_sysfs_caches(const char *root, PAPI_mh_info_t *memory);

/* Like PAPI_get_hardware_info(), but also works before PAPI_library_init(). */
must_check int papi_hardware(const PAPI_hw_info_t **info);

void papi_address_maps_shutdown(void);

#endif
