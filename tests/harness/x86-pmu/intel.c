/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The registers of Intel's core counters: architectural perfmon 2 and 5. */
#include "qemu/osdep.h"
#include "model.h"

#define MSR_OFFCORE_RSP_0   0x1a6
#define MSR_OFFCORE_RSP_1   0x1a7
#define MSR_PERF_METRICS    0x329
#define MSR_PEBS_FRONTEND   0x3f7
#define MSR_FULL_COUNT      0x4c1

#define FIXED_OS            1
#define FIXED_USR           2
#define FIXED_INT           8

#define CAP_FULL_WIDTH      BIT_ULL(13)
#define CAP_METRICS         BIT_ULL(15)
/* Trap-like, with registers, in format 4, and on every counter. */
#define CAP_ADAPTIVE_PEBS   (BIT_ULL(6) | BIT_ULL(7) | 4 << 8 | BIT_ULL(14))

#define RDPMC_METRICS       BIT(29)
#define RDPMC_FIXED         BIT(30)

static bool has_metrics(const Core *core)
{
    return core->type->uarch == GOLDEN_COVE;
}

void intel_init(Core *core)
{
    Counter *fixed = &core->counter[MAX_GP];

    event_add_kinds(&fixed[0].event, KINDS_INSNS);
    event_add_cycles(&fixed[1].event, core->type);
    event_add_cycles(&fixed[2].event, core->type);
    if (has_metrics(core)) {
        pipeline_add_slots(&fixed[3].event, core->type, SLOTS_ALL);
        metrics_init(core);
    }
}

static bool counter_msr(Core *core, MSRAccess *msr)
{
    const CoreType *type = core->type;
    uint32_t i;

    i = msr->index - MSR_P6_EVNTSEL0;
    if (i < type->nr_gp) {
        if (msr->is_write) {
            core->counter[i].event = intel_event(type, i, msr->value);
        }
        return msr_keep(msr, &core->counter[i].select);
    }
    i = msr->index - MSR_P6_PERFCTR0;
    if (i < type->nr_gp) {
        msr->value = sextract64(msr->value, 0, 32);
        return counters_count_msr(&core->counter[i], msr);
    }
    i = msr->index - MSR_FULL_COUNT;
    if (i < type->nr_gp) {
        return counters_count_msr(&core->counter[i], msr);
    }
    i = msr->index - MSR_CORE_PERF_FIXED_CTR0;
    return i < type->nr_fixed &&
           counters_count_msr(&core->counter[MAX_GP + i], msr);
}

bool intel_msr(Core *core, MSRAccess *msr)
{
    bool recent = core_is_recent(core);

    switch (msr->index) {
    case MSR_CORE_PERF_FIXED_CTR_CTRL:
        return msr_keep(msr, &core->fixed_ctrl);
    case MSR_CORE_PERF_GLOBAL_STATUS:
        return msr_constant(msr, core->global_status);
    case MSR_CORE_PERF_GLOBAL_CTRL:
        return counters_global_ctrl_msr(core, msr,
                                        has_metrics(core) ? GLOBAL_METRICS : 0);
    case MSR_CORE_PERF_GLOBAL_OVF_CTRL:
        return counters_global_clear_msr(core, msr);
    case MSR_IA32_PERF_CAPABILITIES:
        return msr_constant(msr, CAP_FULL_WIDTH |
                            (recent ? CAP_ADAPTIVE_PEBS : 0) |
                            (has_metrics(core) ? CAP_METRICS : 0));
    case MSR_PERF_METRICS:
        if (has_metrics(core) && msr->is_write) {
            metrics_write(core, msr->value);
        }
        return has_metrics(core) && msr_constant(msr, metrics_read(core));
    /* The driver offers the events that use these only if they keep a value. */
    case MSR_OFFCORE_RSP_0 ... MSR_OFFCORE_RSP_1:
        return recent &&
            msr_keep(msr, &core->unused_filter[msr->index - MSR_OFFCORE_RSP_0]);
    case MSR_PEBS_FRONTEND:
        return recent && msr_keep(msr, &core->unused_filter[2]);
    default:
        return counter_msr(core, msr);
    }
}

/* For all but the general-purpose counters. */
bool intel_rdpmc(Core *core, uint32_t index, uint64_t *value)
{
    if (index - RDPMC_FIXED < core->type->nr_fixed) {
        *value = core->counter[MAX_GP + index - RDPMC_FIXED].count;
    } else if (index == RDPMC_METRICS && has_metrics(core)) {
        *value = metrics_read(core);
    } else {
        return false;
    }
    return true;
}

void intel_configure(Core *core)
{
    for (int i = 0; i < MAX_COUNTERS; i++) {
        Counter *counter = &core->counter[i];
        bool runs = !(core->global_off & global_bit(i));
        uint64_t select = counter->select;

        if (i >= MAX_GP) {
            uint64_t bits = core->fixed_ctrl >> 4 * (i - MAX_GP);

            select = SEL_EN | (bits & FIXED_OS ? SEL_OS : 0) |
                     (bits & FIXED_USR ? SEL_USR : 0) |
                     (bits & FIXED_INT ? SEL_INT : 0);
        }
        counter->precise = core->pebs.enable & global_bit(i);
        runs &= (select & SEL_EN) &&
                (counter->precise || !counter->event.needs_pebs);
        counter->ring[PMU_OS] = runs && (select & SEL_OS);
        counter->ring[PMU_USR] = runs && (select & SEL_USR);
        counter->interrupts = select & SEL_INT;
    }
}
