// SPDX-License-Identifier: BSD-3-Clause
/* Reading a set and moving its base. Nothing here locks, allocates or is unsafe in a handler. */
#include "base/error.h"
#include "eventset.h"
#include "overflow.h"
#include "unrolled.h"
#include "evaluate.h"

static read_fn *reader_for(const struct eventset *set)
{
	return READ_ONCE(set->owner.pointer) == thread_pointer() ? set->layout.read_own :
								   set->counters->read;
}

static force_inline void swap_bases(struct eventset *set)
{
	long long *old = set->run.base, *new = set->run.next_base;

	store_release(set->run.base, new);
	store_release(set->entry->reader.base, new);
	set->run.next_base = old;
	store_release(set->run.base_sequence, set->run.base_sequence + 1);
	/* Before the next reset fills the old base. */
	order_stores();
}

static speculative long long peek_at(const long long *base)
{
	return load_acquire(*base);
}

/* The base is taken before the counts, so a reset in another thread cannot make them negative. */
static int read_deltas(struct eventset *set, long long *deltas)
{
	int nr_readings = papi_nr_readings(set->counters);
	long long base[nr_readings];
	unsigned int nr_rebases;

	do {
		const long long *current;

		nr_rebases = load_acquire(set->run.base_sequence);
		current = load_acquire(set->run.base);
		for (int i = 0; i < nr_readings; i++)
			base[i] = peek_at(&current[i]);
	} while (READ_ONCE(set->run.base_sequence) != nr_rebases);
	return reader_for(set)(set->counters, deltas, base);
}

static int read_running(struct eventset *set, long long *values, double *coverage)
{
	long long deltas[papi_nr_readings(set->counters)];
	unsigned int floor_sequence = papi_floors_sequence(set);
	int err = read_deltas(set, deltas);

	if (set->layout.has_triggers)
		papi_triggers_update_profiles(set);
	if (err)
		return err;
	if (!coverage && papi_set_was_shared(set, deltas))
		return papi_set_fail_shared(set);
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

	if (!err && !coverage && set->final.estimated && set->final.was_shared)
		return papi_set_fail_shared(set);
	for (int i = 0; !err && i < set->nr_members; i++) {
		if (values)
			values[i] = set->final.values[i];
		if (coverage)
			coverage[i] = set->final.estimated ? set->final.coverage[i] : 1;
	}
	return err;
}

/* A start writes the base, a stop the final values, and parked counters go on counting. */
static int read_one_run(struct eventset *set, long long *values, double *coverage)
{
	unsigned int nr_switches;
	enum set_state state;
	int err;

	do {
		nr_switches = load_acquire(set->run.state_sequence);
		state = load_acquire(set->run.state);
		err = state == SET_RUNNING ? read_running(set, values, coverage) :
					     read_stopped(set, values, coverage);
		order_loads();
	} while (load_acquire(set->run.state) != state ||
		 READ_ONCE(set->run.state_sequence) != nr_switches);
	return err;
}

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

static out_of_line int read_slowly(int handle, long long *values)
{
	return read_set(handle, values, NULL);
}

static out_of_line int read_any(const struct handle *entry, long long *values)
{
	const struct eventset *set = entry->set;

	return set->layout.read_own(set->counters, values, set->run.base);
}

static int read_and_evaluate(const struct handle *entry, long long *values)
{
	const struct eventset *set = entry->set;
	long long deltas[papi_nr_readings(set->counters)];
	int err = set->layout.read_own(set->counters, deltas, set->run.base);

	if (likely(!err))
		papi_set_values(set, deltas, NO_FLOORS, values);
	return err;
}

/* The same for counters that may have to take turns on the PMU. */
static int read_and_estimate(const struct handle *entry, long long *values)
{
	const struct eventset *set = entry->set;
	long long deltas[papi_nr_readings(set->counters)];
	unsigned int floor_sequence = papi_floors_sequence(set);
	int err = set->layout.read_own(set->counters, deltas, set->run.base);

	if (unlikely(err))
		return err;
	if (papi_set_was_shared(set, deltas))
		return papi_set_fail_shared(set);
	papi_set_values(set, deltas, floor_sequence, values);
	return PAPI_OK;
}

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

void papi_set_choose_reader(struct eventset *set)
{
	static typeof(&read_any) const readers[] = BY_SIZE(read);

	if (set->layout.direct)
		set->entry->read = readers[set->layout.nr_unrolled];
	else
		set->entry->read = set->counters->timed ? read_and_estimate : read_and_evaluate;
	set->entry->reader.page = set->counters->page;
	set->entry->reader.base = set->run.base;
}

static force_inline int read_values(int handle, long long *values)
{
	const struct handle *entry = papi_handle_running(handle);

	if (unlikely(!entry || !values))
		return read_slowly(handle, values);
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
		return papi_fail(PAPI_EINVAL, "the count is not the number of events in the set");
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

/* One reading both ends the interval and begins the next, so nothing falls between them. */
static int rebase_running(struct eventset *set, long long *sums, double *coverage)
{
	int nr_readings = papi_nr_readings(set->counters);
	long long deltas[nr_readings], values[set->nr_members];
	int err = reader_for(set)(set->counters, set->run.next_base, papi_zero_base);

	if (set->layout.has_triggers)
		papi_triggers_update_profiles(set);
	for (int i = 0; sums && !err && i < set->counters->nr_counters; i++)
		err = prepare_addend(set->counters, i, &set->run.next_base[i]);
	if (err)
		return err;
	if (sums) {
		for (int i = 0; i < nr_readings; i++)
			deltas[i] = set->run.next_base[i] - set->run.base[i];
		if (!coverage && papi_set_was_shared(set, deltas))
			return papi_set_fail_shared(set);
		papi_set_evaluate(set, deltas, papi_floors_sequence(set), values, coverage);
		for (int i = 0; i < set->nr_members; i++)
			accumulate(set, i, &sums[i], values[i]);
	}
	papi_clear_levels(set->counters, set->run.next_base);
	papi_floors_suspend(set);
	swap_bases(set);
	papi_floors_clear(set);
	if (set->counters->ops->reset)
		set->counters->ops->reset(set->counters);
	return PAPI_OK;
}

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

/* As rebase(), for a set's own thread. */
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
	if (!err && load_acquire(set->run.state) == SET_RUNNING)
		err = write_running(set, values);
	papi_handle_put(handle);
	return err;
}
