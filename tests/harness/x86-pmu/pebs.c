/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Intel's adaptive PEBS, in record format 4.  The step that overflows a counter
 * writes a record to the debug store, whatever precision was asked for.
 */
#include "qemu/osdep.h"
#include "model.h"

#define MSR_PEBS_ENABLE     0x3f1
#define MSR_PEBS_DATA_CFG   0x3f2
#define MSR_PEBS_LD_LAT     0x3f6
#define MSR_DS_AREA         0x600

#define SEL_ADAPTIVE        BIT_ULL(34)
#define FIXED_ADAPTIVE      BIT_ULL(32)
#define STATUS_BUFFER_FULL  BIT_ULL(62)

#define GROUP_MEMORY        BIT(0)
#define GROUP_REGISTERS     BIT(1)
#define GROUP_XMM           BIT(2)
#define MAX_RECORD_WORDS    (4 + 4 + 18 + 32)

#define EVENT_LOAD_LATENCY  0x01cd
#define EVENT_LOADS_AUX     0x8203

/* The debug store, after the four words for the branch trace. */
#define DS_PEBS_OFFSET      32
typedef struct DebugStore {
    uint64_t base, index, maximum, threshold;
    uint64_t reset[MAX_COUNTERS];
} DebugStore;

bool pebs_msr(Core *core, MSRAccess *msr)
{
    switch (msr->index) {
    case MSR_PEBS_ENABLE:
        return msr_keep(msr, &core->pebs.enable);
    case MSR_PEBS_DATA_CFG:
        return msr_keep(msr, &core->pebs.data_cfg);
    case MSR_PEBS_LD_LAT:
        return msr_keep(msr, &core->pebs.latency_threshold);
    case MSR_DS_AREA:
        return msr_keep(msr, &core->pebs.ds_area);
    default:
        return false;
    }
}

/* Golden Cove knows a load's source only while another counter has this. */
static bool counts_loads_aux(const Core *core)
{
    for (int i = 0; i < MAX_GP; i++) {
        if ((core->counter[i].select & (0xffff | SEL_EN)) ==
            (EVENT_LOADS_AUX | SEL_EN)) {
            return true;
        }
    }
    return false;
}

static uint64_t data_source(const Core *core, const Counter *counter,
                            PMUAccess access, Level level)
{
    static const uint64_t code_of[LEVELS] = { 0x1, 0x3, 0x4, 0xa };

    if ((counter->select & 0xffff) == EVENT_LOAD_LATENCY &&
        !counts_loads_aux(core)) {
        return 0;
    }
    /* An ordinary store event tells only whether the store hit the L1. */
    if (access == PMU_STORE && !counter->event.needs_pebs) {
        return level == LEVEL_L1;
    }
    return code_of[level];
}

/* Four words, which stay 0 unless the event is about loads or stores. */
static void describe_memory(uint64_t *words, const Core *core,
                            const Counter *counter, const Step *step)
{
    unsigned accesses = counter->event.sampled & step->accesses;
    PMUAccess access = accesses & LOADS ? PMU_LOAD : PMU_STORE;

    if (accesses) {
        uint64_t latency = cache_latency(step->level[access]);

        words[0] = step->address[access];
        words[1] = data_source(core, counter, access, step->level[access]);
        /* The latency of the access, and that of the whole instruction. */
        words[2] = counter->event.needs_pebs ? latency << 32 | latency : 0;
    }
}

/* Returns the record's size. */
static size_t fill_record(uint64_t *record, Core *core, int i, const Step *step)
{
    CPUX86State *env = core->env;
    bool adaptive = i < MAX_GP
        ? core->counter[i].select & SEL_ADAPTIVE
        : core->fixed_ctrl & FIXED_ADAPTIVE << 4 * (i - MAX_GP);
    uint64_t groups = adaptive ? core->pebs.data_cfg : 0, *end = record + 4;

    groups &= GROUP_MEMORY | GROUP_REGISTERS | GROUP_XMM;
    if (groups & GROUP_MEMORY) {
        describe_memory(end, core, &core->counter[i], step);
        end += 4;
    }
    if (groups & GROUP_REGISTERS) {
        *end++ = env->eflags;   /* which lacks the arithmetic flags */
        *end++ = step->next_rip;
        for (int r = 0; r < 16; r++) {
            *end++ = env->regs[r];
        }
    }
    for (int r = 0; (groups & GROUP_XMM) && r < 16; r++) {
        *end++ = env->xmm_regs[r].ZMM_Q(0);
        *end++ = env->xmm_regs[r].ZMM_Q(1);
    }
    record[0] = groups | (uint64_t)(end - record) * sizeof(*record) << 48;
    record[1] = step->address[PMU_FETCH];
    record[2] = global_bit(i);
    record[3] = core_tsc(core);
    return (end - record) * sizeof(*record);
}

/* The guest's memory at a linear address.  The host is little-endian too. */
static bool transfer(Core *core, uint64_t address, void *data, size_t size,
                     bool is_write)
{
    return !cpu_memory_rw_debug(env_cpu(core->env), address, data, size,
                                is_write);
}

/* @step has taken counter @i, which has PEBS enabled, past its last value. */
void pebs_overflow(Core *core, int i, const Step *step)
{
    uint64_t address = core->pebs.ds_area + DS_PEBS_OFFSET;
    uint64_t record[MAX_RECORD_WORDS] = { };
    size_t size = fill_record(record, core, i, step);
    Counter *counter = &core->counter[i];
    DebugStore ds;

    if (!core->pebs.ds_area ||
        !transfer(core, address, &ds, sizeof(ds), false)) {
        counters_overflow(core, i);
        return;
    }
    while (counter->count > COUNT_MASK) {
        counter->count += (ds.reset[i] & COUNT_MASK) - (COUNT_MASK + 1);
        if (ds.index + size <= ds.maximum &&
            transfer(core, ds.index, record, size, true)) {
            ds.index += size;
        }
    }
    transfer(core, address + offsetof(DebugStore, index), &ds.index,
             sizeof(ds.index), true);
    if (ds.index >= ds.threshold) {
        core->global_status |= STATUS_BUFFER_FULL;
        core->pmi_pending = true;
    }
}
