/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The parts of the PMU model, and the state that they share.
 *
 * A step raises signals, such as "a load was served by the L2", and an event
 * is a weighted sum of signals.  A counter gets its event in one of two ways.
 * If the event depends only on the kinds of the steps, it is tallied: see
 * counters.c.  Any other event is traced, which is much slower: see trace.c.
 *
 * Nothing here is locked, so the vCPUs must share one thread.
 */
#ifndef I386_PMU_MODEL_H
#define I386_PMU_MODEL_H

#include "cpu.h"
#include "trace.h"

#define COUNTER_WIDTH   48
#define COUNT_MASK      MAKE_64BIT_MASK(0, COUNTER_WIDTH)
#define MAX_GP          8
#define MAX_FIXED       4
#define MAX_COUNTERS    (MAX_GP + MAX_FIXED)
#define GLOBAL_METRICS  BIT_ULL(48)     /* in Intel's global control */

/* The bits of an event select register that both vendors have. */
#define SEL_USR         BIT_ULL(16)
#define SEL_OS          BIT_ULL(17)
#define SEL_EDGE        BIT_ULL(18)
#define SEL_INT         BIT_ULL(20)
#define SEL_EN          BIT_ULL(22)
#define SEL_INV         BIT_ULL(23)
#define SEL_CMASK       MAKE_64BIT_MASK(24, 8)

typedef enum Level {
    LEVEL_L1,
    LEVEL_L2,
    LEVEL_L3,
    LEVEL_MEMORY,
    LEVELS
} Level;

/* How much of the model runs in a ring.  Each includes those before it. */
typedef enum Depth {
    DEPTH_TALLY,
    DEPTH_OPERANDS,     /* loads, stores and floating-point arithmetic */
    DEPTH_DATA_CACHES,
    DEPTH_ALL,          /* every step: fetches, the pipeline and samples */
} Depth;

/* In the order of the depth that they need.  The first are the PMUKinds. */
typedef enum Signal {
    SIG_LOAD_ONLY = PMU_KINDS,
    SIG_STORE_ONLY,
    SIG_LOAD_AND_STORE,
    SIG_FP,                                     /* plus fp_class() */
    SIG_SERVED = SIG_FP + FP_CLASSES,           /* see sig_served() */
    SIG_SLOW_LOAD = SIG_SERVED + PMU_ACCESSES * LEVELS,
    SIG_MISPREDICTED_TAKEN,
    SIG_MISPREDICTED_NOT_TAKEN,
    SIG_FETCH_STALL,                            /* these three in cycles */
    SIG_LOAD_STALL,
    SIG_DIVIDER_STALL,
    SIG_CYCLE,
    SIGNALS
} Signal;

static inline Signal sig_served(PMUAccess access, Level level)
{
    return SIG_SERVED + access * LEVELS + level;
}

/* Sets of step kinds. */
#define KINDS_ALL           (BIT(PMU_KINDS) - 1)
#define KINDS_INSNS         (KINDS_ALL & ~BIT(PMU_REP))
#define KINDS_COND          (BIT(PMU_COND_TAKEN) | BIT(PMU_COND_NOT_TAKEN))
#define KINDS_NEAR_TAKEN    (BIT(PMU_COND_TAKEN) | BIT(PMU_JUMP) | \
                             BIT(PMU_CALL) | BIT(PMU_RET))
#define KINDS_TAKEN         (KINDS_NEAR_TAKEN | BIT(PMU_FAR))
#define KINDS_BRANCHES      (KINDS_TAKEN | KINDS_COND)

/* Sets of accesses, and of the levels that serve them. */
#define LOADS               BIT(PMU_LOAD)
#define STORES              BIT(PMU_STORE)
#define FETCHES             BIT(PMU_FETCH)
#define BEYOND_L2           (BIT(LEVEL_L3) | BIT(LEVEL_MEMORY))
#define BEYOND_L1           (BIT(LEVEL_L2) | BEYOND_L2)

