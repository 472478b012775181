// SPDX-License-Identifier: BSD-3-Clause
/*
 * Adding an event on the perf back end: choosing its perf_event_attr and its group, and opening and
 * mapping it.
 *
 * kmod/attr.c chooses the attributes for the device back end. A set must count the same on both, so
 * keep the two files in step: which modes and guests are excluded, the exception for scheduler
 * events, the shortest period of a clock, and which CPUs can sample precisely.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "base/error.h"
#include "ring_size.h"
#include "stream.h"
#include "system/system.h"

#define MIN_CLOCK_PERIOD_NS 10000

/* On arm64, an event can be read from user space only if it has this bit in config1. */
#if defined(__aarch64__)
#define CONFIG1_USER_READS 0x2
#else
#define CONFIG1_USER_READS 0
#endif

static bool is_software(const struct cpu_request *request, uint64_t config)
{
	return request->kind == KIND_SOFTWARE && request->part.config[0] == config;
}

/* Scheduler events happen only in kernel mode, so they would count 0 if that were excluded. */
static bool is_scheduler_event(const struct cpu_request *request)
{
	return is_software(request, PERF_COUNT_SW_CONTEXT_SWITCHES) ||
	       is_software(request, PERF_COUNT_SW_CPU_MIGRATIONS) ||
	       is_software(request, SW_CGROUP_SWITCHES);
}

/*
 * The kernel multiplexes whole groups, so a part of a multiplexed set is normally alone. Software
 * events never take turns, and in a CPU-wide set each group costs an interrupt of that CPU to read.
 * So those are grouped, up to the PLAIN_CAPACITY members for which the reply to a read() has room.
 */
static bool may_have_company(const struct perf_counters *perf, const struct cpu_request *request)
{
	const struct set_options *options = &perf->cpu.options;

	return request->group || !options->multiplex ||
	       (request->kind == KIND_SOFTWARE && options->cpu >= 0 &&
		perf->nr_parts < PLAIN_CAPACITY);
}

static void describe_counting(struct perf_event_attr *attr, const struct perf_counters *perf,
			      const struct cpu_request *request)
{
	const struct set_options *options = &perf->cpu.options;

	*attr = (struct perf_event_attr){
		.type = request->part.type,
		.config = request->part.config[0],
		.config1 = request->part.config[1],
		.config2 = request->part.config[2],
		.read_format = PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_ENABLED |
			       PERF_FORMAT_TOTAL_TIME_RUNNING,
		.inherit = options->inherit,
	};
	/*
	 * Reading an inherited group fails while a child's copy differs from it, as children.c
	 * brings about. A sampling part's reply must have only its own count. And a part that is
	 * alone in a multiplexed set is a quarter cheaper to read without the group format.
	 */
	if (!options->inherit && request->group != GROUP_OF_LOAD_LATENCY &&
	    request->group != GROUP_OF_IBS_COUNT && may_have_company(perf, request))
		attr->read_format |= PERF_FORMAT_GROUP;
	/* The kernel refuses a group whose events have different clocks. */
	if (request->trigger || request->group == GROUP_OF_LOAD_LATENCY) {
		attr->use_clockid = true;
		attr->clockid = CLOCK_MONOTONIC;
	}
	/* Uncore PMUs refuse any exclude_* bit. */
	if (request->kind == KIND_UNCORE)
		return;
	attr->exclude_user = !(request->domain & PAPI_DOM_USER);
	attr->exclude_kernel = !(request->domain & PAPI_DOM_KERNEL) && !is_scheduler_event(request);
	attr->exclude_hv = !(request->domain & PAPI_DOM_SUPERVISOR);
	attr->exclude_guest = request->kind == KIND_CORE;
	if (perf->uses_pages && request->kind == KIND_CORE)
		attr->config1 |= CONFIG1_USER_READS;
}

/* The sampling features that a kernel may have. Each level includes those before it. */
enum perf_age {
	PERF_OLD,
	PERF_REMOVES_ON_EXEC, /* remove_on_exec, since Linux 5.13 */
	PERF_COUNTS_LOST, /* PERF_FORMAT_LOST, since Linux 6.0 */
};

