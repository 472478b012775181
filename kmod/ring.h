/* SPDX-License-Identifier: GPL-2.0-only */
/* The mapped ring of records: written from NMIs on many CPUs, read by one thread. */
#ifndef PAPI_RING_H
#define PAPI_RING_H

#include <linux/irq_work.h>
#include <linux/papi_maps.h>
#include <linux/wait.h>

#include "buffer.h"

#define PAPI_MAX_RECORDS BIT(22)

/*
 * User space can write the whole buffer. So the module keeps its own copy of the ring's size and
 * head. It reads only the tail from the buffer, and does not trust that.
 */
struct papi_ring {
	struct papi_buffer buffer;
	struct papi_ring_header *header;
	struct papi_record *records;
	u32 nr_records;
	u32 wakeup_records;
	atomic64_t head; /* the number of records that writers have reserved */

	struct irq_work notify;
	wait_queue_head_t readers;
	int signal;
	struct task_struct *signalled; /* the set holds the reference */
	/*
	 * The thread's number of execs at the ring's creation. No signal is sent once that changes.
	 */
	u64 exec_id;
};

struct papi_ring *papi_ring_create(struct papi_quota *quota, const struct papi_ioc_ring *request,
				   struct task_struct *signalled);

/* No overflow handler may still be using the ring. Accepts NULL. */
void papi_ring_destroy(struct papi_ring *ring);

/* Call in any context. Returns false if the ring is full. */
bool papi_ring_append(struct papi_ring *ring, const struct papi_record *record);
bool papi_ring_is_readable(struct papi_ring *ring);

#endif
