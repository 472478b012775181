// SPDX-License-Identifier: GPL-2.0-only
/* Writing a sample to a stream, with its call chains, the user's registers and the user's stack. */
#include <linux/sched/task_stack.h>

#include "arch.h"
#include "connection.h"
#include "counter.h"
#include "set.h"
#include "stream_sample.h"

/* A sample before it has its place in the stream. The sizes of its arrays are in @sample. */
struct draft {
	struct papi_stream_sample sample;
	struct pt_regs *user_regs;
	const u64 *kernel_frames, *user_frames;
};

static void copy_decoded(struct papi_stream_sample *sample, const struct papi_record *decoded,
			 bool shows_user)
{
	if (shows_user) {
		sample->record.flags |= decoded->flags;
		sample->address = decoded->address;
		sample->data_address = decoded->data_address;
		sample->latency = decoded->latency;
		sample->data_source = decoded->data_source;
	} else if (decoded->flags & PAPI_RECORD_KERNEL) {
		sample->record.flags |= PAPI_RECORD_KERNEL;
		sample->address = decoded->address;
	}
}

static void find_frames(struct draft *draft, const struct papi_counter *counter, bool shows_user,
			const struct perf_callchain_entry *chain)
{
	struct papi_stream_sample *sample = &draft->sample;
	struct papi_frames kernel, user;

	papi_callchain_split(chain, &kernel, &user);
	/* The attributes exclude what may not be seen, but a driver can supply a chain of its own. */
	if (counter->rights & PAPI_RIGHT_KERNEL) {
		draft->kernel_frames = kernel.addresses;
		sample->nr_kernel_frames = kernel.count;
	}
	if (shows_user && (counter->set->connection->flags & PAPI_CONNECT_USER_FRAMES)) {
		draft->user_frames = user.addresses;
		sample->nr_user_frames = user.count;
	}
	if (sample->nr_kernel_frames + sample->nr_user_frames >=
	    counter->set->connection->max_frames)
		sample->record.flags |= PAPI_RECORD_FRAMES_CUT;
}

struct pt_regs *papi_check_user_regs(struct pt_regs *user, struct pt_regs *regs)
{
	unsigned long sp = kernel_stack_pointer(regs);

	/* A thread can put any value in its stack pointer, and must learn nothing from the result. */
	if (user_stack_pointer(user) >= TASK_SIZE_MAX)
		return NULL;
	if (user_stack_pointer(regs) == user_stack_pointer(user))
		return user;
	/* Unless the thread is well inside the kernel, they are those of an earlier entry. */
	if (user_mode(regs) || sp < TASK_SIZE_MAX || papi_arch_is_entry_stack(sp))
		return NULL;
	/* An NMI has come while they were being saved, when kernel addresses can be among them. */
	return sp > (unsigned long)user && sp <= (unsigned long)(user + 1) ? NULL : user;
}

/*
 * How much of the stack can be copied, up to @limit bytes. Looking first spares the stream the room
 * that a shallow stack would leave unused.
 */
static u32 readable_size(unsigned long sp, u32 limit)
{
	/* The main thread's stack has only the arguments and the environment above this. */
	unsigned long top = READ_ONCE(current->mm->start_stack) + sizeof(u64), end, address;
	u8 byte;

	if (sp >= TASK_SIZE_MAX)
		return 0;
	end = sp + min_t(unsigned long, limit, TASK_SIZE_MAX - sp);
	if (sp < top && top < end)
		end = top;
	for (address = sp; address < end; address = (address & PAGE_MASK) + PAGE_SIZE) {
		if (papi_arch_copy_from_user(&byte, address, sizeof(byte)))
			return address - sp;
	}
	return end - sp;
}

/* An interrupt that comes between the accesses can only make the budget a little inexact. */
static DEFINE_PER_CPU(struct papi_copy_budget, copy_budget);

static void find_stack(struct draft *draft, u32 limit, struct pt_regs *regs)
{
	struct papi_stream_sample *sample = &draft->sample;
	struct pt_regs *user = papi_check_user_regs(task_pt_regs(current), regs);

	if (!user)
		return;
	draft->user_regs = user;
	sample->nr_registers = PAPI_ARCH_NR_REGISTERS;
	sample->stack_size = readable_size(user_stack_pointer(user), limit);
	if (irqs_disabled() && !papi_copy_budget_take(this_cpu_ptr(&copy_budget),
						      sample->record.time, sample->stack_size))
		sample->stack_size = limit = 0;
	if (sample->stack_size == limit)
		sample->record.flags |= PAPI_RECORD_STACK_CUT;
	if (papi_arch_is_32bit(user))
		sample->record.flags |= PAPI_RECORD_32BIT;
}

static u64 *put_frames(u64 *to, const u64 *frames, u32 count)
{
	if (count)
		memcpy(to, frames, count * sizeof(*frames));
	return to + count;
}

static bool write_draft(struct papi_stream *stream, struct draft *draft)
{
	struct papi_stream_sample *sample = &draft->sample;
	u32 nr_words = sample->nr_registers + sample->nr_kernel_frames + sample->nr_user_frames;
	u64 *rest = papi_stream_reserve(stream, &sample->record,
					nr_words * sizeof(u64) + sample->stack_size);

	if (!rest)
		return false;
	if (draft->user_regs)
		papi_arch_save_registers(rest, draft->user_regs);
	rest = put_frames(rest + sample->nr_registers, draft->kernel_frames,
			  sample->nr_kernel_frames);
	rest = put_frames(rest, draft->user_frames, sample->nr_user_frames);
	/* Another thread may have unmapped a page meanwhile. */
	if (sample->stack_size)
		sample->stack_size -= papi_arch_copy_from_user(
			rest, user_stack_pointer(draft->user_regs), sample->stack_size);
	papi_stream_commit(stream, &sample->record);
	return true;
}

static struct papi_stream_sample empty_sample(const struct papi_counter *counter, u16 type)
{
	/* The current thread and not the event's target, since a parent and a child may swap events. */
	return (struct papi_stream_sample){
		.record = papi_connection_record(counter->set, type,
						 sizeof(struct papi_stream_sample), current),
		.counter = READ_ONCE(counter->index),
	};
}

bool papi_stream_write_sample(const struct papi_counter *counter, const struct papi_record *decoded,
			      struct perf_event *event, struct perf_sample_data *data,
			      struct pt_regs *regs)
{
	const struct papi_connection *connection = counter->set->connection;
	struct draft draft = { .sample = empty_sample(counter, PAPI_STREAM_SAMPLE) };
	/* In the middle of an exec, the registers, memory and credentials are of two programs. */
	bool shows_user = current->mm && !current->in_execve;

	if (shows_user && !papi_observer_may_see_current(&connection->observer)) {
		draft.sample.record.flags = PAPI_RECORD_WITHHELD;
		shows_user = false;
	}
	draft.sample.period = papi_sample_period(event, data);
	copy_decoded(&draft.sample, decoded, shows_user);
	if (connection->max_frames)
		find_frames(&draft, counter, shows_user,
			    papi_sample_callchain(papi_pmu_default_handler(), event, data, regs));
	if (PAPI_ARCH_NR_REGISTERS && connection->stack_size && shows_user)
		find_stack(&draft, connection->stack_size, regs);
	return write_draft(connection->stream, &draft);
}

void papi_stream_write_throttle(const struct papi_counter *counter)
{
	struct draft draft = { .sample = empty_sample(counter, PAPI_STREAM_THROTTLE) };

	write_draft(counter->set->connection->stream, &draft);
}
