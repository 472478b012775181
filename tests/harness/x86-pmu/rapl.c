/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * RAPL's energy registers.  Each domain draws a constant power.  The unit of
 * energy is a thousand times smaller than a real processor's, so that the
 * package's 32-bit register wraps every 3.2 seconds.
 */
#include "qemu/osdep.h"
#include "qemu/timer.h"
#include "model.h"

#define MSR_INTEL_UNITS         0x606
#define MSR_INTEL_PACKAGE       0x611
#define MSR_INTEL_PACKAGE_INFO  0x614
#define MSR_INTEL_DRAM          0x619
#define MSR_INTEL_CORES         0x639
#define MSR_AMD_UNITS           0xc0010299
#define MSR_AMD_PACKAGE         0xc001029b

/* The units are 2 to the minus these, in watts, joules and seconds. */
#define POWER_UNIT      3
#define ENERGY_UNIT     24
#define TIME_UNIT       10
#define UNITS           (POWER_UNIT | ENERGY_UNIT << 8 | TIME_UNIT << 16)

#define PACKAGE_WATTS   80
#define CORES_WATTS     50
#define DRAM_WATTS      10
#define DESIGN_WATTS    125

static bool energy_msr(Core *core, MSRAccess *msr, uint32_t watts)
{
    return msr_constant(msr, (uint32_t)muldiv64(core_nanoseconds(core),
                                                watts << ENERGY_UNIT,
                                                NANOSECONDS_PER_SECOND));
}

bool rapl_msr(Core *core, MSRAccess *msr)
{
    if (core_is_amd(core)) {
        return msr->index == MSR_AMD_UNITS ? msr_constant(msr, UNITS)
            : msr->index == MSR_AMD_PACKAGE &&
              energy_msr(core, msr, PACKAGE_WATTS);
    }
    switch (msr->index) {
    case MSR_INTEL_UNITS:
        return msr_constant(msr, UNITS);
    case MSR_INTEL_PACKAGE_INFO:
        return msr_constant(msr, DESIGN_WATTS << POWER_UNIT);
    case MSR_INTEL_PACKAGE:
        return energy_msr(core, msr, PACKAGE_WATTS);
    case MSR_INTEL_CORES:
        return energy_msr(core, msr, CORES_WATTS);
    case MSR_INTEL_DRAM:
        return energy_msr(core, msr, DRAM_WATTS);
    default:
        return false;
    }
}
