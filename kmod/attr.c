// SPDX-License-Identifier: GPL-2.0-only
/*
 * Checks a request for a counter, finds the rights that it needs, and builds its perf attributes.
 */
#include <linux/module.h>

#include "attr.h"
#include "perf_internals.h"

/* PERF_COUNT_SW_CGROUP_SWITCHES, which older kernels do not define, and refuse to count. */
#define SW_CGROUP_SWITCHES 11
#define IBS_PERIOD_UNIT 16
#define IBS_MAX_PRECISION 2

static unsigned int min_period = 100;
module_param(min_period, uint, 0644);
MODULE_PARM_DESC(min_period, "Minimum number of hardware events between overflows");

u64 papi_attr_min_period(void)
{
	/* Never 1: Intel's driver turns a branch event with that period into a branch trace. */
	return max(READ_ONCE(min_period), 2U);
}

static u64 least_period(const struct papi_ioc_add *request, enum papi_pmu_class class)
{
	if (class == PAPI_PMU_CORE)
		return papi_attr_min_period();
	if (papi_pmu_is_clock(request->type, request->config))
		return PAPI_PERF_MIN_CLOCK_PERIOD_NS;
	return 1;
}

static int check_sampling(const struct papi_ioc_add *request, enum papi_pmu_class class)
{
	if (request->action > PAPI_ACTION_STREAM || request->precision > PAPI_PRECISION_MAX)
		return -EOPNOTSUPP;
	if ((request->flags & PAPI_ADD_RATE) && request->action != PAPI_ACTION_STREAM)
		return -EINVAL;
	if (request->action == PAPI_ACTION_NONE)
		return request->period || request->precision ? -EINVAL : 0;
	if (class == PAPI_PMU_UNCORE)
		return -EINVAL;
	if (request->flags & PAPI_ADD_RATE)
		return request->period && request->period <= PAPI_MAX_RATE ? 0 : -ERANGE;
	if (request->period < least_period(request, class) || request->period > S64_MAX)
		return -ERANGE;
	return 0;
}

int papi_attr_check(const struct papi_ioc_add *request, enum papi_pmu_class class, u32 set_flags)
{
	if (request->flags & ~PAPI_ADD_FLAGS)
		return -EOPNOTSUPP;
	if (!(request->flags & PAPI_ADD_MODES) || request->reserved ||
	    ((set_flags & PAPI_SET_BACKGROUND) && request->action))
		return -EINVAL;

	switch (class) {
	case PAPI_PMU_REFUSED:
		return -ENXIO;
	case PAPI_PMU_SOFTWARE:
		if (request->config1 || request->config2)
			return -EINVAL;
		if (request->config == PERF_COUNT_SW_BPF_OUTPUT)
			return -ENOENT;
		break;
	case PAPI_PMU_CORE:
		/* On Intel, config2 makes one counter's overflow reload other counters. */
		if (request->config2)
			return -EINVAL;
		break;
	case PAPI_PMU_UNCORE:
		if (!(set_flags & PAPI_SET_CPU_WIDE))
			return -EINVAL;
		break;
	}
	return check_sampling(request, class);
}

u32 papi_attr_rights(const struct papi_ioc_add *request, enum papi_pmu_class class, u32 set_flags)
{
	u32 rights = set_flags & PAPI_SET_CPU_WIDE ? PAPI_RIGHT_CPU : PAPI_RIGHT_SELF;

	if (class == PAPI_PMU_UNCORE)
		return PAPI_RIGHT_UNCORE;
	if (request->flags & (PAPI_ADD_KERNEL | PAPI_ADD_HYPERVISOR))
		rights |= PAPI_RIGHT_KERNEL;
	if (class == PAPI_PMU_CORE)
		rights |= papi_arch_extra_rights(request->type, request->config);
	return rights;
}

/* The library measures the pauses of uncore counters by such a clock. */
bool papi_attr_is_clock_of_cpu(const struct papi_ioc_add *request, u32 set_flags)
{
	return (set_flags & PAPI_SET_CPU_WIDE) && request->type == PERF_TYPE_SOFTWARE &&
	       request->config == PERF_COUNT_SW_CPU_CLOCK && request->action == PAPI_ACTION_NONE;
}

/*
 * These events happen only in kernel mode, so they would count nothing if that mode were excluded.
 * They need no kernel right, because /proc shows such numbers to anyone.
 */
static bool is_scheduler_event(const struct papi_ioc_add *request)
{
	return request->type == PERF_TYPE_SOFTWARE &&
	       (request->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
		request->config == PERF_COUNT_SW_CPU_MIGRATIONS ||
		request->config == SW_CGROUP_SWITCHES);
}

