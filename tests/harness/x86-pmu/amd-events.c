/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What AMD's events count.  The names are those of its lists for Zen 4. */
#include "qemu/osdep.h"
#include "model.h"

#define SEL_GUEST_ONLY  BIT_ULL(40)
#define SEL_HOST_ONLY   BIT_ULL(41)

/* fp_ret_sse_avx_ops: one for each element, and two for a multiply-add. */
static void add_flops(Event *event, const CoreType *type, unsigned umask)
{
    static const unsigned umask_of[FP_OPERATIONS] = {
        [FP_ADD] = 1, [FP_SUBTRACT] = 1, [FP_MULTIPLY] = 2,
        [FP_DIVIDE] = 4, [FP_SQRT] = 4, [FP_FMA] = 8,
    };

    for (int class = 0; class < FP_CLASSES; class++) {
        FPWidth width = fp_width(class);
        int elements = width ? (2 << width) >> fp_is_double(class) : 1;
        /* Only Zen 1 has separate bits for double precision. */
        int shift = type->uarch == ZEN1 && fp_is_double(class) ? 4 : 0;

        if (umask & umask_of[fp_operation(class)] << shift) {
            event_add(event, SIG_FP + class,
                      fp_operation(class) == FP_FMA ? 2 * elements : elements);
        }
    }
}

/* fp_ops_retired_by_type: a nibble selects the scalar type, one the vector. */
static void add_fp_by_type(Event *event, unsigned umask)
{
    static const unsigned type_of[FP_OPERATIONS] = {
        [FP_ADD] = 1, [FP_SUBTRACT] = 2, [FP_MULTIPLY] = 3, [FP_FMA] = 4,
        [FP_DIVIDE] = 5, [FP_SQRT] = 6, [FP_OTHER] = 0xe,
    };

    for (int class = 0; class < FP_CLASSES; class++) {
        unsigned wanted = extract32(umask, fp_width(class) ? 4 : 0, 4);

        event_add(event, SIG_FP + class,
                  wanted == 0xf || wanted == type_of[fp_operation(class)]);
    }
}

/* The accesses that @umask selects, given its bit for each. */
static unsigned accesses_of(unsigned umask, unsigned load, unsigned store,
                            unsigned fetch)
{
    return (umask & load ? LOADS : 0) | (umask & store ? STORES : 0) |
           (umask & fetch ? FETCHES : 0);
}

static void add_zen4_event(Event *event, const CoreType *type, unsigned code,
                           unsigned umask)
{
    switch (code) {
    case 0x008:     /* fp_ops_retired_by_width */
        for (int class = 0; class < FP_CLASSES; class++) {
            event_add(event, SIG_FP + class,
                      extract32(umask, 2 + fp_width(class), 1));
        }
        break;
    case 0x00a:
        add_fp_by_type(event, umask);
        break;
    case 0x043:     /* ls_dmnd_fills_from_sys */
    case 0x044:     /* ls_any_fills_from_sys */
        event_add_served(event, LOADS | STORES,
                         (umask & 1 ? BIT(LEVEL_L2) : 0) |
                         (umask & 2 ? BIT(LEVEL_L3) : 0) |
                         (umask & 8 ? BIT(LEVEL_MEMORY) : 0));
        break;
    case 0x0aa:     /* de_src_op_disp; all come from the op cache */
        pipeline_add_slots(event, type, umask & 2
                           ? SLOTS_RETIRING | SLOTS_BAD_SPECULATION : 0);
        break;
    case 0x0c1:     /* ex_ret_ops */
        pipeline_add_slots(event, type, SLOTS_RETIRING);
        break;
    case 0x0c3:     /* ex_ret_brn_misp */
    case 0x1c7:     /* ex_ret_msprd_brnch_instr_dir_msmtch */
        event_add_mispredictions(event, KINDS_COND);
        break;
    case 0x0c5:     /* ex_ret_brn_tkn_misp */
        event_add_mispredictions(event, KINDS_TAKEN);
        break;
    case 0x0d6:     /* ex_no_retire: empty, not_complete, load_not_complete */
        event_add(event, SIG_FETCH_STALL, umask & 1);
        event_add(event, SIG_LOAD_STALL, !!(umask & 2));
        event_add(event, SIG_DIVIDER_STALL, (umask & 0xa2) == 2);
        break;
    case 0x120:     /* ls_not_halted_p0_cyc */
        event_add(event, SIG_CYCLE, umask & 1);
        break;
    case 0x1a0:     /* de_no_dispatch_per_slot */
        pipeline_add_slots(event, type, umask == 0x01 ? SLOTS_FRONTEND
                           : umask == 0x1e ? SLOTS_BACKEND : 0);
        break;
    }
}

static void add_event(Event *event, const CoreType *type, unsigned code,
                      unsigned umask)
{
    switch (code) {
    case 0x003:
        add_flops(event, type, umask);
        break;
    case 0x029:     /* ls_dispatch */
        event_add(event, SIG_LOAD_ONLY, extract32(umask, 0, 1));
        event_add(event, SIG_STORE_ONLY, extract32(umask, 1, 1));
        event_add(event, SIG_LOAD_AND_STORE, extract32(umask, 2, 1));
        break;
    case 0x060:     /* l2_request_g1 */
        event_add_served(event, accesses_of(umask, 0x80, 0x40, 0x10),
                         BEYOND_L1);
        break;
    case 0x064:     /* l2_cache_req_stat */
        event_add_served(event, accesses_of(umask, 0x40, 0x10, 0x02),
                         BIT(LEVEL_L2));
        event_add_served(event, accesses_of(umask, 0x08, 0x08, 0x01),
                         BEYOND_L2);
        break;
    case 0x076:
        event_add_cycles(event, type);
        break;
    case 0x0c0:
        event_add_kinds(event, KINDS_INSNS);
        break;
    case 0x0c2:
        event_add_kinds(event, KINDS_BRANCHES);
        break;
    case 0x0c4:
        event_add_kinds(event, KINDS_TAKEN);
        break;
    case 0x0c6:
        event_add_kinds(event, BIT(PMU_FAR));
        break;
    case 0x0c8:
        event_add_kinds(event, BIT(PMU_RET));
        break;
    case 0x0d1:
        event_add_kinds(event, KINDS_COND);
        break;
    default:
        if (type->uarch == ZEN4) {
            add_zen4_event(event, type, code, umask);
        }
        break;
    }
}

Event amd_event(const CoreType *type, uint64_t select)
{
    unsigned code = extract64(select, 32, 4) << 8 | extract64(select, 0, 8);
    unsigned umask = extract64(select, 8, 8), cmask = extract64(select, 24, 8);
    Event event = { };

    if ((select & (SEL_GUEST_ONLY | SEL_HOST_ONLY)) == SEL_GUEST_ONLY ||
        (select & (SEL_EDGE | SEL_INV))) {
        return event;
    }
    if (!cmask) {
        add_event(&event, type, code, umask);
    } else if (code == 0x1a0 && umask == 0x01 && cmask == type->slots) {
        /* The cycles in which the front end fills no slot. */
        event_add(&event, SIG_FETCH_STALL, 1);
    }
    return event;
}
