// SPDX-License-Identifier: BSD-3-Clause
/*
 * Reading, resetting and accumulating a set. Nothing here takes the library lock or allocates, so
 * signal handlers may make these calls, except on a GPU's sets.
 *
 * The owner of a running set takes the fast path, unless layout.needs_reference is set. The owner
 * finds its own thread pointer in the handle table, and calls the reader that
 * papi_set_choose_reader() has put there. For most sets that reader executes rdpmc for each
 * counter, and subtracts the base. The owner of an armed set calls the same reader, but takes a
 * reference first, which also defers the overflow signal.
 *
 * Every other read goes through read_set(): a read by another thread, of a stopped set, of a set
 * without a fast path, or with a coverage. Another thread cannot use rdpmc, which reads the
 * caller's own CPU, so it asks the kernel through counters->read. Meanwhile the owner goes on
 * without a lock, and never waits for the reader. Three things keep such a read right:
 *
 *  1. A reference on the handle, so that the set is not changed or freed. See handle.h.
 *  2. The seqlock run.state_sequence, against starts and stops. A start overwrites the base, a
 *     stop overwrites the final values, and parked counters go on counting. So read_one_run()
 *     repeats the whole read if the set was started or stopped meanwhile.
 *  3. The seqlock run.base_sequence, against resets. A reset fills a second buffer and swaps it
 *     with the base, so the next reset overwrites the buffer that a slow reader may be copying.
 *     read_deltas() repeats its copy if there was a swap meanwhile.
 *
 * Unlike the usual seqlock, neither has an odd "write in progress" value that readers wait on: a
 * signal handler that had interrupted the writer would wait for ever. Instead a writer fills data
 * that is not in use, and then makes it current with one store. Nothing here serialises the
 * writers, so the program must not reset a set in one thread while another resets, starts or stops
 * it.
 */
#include "base/error.h"
#include "eventset.h"
#include "overflow.h"
#include "read.h"
#include "staggered.h"
#include "unrolled.h"
#include "evaluate.h"

/*
 * Make next_base, which the caller has filled, the base. This is the write side of the seqlock that
 * read_deltas() reads, and the release stores pair with the acquire loads there.
 */
static force_inline void swap_bases(struct eventset *set)
{
	long long *old = set->run.base, *new = set->run.next_base;

	store_release(set->run.base, new);
	store_release(set->entry->reader.base, new);
	set->run.next_base = old;
	store_release(set->run.base_sequence, set->run.base_sequence + 1);
	/*
	 * Order the new sequence count before the next reset's stores to the old base. Pairs with
	 * the acquire in peek_at(): a reader that copied one of those stores will retry.
	 */
	order_stores();
}

/* The acquire keeps this load before the recheck in read_deltas(). Pairs with swap_bases(). */
static speculative long long peek_at(const long long *base)
{
	return load_acquire(*base);
}

/*
 * Read the counters, less the base. The base is copied before the counters are read, so that a
 * reset in another thread cannot give a base that is later than the readings, and a negative count.
 */
static int read_deltas(struct eventset *set, long long *deltas)
{
	int nr_readings = papi_nr_readings(set->counters);
	long long base[nr_readings];
	unsigned int sequence;

	do {
		const long long *current;

		sequence = load_acquire(set->run.base_sequence);
		current = load_acquire(set->run.base);
		for (int i = 0; i < nr_readings; i++)
			base[i] = peek_at(&current[i]);
	} while (READ_ONCE(set->run.base_sequence) != sequence);
	return papi_read_interval_end(set->counters, papi_set_reader(set), deltas, base);
}

static int read_running(struct eventset *set, long long *values, double *coverage)
{
	long long deltas[papi_nr_readings(set->counters)];
	unsigned int floor_sequence = papi_floors_sequence(set);
	int err = read_deltas(set, deltas);

	if (set->layout.has_profiles)
		papi_triggers_update_profiles(set);
	if (!err && !coverage)
		err = papi_set_check_no_loss(set, deltas);
	if (err)
		return err;
	papi_set_evaluate(set, deltas, floor_sequence, values, coverage);
	return PAPI_OK;
}

static speculative int check_final_values(const struct eventset *set)
{
	if (!set->final.error)
		return PAPI_OK;
	return papi_fail(set->final.error,
			 "the last measurement failed and has no counts; start the set again");
}