/* lib/backends/perf/open.c makes the same choices for the perf back end; keep the two in step. */
static void plan_counting(struct perf_event_attr *attr, const struct papi_ioc_add *request,
			  const struct papi_attr_context *context)
{
	attr->size = sizeof(*attr);
	attr->type = request->type;
	attr->config = request->config;
	attr->config1 = request->config1;
	attr->config2 = request->config2;
	attr->pinned = context->pinned;
	attr->inherit = !!(context->set_flags & PAPI_SET_INHERIT);
	attr->enable_on_exec = !!(context->set_flags & PAPI_SET_FROM_EXEC);
	/*
	 * An inherited event starts enabled, because a child's copy of a disabled event would stay
	 * disabled.
	 */
	attr->disabled = !attr->inherit || attr->enable_on_exec;

	/* Uncore PMUs refuse an event that excludes any mode. */
	if (context->class == PAPI_PMU_UNCORE)
		return;
	attr->exclude_user = !(request->flags & PAPI_ADD_USER);
	attr->exclude_kernel = !(request->flags & PAPI_ADD_KERNEL) && !is_scheduler_event(request);
	attr->exclude_hv = !(request->flags & PAPI_ADD_HYPERVISOR);

	if (context->class == PAPI_PMU_CORE) {
		/*
		 * Without this, the kernel refuses the event while a virtual machine owns the PMU,
		 * and refuses such a machine while the event exists.
		 */
		attr->exclude_guest = true;
		papi_arch_prepare(attr, context->user_reads);
	}
}

static void plan_frames(struct perf_event_attr *attr, const struct papi_ioc_add *request,
			const struct papi_attr_context *context)
{
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr->sample_max_stack = context->max_frames;
	attr->exclude_callchain_user = !(context->connect_flags & PAPI_CONNECT_USER_FRAMES);
	attr->exclude_callchain_kernel = !(context->connect_flags & PAPI_CONNECT_KERNEL_FRAMES) ||
					 !(request->flags & PAPI_ADD_KERNEL);
}

static void plan_sampling(struct perf_event_attr *attr, const struct papi_ioc_add *request,
			  const struct papi_attr_context *context, u32 precision)
{
	attr->sample_period = request->period;
	attr->freq = !!(request->flags & PAPI_ADD_RATE);
	/* A clock keeps a rate with a fixed period. */
	if (attr->freq && papi_pmu_is_clock(request->type, request->config)) {
		attr->sample_period = NSEC_PER_SEC / (u32)request->period;
		attr->freq = false;
	}
	attr->precise_ip = precision;
	/* Turns off PEBS batching, which would show the handler only a batch's last record. */
	attr->wakeup_events = 1;
	if (precision)
		attr->sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT |
				    PERF_SAMPLE_DATA_SRC;
	if (request->action == PAPI_ACTION_STREAM && context->max_frames)
		plan_frames(attr, request, context);
}

/*
 * Whether the event needs a period of 1, so that each new count gets to the page (page_software.c).
 */
static bool is_copied_to_page(const struct papi_ioc_add *request,
			      const struct papi_attr_context *context)
{
	return context->class == PAPI_PMU_SOFTWARE && context->user_reads && !context->set_flags &&
	       !papi_pmu_is_clock(request->type, request->config);
}

int papi_attr_plan(struct papi_attr_plan *plan, const struct papi_ioc_add *request,
		   const struct papi_attr_context *context, u32 precision)
{
	struct perf_event_attr *sampler = &plan->sampler;

	memset(plan, 0, sizeof(*plan));
	plan_counting(&plan->counter, request, context);
	if (request->action == PAPI_ACTION_NONE) {
		plan->counter.sample_period = is_copied_to_page(request, context) ? 1 : 0;
		return 0;
	}

	/* Software events, and the drivers without precise sampling, would ignore a precision. */
	if (precision &&
	    (context->class != PAPI_PMU_CORE || context->sampling == PAPI_SAMPLING_IMPRECISE))
		return -ENOENT;
	if (!precision || context->sampling == PAPI_SAMPLING_PEBS) {
		plan_sampling(&plan->counter, request, context, precision);
		return 0;
	}

	/*
	 * IBS refuses to exclude any mode, so its own count would include them all. So an ordinary
	 * event does the counting, a separate IBS event takes the samples, and the overflow handler
	 * drops the samples of the modes that were not asked for.
	 */
	if (precision > IBS_MAX_PRECISION ||
	    (!(request->flags & PAPI_ADD_RATE) && request->period < IBS_PERIOD_UNIT))
		return -ENOENT;
	*sampler = plan->counter;
	sampler->exclude_user = false;
	sampler->exclude_kernel = false;
	sampler->exclude_hv = false;
	sampler->exclude_guest = false;
	plan_sampling(sampler, request, context, precision);
	if (!sampler->freq)
		sampler->sample_period = round_down(request->period, IBS_PERIOD_UNIT);
	return 0;
}
