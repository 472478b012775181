// SPDX-License-Identifier: BSD-3-Clause
/* Creating a stream's rings on the perf back end, and making sampling parts write to them. */
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "ring_size.h"
#include "stream.h"

static bool has_side_band_on(const struct perf_counters *perf, int cpu)
{
	for (int i = 0; i < perf->nr_parts; i++) {
		if (perf->parts[i].cpu == cpu && perf->parts[i].attr.task)
			return true;
	}
	return false;
}

void papi_perf_describe_stream(const struct perf_counters *perf, struct perf_part *part)
{
	const PAPIX_stream_options_t *options = &perf->cpu.options.stream->options;
	struct perf_event_attr *attr = &part->attr;

	attr->sample_type |= PERF_SAMPLE_IDENTIFIER;
	attr->sample_id_all = true;
	attr->wakeup_events = 0;
	/* With this field and a fixed period, a software event would sample every occurrence. */
	if (attr->freq)
		attr->sample_type |= PERF_SAMPLE_PERIOD;
	if (options->stack_size) {
		attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		attr->sample_regs_user = REGISTER_MASK;
		attr->sample_stack_user = options->stack_size;
	}

	attr->exclude_callchain_kernel =
		!(options->flags & PAPIX_STREAM_KERNEL_FRAMES) || !(part->domain & PAPI_DOM_KERNEL);
	/* IBS needs the first frame to mend its registers; see stream_record.c. */
	attr->exclude_callchain_user = !(options->flags & PAPIX_STREAM_USER_FRAMES) &&
				       !(part->is_ibs && options->stack_size);
	if (!attr->exclude_callchain_kernel || !attr->exclude_callchain_user) {
		attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
		attr->sample_max_stack = options->max_frames ?: 1;
	}

	if ((options->flags & PAPIX_STREAM_SIDE_BAND) && !has_side_band_on(perf, part->cpu)) {
		attr->task = attr->comm = attr->comm_exec = attr->mmap = attr->mmap2 = true;
		attr->mmap_data = !!(options->flags & PAPIX_STREAM_DATA_MAPPINGS);
	}
}

/* The stream's ring on @cpu, or on any CPU if that is -1; or NULL. */
static struct perf_ring *find_ring(const PAPIX_stream_t *stream, int cpu)
{
	for (int i = 0; i < stream->nr_rings; i++) {
		struct perf_ring *ring = container_of(stream->rings[i], struct perf_ring, ring);

		if (ring->ring.ops == &papi_perf_ring_ops && (cpu < 0 || ring->cpu == cpu))
			return ring;
	}
	return NULL;
}

/* Open the dummy event that owns @ring, and map the ring. */
static int map_ring(struct perf_ring *ring)
{
	struct perf_event_attr attr = papi_perf_dummy_attr();
	struct stream_ring *base = &ring->ring;
	int err;

	attr.disabled = attr.watermark = attr.use_clockid = true;
	attr.clockid = CLOCK_MONOTONIC;
	attr.wakeup_watermark = ring->size / 4;
	base->fd = papi_perf_event_open(&attr, 0, ring->cpu, -1);
	if (base->fd < 0)
		return papi_fail_errno("perf_event_open");
	base->mapping_size = getpagesize() + ring->size;
	base->mapping =
		mmap(NULL, base->mapping_size, PROT_READ | PROT_WRITE, MAP_SHARED, base->fd, 0);
	if (base->mapping != MAP_FAILED) {
		ring->page = base->mapping;
		ring->data = (const char *)base->mapping + getpagesize();
		return PAPI_OK;
	}
	err = papi_failf(
		PAPI_ENOMEM,
		"the stream's buffers cannot be mapped (%m); lower the capacity or the stack size, or raise ulimit -l");
	close(base->fd);
	return err;
}

static int add_ring(PAPIX_stream_t *stream, int cpu, size_t size)
{
	struct perf_ring *ring =
		malloc(sizeof(*ring) + (size < MAX_RECORD_SIZE ? size : MAX_RECORD_SIZE));
	int err;

	if (!ring)
		return papi_fail_nomem();
	*ring = (struct perf_ring){ .ring.ops = &papi_perf_ring_ops, .cpu = cpu, .size = size };
	err = map_ring(ring);
	if (!err)
		return papi_stream_add_ring(stream, &ring->ring);
	free(ring);
	return err;
}

static int add_rings(const struct set_options *options, const char *cpus, size_t capacity)
{
	PAPIX_stream_t *stream = options->stream;
	int nr_before = stream->nr_rings, err = PAPI_OK;
	struct ring_plan plan;

	papi_perf_plan_stream(&plan, capacity, papi_stream_sample_size(&stream->options),
			      options->tid, papi_cpu_list_count(cpus));
	for (int cpu = -1; !err && (cpu = papi_cpu_list_next(cpus, cpu)) >= 0;) {
		if (papi_perf_ring_size_on(&plan, cpu))
			err = add_ring(stream, cpu, papi_perf_ring_size_on(&plan, cpu));
	}
	if (err)
		papi_stream_drop_rings(stream, nr_before);
	return err;
}

/* How much memory the user may still lock shows only by trying. */
int papi_perf_prepare_stream(const struct set_options *options, const char *cpus)
{
	const PAPIX_stream_t *stream = options->stream;
	size_t capacity = stream->options.capacity;
	struct saved_error before;
	int err;

	if (find_ring(stream, -1))
		return PAPI_OK;
	papi_error_save(&before);
	while ((err = add_rings(options, cpus, capacity)) == PAPI_ENOMEM &&
	       stream->has_default_capacity && capacity > (size_t)getpagesize()) {
		papi_error_restore(&before);
		capacity /= 2;
	}
	return err;
}

int papi_perf_join_stream(const struct perf_counters *perf, struct perf_part *part)
{
	const struct set_options *options = &perf->cpu.options;
	struct perf_ring *ring = find_ring(options->stream, part->cpu);
	struct stream_source *source;

	if (!ring)
		return PAPI_OK;
	if (ioctl(part->fd, PERF_EVENT_IOC_SET_OUTPUT, ring->ring.fd))
		return papi_fail_errno("connecting an event to the stream");
	source = papi_stream_add_source(options->stream, sizeof(*part->source), part->id,
					options->handle);
	if (!source)
		return PAPI_ENOMEM;
	part->source = container_of(source, struct perf_source, source);
	part->source->ring = ring;
	part->source->sample_type = part->attr.sample_type;
	part->source->period = (long long)part->attr.sample_period;
	part->source->counter = part->counter;
	part->source->is_ibs = part->is_ibs;
	part->source->domain = part->domain;
	source->target = options->tid;
	/* The ring's earlier losses are not this part's, also in a read before the first start. */
	papi_perf_ring_start(part);
	return PAPI_OK;
}

void papi_perf_leave_stream(struct perf_part *part)
{
	if (part->source)
		papi_stream_retire_source(part->source->ring->ring.stream, &part->source->source);
	part->source = NULL;
}
