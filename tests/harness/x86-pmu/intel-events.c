/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What Intel's events count.  The names are those of its event lists. */
#include "qemu/osdep.h"
#include "model.h"

/* The branches that a unit mask of BR_INST_RETIRED or BR_MISP_RETIRED means. */
static unsigned branch_kinds(const CoreType *type, unsigned umask)
{
    if (type->uarch == GRACEMONT) {
        switch (umask) {
        case 0x00: return KINDS_BRANCHES;
        case 0x7e: return KINDS_COND;
        case 0xbf: return BIT(PMU_FAR);
        case 0xc0: return KINDS_NEAR_TAKEN;
        case 0xf7: return BIT(PMU_RET);
        case 0xf9: return BIT(PMU_CALL);
        case 0xfe: return BIT(PMU_COND_TAKEN);
        default:   return 0;
        }
    }
    switch (umask) {
    case 0x00: case 0x04: return KINDS_BRANCHES;
    case 0x01: return type->uarch == SKYLAKE ? KINDS_COND : BIT(PMU_COND_TAKEN);
    case 0x02: return BIT(PMU_CALL);
    case 0x08: return BIT(PMU_RET);
    case 0x10: return BIT(PMU_COND_NOT_TAKEN);
    case 0x11: return type->uarch == SKYLAKE ? 0 : KINDS_COND;
    case 0x20: return KINDS_NEAR_TAKEN;
    case 0x40: return BIT(PMU_FAR);
    default:   return 0;
    }
}

/* The low three bits of the unit masks of L2_RQSTS and OFFCORE_REQUESTS. */
static unsigned accesses_of(unsigned umask, unsigned store, unsigned fetch)
{
    return (umask & 1 ? LOADS : 0) | (umask & store ? STORES : 0) |
           (umask & fetch ? FETCHES : 0);
}

/* The load latency facility, which sees every load, and not a random few. */
static void add_slow_loads(Event *event)
{
    event_add(event, SIG_SLOW_LOAD, 1);
    event->sampled = LOADS;
    event->needs_pebs = true;
}

static void add_sampled_stores(Event *event)
{
    event_add_insns_with(event, STORES);
    event->sampled = STORES;
    event->needs_pebs = true;
}

static bool add_common_event(Event *event, const CoreType *type, unsigned code)
{
    unsigned umask = code >> 8;

    switch (code) {
    case 0x003c: case 0x013c:
        event_add_cycles(event, type);
        return true;
    case 0x00c0: case 0x01c0:
        event_add_kinds(event, KINDS_INSNS);
        return true;
    case 0x4f2e:    /* LONGEST_LAT_CACHE.REFERENCE */
        event_add_served(event, LOADS | STORES | FETCHES, BEYOND_L2);
        return true;
    case 0x412e:    /* LONGEST_LAT_CACHE.MISS */
        event_add_served(event, LOADS | STORES | FETCHES, BIT(LEVEL_MEMORY));
        return true;
    case 0x81d0: case 0x82d0: case 0x83d0:      /* MEM_INST_RETIRED */
        event->sampled = accesses_of(umask, 2, 0);
        event_add_insns_with(event, event->sampled);
        return true;
    }
    if ((code & 0xff) == 0xc4) {
        event_add_kinds(event, branch_kinds(type, umask));
    } else if ((code & 0xff) == 0xc5 && type->slots) {
        event_add_mispredictions(event, branch_kinds(type, umask));
    } else {
        return false;
    }
    return true;
}

/* Of Skylake and Golden Cove. */
static void add_big_core_event(Event *event, const CoreType *type,
                               unsigned code)
{
    unsigned umask = code >> 8;

    switch (code & 0xff) {
    case 0x21:      /* OFFCORE_REQUESTS of Golden Cove */
    case 0xb0:      /* and of Skylake */
        if (((code & 0xff) == 0xb0) == (type->uarch == SKYLAKE)) {
            event_add_served(event, accesses_of(umask, 4, 2), BEYOND_L2);
        }
        break;
    case 0x24:      /* L2_RQSTS */
        event_add_served(event, accesses_of(umask, 2, 4),
                         (umask & 0xc0 ? BIT(LEVEL_L2) : 0) |
                         (umask & 0x20 ? BEYOND_L2 : 0));
        break;
    case 0x25:      /* L2_LINES_IN of Golden Cove */
    case 0xf1:      /* and of Skylake */
        if (((code & 0xff) == 0xf1) == (type->uarch == SKYLAKE)) {
            event_add_served(event, LOADS | STORES | FETCHES,
                             umask == 0x1f ? BEYOND_L2 : 0);
        }
        break;
    case 0x51:      /* L1D.REPLACEMENT */
        event_add_served(event, LOADS | STORES, umask & 1 ? BEYOND_L1 : 0);
        break;
    case 0x83:      /* ICACHE_64B.IFTAG_HIT and IFTAG_MISS */
        event_add_served(event, type->uarch == SKYLAKE ? FETCHES : 0,
                         (umask & 1 ? BIT(LEVEL_L1) : 0) |
                         (umask & 2 ? BEYOND_L1 : 0));
        break;
    case 0xc7:      /* FP_ARITH_INST_RETIRED; a multiply-add counts twice */
        for (int class = 0; class < FP_CLASSES; class++) {
            if (umask & BIT(2 * fp_width(class) + !fp_is_double(class))) {
                event_add(event, SIG_FP + class,
                          fp_operation(class) == FP_FMA ? 2 : 1);
            }
        }
        break;
    case 0xd1:      /* MEM_LOAD_RETIRED: hits in three levels, then misses */
        event_add_served(event, LOADS, (umask & 7) |
                         (umask & 0x08 ? BEYOND_L1 : 0) |
                         (umask & 0x10 ? BEYOND_L2 : 0) |
                         (umask & 0x20 ? BIT(LEVEL_MEMORY) : 0));
        event->sampled = LOADS;
        break;
    }
}

