// SPDX-License-Identifier: GPL-2.0-only
/* Checking and making a set's connection to a stream. */
#include <linux/pid_namespace.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "arch.h"
#include "connection.h"
#include "set.h"
#include "side_band_hooks.h"

static int check_request(const struct papi_set *set, const struct papi_ioc_connect *request)
{
	if (!set->task || request->stack_size > PAPI_MAX_STACK_SIZE ||
	    request->stack_size % sizeof(u64) || request->max_frames > PAPI_MAX_FRAMES ||
	    !request->max_frames != !(request->flags & PAPI_CONNECT_FRAMES))
		return -EINVAL;
	if ((request->flags & PAPI_CONNECT_DATA_MAPPINGS) &&
	    !(request->flags & PAPI_CONNECT_SIDE_BAND))
		return -EINVAL;
	return request->stack_size && !PAPI_ARCH_NR_REGISTERS ? -EOPNOTSUPP : 0;
}

static u32 largest_sample(const struct papi_ioc_connect *request)
{
	u32 nr_words = request->max_frames + (request->stack_size ? PAPI_ARCH_NR_REGISTERS : 0);

	return sizeof(struct papi_stream_sample) + nr_words * sizeof(u64) + request->stack_size;
}

struct papi_connection *papi_connection_create(const struct papi_set *set,
					       const struct papi_set *holder,
					       const struct papi_ioc_connect *request)
{
	/* Pairs with the cmpxchg() in papi_set_add_stream(). */
	struct papi_stream *stream = smp_load_acquire(&holder->stream);
	struct papi_connection *connection;
	int err = check_request(set, request);

	if (err)
		return ERR_PTR(err);
	if (!stream)
		return ERR_PTR(-EBADF);
	/* Only the holder's user can map the stream. See struct papi_stream for the account. */
	if (!uid_eq(holder->cred->euid, set->cred->euid) || holder->quota != set->quota)
		return ERR_PTR(-EPERM);
	if (!papi_stream_can_hold(stream, largest_sample(request)))
		return ERR_PTR(-EINVAL);

	connection = kzalloc(sizeof(*connection), GFP_KERNEL_ACCOUNT);
	if (!connection)
		return ERR_PTR(-ENOMEM);
	err = papi_observer_init(&connection->observer, set->task, request->proof_fd,
				 request->stack_size ||
					 (request->flags & PAPI_CONNECT_USER_FRAMES));
	if (!err && (request->flags & PAPI_CONNECT_SIDE_BAND))
		err = papi_side_band_get();
	if (err) {
		papi_connection_destroy(connection);
		return ERR_PTR(err);
	}
	connection->stream = papi_stream_get(stream);
	connection->flags = request->flags;
	connection->stack_size = request->stack_size;
	connection->max_frames = request->max_frames;
	connection->tag = request->tag;
	return connection;
}

void papi_connection_destroy(struct papi_connection *connection)
{
	if (!connection)
		return;
	if (connection->flags & PAPI_CONNECT_SIDE_BAND)
		papi_side_band_put();
	papi_observer_exit(&connection->observer);
	papi_stream_put(connection->stream);
	kfree(connection);
}

u64 papi_connection_side_band_losses(struct papi_connection *connection)
{
	if (!(connection->flags & PAPI_CONNECT_SIDE_BAND))
		return 0;
	return atomic64_read(&connection->side_band_dropped) ?: !papi_side_band_works();
}

struct papi_stream_record papi_connection_record(const struct papi_set *set, u16 type,
						 u16 fixed_size, struct task_struct *task)
{
	struct pid_namespace *ns = ns_of_pid(set->creator);

	return (struct papi_stream_record){
		.type = type,
		.fixed_size = fixed_size,
		.time = ktime_get_mono_fast_ns(),
		.tag = set->connection->tag,
		.pid = task_tgid_nr_ns(task, ns),
		.tid = task_pid_nr_ns(task, ns),
		.cpu = smp_processor_id(),
	};
}