static speculative int read_stopped(const struct eventset *set, long long *values, double *coverage)
{
	int err = check_final_values(set);

	if (!err && !coverage && set->final.estimated && set->final.loss)
		return papi_set_fail_loss(set, set->final.loss);
	for (int i = 0; !err && i < set->nr_members; i++) {
		if (values)
			values[i] = set->final.values[i];
		if (coverage)
			coverage[i] = set->final.estimated ? set->final.coverage[i] : 1;
	}
	return err;
}

/*
 * Read values that all belong to one run of the set. The acquire loads pair with the release in
 * switch_state(). order_loads() keeps the read before the recheck, and pairs with order_stores() in
 * mark_running() and park_or_switch_off().
 */
static int read_one_run(struct eventset *set, long long *values, double *coverage)
{
	unsigned int sequence;
	enum set_state state;
	int err;

	do {
		sequence = load_acquire(set->run.state_sequence);
		state = load_acquire(set->run.state);
		err = state == SET_RUNNING ? read_running(set, values, coverage) :
					     read_stopped(set, values, coverage);
		order_loads();
	} while (load_acquire(set->run.state) != state ||
		 READ_ONCE(set->run.state_sequence) != sequence);
	return err;
}

/* The read that works in any thread and any state of the set. Either output may be NULL. */
static int read_set(int handle, long long *values, double *coverage)
{
	struct eventset *set = papi_handle_get(handle);
	int err;

	if (!set)
		return PAPI_ENOEVST;
	err = papi_set_check_bound(set);
	if (!err && !values && !coverage)
		err = papi_fail_null();
	if (!err)
		err = read_one_run(set, values, coverage);
	papi_handle_put(handle);
	return err;
}

static force_inline bool is_armed_and_run_by_caller(const struct eventset *set)
{
	return set->layout.reads_while_armed && READ_ONCE(set->owner.pointer) == thread_pointer() &&
	       READ_ONCE(set->run.state) == SET_RUNNING;
}

static out_of_line int put_and_read_set(struct handle *entry, long long *values)
{
	papi_entry_put(entry);
	return read_set((int)(entry - papi_handles), values, NULL);
}

/* PAPI_read() when the fast path is closed to the caller. */
static out_of_line int read_with_reference(int handle, long long *values)
{
	struct eventset *set;
	struct handle *entry;
	int err;

	if (unlikely(!values || (unsigned int)handle >= MAX_HANDLES))
		return read_set(handle, values, NULL);
	entry = papi_handle_entry(handle);
	set = papi_entry_get(entry);
	if (unlikely(!set || !is_armed_and_run_by_caller(set)))
		return put_and_read_set(entry, values);
	err = entry->read(entry, values);
	if (unlikely(set->layout.has_profiles))
		papi_triggers_update_profiles(set);
	papi_entry_put(entry);
	return err;
}

/* The owner's reader for a set in order that is not unrolled, or whose page cannot serve now. */
static out_of_line int read_any(const struct handle *entry, long long *values)
{
	const struct eventset *set = entry->set;

	return set->layout.read_own(set->counters, values, set->run.base);
}

/* The owner's reader for a set whose members are derived, or share counters. */
static out_of_line int read_and_evaluate(const struct handle *entry, long long *values)
{
	const struct eventset *set = entry->set;
	long long deltas[papi_nr_readings(set->counters)];
	int err = set->layout.read_own(set->counters, deltas, set->run.base);

	if (likely(!err))
		papi_set_values(set, deltas, NO_FLOORS, values);
	return err;
}

/* If a set with timed counters is in order and its counts are exact, copy them and return true. */
static force_inline bool copy_if_exact(const struct eventset *set, const long long *deltas,
				       long long *values)
{
	long count = set->nr_members;

	if (!set->layout.in_order || set->layout.outdated)
		return false;
	for (long i = 0; i < count; i++) {
		if (deltas[2 * count + i] < deltas[count + i])
			return false;
	}
	for (long i = 0; i < count; i++)
		values[i] = deltas[i];
	return true;
}

/* The owner's reader for a set with timed counters, whose values may be estimates. */
static int read_and_estimate(const struct handle *entry, long long *values)
{
	const struct eventset *set = entry->set;
	long long deltas[papi_nr_readings(set->counters)];
	unsigned int floor_sequence = papi_floors_sequence(set);
	int err = set->layout.read_own(set->counters, deltas, set->run.base);

	if (unlikely(err) || copy_if_exact(set, deltas, values))
		return err;
	err = papi_set_check_no_loss(set, deltas);
	if (!err)
		papi_set_values(set, deltas, floor_sequence, values);
	return err;
}

