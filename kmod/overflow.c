// SPDX-License-Identifier: GPL-2.0-only
/* The overflow handler: turns an interrupt into a histogram hit, or a record in a ring or stream. */
#include <linux/pid_namespace.h>
#include <linux/sched/task_stack.h>
#include <linux/timekeeping.h>

#include "counter.h"
#include "histogram.h"
#include "overflow.h"
#include "page_software.h"
#include "perf_internals.h"
#include "ring.h"
#include "set.h"
#include "stream_sample.h"

static bool is_user_address(u64 address)
{
	return address < TASK_SIZE_MAX;
}

/*
 * The user address at which the current thread entered the kernel, or 0. Just after an entry the
 * saved registers may still be those of the previous one, which is harmless.
 */
static u64 entry_address(void)
{
	u64 address;

	if (!current->mm || (current->flags & PF_KTHREAD))
		return 0;
	address = instruction_pointer(task_pt_regs(current));
	return is_user_address(address) ? address : 0;
}

static void decode_data(struct papi_record *record, struct perf_sample_data *data, bool sees_kernel)
{
	u64 address = papi_sample_address(data);

	/*
	 * A user's instruction can access the kernel's data, such as a table of segments. The
	 * latency and the source would tell which of the kernel's lines are cached.
	 */
	if (!sees_kernel && !is_user_address(address))
		return;
	if (address) {
		record->data_address = address;
		record->flags |= PAPI_RECORD_DATA_ADDRESS;
	}
	record->latency = papi_sample_weight(data);
	if (record->latency)
		record->flags |= PAPI_RECORD_LATENCY;
	record->data_source = papi_sample_source(data);
	if (record->data_source)
		record->flags |= PAPI_RECORD_DATA_SOURCE;
}

void papi_overflow_decode(struct papi_record *record, const struct papi_counter *counter,
			  struct perf_sample_data *data, struct pt_regs *regs)
{
	bool sees_kernel = counter->rights & PAPI_RIGHT_KERNEL;
	/*
	 * Test the address too, because precise sampling replaces the address in @regs, but not
	 * always the mode.
	 */
	bool in_kernel = !user_mode(regs) || !is_user_address(instruction_pointer(regs));

	/*
	 * Even if the counter excludes kernel mode, its interrupt can arrive after the thread has
	 * entered the kernel. The kernel's address must not be shown then.
	 */
	if (in_kernel && !sees_kernel) {
		record->address = entry_address();
		record->flags |= PAPI_RECORD_DEFERRED;
		return;
	}

	record->address = instruction_pointer(regs);
	if (in_kernel)
		record->flags |= PAPI_RECORD_KERNEL;
	if (counter->precision && papi_sample_is_exact(regs))
		record->flags |= PAPI_RECORD_EXACT;
	/* Among imprecise events, only page faults have data: the faulting address. */
	if (counter->precision || counter->class == PAPI_PMU_SOFTWARE)
		decode_data(record, data, sees_kernel);
}

static void append_record(struct papi_counter *counter, struct papi_record *record, u64 period)
{
	struct pid_namespace *ns = ns_of_pid(counter->set->creator);

	/*
	 * Use the current thread and not the event's target, since a parent and a child may swap
	 * their inherited events.
	 */
	record->pid = task_tgid_nr_ns(current, ns);
	record->tid = task_pid_nr_ns(current, ns);
	record->counter = READ_ONCE(counter->index);
	record->cpu = smp_processor_id();
	record->time = ktime_get_mono_fast_ns();
	record->period = period;
	if (!papi_ring_append(counter->set->ring, record))
		atomic64_inc(&counter->dropped);
}

/* Throttling a separate sampler costs samples, but leaves the count whole. */
static void note_throttling(struct papi_counter *counter)
{
	atomic64_inc(&counter->throttles);
	if (counter->action == PAPI_ACTION_STREAM)
		papi_stream_write_throttle(counter);
	if (counter->sampler)
		return;
	WRITE_ONCE(counter->leader->group_was_throttled, true);
	if (counter->set->page.shared)
		papi_page_invalidate(counter->set);
}

static noinline void take_action(struct papi_counter *counter, struct perf_event *event,
				 struct perf_sample_data *data, struct pt_regs *regs)
{
	struct papi_set *set = counter->set;
	struct papi_record record = {};
	/* This comes first, because a free-running set overflows while it is stopped too. */
	bool is_throttled = papi_throttle_note_overflow(counter, event);

	if (!READ_ONCE(set->running))
		return;
	if (is_throttled)
		note_throttling(counter);
	/* A separate sampler runs in every mode, so drop the modes that were not asked for. */
	if (counter->sampler &&
	    !(counter->modes & (user_mode(regs) ? PAPI_ADD_USER : PAPI_ADD_KERNEL)))
		return;

	atomic64_inc(&counter->overflows);
	papi_overflow_decode(&record, counter, data, regs);
	if (counter->action == PAPI_ACTION_HISTOGRAM)
		papi_histogram_hit(set->histogram, counter->first_region, counter->nr_regions,
				   record.address);
	else if (counter->action == PAPI_ACTION_RECORD)
		append_record(counter, &record, papi_event_period(event));
	else if (!papi_stream_write_sample(counter, &record, event, data, regs))
		atomic64_inc(&counter->dropped);
}

void papi_overflow_handler(struct perf_event *event, struct perf_sample_data *data,
			   struct pt_regs *regs)
{
	struct papi_counter *counter = papi_event_handler_data(event);

	if (counter->action == PAPI_ACTION_NONE)
		papi_page_software_count(counter, event);
	else
		take_action(counter, event, data, regs);
}
