// SPDX-License-Identifier: GPL-2.0-only
/*
 * The writers' side of the ring of records, and the wakeups and signals for its reader. A writer
 * reserves a record by advancing the head with a compare-and-swap, fills the record in, and then
 * stamps it. <linux/papi_maps.h> has the reader's side.
 */
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "ring.h"

static void ring_signal(struct papi_ring *ring)
{
	struct task_struct *task = ring->signalled;
	struct kernel_siginfo info;

	/* After an exec the program has no handler for the signal, which would kill it. */
	if (task->in_execve || papi_exec_id(task) != ring->exec_id)
		return;

	clear_siginfo(&info);
	info.si_signo = ring->signal;
	/* An exec discards pending signals with this code, and no others. */
	info.si_code = SI_TIMER;
	info.si_tid = -1;
	send_sig_info(ring->signal, &info, task);
}

/* An irq_work, because an NMI may neither wake a thread nor send a signal. */
static void ring_notify(struct irq_work *work)
{
	struct papi_ring *ring = container_of(work, struct papi_ring, notify);

	wake_up_all(&ring->readers);
	if (ring->signal)
		ring_signal(ring);
}

struct papi_ring *papi_ring_create(struct papi_quota *quota, const struct papi_ioc_ring *request,
				   struct task_struct *signalled)
{
	struct papi_ring *ring;
	int err;

	if (!is_power_of_2(request->nr_records) || request->nr_records > PAPI_MAX_RECORDS ||
	    request->wakeup_records > request->nr_records || !valid_signal(request->signal))
		return ERR_PTR(-EINVAL);

	ring = kzalloc(sizeof(*ring), GFP_KERNEL_ACCOUNT);
	if (!ring)
		return ERR_PTR(-ENOMEM);
	err = papi_buffer_alloc(&ring->buffer, quota,
				sizeof(*ring->header) +
					(u64)request->nr_records * sizeof(*ring->records));
	if (err) {
		kfree(ring);
		return ERR_PTR(err);
	}

	ring->header = ring->buffer.memory;
	ring->records = ring->buffer.memory + sizeof(*ring->header);
	ring->nr_records = request->nr_records;
	ring->wakeup_records = max(request->wakeup_records, 1U);
	ring->header->nr_records = ring->nr_records;
	ring->header->record_size = sizeof(*ring->records);
	ring->header->records_offset = sizeof(*ring->header);

	init_irq_work(&ring->notify, ring_notify);
	init_waitqueue_head(&ring->readers);
	if (request->signal) {
		ring->signal = request->signal;
		ring->signalled = signalled;
		ring->exec_id = papi_exec_id(signalled);
	}
	return ring;
}

void papi_ring_destroy(struct papi_ring *ring)
{
	if (!ring)
		return;
	irq_work_sync(&ring->notify);
	papi_buffer_free(&ring->buffer);
	kfree(ring);
}

/*
 * Returns the number of unread records, and stores the head in @head. If user space has written a
 * nonsensical tail, the ring looks full, which harms only that program.
 */
static u64 ring_fill(struct papi_ring *ring, s64 *head)
{
	u64 tail = READ_ONCE(ring->header->tail);

	/*
	 * Load the tail before the head, so that a correct tail is never ahead of the head that is
	 * loaded. Pairs with the reader's store-release of the tail.
	 */
	smp_rmb();
	*head = atomic64_read(&ring->head);
	return *head - tail;
}

bool papi_ring_append(struct papi_ring *ring, const struct papi_record *record)
{
	const size_t body = offsetofend(struct papi_record, stamp);
	struct papi_record *entry;
	s64 head;
	u64 fill;

	/*
	 * The successful cmpxchg is fully ordered, and pairs with the reader's store-release of the
	 * tail: the reader has finished with a record before the stores below overwrite it.
	 */
	do {
		fill = ring_fill(ring, &head);
		if (fill >= ring->nr_records)
			return false;
	} while (atomic64_cmpxchg(&ring->head, head, head + 1) != head);

	entry = &ring->records[head & (ring->nr_records - 1)];
	memcpy((void *)entry + body, (const void *)record + body, sizeof(*record) - body);
	/* Pairs with the reader's load-acquire of the stamp. */
	smp_wmb();
	WRITE_ONCE(entry->stamp, head + 1);

	if (ring->signal || fill + 1 >= ring->wakeup_records)
		irq_work_queue(&ring->notify);
	return true;
}

bool papi_ring_is_readable(struct papi_ring *ring)
{
	s64 head;

	return ring_fill(ring, &head) >= ring->wakeup_records;
}