/* The owner's reader for timed counters whose times alone do not tell whether they are exact. */
static int read_and_check(const struct handle *entry, long long *values)
{
	return read_running(entry->set, values, NULL);
}

/* The owner's reader for a small set in order: straight from the counter page. */
static force_inline int read_unrolled(const struct handle *entry, long long *values, int count)
{
	const long long *base = entry->reader.base;

	assume(base);
	if (unlikely(!papix_read_page(entry->reader.page, values, base, count)))
		return read_any(entry, values);
	return PAPI_OK;
}

#define DEFINE_READ(count)                                                     \
	static int read_##count(const struct handle *entry, long long *values) \
	{                                                                      \
		return read_unrolled(entry, values, count);                    \
	}
FOR_EACH_UNROLLED(DEFINE_READ)

/* Computes the values of read_weighted() by the general rules. */
static force_inline int evaluate_copy(const struct eventset *set, const long long *deltas,
				      long long *values, int count)
{
	long long copy[MAX_UNROLLED];

	/* With a copy, the caller can keep @deltas in registers. */
	UNROLL
	for (int i = 0; i < count; i++)
		copy[i] = deltas[i];
	papi_set_values(set, copy, NO_FLOORS, values);
	return PAPI_OK;
}

/* The owner's reader for a small set that has weights, and @count counters. */
static force_inline int read_weighted(const struct handle *entry, long long *values, int count)
{
	const long long *base = entry->reader.base, *weights;
	long long deltas[MAX_UNROLLED];
	const struct eventset *set;
	uint64_t all_bits = 0;
	long member = 0;

	assume(base);
	if (unlikely(!papix_read_page(entry->reader.page, deltas, base, count)))
		return read_and_evaluate(entry, values);
	set = entry->set;
	weights = set->layout.weights;
	UNROLL
	for (int i = 0; i < count; i++) {
		/* Keep the deltas out of vector registers, which only add instructions here. */
		__asm__("" : "+g"(deltas[i]));
		all_bits |= (uint64_t)deltas[i];
	}
	if (unlikely(all_bits >> WEIGHTED_COUNT_BITS))
		return evaluate_copy(set, deltas, values, count);
	do {
		long long sum = 0;

		UNROLL
		for (int i = 0; i < count; i++)
			sum += *weights++ * deltas[i];
		if (unlikely(sum < 0))
			return evaluate_copy(set, deltas, values, count);
		values[member] = sum;
	} while (++member < set->nr_members);
	return PAPI_OK;
}

#define DEFINE_READ_WEIGHTED(count)                                                     \
	static int read_weighted_##count(const struct handle *entry, long long *values) \
	{                                                                               \
		return read_weighted(entry, values, count);                             \
	}
FOR_EACH_UNROLLED(DEFINE_READ_WEIGHTED)

static int read_weighted_any(const struct handle *entry, long long *values)
{
	return read_and_evaluate(entry, values);
}

void papi_set_choose_reader(struct eventset *set)
{
	static typeof(&read_any) const in_order[] = BY_SIZE(read);
	static typeof(&read_any) const weighted[] = BY_SIZE(read_weighted);
	const struct counters *counters = set->counters;
	int size =
		counters->page && counters->nr_counters <= MAX_UNROLLED ? counters->nr_counters : 0;

	if (counters->why_inexact || counters->staggered || counters->pause_grace ||
	    (counters->timed && set->options.stream))
		set->entry->read = read_and_check;
	else if (counters->timed)
		set->entry->read = read_and_estimate;
	else if (set->layout.in_order)
		set->entry->read = in_order[size];
	else
		set->entry->read = weighted[set->layout.weights ? size : 0];
	set->entry->reader.page = set->counters->page;
	set->entry->reader.base = set->run.base;
}

static force_inline int read_values(int handle, long long *values)
{
	const struct handle *entry = papi_handle_running(handle);

	if (unlikely(!entry || !values))
		return read_with_reference(handle, values);
	return entry->read(entry, values);
}

int PAPI_read(int handle, long long *values)
{
	return read_values(handle, values);
}

