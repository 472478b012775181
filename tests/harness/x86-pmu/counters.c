/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The counters of a core, and their overflow.
 *
 * Translated code tallies the steps of each kind.  The tallies are folded into
 * the counters when the guest touches the PMU, and when the "fuel" runs out,
 * which is no later than a tallied counter can overflow.
 */
#include "qemu/osdep.h"
#include "qemu/main-loop.h"
#include "model.h"
#include "exec/exec-all.h"
#include "exec/helper-proto.h"
#include "hw/i386/apic.h"

static Depth depth_of(const Counter *counter)
{
    return counter->precise ? DEPTH_ALL : counter->event.depth;
}

static bool is_tallied(const Counter *counter, int ring)
{
    return counter->ring[ring] && counter->event.counts &&
           depth_of(counter) == DEPTH_TALLY;
}

/* Counter @i has passed its highest value. */
void counters_overflow(Core *core, int i)
{
    core->counter[i].count &= COUNT_MASK;
    core->global_status |= global_bit(i);
    core->pmi_pending |= core->counter[i].interrupts;
}

/* Add the tallied steps to the counters.  counters_arm() must follow. */
void counters_fold(Core *core)
{
    X86PMU *pmu = &core->env->pmu;

    for (int r = 0; r < PMU_RINGS; r++) {
        uint64_t *steps = pmu->steps[r];

        steps[PMU_PLAIN] = pmu->fuel_given[r] - pmu->fuel[r];
        for (int k = PMU_PLAIN + 1; k < PMU_KINDS; k++) {
            steps[PMU_PLAIN] -= steps[k];
        }
    }
    for (int i = 0; i < MAX_COUNTERS; i++) {
        Counter *counter = &core->counter[i];

        for (int r = 0; r < PMU_RINGS; r++) {
            if (!is_tallied(counter, r)) {
                continue;
            }
            for (int k = 0; k < PMU_KINDS; k++) {
                counter->count += counter->event.weight[k] * pmu->steps[r][k];
            }
        }
        if (counter->count > COUNT_MASK) {
            counters_overflow(core, i);
        }
    }
    memset(pmu->steps, 0, sizeof(pmu->steps));
}

/* Give each ring the most steps it can take without overflowing a counter. */
void counters_arm(Core *core)
{
    X86PMU *pmu = &core->env->pmu;
    bool interrupts = core->pmi_pending || core->ibs.nmi_pending;

    for (int r = 0; r < PMU_RINGS; r++) {
        pmu->fuel[r] = interrupts ? -1 : (int64_t)COUNT_MASK;
    }
    for (int i = 0; i < MAX_COUNTERS; i++) {
        const Counter *counter = &core->counter[i];
        int64_t room = COUNT_MASK - counter->count;

        if (counter->ring[PMU_OS] && counter->ring[PMU_USR]) {
            room /= 2;
        }
        for (int r = 0; r < PMU_RINGS; r++) {
            if (is_tallied(counter, r)) {
                pmu->fuel[r] = MIN(pmu->fuel[r], room);
            }
        }
    }
    memcpy(pmu->fuel_given, pmu->fuel, sizeof(pmu->fuel));
}

/* Have the next block deliver the interrupt that a traced step has raised. */
void counters_interrupt_soon(Core *core)
{
    counters_fold(core);
    counters_arm(core);
}

/* After a control register has changed: choose what must be traced. */
void counters_configure(Core *core)
{
    static const uint32_t tb_flags[] = {
        [DEPTH_OPERANDS] = PMU_TB_TRACE_OPERANDS,
        [DEPTH_DATA_CACHES] = PMU_TB_TRACE_OPERANDS,
        [DEPTH_ALL] = PMU_TB_TRACE_ALL,
    };
    Depth least = ibs_is_enabled(core) ? DEPTH_ALL
        : umc_counts_lines() ? DEPTH_DATA_CACHES : DEPTH_TALLY;

    if (core_is_amd(core)) {
        amd_configure(core);
    } else {
        intel_configure(core);
    }
    for (int r = 0; r < PMU_RINGS; r++) {
        core->depth[r] = least;
        core->traced[r] = 0;
        for (int i = 0; i < MAX_COUNTERS; i++) {
            const Counter *counter = &core->counter[i];

            if (counter->ring[r] && counter->event.counts &&
                !is_tallied(counter, r)) {
                core->traced[r] |= BIT(i);
                core->depth[r] = MAX(core->depth[r], depth_of(counter));
            }
        }
        core->env->pmu.tb_flags[r] = tb_flags[core->depth[r]];
    }
}

/* Called before a block's first instruction if some fuel is negative. */
void helper_pmu_refuel(CPUX86State *env)
{
    X86CPU *cpu = env_archcpu(env);
    Core *core = core_of(env);
    bool pmi, ibs;

    counters_fold(core);
    pmi = core->pmi_pending;
    ibs = core->ibs.nmi_pending;
    core->pmi_pending = core->ibs.nmi_pending = false;
    counters_arm(core);

    if ((pmi || ibs) && cpu->apic_state) {
        /* Abandon the block, so that the interrupt is taken before it. */
        cpu_restore_state(CPU(cpu), GETPC());
        CPU(cpu)->can_do_io = 1;
        qemu_mutex_lock_iothread();
        if (pmi) {
            /* Intel masks the LVT entry on delivery, AMD does not. */
            apic_deliver_pmi(cpu->apic_state, !core_is_amd(core));
        }
        if (ibs) {
            apic_deliver_ibs(cpu->apic_state);
        }
        qemu_mutex_unlock_iothread();
        cpu_loop_exit_noexc(CPU(cpu));
    }
}

/* The registers that both vendors have, at different addresses. */

bool counters_count_msr(Counter *counter, MSRAccess *msr)
{
    msr->value &= COUNT_MASK;
    return msr_keep(msr, &counter->count);
}

bool counters_global_ctrl_msr(Core *core, MSRAccess *msr, uint64_t more_bits)
{
    uint64_t bits = more_bits | (BIT_ULL(core->type->nr_gp) - 1) |
                    (BIT_ULL(core->type->nr_fixed) - 1) << 32;

    if (msr->is_write) {
        core->global_off = ~msr->value;
    }
    return msr_constant(msr, ~core->global_off & bits);
}

bool counters_global_clear_msr(Core *core, MSRAccess *msr)
{
    if (msr->is_write) {
        core->global_status &= ~msr->value;
    }
    return msr_constant(msr, 0);
}
