/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Intel's PERF_METRICS register.  Each of its bytes is a share of the slots
 * that fixed counter 3 has counted, in 255ths.
 */
#include "qemu/osdep.h"
#include "model.h"

#define SLOTS_COUNTER   (MAX_GP + 3)
#define WHOLE           0xff

enum {
    RETIRING, BAD_SPECULATION, FRONTEND, BACKEND,
    HEAVY_OPERATIONS, MISPREDICTIONS, FETCH_LATENCY, MEMORY,
};

void metrics_init(Core *core)
{
    static const unsigned uses[METRICS] = {
        [RETIRING] = SLOTS_RETIRING,
        [BAD_SPECULATION] = SLOTS_BAD_SPECULATION,
        [FRONTEND] = SLOTS_FRONTEND,
        [BACKEND] = SLOTS_BACKEND,
        [MISPREDICTIONS] = SLOTS_BAD_SPECULATION,
        [FETCH_LATENCY] = SLOTS_FETCH_LATENCY,
        [MEMORY] = SLOTS_MEMORY,
    };

    for (int i = 0; i < METRICS; i++) {
        pipeline_add_slots(&core->metrics.event[i], core->type, uses[i]);
    }
    event_add_kinds(&core->metrics.event[HEAVY_OPERATIONS], BIT(PMU_REP));
}

void metrics_count(Core *core, const Step *step)
{
    if (!(core->traced[step->ring] & BIT(SLOTS_COUNTER)) ||
        (core->global_off & GLOBAL_METRICS)) {
        return;
    }
    for (int i = 0; i < METRICS; i++) {
        core->metrics.slots[i] += step_count(step, &core->metrics.event[i]);
    }
}

static uint64_t share(uint64_t part, uint64_t total)
{
    return total ? (part * WHOLE + total / 2) / total : 0;
}

uint64_t metrics_read(const Core *core)
{
    const uint64_t *slots = core->metrics.slots;
    uint64_t total = 0, sum = 0, value = 0;

    for (int i = 0; i <= BACKEND; i++) {
        total += slots[i];
    }
    /* Round the running sum, so that the first four add up to the whole. */
    for (int i = 0; i <= BACKEND; sum += slots[i++]) {
        value |= (share(sum + slots[i], total) - share(sum, total)) << 8 * i;
    }
    for (int i = BACKEND + 1; i < METRICS; i++) {
        value |= MIN(share(slots[i], total), WHOLE) << 8 * i;
    }
    return value;
}

/* The driver restores the slots counter first. */
void metrics_write(Core *core, uint64_t value)
{
    for (int i = 0; i < METRICS; i++) {
        core->metrics.slots[i] = extract64(value, 8 * i, 8) *
                                 core->counter[SLOTS_COUNTER].count / WHOLE;
    }
}
