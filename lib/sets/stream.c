// SPDX-License-Identifier: BSD-3-Clause
/* The life of a stream: its creation, its rings and sources, and its end. */
#include <search.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "stream.h"

#define DEFAULT_CAPACITY (1U << 20)
#define DEFAULT_CAPACITY_WITH_STACKS (4U << 20)

/* A sample's fixed fields, the markers in its call chain, and a report of losses in front of it. */
#define SAMPLE_OVERHEAD 256

/* The open streams. Guarded by the library lock. */
static PAPIX_stream_t *streams;

int papi_stream_check(const PAPIX_stream_t *stream)
{
	for (const PAPIX_stream_t *other = streams; other; other = other->next) {
		if (other == stream)
			return PAPI_OK;
	}
	return papi_fail(PAPI_EINVAL,
			 "the stream is not open; a shutdown or a fork closes all streams");
}

size_t papi_stream_sample_size(const PAPIX_stream_options_t *options)
{
	size_t nr_words = options->max_frames + (options->stack_size ? PAPIX_NR_REGISTERS : 0);

	return SAMPLE_OVERHEAD + nr_words * sizeof(uint64_t) + options->stack_size;
}

static void free_ring(struct stream_ring *ring, bool is_mapped, bool close_descriptor)
{
	if (is_mapped)
		munmap(ring->mapping, ring->mapping_size);
	if (close_descriptor)
		close(ring->fd);
	free(ring);
}

int papi_stream_add_ring(PAPIX_stream_t *stream, struct stream_ring *ring)
{
	/* Edge-triggered, because a ring can hang up for good while the others are still in use. */
	struct epoll_event wanted = { .events = EPOLLIN | EPOLLET };
	struct stream_ring **rings =
		reallocarray(stream->rings, stream->nr_rings + 1, sizeof(struct stream_ring *));
	int err;

	if (rings)
		stream->rings = rings;
	if (rings && !epoll_ctl(stream->epoll_fd, EPOLL_CTL_ADD, ring->fd, &wanted)) {
		ring->stream = stream;
		rings[stream->nr_rings++] = ring;
		return PAPI_OK;
	}
	err = rings ? papi_fail_errno("epoll_ctl") : papi_fail_nomem();
	free_ring(ring, true, true);
	return err;
}

void papi_stream_drop_rings(PAPIX_stream_t *stream, int first)
{
	while (stream->nr_rings > first)
		free_ring(stream->rings[--stream->nr_rings], true, true);
}

static int compare_ids(const void *left, const void *right)
{
	const struct stream_source *a = left, *b = right;

	return (a->id > b->id) - (a->id < b->id);
}

struct stream_source *papi_stream_add_source(PAPIX_stream_t *stream, size_t size, uint64_t id,
					     int set)
{
	struct stream_source *source = calloc(1, size);

	if (source) {
		*source = (struct stream_source){ .id = id, .set = set };
		if (tsearch(source, &stream->sources, compare_ids))
			return source;
	}
	free(source);
	papi_fail_nomem();
	return NULL;
}

void papi_stream_retire_source(PAPIX_stream_t *stream, struct stream_source *source)
{
	source->retired_at = PAPI_get_real_nsec();
	source->next_retired = stream->retired;
	stream->retired = source;
}

/* Free the retired sources of @set, and those that have retired before @time. */
static void free_retired(PAPIX_stream_t *stream, int set, long long time)
{
	for (struct stream_source **link = &stream->retired, *source; (source = *link);) {
		if (source->set != set && source->retired_at >= time) {
			link = &source->next_retired;
			continue;
		}
		*link = source->next_retired;
		tdelete(source, &stream->sources, compare_ids);
		free(source);
	}
}

void papi_stream_discard_retired(PAPIX_stream_t *stream, int set)
{
	if (stream)
		free_retired(stream, set, 0);
}

/*
 * The device's ring can look empty while an unfinished record hides others behind it. But none that
 * is hidden is older than a record that has been taken.
 */
void papi_stream_free_exhausted(PAPIX_stream_t *stream)
{
	free_retired(stream, PAPI_NULL, stream->latest_time);
}

struct stream_source *papi_stream_find_source(const PAPIX_stream_t *stream, uint64_t id)
{
	struct stream_source **found =
		tfind(&(struct stream_source){ .id = id }, &stream->sources, compare_ids);

	return found ? *found : NULL;
}

int papi_stream_create(PAPIX_stream_t **created, const PAPIX_stream_options_t *options)
{
	PAPIX_stream_t *stream = calloc(1, sizeof(*stream));

	if (!stream)
		return papi_fail_nomem();
	stream->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	if (stream->epoll_fd < 0) {
		int err = papi_fail_errno("epoll_create1");

		free(stream);
		return err;
	}
	stream->options = *options;
	stream->has_default_capacity = !options->capacity;
	if (stream->has_default_capacity)
		stream->options.capacity =
			options->stack_size ? DEFAULT_CAPACITY_WITH_STACKS : DEFAULT_CAPACITY;
	stream->next = streams;
	*created = streams = stream;
	return PAPI_OK;
}

static void free_stream(PAPIX_stream_t *stream, bool is_mapped, bool close_descriptors)
{
	PAPIX_stream_t **link = &streams;

	while (*link != stream)
		link = &(*link)->next;
	*link = stream->next;
	for (int i = 0; i < stream->nr_rings; i++)
		free_ring(stream->rings[i], is_mapped, close_descriptors);
	if (close_descriptors)
		close(stream->epoll_fd);
	tdestroy(stream->sources, free);
	free(stream->rings);
	free(stream);
}

void papi_stream_destroy(PAPIX_stream_t *stream)
{
	free_stream(stream, true, true);
}

void papi_streams_shutdown(void)
{
	while (streams)
		papi_stream_destroy(streams);
}

void papi_streams_forget(bool close_descriptors)
{
	while (streams)
		free_stream(streams, false, close_descriptors);
}
