/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The modelled processors: which one a vCPU is, and what CPUID says of it. */
#include "qemu/osdep.h"
#include "qemu/timer.h"
#include "qemu/units.h"
#include "model.h"

#define MAX_VCPUS               288

#define MODEL_SAPPHIRE_RAPIDS   0x8f
#define MODEL_ALDER_LAKE        0x97

#define LEAF_PERFMON            0xa
#define LEAF_CORE_TYPE          0x1a
#define LEAF_AMD_POWER          0x80000007
#define LEAF_IBS                0x8000001b
#define LEAF_PERFMON_V2         0x80000022

#define CPUID_7_EDX_HYBRID      BIT(15)
#define CPUID_POWER_RAPL        BIT(14)
#define CPUID_NO_ANYTHREAD      BIT(15)
/* Operations, counted in cycles or operations; with Zen 4's data sources. */
#define CPUID_IBS_FEATURES      0x8dd
#define MISC_ENABLE_NO_BTS      BIT_ULL(11)

static const CoreType zen1 = { ZEN1, .nr_gp = 6 };
static const CoreType zen3 = { ZEN3, .nr_gp = 6 };
static const CoreType zen4 = { ZEN4, .nr_gp = 6, .slots = 6 };
static const CoreType skylake = { SKYLAKE, .nr_gp = 4, .nr_fixed = 3 };
static const CoreType golden_cove = { GOLDEN_COVE, 8, 4, .slots = 6 };
static const CoreType gracemont = { GRACEMONT, 6, 3, .slots = 5 };

#define CACHE(type_, level_, size_, ways) &(CPUCacheInfo) {                   \
    .type = type_, .level = level_, .size = size_, .associativity = ways,     \
    .line_size = 64, .sets = (size_) / (ways) / 64, .partitions = 1,          \
    .lines_per_tag = 1, .self_init = true,                                    \
}

/* The recent cores have small caches, so that a test soon overflows them. */
static const CPUCaches small_caches = {
    .l1d_cache = CACHE(DATA_CACHE, 1, 32 * KiB, 8),
    .l1i_cache = CACHE(INSTRUCTION_CACHE, 1, 32 * KiB, 8),
    .l2_cache = CACHE(UNIFIED_CACHE, 2, 256 * KiB, 8),
    .l3_cache = CACHE(UNIFIED_CACHE, 3, 2 * MiB, 16),
};

static Core *cores[MAX_VCPUS];

Core *core_of(CPUX86State *env)
{
    return cores[env_cpu(env)->cpu_index];
}

static int family_of(CPUX86State *env)
{
    return extract32(env->cpuid_version, 8, 4) +
           extract32(env->cpuid_version, 20, 8);
}

static int model_of(CPUX86State *env)
{
    return extract32(env->cpuid_version, 16, 4) << 4 |
           extract32(env->cpuid_version, 4, 4);
}

/* Without that leaf, an Alder Lake is one whose small cores are off. */
static bool is_hybrid(CPUX86State *env)
{
    return IS_INTEL_CPU(env) && model_of(env) == MODEL_ALDER_LAKE &&
           env->cpuid_level >= LEAF_CORE_TYPE;
}

static const CoreType *type_of(CPUX86State *env)
{
    int model = model_of(env);

    if (IS_AMD_CPU(env)) {
        if (family_of(env) == 0x19 && model >> 4 == 1) {
            return &zen4;
        }
        return family_of(env) > 0x17 || model >= 0x30 ? &zen3 : &zen1;
    }
    if (is_hybrid(env) && env_cpu(env)->cpu_index % 2) {
        return &gracemont;
    }
    return model == MODEL_SAPPHIRE_RAPIDS || model == MODEL_ALDER_LAKE
        ? &golden_cove : &skylake;
}

static Core *core_new(CPUX86State *env)
{
    Core *core = g_new0(Core, 1);

    core->env = env;
    core->type = type_of(env);
    if (core_is_recent(core)) {
        env->cache_info_amd = env->cache_info_cpuid4 = small_caches;
        pipeline_init(core);
    }
    if (core_is_amd(core)) {
        caches_init(core, &env->cache_info_amd);
    } else {
        caches_init(core, &env->cache_info_cpuid4);
        intel_init(core);
    }
    return core;
}