int PAPI_read_ts(int handle, long long *values, long long *cycles)
{
	int err = cycles ? read_values(handle, values) : papi_fail_null();

	if (!err)
		*cycles = PAPI_get_real_cyc();
	return err;
}

const PAPIX_reader_t *PAPIX_reader(int handle)
{
	/* Its ticket is 0, so every read goes to PAPIX_read_through(), which reports the error. */
	static const PAPIX_reader_t of_no_set;

	return (unsigned int)handle < MAX_HANDLES ? &papi_handles[handle].reader : &of_no_set;
}

int PAPIX_read_through(const PAPIX_reader_t *reader, long long *values, int count)
{
	size_t position = ((uintptr_t)reader - (uintptr_t)papi_handles) / sizeof(*papi_handles);
	int handle = position < MAX_HANDLES ? (int)position : PAPI_NULL;
	const struct handle *entry = papi_handle_running(handle);
	int nr_events = entry ? entry->set->nr_members : PAPI_num_events(handle);

	if (nr_events < 0)
		return nr_events;
	if (nr_events != count)
		return papi_fail(
			PAPI_EINVAL,
			"the count argument must be the number of events in the event set");
	return read_values(handle, values);
}

int PAPIX_read_with_coverage(int handle, long long *values, double *coverage)
{
	return values && coverage ? read_set(handle, values, coverage) : papi_fail_null();
}

int PAPIX_get_coverage(int handle, double *coverage)
{
	return read_set(handle, NULL, coverage);
}

bool papi_member_holds_double(const struct eventset *set, const struct member *member)
{
	struct counters *counters = set->counters;

	if (counters && counters->ops->is_double && member->event.native)
		return counters->ops->is_double(counters, member->counters[0]);
	return member->is_double;
}

/* Add @value to *@sum, as doubles if that is the type of the member at @position. */
static void accumulate(const struct eventset *set, int position, long long *sum, long long value)
{
	union {
		long long bits;
		double real;
	} total = { *sum }, more = { value };

	if (papi_member_holds_double(set, &set->members[position]))
		total.real += more.real;
	else
		total.bits += more.bits;
	*sum = total.bits;
}

static int prepare_addend(struct counters *counters, int counter, long long *value)
{
	if (!counters || !counters->ops->prepare_addend)
		return PAPI_OK;
	return counters->ops->prepare_addend(counters, counter, value);
}

/*
 * Reset a running set, and first add its values to @sums unless that is NULL. One reading both ends
 * the old interval and is the base of the new one, so no event falls between the two.
 */
static int rebase_running(struct eventset *set, long long *sums, double *coverage)
{
	int nr_readings = papi_nr_readings(set->counters);
	long long deltas[nr_readings], values[set->nr_members];
	read_fn *read = papi_set_reader(set);
	int err = papi_read_interval_end(set->counters, read, set->run.next_base, papi_zero_base);

	if (set->layout.has_profiles)
		papi_triggers_update_profiles(set);
	for (int i = 0; sums && !err && i < set->counters->nr_counters; i++)
		err = prepare_addend(set->counters, i, &set->run.next_base[i]);
	if (err)
		return err;
	if (sums) {
		for (int i = 0; i < nr_readings; i++)
			deltas[i] = set->run.next_base[i] - set->run.base[i];
		err = coverage ? PAPI_OK : papi_set_check_no_loss(set, deltas);
		if (err)
			return err;
		papi_set_evaluate(set, deltas, papi_floors_sequence(set), values, coverage);
		for (int i = 0; i < set->nr_members; i++)
			accumulate(set, i, &sums[i], values[i]);
	}
	papi_begin_interval(set->counters, read, set->run.next_base);
	papi_clear_levels(set->counters, set->run.next_base);
	papi_floors_suspend(set);
	swap_bases(set);
	papi_floors_clear(set);
	if (set->counters->ops->reset)
		set->counters->ops->reset(set->counters);
	return PAPI_OK;
}

/* Reset a stopped set: add its final values to @sums unless that is NULL, and zero them. */
static int rebase_stopped(struct eventset *set, long long *sums, double *coverage)
{
	int err = sums ? read_stopped(set, NULL, coverage) : PAPI_OK;

	for (int i = 0; sums && !err && i < set->nr_members; i++) {
		if (!set->members[i].is_derived)
			err = prepare_addend(set->counters, set->members[i].counters[0],
					     &set->final.values[i]);
	}
	if (err)
		return err;
	for (int i = 0; i < set->nr_members; i++) {
		if (sums)
			accumulate(set, i, &sums[i], set->final.values[i]);
		set->final.values[i] = 0;
	}
	set->final.error = PAPI_OK;
	set->final.estimated = false;
	return PAPI_OK;
}