static void describe_sampling(struct perf_event_attr *attr, const struct trigger *trigger,
			      int precision, enum perf_age age)
{
	attr->sample_period = trigger->period;
	attr->freq = trigger->is_rate;
	attr->sample_type = SAMPLE_FIELDS | (precision ? PRECISE_SAMPLE_FIELDS : 0);
	attr->precise_ip = precision;
	attr->wakeup_events = trigger->wakeup;
	attr->read_format =
		(attr->read_format & ~FORMAT_LOST) | (age >= PERF_COUNTS_LOST ? FORMAT_LOST : 0);
#ifdef PERF_ATTR_SIZE_VER7
	/* An overflow signal after an exec would kill the new program, which has no handler. */
	attr->remove_on_exec = age >= PERF_REMOVES_ON_EXEC && trigger->kind != TRIGGER_SAMPLE;
#endif
}

/*
 * Parts of one PMU normally share a group, because a group is read with one system call and is
 * scheduled as a whole. These are grouped only if their requests ask for it:
 * - inherited parts, and most parts of a multiplexed set, which lack PERF_FORMAT_GROUP;
 * - sampling parts, whose clock and read format differ from the others';
 * - uncore parts, which may belong to different PMUs.
 */
static bool belong_together(const struct perf_part *a, const struct perf_part *b)
{
	if (a->group != b->group || a->kind != b->kind || a->core_pmu != b->core_pmu ||
	    a->cpu != b->cpu)
		return false;
	return a->group ||
	       ((a->attr.read_format & b->attr.read_format & PERF_FORMAT_GROUP) &&
		a->kind != KIND_UNCORE && !a->attr.sample_period && !b->attr.sample_period);
}

/* The index of the part whose group @part joins, or nr_parts if @part is to lead a group. */
static int find_leader(const struct perf_counters *perf, const struct perf_part *part)
{
	int i = 0;

	while (i < perf->nr_parts && !belong_together(&perf->parts[i], part))
		i++;
	return i;
}

/* Open @part, in a group of its own if @alone. Returns the descriptor, or -1 with errno set. */
static int open_part(const struct perf_counters *perf, struct perf_part *part, bool alone)
{
	const struct set_options *options = &perf->cpu.options;
	bool leads;

	part->leader = alone ? perf->nr_parts : find_leader(perf, part);
	leads = part->leader == perf->nr_parts;
	part->attr.disabled = leads;
	part->attr.pinned = leads && papi_perf_is_pinned(options);
	part->attr.enable_on_exec = leads && options->from_exec;
	part->fd = papi_perf_event_open(&part->attr, options->cpu < 0 ? options->tid : -1,
					part->cpu, leads ? -1 : perf->parts[part->leader].fd);
	return part->fd;
}

/*
 * Open a part with the best attributes that the kernel accepts. For each precision, from the one
 * wanted downwards, try with the newest features first. Returns as open_part() does.
 */
static int open_sampling_part(const struct perf_counters *perf, struct perf_part *part,
			      struct cpu_request *request)
{
	const struct trigger *trigger = request->trigger;
	int lowest = trigger->precision_required || part->is_ibs ? request->precision : 0;
	int precision =
		HAVE_PRECISE_SAMPLING && request->kind == KIND_CORE ? request->precision : 0;

	errno = EOPNOTSUPP;
	for (; precision >= lowest; precision--) {
		for (int age = PERF_COUNTS_LOST; age >= PERF_OLD; age--) {
			describe_sampling(&part->attr, trigger, precision, age);
			if (part->is_ibs)
				papi_perf_describe_ibs(&part->attr);
			if (perf->cpu.options.stream)
				papi_perf_describe_stream(perf, part);
			if (open_part(perf, part, false) >= 0) {
				request->precision = precision;
				return part->fd;
			}
			/*
			 * Out of memory or descriptors. A retry might succeed, but would lose
			 * features or precision that the kernel does support.
			 */
			if (papi_errno_is_transient(errno))
				return -1;
		}
	}
	return -1;
}

static int fail_open(struct perf_counters *perf, struct perf_part *part,
		     const struct cpu_request *request)
{
	const struct set_options *options = &perf->cpu.options;
	int cause = errno;

	if ((cause == EACCES || cause == EPERM) && options->cpu < 0 && !part->attr.exclude_kernel)
		return papi_perf_fail_denied(
			is_scheduler_event(request) ?
				"count this event, which happens in the kernel" :
				"count in kernel mode",
			1);
	if (cause == EACCES || cause == EPERM || cause == ESRCH || papi_errno_is_transient(cause))
		return papi_perf_fail_target(options);
	if (request->trigger && request->trigger->precision_required && request->precision)
		return papi_cpu_fail_precision(request);
	/*
	 * The kernel gives the same errno for an invalid event and for a group that is too large.
	 * If the event can be opened alone, the group was the cause.
	 */
	if (part->leader != perf->nr_parts) {
		if (open_part(perf, part, true) >= 0) {
			close(part->fd);
			return papi_cpu_fail_no_room(&perf->cpu, request);
		}
		if (papi_errno_is_transient(errno))
			return papi_perf_fail_target(options);
	}
	return papi_cpu_fail_uncountable(request);
}

