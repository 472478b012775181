// SPDX-License-Identifier: BSD-3-Clause
/*
 * The perf back end: probing what this user may count, and creating, starting, stopping and closing
 * a set's counters. open.c adds the events, and read.c reads them.
 */
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/error.h"
#include "stream.h"
#include "backends/pmu.h"

int papi_perf_try_target(pid_t tid, int cpu, bool kernel_mode)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_TASK_CLOCK,
		.disabled = true,
		.exclude_kernel = !kernel_mode,
	};
	int fd = papi_perf_event_open(&attr, tid, cpu, -1);

	return fd < 0 ? -1 : close(fd);
}

static int perf_init(void)
{
	if (!papi_perf_try_target(0, -1, false))
		return PAPI_OK;
	if (errno == EACCES || errno == EPERM)
		return papi_perf_fail_denied("count", 2);
	return papi_fail_errno_as(PAPI_ECMP, "perf_event_open");
}

static int perf_get_capabilities(struct capabilities *capabilities)
{
	if (!papi_perf_try_target(0, -1, true))
		capabilities->domains |= PAPI_DOM_KERNEL | PAPI_DOM_SUPERVISOR;
	else if (papi_errno_is_transient(errno))
		return papi_fail_errno("perf_event_open");
	capabilities->domain_remedy =
		"it needs kernel.perf_event_paranoid at 1 or less, or the papi module and a grant";
	capabilities->cpu = !papi_perf_try_target(-1, sched_getcpu(), false);
	return capabilities->cpu ? PAPI_OK : papi_fail_if_transient(errno);
}

/*
 * A set that samples is read before its start and after its stop, so its readings include the time
 * that the switching took. If an event has several parts, some of them are enabled during that time
 * while the part that should count is not, which would look like a loss. Returns the leader that is
 * enabled throughout the switching by @command, or NULL if that time does not matter.
 */
static const struct perf_part *timer_of_switch(const struct perf_counters *perf,
					       unsigned long command)
{
	bool is_armed = false;
	int last = 0;

	for (int i = 0; perf->cpu.counters.staggered && i < perf->nr_parts; i++) {
		is_armed |= perf->parts[i].attr.sample_period != 0;
		last = perf->parts[i].leader == i ? i : last;
	}
	return is_armed ? &perf->parts[command == PERF_EVENT_IOC_ENABLE ? 0 : last] : NULL;
}

/* Send the enable or disable ioctl @command to each group's leader. Returns 0 on success. */
static int switch_groups(struct perf_counters *perf, unsigned long command)
{
	const struct perf_part *timer = timer_of_switch(perf, command);
	long long before, after;
	int failed = 0;

	/* The kernel enables such events at the exec, and they are never disabled. */
	if (perf->cpu.options.from_exec)
		return 0;
	before = timer ? papi_perf_time_enabled(timer) : -1;
	for (int i = 0; i < perf->nr_parts; i++) {
		if (perf->parts[i].leader == i)
			failed |= ioctl(perf->parts[i].fd, command, 0);
	}
	after = before >= 0 ? papi_perf_time_enabled(timer) : -1;
	if (after > before)
		__atomic_fetch_add(&perf->time_switching, after - before, __ATOMIC_RELAXED);
	return failed;
}

/* Another thread may be reading the set meanwhile, so each field is stored atomically. */
static void save_start_reading(struct perf_part *part)
{
	struct part_reading now;

	if (!papi_perf_read_part(part, &now))
		return;
	WRITE_ONCE(part->start_reading.count, now.count);
	WRITE_ONCE(part->start_reading.running, now.running);
	WRITE_ONCE(part->start_reading.lost, now.lost);
}

static int perf_start(struct counters *counters)
{
	struct perf_counters *perf = papi_perf_of(counters);
	int err = papi_perf_check_cpu_stayed_online(perf) ?: papi_perf_protect_uncore(perf);

	if (err)
		return err;
	for (int i = 0; i < perf->nr_parts; i++) {
		struct perf_part *part = &perf->parts[i];

		if (papi_perf_counts_for_ibs(perf, part))
			save_start_reading(part);
		if (!part->attr.sample_period)
			continue;
		if (papi_perf_has_ring(part))
			papi_perf_ring_start(part);
		save_start_reading(part);
		/* Setting the period restarts it, so the first overflow takes a full period. */
		if (!part->attr.freq)
			ioctl(part->fd, PERF_EVENT_IOC_PERIOD, &part->attr.sample_period);
	}
	WRITE_ONCE(perf->loss, NULL);
	WRITE_ONCE(perf->on, true);
	return switch_groups(perf, PERF_EVENT_IOC_ENABLE) ?
		       papi_fail_errno("starting the counters") :
		       PAPI_OK;
}

static void perf_switch_off(struct counters *counters)
{
	struct perf_counters *perf = papi_perf_of(counters);

	if (!perf->on)
		return;
	switch_groups(perf, PERF_EVENT_IOC_DISABLE);
	WRITE_ONCE(perf->on, false);
	papi_perf_end_protection(perf);
}

/* Some losses show only while the events are enabled. */
static void perf_stop(struct counters *counters)
{
	if (papi_perf_of(counters)->on)
		papi_perf_latch_loss(papi_perf_of(counters));
	perf_switch_off(counters);
}