/*
 * A reset or an accumulate that works in any thread and any state of the set. The acquire load of
 * the state pairs with the release in switch_state().
 */
static out_of_line int rebase(int handle, long long *sums, bool needs_sums, double *coverage)
{
	struct eventset *set = papi_handle_get(handle);
	int err;

	if (!set)
		return PAPI_ENOEVST;
	err = papi_set_check_bound(set);
	if (!err && needs_sums && !sums)
		err = papi_fail_null();
	if (!err)
		err = load_acquire(set->run.state) == SET_RUNNING ?
			      rebase_running(set, sums, coverage) :
			      rebase_stopped(set, sums, coverage);
	papi_handle_put(handle);
	return err;
}

/* The owner's reset or accumulate, if the set is not unrolled or its page cannot serve just now. */
static out_of_line int rebase_any(struct eventset *set, long long *sums)
{
	const long long *now = set->run.next_base, *before = set->run.base;
	int err;

	if (!set->layout.direct)
		return rebase_running(set, sums, NULL);
	err = set->layout.read_own(set->counters, set->run.next_base, papi_zero_base);
	if (unlikely(err))
		return err;
	swap_bases(set);
	for (long i = set->nr_members - 1; sums && i >= 0; i--)
		sums[i] += now[i] - before[i];
	return PAPI_OK;
}

static force_inline int rebase_unrolled(struct eventset *set, long long *sums, int count)
{
	long long counts[MAX_UNROLLED], *now;
	const long long *before;

	if (unlikely(!papix_read_page(set->entry->reader.page, counts, NULL, count)))
		return rebase_any(set, sums);
	now = set->run.next_base;
	before = set->run.base;
	UNROLL
	for (int i = 0; i < count; i++)
		now[i] = counts[i];
	swap_bases(set);
	if (!sums)
		return PAPI_OK;
	UNROLL
	for (int i = 0; i < count; i++)
		sums[i] += counts[i] - before[i];
	return PAPI_OK;
}

#define DEFINE_REBASE(count)                                             \
	static int rebase_##count(struct eventset *set, long long *sums) \
	{                                                                \
		return rebase_unrolled(set, sums, count);                \
	}
FOR_EACH_UNROLLED(DEFINE_REBASE)

static force_inline int rebase_own(struct eventset *set, long long *sums)
{
	static typeof(&rebase_any) const rebasers[] = BY_SIZE(rebase);

	return rebasers[set->layout.nr_unrolled](set, sums);
}

int PAPI_reset(int handle)
{
	const struct handle *entry = papi_handle_running(handle);

	return likely(entry) ? rebase_own(entry->set, NULL) : rebase(handle, NULL, false, NULL);
}

int PAPI_accum(int handle, long long *values)
{
	const struct handle *entry = papi_handle_running(handle);

	return likely(entry && values) ? rebase_own(entry->set, values) :
					 rebase(handle, values, true, NULL);
}

int PAPIX_accum_with_coverage(int handle, long long *values, double *coverage)
{
	return coverage ? rebase(handle, values, true, coverage) : papi_fail_null();
}

static int write_running(struct eventset *set, const long long *values)
{
	if (!set->counters->ops->write)
		return papi_fail(PAPI_ENOSUPP,
				 "these counters cannot be written; use PAPI_reset()");
	for (int i = 0; i < set->nr_members; i++) {
		if (set->members[i].is_derived || set->members[i].counters[0] != i)
			return papi_fail(PAPI_ENOSUPP,
					 "a set with derived events cannot be written");
	}
	return set->counters->ops->write(set->counters, values);
}

int PAPI_write(int handle, long long *values)
{
	struct eventset *set = papi_handle_get(handle);
	int err;

	if (!set)
		return PAPI_ENOEVST;
	err = papi_set_check_bound(set);
	if (!err && !values)
		err = papi_fail_null();
	/* The acquire pairs with the release in switch_state(). */
	if (!err && load_acquire(set->run.state) == SET_RUNNING)
		err = write_running(set, values);
	papi_handle_put(handle);
	return err;
}