size_t papi_perf_mapping_size(const struct perf_part *part)
{
	return sysconf(_SC_PAGESIZE) + part->ring_size;
}

static bool map_part(struct perf_part *part)
{
	void *page =
		mmap(NULL, papi_perf_mapping_size(part),
		     part->ring_size ? PROT_READ | PROT_WRITE : PROT_READ, MAP_SHARED, part->fd, 0);

	part->page = page == MAP_FAILED ? NULL : page;
	return part->page;
}

void papi_perf_unmap(struct perf_part *part)
{
	if (part->page)
		munmap(part->page, papi_perf_mapping_size(part));
	part->page = NULL;
	papi_perf_leave_stream(part);
}

/*
 * Map a sampling part's ring. Unless the program polls for samples, also have each overflow send
 * OVERFLOW_SIGNAL to the counted thread.
 */
static int attach_ring(const struct perf_counters *perf, struct perf_part *part,
		       const struct trigger *trigger)
{
	const struct f_owner_ex owner = { F_OWNER_TID, perf->cpu.options.tid };

	if (perf->cpu.options.stream)
		return papi_perf_join_stream(perf, part);
	if (part->ring_size && !map_part(part))
		return papi_failf(
			PAPI_ENOMEM,
			"the buffer for the samples cannot be mapped (%m); lower the capacity, or raise ulimit -l");
	if (trigger->kind == TRIGGER_SAMPLE)
		return PAPI_OK;
	if (fcntl(part->fd, F_SETOWN_EX, &owner) || fcntl(part->fd, F_SETSIG, OVERFLOW_SIGNAL) ||
	    fcntl(part->fd, F_SETFL, O_ASYNC))
		return papi_fail_errno("asking for overflow signals");
	return PAPI_OK;
}

/* Map a part that does not sample, if page.c can read it. Else the part is read by read(). */
static void map_for_reading(struct perf_counters *perf, struct perf_part *part,
			    const struct cpu_request *request)
{
	bool timed = perf->cpu.counters.timed;

	if (request->kind == KIND_CORE)
		perf->uses_pages = map_part(part) && part->page->cap_user_rdpmc &&
				   (!timed || papi_perf_page_tells_time(part->page));
	else if (!timed && is_software(request, PERF_COUNT_SW_TASK_CLOCK) && map_part(part) &&
		 !papi_perf_page_tells_time(part->page))
		papi_perf_unmap(part);
}

/*
 * A CPU that goes offline loses its events for good, unless their driver moves them. The kernel lets a
 * lost event be enabled, and it then looks like one that waits for a counter. Linux 6.12 even lets it
 * get a sibling, which then uses freed memory if the lost event is closed first.
 * A CPU that is still offline passes this check, because opens then fail and reads show the loss.
 */
int papi_perf_check_cpu_stayed_online(struct perf_counters *perf)
{
	uint64_t stamp;

	if (perf->cpu.options.cpu < 0)
		return PAPI_OK;
	stamp = papi_cpu_online_stamp(perf->cpu.options.cpu);
	if (!perf->nr_parts)
		perf->online_stamp = stamp;
	return stamp && stamp != perf->online_stamp ? papi_cpu_fail_offline() : PAPI_OK;
}