/* What becomes of a pipeline slot, in the terms of top-down analysis. */
enum {
    SLOTS_RETIRING = BIT(0),
    SLOTS_BAD_SPECULATION = BIT(1),
    SLOTS_FETCH_LATENCY = BIT(2),
    SLOTS_FETCH_BANDWIDTH = BIT(3),
    SLOTS_MEMORY = BIT(4),
    SLOTS_CORE = BIT(5),
    SLOTS_FRONTEND = SLOTS_FETCH_LATENCY | SLOTS_FETCH_BANDWIDTH,
    SLOTS_BACKEND = SLOTS_MEMORY | SLOTS_CORE,
    SLOTS_ALL = BIT(6) - 1,
};

typedef struct Event {
    uint8_t weight[SIGNALS];
    bool counts;        /* some weight is not 0 */
    Depth depth;
    unsigned sampled;   /* LOADS or STORES, if PEBS records describe that */
    bool needs_pebs;    /* counts nothing on a counter without PEBS */
} Event;

/* A traced step. */
typedef struct Step {
    PMUKind kind;
    int ring;
    unsigned accesses;              /* LOADS and STORES */
    int fp_class;                   /* or -1 */
    const uint64_t *address;        /* by PMUAccess; a fetch's is the RIP */
    uint64_t next_rip;
    Level level[PMU_ACCESSES];      /* which level has served the access */
    bool mispredicted;
    unsigned cycles;

    int nr_raised;
    struct {
        Signal signal;
        unsigned amount;
    } raised[12];
} Step;

typedef enum Microarchitecture {
    ZEN1,
    ZEN3,
    ZEN4,
    SKYLAKE,
    GOLDEN_COVE,        /* Sapphire Rapids, and Alder Lake's big cores */
    GRACEMONT,          /* Alder Lake's small cores */
} Microarchitecture;

typedef struct CoreType {
    Microarchitecture uarch;
    int nr_gp, nr_fixed;
    /*
     * Slots in a cycle.  0 for the older cores, on which a step takes one
     * cycle, and which lack precise sampling, RAPL and memory controllers.
     */
    int slots;
} CoreType;

typedef struct Counter {
    uint64_t count;
    uint64_t select;    /* not for a fixed counter */
    Event event;

    /* Set by the vendor's configure function. */
    bool ring[PMU_RINGS];           /* both false if the counter is stopped */
    bool interrupts;
    bool precise;
    unsigned max_increment;         /* in one step, or 0 for any */
} Counter;

typedef struct Cache {
    uint64_t *lines;
    unsigned sets, ways;
} Cache;

#define PREDICTOR_ENTRIES   4096
#define PREDICTOR_HISTORY   4
#define METRICS             8
#define IBS_OP_REGISTERS    7

/* One vCPU.  Like the MSRs of a processor, this outlasts an INIT. */
typedef struct Core {
    CPUX86State *env;
    const CoreType *type;

    Counter counter[MAX_COUNTERS];  /* general-purpose, then fixed */
    uint64_t fixed_ctrl;
    uint64_t global_off;            /* complement of the global control */
    uint64_t global_status;
    bool pmi_pending;
    Depth depth[PMU_RINGS];
    unsigned traced[PMU_RINGS];     /* the set of running, traced counters */

    Cache l1d, l1i, l2;
    uint64_t last_fetched_line;

    struct {
        Event all_slots;
        unsigned spare_slots[PMU_RINGS];    /* of a cycle that has begun */
        struct {
            uint8_t history;
            uint8_t confidence[1 << PREDICTOR_HISTORY];
        } branch[PREDICTOR_ENTRIES];
    } pipeline;

    struct {
        Event event[METRICS];
        uint64_t slots[METRICS];
    } metrics;

    struct {
        uint64_t enable, data_cfg, ds_area, latency_threshold;
    } pebs;
    uint64_t unused_filter[3];

    struct {
        uint64_t reg[IBS_OP_REGISTERS];
        bool nmi_pending;
    } ibs;
} Core;

/* An RDMSR or a WRMSR.  Functions that take one return whether it is theirs. */
typedef struct MSRAccess {
    uint32_t index;
    bool is_write;
    uint64_t value;
} MSRAccess;