void x86_pmu_reset(CPUX86State *env)
{
    int index = env_cpu(env)->cpu_index;

    if (!env_archcpu(env)->enable_pmu ||
        !(IS_AMD_CPU(env) || IS_INTEL_CPU(env))) {
        return;
    }
    assert(index < MAX_VCPUS);
    if (!cores[index]) {
        cores[index] = core_new(env);
    }
    if (!core_is_amd(cores[index]) && core_is_recent(cores[index])) {
        env->msr_ia32_misc_enable |= MISC_ENABLE_NO_BTS;
    }
    counters_configure(cores[index]);
}

bool core_has_perfmon_v2(const Core *core)
{
    return core->env->cpuid_xlevel >= LEAF_PERFMON_V2;
}

static void amd_cpuid(Core *core, uint32_t leaf, uint32_t *eax, uint32_t *ebx,
                      uint32_t *ecx, uint32_t *edx)
{
    bool recent = core_is_recent(core);

    if (leaf == 0x80000001) {
        /* The driver of the memory controller asks for TOPOEXT. */
        *ecx |= CPUID_EXT3_PERFCORE |
                (recent ? CPUID_EXT3_IBS | CPUID_EXT3_TOPOEXT : 0);
    } else if (leaf == LEAF_AMD_POWER && recent) {
        *edx |= CPUID_POWER_RAPL;
    } else if (leaf == LEAF_IBS && recent) {
        *eax = CPUID_IBS_FEATURES;
    } else if (leaf == LEAF_PERFMON_V2 && core_has_perfmon_v2(core)) {
        *eax = 1;
        *ebx = core->type->nr_gp | (recent ? UMC_COUNTERS << 16 : 0);
        *ecx = recent;      /* the set of memory controllers */
    }
}

static void intel_cpuid(Core *core, uint32_t leaf, uint32_t *eax,
                        uint32_t *ecx, uint32_t *edx)
{
    CPUX86State *env = core->env;
    bool recent = core_is_recent(core);

    if (leaf == 1) {
        *ecx |= CPUID_EXT_PDCM | (recent ? CPUID_EXT_DTES64 : 0);
        *edx |= recent ? CPUID_DTS : 0;
    } else if (leaf == 7 && !(uint32_t)env->regs[R_ECX] && is_hybrid(env)) {
        *edx |= CPUID_7_EDX_HYBRID;
    } else if (leaf == LEAF_CORE_TYPE && is_hybrid(env)) {
        *eax = (core->type == &gracemont ? 0x20 : 0x40) << 24 | 1;
    } else if (leaf == LEAF_PERFMON && env->cpuid_level >= LEAF_PERFMON) {
        /* A hybrid processor reports the counters that all its cores have. */
        const CoreType *type = is_hybrid(env) ? &gracemont : core->type;
        int nr_events = type == &golden_cove ? 8 : 7;   /* the 8th is slots */

        *eax = (recent ? 5 : 2) | type->nr_gp << 8 | COUNTER_WIDTH << 16 |
               nr_events << 24;
        *ecx = recent ? MAKE_64BIT_MASK(0, type->nr_fixed) : 0;
        *edx = type->nr_fixed | COUNTER_WIDTH << 5 |
               (recent ? CPUID_NO_ANYTHREAD : 0);
    }
}

/* Amend the result of CPUID. */
void x86_pmu_cpuid(CPUX86State *env, uint32_t leaf, uint32_t *eax,
                   uint32_t *ebx, uint32_t *ecx, uint32_t *edx)
{
    Core *core = core_of(env);

    if (core && core_is_amd(core)) {
        amd_cpuid(core, leaf, eax, ebx, ecx, edx);
    } else if (core) {
        intel_cpuid(core, leaf, eax, ecx, edx);
    }
}

/*
 * With icount, QEMU lets only the last instruction of a block read a clock.
 * These two read it anyway, and so may be ahead by the rest of the block.
 */
uint64_t core_nanoseconds(Core *core)
{
    env_cpu(core->env)->can_do_io = 1;
    return qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
}

uint64_t core_tsc(Core *core)
{
    env_cpu(core->env)->can_do_io = 1;
    return cpu_get_tsc(core->env) + core->env->tsc_offset;
}
