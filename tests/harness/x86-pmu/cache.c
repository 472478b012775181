/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The caches: an L1 for data, an L1 for code and an L2 in each core, and one
 * shared L3, with the sizes that CPUID reports.  They hold only tags, replace
 * the least recently used line, and have no prefetcher and no coherence.
 *
 * Lines are known by their linear address and their page table, so that a
 * program's misses do not depend on the physical pages that it happens to get.
 */
#include "qemu/osdep.h"
#include "model.h"

#define LINE_BITS   6
/* An entry is a line's name, which leaves the lowest bits free for these. */
#define VALID       1
#define DIRTY       2

static Cache l3;

static Cache cache_new(const CPUCacheInfo *info)
{
    unsigned nr_lines = info->size >> LINE_BITS;

    return (Cache) {
        .lines = g_new0(uint64_t, nr_lines),
        .sets = nr_lines / info->associativity,
        .ways = info->associativity,
    };
}

void caches_init(Core *core, const CPUCaches *sizes)
{
    core->l1d = cache_new(sizes->l1d_cache);
    core->l1i = cache_new(sizes->l1i_cache);
    core->l2 = cache_new(sizes->l2_cache);
    if (!l3.lines) {
        l3 = cache_new(sizes->l3_cache);
    }
}

/* In cycles. */
unsigned cache_latency(Level level)
{
    static const unsigned cycles[LEVELS] = { 5, 16, 70, 250 };

    return cycles[level];
}

static uint64_t line_of(const Core *core, uint64_t address)
{
    uint64_t line = address >> LINE_BITS << LINE_BITS | VALID;

    /* A user address has 47 bits.  The kernel's are the same in each space. */
    return (int64_t)address < 0 ? line : line ^ core->env->cr[3] >> 12 << 47;
}

/* The set of @line, with the most recently used entry first. */
static uint64_t *set_of(const Cache *cache, uint64_t line)
{
    uint32_t number = line >> LINE_BITS;

    return &cache->lines[number % cache->sets * cache->ways];
}

/* The way that has @line, or else the last. */
static unsigned find(const Cache *cache, const uint64_t *set, uint64_t line)
{
    unsigned way = 0;

    while (way < cache->ways - 1 && (set[way] & ~DIRTY) != line) {
        way++;
    }
    return way;
}

/* Make @line the most recently used of its set.  True if it was there. */
static bool touch(const Cache *cache, uint64_t line)
{
    uint64_t *set = set_of(cache, line);
    unsigned way = find(cache, set, line);
    uint64_t entry = set[way];
    bool hit = (entry & ~DIRTY) == line;

    if (!hit && (entry & DIRTY)) {
        umc_transfer_line(true);
    }
    for (; way; way--) {
        set[way] = set[way - 1];
    }
    set[0] = hit ? entry : line;
    return hit;
}

/* Only the L3 knows which lines must be written back to memory. */
static void mark_dirty(uint64_t line)
{
    uint64_t *set = set_of(&l3, line), *entry = &set[find(&l3, set, line)];

    if (*entry == line) {
        *entry |= DIRTY;
    }
}

void cache_access(Core *core, Step *step, PMUAccess access)
{
    uint64_t line = line_of(core, step->address[access]);
    Level level;

    /* The front end fetches a line once for all its instructions. */
    if (access == PMU_FETCH) {
        step->level[access] = LEVEL_L1;
        if (line == core->last_fetched_line) {
            return;
        }
        core->last_fetched_line = line;
    }
    level = touch(access == PMU_FETCH ? &core->l1i : &core->l1d, line)
        ? LEVEL_L1
        : touch(&core->l2, line) ? LEVEL_L2
        : touch(&l3, line) ? LEVEL_L3 : LEVEL_MEMORY;
    if (level == LEVEL_MEMORY) {
        umc_transfer_line(false);
    }
    if (access == PMU_STORE) {
        mark_dirty(line);
    }
    step->level[access] = level;
    step_raise(step, sig_served(access, level), 1);
}
