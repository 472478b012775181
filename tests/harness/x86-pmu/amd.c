/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The registers of AMD's core counters: PerfCtrExtCore and PerfMonV2. */
#include "qemu/osdep.h"
#include "model.h"

#define MSR_LEGACY_SELECT   0xc0010000
#define MSR_LEGACY_COUNT    0xc0010004
#define MSR_CORE_COUNTERS   0xc0010200      /* select, count, select... */
#define MSR_GLOBAL_STATUS   0xc0000300
#define MSR_GLOBAL_CTRL     0xc0000301
#define MSR_GLOBAL_CLEAR    0xc0000302

#define SEL_EVENT           0xf000000ffULL
#define SEL_MERGE           SEL_EVENT
#define SEL_FLOPS           0x03
#define UNPAIRED_INCREMENT  15

static bool select_msr(Core *core, int i, MSRAccess *msr)
{
    if (msr->is_write) {
        core->counter[i].event = amd_event(core->type, msr->value);
    }
    return msr_keep(msr, &core->counter[i].select);
}

bool amd_msr(Core *core, MSRAccess *msr)
{
    uint32_t offset = msr->index - MSR_CORE_COUNTERS;
    bool v2 = core_has_perfmon_v2(core);

    if (offset < 2 * core->type->nr_gp) {
        return offset % 2 ? counters_count_msr(&core->counter[offset / 2], msr)
                          : select_msr(core, offset / 2, msr);
    }
    switch (msr->index) {
    case MSR_LEGACY_SELECT ... MSR_LEGACY_SELECT + 3:
        return select_msr(core, msr->index - MSR_LEGACY_SELECT, msr);
    case MSR_LEGACY_COUNT ... MSR_LEGACY_COUNT + 3:
        return counters_count_msr(&core->counter[msr->index - MSR_LEGACY_COUNT],
                                  msr);
    case MSR_GLOBAL_STATUS:
        return v2 && msr_constant(msr, core->global_status);
    case MSR_GLOBAL_CTRL:
        return v2 && counters_global_ctrl_msr(core, msr, 0);
    case MSR_GLOBAL_CLEAR:
        return v2 && counters_global_clear_msr(core, msr);
    default:
        return false;
    }
}

/*
 * A counter adds at most 15 in a cycle, which is too little for FLOPs.  An even
 * counter can add more if the next one has the event Merge.
 */
static bool is_paired(const Core *core, int i)
{
    uint64_t next = core->counter[i + 1].select;

    return i % 2 == 0 && (next & (SEL_EVENT | SEL_EN)) == (SEL_MERGE | SEL_EN);
}

void amd_configure(Core *core)
{
    for (int i = 0; i < core->type->nr_gp; i++) {
        Counter *counter = &core->counter[i];
        uint64_t select = counter->select;
        bool runs = (select & SEL_EN) && !(core->global_off & global_bit(i));

        counter->ring[PMU_OS] = runs && (select & SEL_OS);
        counter->ring[PMU_USR] = runs && (select & SEL_USR);
        counter->interrupts = select & SEL_INT;
        counter->max_increment =
            (select & SEL_EVENT) == SEL_FLOPS && !is_paired(core, i)
            ? UNPAIRED_INCREMENT : 0;
    }
}
