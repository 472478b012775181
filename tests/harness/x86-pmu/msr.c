/* SPDX-License-Identifier: GPL-2.0-or-later */
/* RDMSR, WRMSR and RDPMC: finding the part of the model that serves them. */
#include "qemu/osdep.h"
#include "model.h"
#include "tcg/helper-tcg.h"

static bool serve(Core *core, MSRAccess *msr)
{
    if (core_is_amd(core) ? amd_msr(core, msr) : intel_msr(core, msr)) {
        return true;
    }
    if (!core_is_recent(core)) {
        return false;
    }
    return rapl_msr(core, msr) ||
        (core_is_amd(core) ? ibs_msr(core, msr) || umc_msr(core, msr)
                           : pebs_msr(core, msr));
}

static bool access_msr(CPUX86State *env, MSRAccess *msr)
{
    Core *core = core_of(env);
    bool served;

    if (!core) {
        return false;
    }
    counters_fold(core);
    served = serve(core, msr);
    if (served && msr->is_write) {
        counters_configure(core);
    }
    counters_arm(core);
    return served;
}

bool x86_pmu_rdmsr(CPUX86State *env, uint64_t *val)
{
    MSRAccess msr = { .index = env->regs[R_ECX] };
    bool served = access_msr(env, &msr);

    *val = msr.value;
    return served;
}

bool x86_pmu_wrmsr(CPUX86State *env, uint64_t val)
{
    MSRAccess msr = { env->regs[R_ECX], .is_write = true, .value = val };

    return access_msr(env, &msr);
}

/* The caller has checked CR4.PCE. */
bool x86_pmu_rdpmc(CPUX86State *env, uintptr_t retaddr)
{
    uint32_t index = env->regs[R_ECX];
    Core *core = core_of(env);
    uint64_t value;

    if (!core) {
        return false;
    }
    counters_fold(core);
    counters_arm(core);
    if (index < core->type->nr_gp) {
        value = core->counter[index].count;
    } else if (core_is_amd(core) || !intel_rdpmc(core, index, &value)) {
        raise_exception_ra(env, EXCP0D_GPF, retaddr);
    }
    env->regs[R_EAX] = (uint32_t)value;
    env->regs[R_EDX] = value >> 32;
    return true;
}
