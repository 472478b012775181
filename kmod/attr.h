/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * From a request for a counter to the attributes of perf events. Kernel counters skip the checks of
 * perf_event_open(), so a caller never supplies attributes: the module fills in every field itself.
 */
#ifndef PAPI_ATTR_H
#define PAPI_ATTR_H

#include <linux/papi.h>

#include "arch.h"
#include "pmu.h"

#define PAPI_ADD_MODES (PAPI_ADD_USER | PAPI_ADD_KERNEL | PAPI_ADD_HYPERVISOR)
#define PAPI_ADD_GROUPING (PAPI_ADD_LEADER | PAPI_ADD_MEMBER)
#define PAPI_ADD_FLAGS \
	(PAPI_ADD_MODES | PAPI_ADD_REQUIRE_PRECISION | PAPI_ADD_GROUPING | PAPI_ADD_RATE)

struct papi_attr_context {
	enum papi_pmu_class class;
	enum papi_sampling sampling;
	u32 set_flags;
	bool pinned;
	bool user_reads;
	/* The flags and max_frames of the set's connection, or 0. */
	u32 connect_flags, max_frames;
};

struct papi_attr_plan {
	struct perf_event_attr counter;
	struct perf_event_attr sampler; /* sampler.size is 0 if no separate sampler is needed */
};

u64 papi_attr_min_period(void);
int papi_attr_check(const struct papi_ioc_add *request, enum papi_pmu_class class, u32 set_flags);
u32 papi_attr_rights(const struct papi_ioc_add *request, enum papi_pmu_class class, u32 set_flags);
bool papi_attr_is_clock_of_cpu(const struct papi_ioc_add *request, u32 set_flags);

/* @request has passed papi_attr_check(). Returns -ENOENT if the hardware lacks @precision. */
int papi_attr_plan(struct papi_attr_plan *plan, const struct papi_ioc_add *request,
		   const struct papi_attr_context *context, u32 precision);

#endif
