/* SPDX-License-Identifier: BSD-3-Clause */
/* Part of <papi.h>: components, the sources of events. Component 0 is the CPU. */
#ifndef KPAPI_COMPONENTS_H
#define KPAPI_COMPONENTS_H

#if PAPI_ABI >= 700
#define PAPI_PMU_MAX 80
#else
#define PAPI_PMU_MAX 40
#endif

typedef struct _papi_component_option {
	char name[PAPI_MAX_STR_LEN];
	char short_name[PAPI_MIN_STR_LEN];
	char description[PAPI_MAX_STR_LEN];
	char version[PAPI_MIN_STR_LEN];
	char support_version[PAPI_MIN_STR_LEN];
	char kernel_version[PAPI_MIN_STR_LEN];
	char disabled_reason[PAPI_ABI >= 700 ? PAPI_HUGE_STR_LEN : PAPI_MAX_STR_LEN];
	int disabled; /* 0 or PAPI_EDELAY_INIT if usable, else an error code */
#if PAPI_ABI >= 702
	char partially_disabled_reason[PAPI_HUGE_STR_LEN];
	int partially_disabled;
#endif
#if PAPI_ABI >= 700
	int initialized;
#endif
	int CmpIdx;
	int num_cntrs;
	int num_mpx_cntrs; /* the most events that a multiplexed set can have */
	int num_preset_events; /* for the CPU, an upper bound until all have been queried */
	int num_native_events; /* for the CPU, an upper bound until they are enumerated */
	int default_domain;
	int available_domains;
	int default_granularity;
	int available_granularities;
	int hardware_intr_sig; /* the signal that delivers overflows */
	int component_type;
	char *pmu_names[PAPI_PMU_MAX]; /* unused entries are NULL */
	int reserved[8];
	unsigned int hardware_intr : 1; /* overflows need no timer */
	unsigned int precise_intr : 1;
	unsigned int posix1b_timers : 1;
	unsigned int kernel_profile : 1;
	unsigned int kernel_multiplex : 1;
	unsigned int fast_counter_read : 1; /* reads need no system call */
	unsigned int fast_real_timer : 1;
	unsigned int fast_virtual_timer : 1;
	unsigned int attach : 1;
	/* 1, as upstream reports; but attaching also works without ptrace. */
	unsigned int attach_must_ptrace : 1;
	unsigned int cntr_umasks : 1; /* native events have masks */
	unsigned int cpu : 1; /* sets can be attached to a CPU */
	unsigned int inherit : 1;
	unsigned int reserved_bits : 19;
} PAPI_component_info_t;

/* These three calls work before init. */
int PAPI_num_components(void); /* returns the count */
int PAPI_get_component_index(const char *name); /* returns the index, or an error code */
const PAPI_component_info_t *PAPI_get_component_info(int component);

/* Call these only before init. A disabled component keeps its index. */
int PAPI_disable_component(int component);
int PAPI_disable_component_by_name(const char *name);

/* Return the number of counters that @component has. PAPI_num_hwctrs() asks the CPU component. */
int PAPI_num_cmp_hwctrs(int component);
int PAPI_num_hwctrs(void);

#endif