static void add_golden_cove_event(Event *event, const CoreType *type,
                                  unsigned code)
{
    switch (code) {
    case 0x019c:    /* IDQ_BUBBLES.CORE */
        pipeline_add_slots(event, type, SLOTS_FRONTEND);
        break;
    case 0x01a4:    /* TOPDOWN.SLOTS_P */
        pipeline_add_slots(event, type, SLOTS_ALL);
        break;
    case 0x02a4:    /* TOPDOWN.BACKEND_BOUND_SLOTS */
        pipeline_add_slots(event, type, SLOTS_BACKEND);
        break;
    case 0x04a4:    /* TOPDOWN.BAD_SPEC_SLOTS */
    case 0x08a4:    /* TOPDOWN.BR_MISPREDICT_SLOTS */
        pipeline_add_slots(event, type, SLOTS_BAD_SPECULATION);
        break;
    case 0x10a4:    /* TOPDOWN.MEMORY_BOUND_SLOTS */
        pipeline_add_slots(event, type, SLOTS_MEMORY);
        break;
    case 0x01ae:    /* UOPS_ISSUED.ANY */
        pipeline_add_slots(event, type, SLOTS_RETIRING | SLOTS_BAD_SPECULATION);
        break;
    case 0x01c2:    /* UOPS_RETIRED.HEAVY */
        event_add_kinds(event, BIT(PMU_REP));
        break;
    case 0x02c2:    /* UOPS_RETIRED.SLOTS */
        pipeline_add_slots(event, type, SLOTS_RETIRING);
        break;
    case 0x01cd:    /* MEM_TRANS_RETIRED.LOAD_LATENCY */
        add_slow_loads(event);
        break;
    case 0x02cd:    /* MEM_TRANS_RETIRED.STORE_SAMPLE */
        add_sampled_stores(event);
        break;
    default:
        add_big_core_event(event, type, code);
        break;
    }
}

static void add_gracemont_event(Event *event, const CoreType *type,
                                unsigned code)
{
    switch (code) {
    case 0x0071:    /* TOPDOWN_FE_BOUND.ALL */
        pipeline_add_slots(event, type, SLOTS_FRONTEND);
        break;
    case 0x0073:    /* TOPDOWN_BAD_SPECULATION.ALL */
        pipeline_add_slots(event, type, SLOTS_BAD_SPECULATION);
        break;
    case 0x0074:    /* TOPDOWN_BE_BOUND.ALL */
        pipeline_add_slots(event, type, SLOTS_BACKEND);
        break;
    case 0x00c2:    /* TOPDOWN_RETIRING.ALL */
        pipeline_add_slots(event, type, SLOTS_RETIRING);
        break;
    case 0x0280:    /* ICACHE.MISSES */
        event_add_served(event, FETCHES, BEYOND_L1);
        break;
    case 0x05d0:    /* MEM_UOPS_RETIRED.LOAD_LATENCY */
        add_slow_loads(event);
        break;
    case 0x06d0:    /* MEM_UOPS_RETIRED.STORE_LATENCY */
        add_sampled_stores(event);
        break;
    case 0x02d1: case 0x04d1: case 0x80d1:      /* MEM_LOAD_UOPS_RETIRED */
        event_add_served(event, LOADS,
                         code == 0x80d1 ? BIT(LEVEL_MEMORY) : code >> 8);
        event->sampled = LOADS;
        break;
    }
}

/* The counters of Golden Cove that can count @code.  The others count 0. */
static unsigned golden_cove_counters(unsigned code)
{
    unsigned select = code & 0xff;

    if (code == 0x04a4 || code == 0x08a4 || code == 0x02cd) {
        return 0x01;
    }
    if (code == 0x01cd) {
        return 0xfe;
    }
    if (select == 0x2e || select == 0x3c) {
        return 0xff;
    }
    return select < 0x90 || select >> 4 == 0xd ? 0x0f : 0xff;
}

Event intel_event(const CoreType *type, int counter, uint64_t select)
{
    unsigned code = extract64(select, 0, 16), cmask = extract64(select, 24, 8);
    bool golden_cove = type->uarch == GOLDEN_COVE;
    Event event = { };

    if ((select & (SEL_EDGE | SEL_INV)) ||
        (golden_cove && !(golden_cove_counters(code) & BIT(counter)))) {
        return event;
    }
    if (cmask) {
        /* IDQ_BUBBLES.CYCLES_0_UOPS_DELIV.CORE */
        event_add(&event, SIG_FETCH_STALL,
                  golden_cove && code == 0x019c && cmask == type->slots);
    } else if (add_common_event(&event, type, code)) {
        return event;
    } else if (golden_cove) {
        add_golden_cove_event(&event, type, code);
    } else if (type->uarch == GRACEMONT) {
        add_gracemont_event(&event, type, code);
    } else {
        add_big_core_event(&event, type, code);
    }
    return event;
}