/* Append one part, which counts on @cpu, or on any CPU if that is -1. */
static int add_on(struct perf_counters *perf, struct cpu_request *request, int cpu,
		  size_t ring_size, bool is_ibs)
{
	struct perf_part *part = reallocarray(perf->parts, perf->nr_parts + 1, sizeof(*part));

	if (!part)
		return papi_fail_nomem();
	perf->parts = part;
	part += perf->nr_parts;
	*part = (struct perf_part){
		.counter = request->counter,
		.group = request->group,
		.leader = perf->nr_parts,
		.cpu = cpu,
		.kind = request->kind,
		.core_pmu = request->part.core_pmu,
		.is_ibs = is_ibs,
		.domain = request->domain,
		.ring_size = ring_size,
	};
	describe_counting(&part->attr, perf, request);
	if ((request->trigger ? open_sampling_part(perf, part, request) :
				open_part(perf, part, false)) < 0)
		return fail_open(perf, part, request);
	part->id = papi_perf_id_of(part->fd);
	perf->nr_parts++;
	if (request->kind == KIND_CORE &&
	    (!perf->cpu.options.multiplex || part != &perf->parts[part->leader])) {
		int err = papi_perf_check_fit(perf, request);

		if (err) {
			close(perf->parts[--perf->nr_parts].fd);
			return err;
		}
	}
	(part->attr.read_format & PERF_FORMAT_GROUP ? &perf->parts[part->leader] : part)
		->nr_members++;

	if (request->trigger)
		return attach_ring(perf, part, request->trigger);
	if (perf->uses_pages)
		map_for_reading(perf, part, request);
	return PAPI_OK;
}

/*
 * Add a part for each online CPU. Sampling an inherited event needs that, because the kernel maps
 * such an event's ring only if the event is bound to one CPU. A stream needs that too, because only
 * such events can share a ring.
 */
static int add_on_each_cpu(struct perf_counters *perf, struct cpu_request *request, bool is_ibs)
{
	const struct set_options *options = &perf->cpu.options;
	/* A companion has no trigger, and needs no ring. */
	bool has_own_rings = request->trigger && !options->stream;
	struct ring_plan plan;
	char cpus[4096];
	int err = PAPI_OK;

	if (papi_read_text(cpus, sizeof(cpus), "/sys/devices/system/cpu/online") < 0)
		return papi_fail_errno("/sys/devices/system/cpu/online");
	if (has_own_rings)
		papi_perf_plan_rings(&plan, request->trigger, options->tid,
				     papi_cpu_list_count(cpus));
	else if (request->trigger)
		err = papi_perf_prepare_stream(options, cpus);
	for (int cpu = -1; !err && (cpu = papi_cpu_list_next(cpus, cpu)) >= 0;) {
		if (papi_cpu_counts_on(request, cpu))
			err = add_on(perf, request, cpu,
				     has_own_rings ? papi_perf_ring_size_on(&plan, cpu) : 0,
				     is_ibs);
	}
	return err;
}

/* Add the part that counts for an IBS sampler. */
static int add_counting_part(struct perf_counters *perf, const struct cpu_request *request)
{
	struct cpu_request counting = *request;

	counting.trigger = NULL;
	/* The parts of this group are read one by one, as ibs.c needs. */
	counting.group = GROUP_OF_IBS_COUNT;
	perf->uses_pages = false;
	return add_on(perf, &counting, perf->cpu.options.cpu, 0, false);
}

int papi_perf_add(struct cpu_counters *counters, struct cpu_request *request)
{
	struct perf_counters *perf = papi_perf_of(&counters->counters);
	const struct trigger *trigger = request->trigger;
	bool uses_ibs;
	int err;

	if (!counters->options.multiplex && counters->counters.nr_counters > PLAIN_CAPACITY)
		return papi_cpu_fail_full();
	if (counters->options.background && counters->options.cpu >= 0 &&
	    request->kind != KIND_SOFTWARE)
		return papi_cpu_fail_no_background();
	/* The kernel would silently raise a clock's period to its minimum. */
	if (trigger && !trigger->is_rate && trigger->period < MIN_CLOCK_PERIOD_NS &&
	    papi_cpu_is_clock(request))
		return papi_failf(PAPI_EINVAL, "the threshold for a clock must be at least %d",
				  MIN_CLOCK_PERIOD_NS);
	perf->uses_pages &= !counters->has_companions;
	if (counters->options.probe && request->kind == KIND_CORE)
		papi_perf_hold_debug_store();
	err = papi_perf_check_cpu_stayed_online(perf) ?:
		      papi_perf_choose_ibs(perf, request, &uses_ibs);
	if (!err && uses_ibs)
		err = add_counting_part(perf, request);
	if (err)
		return err;

	if ((trigger || request->group == GROUP_OF_LOAD_LATENCY) &&
	    (counters->options.inherit || counters->options.stream))
		err = add_on_each_cpu(perf, request, uses_ibs);
	else
		err = add_on(perf, request, counters->options.cpu,
			     trigger ? papi_perf_ring_size(trigger->capacity) : 0, uses_ibs);
	papi_perf_choose_reader(perf);
	return err ?: papi_perf_displace_monitor(perf, request);
}