static void perf_pause(struct counters *counters, bool paused)
{
	struct perf_counters *perf = papi_perf_of(counters);

	/* Enabling an event clears its error state, so record any eviction first. */
	if (!paused)
		papi_perf_latch_loss(perf);
	if (READ_ONCE(perf->on))
		switch_groups(perf, paused ? PERF_EVENT_IOC_DISABLE : PERF_EVENT_IOC_ENABLE);
}

static void perf_forget(struct counters *counters, bool close_descriptors)
{
	struct perf_counters *perf = papi_perf_of(counters);

	if (close_descriptors)
		papi_perf_end_protection(perf);
	for (int i = perf->nr_parts - 1; i >= 0 && close_descriptors; i--)
		papi_perf_close_event(perf->parts[i].fd, perf->parts[i].id);
	if (close_descriptors && perf->epoll_fd >= 0)
		close(perf->epoll_fd);
	if (close_descriptors && perf->rescheduler_fd >= 0)
		papi_perf_close_event(perf->rescheduler_fd, perf->rescheduler_id);
	papi_perf_sentinel_forget(&perf->sentinel, close_descriptors);
	free(perf->parts);
	free(perf);
}

static void perf_close(struct counters *counters)
{
	struct perf_counters *perf = papi_perf_of(counters);

	for (int i = 0; i < perf->nr_parts; i++)
		papi_perf_unmap(&perf->parts[i]);
	papi_perf_sentinel_unmap(&perf->sentinel);
	perf_forget(counters, true);
}

static void perf_truncate(struct counters *counters, int nr_counters)
{
	struct perf_counters *perf = papi_perf_of(counters);

	while (perf->nr_parts && perf->parts[perf->nr_parts - 1].counter >= nr_counters) {
		struct perf_part *last = &perf->parts[--perf->nr_parts];

		if (!last->nr_members)
			perf->parts[last->leader].nr_members--;
		papi_perf_unmap(last);
		papi_perf_close_event(last->fd, last->id);
	}
	counters->nr_counters = nr_counters;
}

static const struct counters_ops perf_ops = {
	.start = perf_start,
	.stop = perf_stop,
	.switch_off = perf_switch_off,
	.close = perf_close,
	.forget = perf_forget,
	.truncate = perf_truncate,
	.has_children = papi_perf_has_children,
	.fail_shared = papi_cpu_fail_shared,
	.take_sample = papi_perf_take_sample,
	.pause = perf_pause,
	.sample_fd = papi_perf_sample_fd,
	.sample_totals = papi_perf_sample_totals,
};

/* Report a bad thread or CPU now, so that the error is not blamed on the first event. */
static int check_target(const struct set_options *options)
{
	if ((!options->attached && options->cpu < 0) ||
	    !papi_perf_try_target(options->cpu < 0 ? options->tid : -1, options->cpu, false))
		return PAPI_OK;
	return papi_perf_fail_target(options);
}

static int perf_open(const struct set_options *options, const struct counter_spec *specs,
		     int nr_specs, struct cpu_counters **opened)
{
	bool has_side_band = options->stream && papi_cpu_has_trigger(specs, nr_specs) &&
			     (options->stream->options.flags & PAPIX_STREAM_SIDE_BAND);
	struct perf_counters *perf;
	int err = check_target(options);

	if (err)
		return err;
	perf = calloc(1, sizeof(*perf));
	if (!perf)
		return papi_fail_nomem();
	err = papi_perf_sentinel_open(&perf->sentinel, options, has_side_band);
	if (err) {
		free(perf);
		return err;
	}
	perf->epoll_fd = perf->rescheduler_fd = perf->protection_fd = -1;
	perf->cpu.options = *options;
	/* No fast reads on a hybrid CPU, where the other core types' parts are off the PMU. */
	perf->uses_pages = PAPIX_HAVE_RDPMC && papi_cpu_counts_only_owner(options) &&
			   !options->probe && !options->stream && papi_cpu_nr_core_pmus() < 2;
	perf->cpu.counters = (struct counters){
		.read_own = papi_perf_read,
		.read = papi_perf_read,
		.ops = &perf_ops,
		/*
		 * Only plain sets are pinned. If another thread's counters were, that thread's exit
		 * would erase the sign of an eviction. Their running times show any loss instead.
		 */
		.timed = !papi_cpu_is_plain(options) || papi_cpu_may_gain_core_type(),
		.parkable = papi_cpu_is_plain(options),
		.stand_still = !options->inherit && !options->from_exec,
		.may_send_sigio = true,
	};
	*opened = &perf->cpu;
	return PAPI_OK;
}

static int perf_nr_events(struct cpu_counters *counters, bool with_dummies)
{
	const struct perf_counters *perf = papi_perf_of(&counters->counters);

	if (!with_dummies)
		return perf->nr_parts;
	return perf->nr_parts + (perf->nr_parts && perf->sentinel.fd >= 0) +
	       (perf->rescheduler_fd >= 0) + papi_perf_holds_debug_store();
}

static bool perf_reads_fast(struct cpu_counters *counters)
{
	const struct perf_counters *perf = papi_perf_of(&counters->counters);

	return perf->uses_pages;
}

const struct backend papi_perf_backend = {
	.name = "perf",
	.init = perf_init,
	.shutdown = papi_perf_release_debug_store,
	.get_capabilities = perf_get_capabilities,
	.open = perf_open,
	.add = papi_perf_add,
	.nr_perf_events = perf_nr_events,
	.reads_fast = perf_reads_fast,
};
