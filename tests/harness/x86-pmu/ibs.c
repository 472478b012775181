/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * AMD's instruction-based sampling of operations.  It counts cycles or steps in
 * both rings, describes the step that ends the period, and then waits until the
 * driver has cleared the valid bit.  Fetches are not sampled.
 */
#include "qemu/osdep.h"
#include "model.h"

#define MSR_IBS_OP_CTL      0xc0011033
#define MSR_IBS_CTL         0xc001103a
/* The interrupt uses the APIC's first extended LVT entry. */
#define IBS_CTL_LVT_VALID   BIT(8)

enum { OP_CTL, OP_RIP, OP_DATA, OP_DATA2, OP_DATA3, DC_LINEAR, DC_PHYSICAL };

FIELD(OP_CTL, MAX_COUNT, 0, 16)     /* in units of 16 */
FIELD(OP_CTL, ENABLE, 17, 1)
FIELD(OP_CTL, VALID, 18, 1)
FIELD(OP_CTL, COUNTS_OPS, 19, 1)
FIELD(OP_CTL, MAX_COUNT_HIGH, 20, 7)
FIELD(OP_CTL, COUNT, 32, 27)

FIELD(OP_DATA, TAG_TO_RETIRE, 16, 16)
FIELD(OP_DATA, RETURN, 34, 1)
FIELD(OP_DATA, TAKEN, 35, 1)
FIELD(OP_DATA, MISPREDICTED, 36, 1)
FIELD(OP_DATA, BRANCH, 37, 1)

#define DATA2_FROM_L3       1
#define DATA2_FROM_MEMORY   3

FIELD(OP_DATA3, LOAD, 0, 1)
FIELD(OP_DATA3, STORE, 1, 1)
FIELD(OP_DATA3, L1_MISS, 7, 1)
FIELD(OP_DATA3, LINEAR_VALID, 17, 1)
FIELD(OP_DATA3, L2_MISS, 20, 1)
FIELD(OP_DATA3, MISS_LATENCY, 32, 16)

bool ibs_msr(Core *core, MSRAccess *msr)
{
    uint32_t i = msr->index - MSR_IBS_OP_CTL;

    if (msr->index == MSR_IBS_CTL) {
        return msr_constant(msr, IBS_CTL_LVT_VALID);
    }
    return i < IBS_OP_REGISTERS && msr_keep(msr, &core->ibs.reg[i]);
}

bool ibs_is_enabled(const Core *core)
{
    return FIELD_EX64(core->ibs.reg[OP_CTL], OP_CTL, ENABLE);
}

static uint64_t describe_operation(const Step *step)
{
    unsigned kind = BIT(step->kind);
    uint64_t data = FIELD_DP64(0, OP_DATA, TAG_TO_RETIRE, step->cycles);

    data = FIELD_DP64(data, OP_DATA, RETURN, step->kind == PMU_RET);
    data = FIELD_DP64(data, OP_DATA, TAKEN, !!(kind & KINDS_TAKEN));
    data = FIELD_DP64(data, OP_DATA, MISPREDICTED, step->mispredicted);
    return FIELD_DP64(data, OP_DATA, BRANCH, !!(kind & KINDS_BRANCHES));
}

static void describe_access(uint64_t *reg, const Step *step)
{
    PMUAccess access = step->accesses & LOADS ? PMU_LOAD : PMU_STORE;
    Level level = step->level[access];
    uint64_t data = R_OP_DATA3_LINEAR_VALID_MASK;

    data = FIELD_DP64(data, OP_DATA3, LOAD, !!(step->accesses & LOADS));
    data = FIELD_DP64(data, OP_DATA3, STORE, !!(step->accesses & STORES));
    data = FIELD_DP64(data, OP_DATA3, L1_MISS, level > LEVEL_L1);
    data = FIELD_DP64(data, OP_DATA3, L2_MISS, level > LEVEL_L2);
    /* Only a load that misses has a latency, and beyond the L2 a source. */
    if (access == PMU_LOAD && level > LEVEL_L1) {
        data = FIELD_DP64(data, OP_DATA3, MISS_LATENCY, cache_latency(level));
        reg[OP_DATA2] = level == LEVEL_L3 ? DATA2_FROM_L3
            : level == LEVEL_MEMORY ? DATA2_FROM_MEMORY : 0;
    }
    reg[OP_DATA3] = data;
    reg[DC_LINEAR] = step->address[access];
}

void ibs_count(Core *core, const Step *step)
{
    uint64_t *reg = core->ibs.reg, ctl = reg[OP_CTL], count, period;

    if (!ibs_is_enabled(core) || FIELD_EX64(ctl, OP_CTL, VALID)) {
        return;
    }
    count = FIELD_EX64(ctl, OP_CTL, COUNT) +
            (FIELD_EX64(ctl, OP_CTL, COUNTS_OPS) ? 1 : step->cycles);
    period = FIELD_EX64(ctl, OP_CTL, MAX_COUNT) << 4 |
             FIELD_EX64(ctl, OP_CTL, MAX_COUNT_HIGH) << 20;
    if (count < period) {
        reg[OP_CTL] = FIELD_DP64(ctl, OP_CTL, COUNT, count);
        return;
    }
    reg[OP_CTL] = FIELD_DP64(ctl, OP_CTL, COUNT, 0) | R_OP_CTL_VALID_MASK;
    reg[OP_RIP] = step->address[PMU_FETCH];
    reg[OP_DATA] = describe_operation(step);
    reg[OP_DATA2] = reg[OP_DATA3] = 0;
    if (step->accesses) {
        describe_access(reg, step);
    }
    core->ibs.nmi_pending = true;
}
