/* SPDX-License-Identifier: GPL-2.0-only */
/* arch.h for every other processor. Counters are read only through the perf core. */
#ifndef PAPI_GENERIC_H
#define PAPI_GENERIC_H

#define PAPI_ARCH_READS_COUNTERS false
#define PAPI_ARCH_NEEDS_ANCHOR false
#define PAPI_ARCH_RAW_CONFIG_MASK 0
#define PAPI_ARCH_HAS_FIRST_ARGUMENT \
	(IS_ENABLED(CONFIG_PPC) || IS_ENABLED(CONFIG_HAVE_FUNCTION_ARG_ACCESS_API))
#define PAPI_ARCH_NR_REGISTERS 0

static inline enum papi_sampling papi_arch_sampling(void)
{
	return PAPI_SAMPLING_IMPRECISE;
}

static inline u32 papi_arch_extra_rights(u32 type, u64 config)
{
	return 0;
}

static inline bool papi_arch_is_metric_of(const struct perf_event_attr *member,
					  const struct perf_event_attr *leader)
{
	return false;
}

static inline void papi_arch_prepare(struct perf_event_attr *attr, bool user_reads)
{
}

static inline u64 papi_arch_counter_mask(void)
{
	return 0;
}

static inline unsigned long papi_arch_first_argument(struct pt_regs *regs)
{
#if defined(CONFIG_PPC)
	return regs->gpr[3];
#elif defined(CONFIG_HAVE_FUNCTION_ARG_ACCESS_API)
	return regs_get_kernel_argument(regs, 0);
#else
	return 0;
#endif
}

static inline u32 papi_arch_user_index(struct perf_event *event)
{
	return 0;
}

static inline u32 papi_arch_kernel_index(struct perf_event *event)
{
	return 0;
}

static inline u64 papi_arch_read_counter(u32 counter)
{
	return 0;
}

static inline void papi_arch_wipe_counter(struct perf_event *event)
{
}

static inline u64 papi_arch_ticks(void)
{
	return 0;
}

static inline u32 papi_arch_tick_khz(void)
{
	return 0;
}

#endif