/* Serve @msr from a register that keeps whatever is written to it. */
static inline bool msr_keep(MSRAccess *msr, uint64_t *reg)
{
    if (msr->is_write) {
        *reg = msr->value;
    }
    msr->value = *reg;
    return true;
}

/* Serve @msr from a register that ignores writes. */
static inline bool msr_constant(MSRAccess *msr, uint64_t value)
{
    msr->value = value;
    return true;
}

static inline bool core_is_amd(const Core *core)
{
    return core->type->uarch < SKYLAKE;
}

static inline bool core_is_recent(const Core *core)
{
    return core->type->slots;
}

/* Counter @i's bit in the global control and status registers. */
static inline uint64_t global_bit(int i)
{
    return BIT_ULL(i < MAX_GP ? i : 32 + i - MAX_GP);
}

static inline void step_raise(Step *step, Signal signal, unsigned amount)
{
    if (amount) {
        step->raised[step->nr_raised].signal = signal;
        step->raised[step->nr_raised++].amount = amount;
    }
}

static inline unsigned step_count(const Step *step, const Event *event)
{
    unsigned sum = 0;

    for (int i = 0; i < step->nr_raised; i++) {
        sum += event->weight[step->raised[i].signal] * step->raised[i].amount;
    }
    return sum;
}

/* processors.c.  core_of() gives NULL for a vCPU without a PMU. */
Core *core_of(CPUX86State *env);
bool core_has_perfmon_v2(const Core *core);
uint64_t core_nanoseconds(Core *core);
uint64_t core_tsc(Core *core);

/* counters.c */
void counters_fold(Core *core);
void counters_arm(Core *core);
void counters_configure(Core *core);
void counters_overflow(Core *core, int i);
void counters_interrupt_soon(Core *core);
bool counters_count_msr(Counter *counter, MSRAccess *msr);
bool counters_global_ctrl_msr(Core *core, MSRAccess *msr, uint64_t more_bits);
bool counters_global_clear_msr(Core *core, MSRAccess *msr);

/* events.c */
void event_add(Event *event, Signal signal, unsigned weight);
void event_add_kinds(Event *event, unsigned kinds);
void event_add_cycles(Event *event, const CoreType *type);
void event_add_insns_with(Event *event, unsigned accesses);
void event_add_served(Event *event, unsigned accesses, unsigned levels);
void event_add_mispredictions(Event *event, unsigned kinds);

/* amd.c and amd-events.c */
bool amd_msr(Core *core, MSRAccess *msr);
void amd_configure(Core *core);
Event amd_event(const CoreType *type, uint64_t select);

/* intel.c and intel-events.c */
void intel_init(Core *core);
bool intel_msr(Core *core, MSRAccess *msr);
bool intel_rdpmc(Core *core, uint32_t index, uint64_t *value);
void intel_configure(Core *core);
Event intel_event(const CoreType *type, int counter, uint64_t select);

/* metrics.c */
void metrics_init(Core *core);
void metrics_count(Core *core, const Step *step);
uint64_t metrics_read(const Core *core);
void metrics_write(Core *core, uint64_t value);

/* cache.c */
void caches_init(Core *core, const CPUCaches *sizes);
void cache_access(Core *core, Step *step, PMUAccess access);
unsigned cache_latency(Level level);

/* pipeline.c */
void pipeline_init(Core *core);
void pipeline_add_slots(Event *event, const CoreType *type, unsigned uses);
void pipeline_run(Core *core, Step *step);

/* pebs.c */
bool pebs_msr(Core *core, MSRAccess *msr);
void pebs_overflow(Core *core, int i, const Step *step);

/* ibs.c */
bool ibs_msr(Core *core, MSRAccess *msr);
bool ibs_is_enabled(const Core *core);
void ibs_count(Core *core, const Step *step);

/* rapl.c */
bool rapl_msr(Core *core, MSRAccess *msr);

/* umc.c */
#define UMC_COUNTERS 4
bool umc_msr(Core *core, MSRAccess *msr);
bool umc_counts_lines(void);
void umc_transfer_line(bool is_write);

#endif
