/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The counters of one of Zen 4's memory controllers, which serves all memory.
 * Its only event is umc_cas_cmd: the lines that the L3 reads and writes back.
 */
#include "qemu/osdep.h"
#include "model.h"

#define MSR_UMC_COUNTERS    0xc0010800      /* select, count, select... */

#define UMC_EVENT           0xff
#define UMC_CAS_COMMANDS    0x0a
#define UMC_NO_WRITES       BIT(8)
#define UMC_NO_READS        BIT(9)
#define UMC_ENABLE          BIT_ULL(31)

static struct {
    uint64_t select, count;
} counters[UMC_COUNTERS];

static bool counts_lines(uint64_t select)
{
    return (select & (UMC_ENABLE | UMC_EVENT)) ==
           (UMC_ENABLE | UMC_CAS_COMMANDS);
}

bool umc_counts_lines(void)
{
    for (int i = 0; i < UMC_COUNTERS; i++) {
        if (counts_lines(counters[i].select)) {
            return true;
        }
    }
    return false;
}

void umc_transfer_line(bool is_write)
{
    for (int i = 0; i < UMC_COUNTERS; i++) {
        uint64_t select = counters[i].select;

        if (counts_lines(select) &&
            !(select & (is_write ? UMC_NO_WRITES : UMC_NO_READS))) {
            counters[i].count = MIN(counters[i].count + 1, COUNT_MASK);
        }
    }
}

bool umc_msr(Core *core, MSRAccess *msr)
{
    uint32_t offset = msr->index - MSR_UMC_COUNTERS;
    CPUState *cpu;

    if (offset >= 2 * UMC_COUNTERS) {
        return false;
    }
    if (offset % 2) {
        return msr_keep(msr, &counters[offset / 2].count);
    }
    msr_keep(msr, &counters[offset / 2].select);
    /* Every core's accesses reach the controller. */
    CPU_FOREACH(cpu) {
        counters_configure(core_of(cpu->env_ptr));
    }
    return true;
}
