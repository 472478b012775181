/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Building an event from signals, for both vendors' lists of events. */
#include "qemu/osdep.h"
#include "model.h"

static Depth depth_of(Signal signal)
{
    return signal < SIG_LOAD_ONLY ? DEPTH_TALLY
        : signal < SIG_SERVED ? DEPTH_OPERANDS
        : signal < sig_served(PMU_FETCH, 0) ? DEPTH_DATA_CACHES : DEPTH_ALL;
}

void event_add(Event *event, Signal signal, unsigned weight)
{
    if (weight) {
        event->weight[signal] += weight;
        event->counts = true;
        event->depth = MAX(event->depth, depth_of(signal));
        /* The fuel allows for one count in each step. */
        if (signal < SIG_LOAD_ONLY && event->weight[signal] > 1) {
            event->depth = DEPTH_ALL;
        }
    }
}

void event_add_kinds(Event *event, unsigned kinds)
{
    for (int k = 0; k < PMU_KINDS; k++) {
        event_add(event, k, extract32(kinds, k, 1));
    }
}

void event_add_cycles(Event *event, const CoreType *type)
{
    if (type->slots) {
        event_add(event, SIG_CYCLE, 1);
    } else {
        event_add_kinds(event, KINDS_ALL);
    }
}

/* The steps that make at least one of @accesses. */
void event_add_insns_with(Event *event, unsigned accesses)
{
    event_add(event, SIG_LOAD_ONLY, !!(accesses & LOADS));
    event_add(event, SIG_STORE_ONLY, !!(accesses & STORES));
    event_add(event, SIG_LOAD_AND_STORE, !!accesses);
}

void event_add_served(Event *event, unsigned accesses, unsigned levels)
{
    for (PMUAccess access = 0; access < PMU_ACCESSES; access++) {
        for (Level level = 0; level < LEVELS; level++) {
            event_add(event, sig_served(access, level),
                      (accesses & BIT(access)) && (levels & BIT(level)));
        }
    }
}

/* Only conditional branches are ever mispredicted. */
void event_add_mispredictions(Event *event, unsigned kinds)
{
    event_add(event, SIG_MISPREDICTED_TAKEN, !!(kinds & BIT(PMU_COND_TAKEN)));
    event_add(event, SIG_MISPREDICTED_NOT_TAKEN,
              !!(kinds & BIT(PMU_COND_NOT_TAKEN)));
}
