/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Traced steps.  While a ring has a counter that tallies cannot serve, its code
 * is translated with a call of helper_pmu_trace() after each step that matters.
 */
#include "qemu/osdep.h"
#include "model.h"
#include "exec/helper-proto.h"

static void raise_operands(Step *step)
{
    static const Signal signal_of[] = {
        [LOADS] = SIG_LOAD_ONLY,
        [STORES] = SIG_STORE_ONLY,
        [LOADS | STORES] = SIG_LOAD_AND_STORE,
    };

    step_raise(step, step->kind, 1);
    step_raise(step, signal_of[step->accesses], !!step->accesses);
    step_raise(step, SIG_FP + step->fp_class, step->fp_class >= 0);
}

static void simulate(Core *core, Step *step, Depth depth)
{
    if (depth == DEPTH_ALL) {
        cache_access(core, step, PMU_FETCH);
    }
    if (step->accesses & LOADS) {
        cache_access(core, step, PMU_LOAD);
        step_raise(step, SIG_SLOW_LOAD, cache_latency(step->level[PMU_LOAD]) >
                                        core->pebs.latency_threshold);
    }
    if (step->accesses & STORES) {
        cache_access(core, step, PMU_STORE);
    }
    if (depth == DEPTH_ALL && core_is_recent(core)) {
        pipeline_run(core, step);
    }
}

static void count(Core *core, const Step *step)
{
    for (unsigned left = core->traced[step->ring]; left; left &= left - 1) {
        int i = ctz32(left);
        Counter *counter = &core->counter[i];
        unsigned increment = step_count(step, &counter->event);

        if (counter->max_increment) {
            increment = MIN(increment, counter->max_increment);
        }
        counter->count += increment;
        if (counter->count <= COUNT_MASK) {
            continue;
        }
        if (counter->precise) {
            pebs_overflow(core, i, step);
        } else {
            counters_overflow(core, i);
        }
    }
}

/* trace.h has the fields of @info. */
void helper_pmu_trace(CPUX86State *env, uint32_t info, target_ulong next_rip)
{
    Core *core = core_of(env);
    Step step;

    step.kind = FIELD_EX32(info, PMU_STEP, KIND);
    step.ring = FIELD_EX32(info, PMU_STEP, RING);
    step.accesses = FIELD_EX32(info, PMU_STEP, ACCESSES);
    step.fp_class = FIELD_EX32(info, PMU_STEP, HAS_FP)
        ? (int)FIELD_EX32(info, PMU_STEP, FP_CLASS) : -1;
    step.address = env->pmu.address;
    step.next_rip = next_rip;
    step.nr_raised = 0;

    raise_operands(&step);
    if (core->depth[step.ring] >= DEPTH_DATA_CACHES) {
        simulate(core, &step, core->depth[step.ring]);
    }
    count(core, &step);
    if (core->depth[step.ring] == DEPTH_ALL) {
        metrics_count(core, &step);
        ibs_count(core, &step);
    }
    if (core->pmi_pending || core->ibs.nmi_pending) {
        counters_interrupt_soon(core);
    }
}
