/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The pipeline of the recent cores: what a step costs in slots and cycles.
 * Steps do not overlap, so their costs simply add up.
 */
#include "qemu/osdep.h"
#include "model.h"

#define TAKEN_BRANCH_SLOTS      2
#define MISPREDICTION_CYCLES    15
#define DIVIDER_CYCLES          10

/* Add to @event the slots that have one of @uses, a set of SLOTS_ bits. */
void pipeline_add_slots(Event *event, const CoreType *type, unsigned uses)
{
    if (uses & SLOTS_RETIRING) {
        event_add_kinds(event, KINDS_ALL);
    }
    if (uses & SLOTS_BAD_SPECULATION) {
        unsigned slots = MISPREDICTION_CYCLES * type->slots;

        event_add(event, SIG_MISPREDICTED_TAKEN, slots);
        event_add(event, SIG_MISPREDICTED_NOT_TAKEN, slots);
    }
    for (int i = 0; i < TAKEN_BRANCH_SLOTS; i++) {
        event_add_kinds(event, uses & SLOTS_FETCH_BANDWIDTH ? KINDS_TAKEN : 0);
    }
    event_add(event, SIG_FETCH_STALL,
              uses & SLOTS_FETCH_LATENCY ? type->slots : 0);
    event_add(event, SIG_LOAD_STALL, uses & SLOTS_MEMORY ? type->slots : 0);
    event_add(event, SIG_DIVIDER_STALL, uses & SLOTS_CORE ? type->slots : 0);
}

void pipeline_init(Core *core)
{
    pipeline_add_slots(&core->pipeline.all_slots, core->type, SLOTS_ALL);
}

/*
 * A branch's last outcomes select one of its two-bit counters.  That learns
 * short patterns, and gets half of all random outcomes wrong.
 */
static bool is_mispredicted(Core *core, uint64_t rip, bool taken)
{
    typeof(core->pipeline.branch[0]) *branch =
        &core->pipeline.branch[rip % PREDICTOR_ENTRIES];
    uint8_t *confidence = &branch->confidence[branch->history];
    bool predicted = *confidence >= 2;

    *confidence = taken ? MIN(*confidence + 1, 3) : MAX(*confidence - 1, 0);
    branch->history = (branch->history << 1 | taken) % BIT(PREDICTOR_HISTORY);
    return predicted != taken;
}

static unsigned stall_of(Level level)
{
    return cache_latency(level) - cache_latency(LEVEL_L1);
}

/* The caches have served @step. */
void pipeline_run(Core *core, Step *step)
{
    unsigned *spare = &core->pipeline.spare_slots[step->ring];
    bool taken = step->kind == PMU_COND_TAKEN;

    step->mispredicted = (BIT(step->kind) & KINDS_COND) &&
        is_mispredicted(core, step->address[PMU_FETCH], taken);
    step_raise(step, taken ? SIG_MISPREDICTED_TAKEN
                           : SIG_MISPREDICTED_NOT_TAKEN, step->mispredicted);
    step_raise(step, SIG_FETCH_STALL, stall_of(step->level[PMU_FETCH]));
    if (step->accesses & LOADS) {
        step_raise(step, SIG_LOAD_STALL, stall_of(step->level[PMU_LOAD]));
    }
    if (step->fp_class >= 0 && (fp_operation(step->fp_class) == FP_DIVIDE ||
                                fp_operation(step->fp_class) == FP_SQRT)) {
        step_raise(step, SIG_DIVIDER_STALL, DIVIDER_CYCLES);
    }

    *spare += step_count(step, &core->pipeline.all_slots);
    step->cycles = *spare / core->type->slots;
    *spare %= core->type->slots;
    step_raise(step, SIG_CYCLE, step->cycles);
}
