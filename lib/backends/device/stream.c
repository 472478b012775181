// SPDX-License-Identifier: BSD-3-Clause
/*
 * Streams on the device back end: creating the module's stream, and connecting sets to it. The
 * module's stream belongs to an empty kernel set of its own, so that it outlasts the others.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "stream.h"

_Static_assert(PAPIX_STREAM_SIDE_BAND == PAPI_CONNECT_SIDE_BAND &&
		       PAPIX_STREAM_DATA_MAPPINGS == PAPI_CONNECT_DATA_MAPPINGS &&
		       PAPIX_STREAM_USER_FRAMES == PAPI_CONNECT_USER_FRAMES &&
		       PAPIX_STREAM_KERNEL_FRAMES == PAPI_CONNECT_KERNEL_FRAMES,
	       "a stream's flags are passed on as they are");

/* The id of the next source. The perf back end's ids, which are the kernel's, never get this high. */
static uint64_t next_tag = 1ULL << 63;

static struct stream_ring *find_ring(const PAPIX_stream_t *stream)
{
	for (int i = 0; i < stream->nr_rings; i++) {
		if (stream->rings[i]->ops == &papi_device_ring_ops)
			return stream->rings[i];
	}
	return NULL;
}

/* Give @ring's open file of the device its set and its stream, and map that. */
static int map_ring(struct device_ring *ring, const struct set_options *options)
{
	const PAPIX_stream_options_t *wanted = &options->stream->options;
	/* A from-exec set gets no counter page. */
	struct papi_ioc_create create = { sizeof(create), PAPI_SET_FROM_EXEC, .capacity = 1 };
	struct papi_ioc_stream request = { sizeof(request), .data_size = PAPI_MIN_STREAM_SIZE };
	struct stream_ring *base = &ring->ring;

	while (request.data_size < wanted->capacity ||
	       request.data_size < 4 * papi_stream_sample_size(wanted))
		request.data_size *= 2;
	request.wakeup_size = request.data_size / 4;
	if (ioctl(base->fd, PAPI_IOC_CREATE, &create))
		return papi_device_fail_target(options, PAPI_IOC_CREATE);
	if (ioctl(base->fd, PAPI_IOC_STREAM, &request))
		return errno == ENOTTY ?
			       papi_fail(
				       PAPI_ENOSUPP,
				       "the loaded papi module is too old for streams; update it") :
			       papi_device_fail_target(options, PAPI_IOC_STREAM);
	base->mapping_size = request.map_size;
	base->mapping = mmap(NULL, base->mapping_size, PROT_READ | PROT_WRITE, MAP_SHARED, base->fd,
			     PAPI_MAP_STREAM);
	if (base->mapping == MAP_FAILED)
		return papi_fail_errno("mapping " PAPI_DEVICE_PATH);
	ring->header = base->mapping;
	ring->data = (const char *)base->mapping + ring->header->data_offset;
	ring->size = ring->header->data_size;
	ring->key = ring->header->key;
	return PAPI_OK;
}

static int add_ring(const struct set_options *options)
{
	struct device_ring *ring = calloc(1, sizeof(*ring));
	int err;

	if (!ring)
		return papi_fail_nomem();
	ring->ring.ops = &papi_device_ring_ops;
	ring->ring.fd = papi_device_open_file();
	err = ring->ring.fd < 0 ? ring->ring.fd : map_ring(ring, options);
	if (!err)
		return papi_stream_add_ring(options->stream, &ring->ring);
	if (ring->ring.fd >= 0)
		close(ring->ring.fd);
	free(ring);
	return err;
}

static bool reads_memory(const PAPIX_stream_options_t *options)
{
	return options->stack_size || (options->flags & PAPIX_STREAM_USER_FRAMES);
}

/* @cause is the errno of opening @path, by which the module learns that ptrace would be allowed. */
static int fail_proof(const struct set_options *options, const char *path, int cause)
{
	errno = cause;
	if (cause != EACCES && cause != EPERM)
		return papi_fail_errno(path);
	if (!reads_memory(&options->stream->options))
		return papi_failf(
			PAPI_EPERM,
			"recording thread %d needs the permission to read %s, which this user lacks",
			options->tid, path);
	return papi_failf(
		PAPI_EPERM,
		"call stacks of thread %d need the permission to ptrace it, which this user lacks; kernel.yama.ptrace_scope or a security module may forbid it",
		options->tid);
}

static int connect_set(const struct device_counters *device, const struct stream_ring *ring)
{
	const struct set_options *options = &device->cpu.options;
	const PAPIX_stream_options_t *wanted = &options->stream->options;
	struct papi_ioc_connect request = {
		.size = sizeof(request),
		.flags = wanted->flags,
		.stream_fd = ring->fd,
		.tag = device->source->source.id,
		.stack_size = wanted->stack_size,
		.max_frames = wanted->max_frames,
	};
	int open_error, error;
	char path[32];

	/* A failure is not final, because the caller's own threads need no proof. */
	snprintf(path, sizeof(path), "/proc/%d/%s", options->tid,
		 reads_memory(wanted) ? "mem" : "auxv");
	request.proof_fd = open(path, O_RDONLY | O_CLOEXEC);
	open_error = errno;
	error = ioctl(device->fd, PAPI_IOC_CONNECT, &request) ? errno : 0;
	if (request.proof_fd >= 0)
		close(request.proof_fd);

	if (error == EBADF && request.proof_fd < 0)
		return fail_proof(options, path, open_error);
	if (error == EPERM && request.proof_fd >= 0)
		return papi_failf(
			PAPI_EPERM,
			"%s is not that of thread %d: the thread has just run another program, or /proc is of another pid namespace; or this process has changed its user",
			path, options->tid);
	if (error == EOPNOTSUPP)
		return papi_fail(
			PAPI_ENOSUPP,
			"the papi module cannot record mappings, forks and exits here: that needs kprobes, which must be switched on, and a kernel without PREEMPT_RT or link-time optimisation");
	errno = error;
	return error ? papi_device_fail_target(options, PAPI_IOC_CONNECT) : PAPI_OK;
}

int papi_device_join_stream(struct device_counters *device)
{
	const struct set_options *options = &device->cpu.options;
	PAPIX_stream_t *stream = options->stream;
	int nr_before = stream->nr_rings, err;
	struct stream_source *source = papi_stream_add_source(stream, sizeof(*device->source),
							      next_tag++, options->handle);

	if (!source)
		return PAPI_ENOMEM;
	device->source = container_of(source, struct device_source, source);
	device->source->device = device;
	err = find_ring(stream) ? PAPI_OK : add_ring(options);
	err = err ?: connect_set(device, find_ring(stream));
	if (err)
		papi_stream_drop_rings(stream, nr_before);
	return err;
}

void papi_device_leave_stream(struct device_counters *device)
{
	struct device_source *source = device->source;

	if (!source)
		return;
	source->device = NULL;
	source->nr_parts = device->nr_parts;
	memcpy(source->counter_of, device->counter_of, device->nr_parts);
	papi_stream_retire_source(device->cpu.options.stream, &source->source);
}
