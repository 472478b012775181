// SPDX-License-Identifier: BSD-3-Clause
/*
 * Reading the counters of the perf back end with read(), which works from any thread and also
 * detects lost counts. Everything here is async-signal-safe.
 */
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "backends/sampling_limit.h"
#include "base/error.h"
#include "stream.h"

/*
 * How long a CPU-wide event's time may stand still before the CPU is taken to be offline. Without a
 * stable TSC, even an online CPU's clock may advance only at each timer tick.
 */
#define STANDSTILL_US 50000

/*
 * The reply to read(), in the layout of PERF_FORMAT_GROUP. FORMAT_LOST is used only for events that
 * are read alone, so the number of lost records lands in members[1].count.
 */
struct group_reading {
	uint64_t nr_members, enabled, running;
	struct {
		uint64_t count, id;
	} members[PLAIN_CAPACITY];
};

/*
 * The functions here return a failure as the function that reports it, or NULL for success. That
 * lets a stop save the failure in perf->loss, without recording an error until the next read.
 */
typedef int failure_fn(void);

/*
 * Only a marker for an eviction. papi_perf_read() builds the error message, because naming the
 * holders needs the set's counters, which a failure_fn is not given.
 */
static int fail_evicted(void)
{
	return PAPI_ECLOST;
}

static int fail_throttled(void)
{
	return papi_cpu_fail_throttled(true);
}

static int fail_read(void)
{
	return papi_fail(PAPI_ESYS,
			 "reading the counters failed; has the program closed their descriptors?");
}

static int fail_reply(void)
{
	return papi_fail(
		PAPI_ESYS,
		"reading the counters gave a malformed reply; has the program closed their descriptors and reused the numbers, or does a sandbox intercept read()?");
}

static int fail_privileged_exec(void)
{
	return papi_fail(PAPI_ECLOST,
			 "the counted thread ran a privileged program, which ended its counters");
}

static long reply_size(const struct perf_part *leader)
{
	int nr_words = 2 + 2 * leader->nr_members +
		       !!(leader->attr.read_format & PERF_FORMAT_GROUP) +
		       !!(leader->attr.read_format & FORMAT_LOST);

	return nr_words * (long)sizeof(uint64_t);
}

/*
 * Without PERF_FORMAT_GROUP, the reply is count, enabled, running, id, and perhaps lost. Move those
 * words to where a group with one member has them.
 */
static void convert_to_group_layout(struct group_reading *reading, bool has_lost)
{
	if (has_lost)
		reading->members[1].count = reading->members[0].id;
	reading->members[0].id = reading->members[0].count;
	reading->members[0].count = reading->nr_members;
	reading->nr_members = 1;
}

/*
 * Read @leader's group, and check that the reply comes from the expected event, in case the program
 * has closed the descriptor and reused its number.
 */
static failure_fn *read_group(const struct perf_part *leader, struct group_reading *reading)
{
	/* syscall(), because libc's read() is a cancellation point. */
	long size = syscall(SYS_read, leader->fd, reading, sizeof(*reading));

	if (size < 0)
		return fail_read;
	if (size != reply_size(leader)) {
		if (papi_perf_id_of(leader->fd) != leader->id)
			return fail_reply;
		/* A pinned group that has been evicted reads as end of file. */
		if (!size && leader->attr.pinned)
			return fail_evicted;
		/* The kernel dissolves the groups of a CPU that goes offline. */
		return leader->cpu >= 0 && leader->nr_members > 1 ? papi_cpu_fail_offline :
								    fail_reply;
	}
	if (!(leader->attr.read_format & PERF_FORMAT_GROUP))
		convert_to_group_layout(reading, leader->attr.read_format & FORMAT_LOST);
	if (reading->nr_members != (uint64_t)leader->nr_members ||
	    reading->members[0].id != leader->id)
		return fail_reply;
	return NULL;
}

static struct part_reading only_member(const struct perf_part *part,
				       const struct group_reading *group)
{
	return (struct part_reading){
		.count = group->members[0].count,
		.running = group->running,
		.lost = part->attr.read_format & FORMAT_LOST ? group->members[1].count : 0,
	};
}

bool papi_perf_read_part(const struct perf_part *part, struct part_reading *reading)
{
	struct group_reading group;

	if (read_group(part, &group))
		return false;
	*reading = only_member(part, &group);
	return true;
}

long long papi_perf_time_enabled(const struct perf_part *leader)
{
	struct group_reading group;

	return read_group(leader, &group) ? -1 : (long long)group.enabled;
}

/* Throttling makes a sampling part's count too low. An IBS sampler's count is not used. */
static failure_fn *check_ring(const struct perf_part *part, const struct group_reading *group)
{
	const struct part_reading reading = only_member(part, group);
	struct ring_tally tally = papi_perf_tally_run(part, &reading);

	if (tally.malformed)
		return papi_perf_fail_malformed_ring;
	return tally.throttles && !part->is_ibs ? fail_throttled : NULL;
}

/*
 * For a running CPU-wide set: has the CPU gone offline? The only sign is that the events' enabled
 * time stands still. So read @leader until that time advances from @enabled, which it has just
 * given, or until STANDSTILL_US have passed.
 */
static failure_fn *check_online(const struct perf_part *leader, uint64_t enabled)
{
	struct group_reading reading;

	for (long long since = 0;; since = since ?: PAPI_get_real_usec()) {
		bool is_last = since && PAPI_get_real_usec() - since > STANDSTILL_US;
		failure_fn *failure = read_group(leader, &reading);

		if (failure || reading.enabled != enabled)
			return failure;
		if (is_last)
			return papi_cpu_fail_offline;
	}
}

/* Read the group of the part at @leader into @reading, and add it to @out unless that is NULL. */
static force_inline failure_fn *add_group(const struct perf_counters *perf, int leader,
					  struct group_reading *reading, long long *out,
					  const long long *base)
{
	const struct perf_part *part = &perf->parts[leader];
	failure_fn *failure = read_group(part, reading);

	/*
	 * What a ring shows is still there after a stop. Looking through it before the stop would
	 * add to the counts for each sample that waits.
	 */
	if (!failure && out && papi_perf_has_ring(part))
		failure = check_ring(part, reading);
	for (uint64_t member = 0; !failure && out && member < reading->nr_members; part++) {
		if (member && part->leader != leader)
			continue;
		if (reading->members[member].id != part->id)
			return fail_reply;
		if (part->counter != NO_COUNTER && !part->is_ibs)
			papi_cpu_add_reading(&perf->cpu.counters, out, base, part->counter,
					     reading->members[member].count, reading->enabled,
					     reading->running);
		member++;
	}
	return failure;
}

bool papi_perf_add_group(const struct perf_counters *perf, int leader, long long *out,
			 const long long *base)
{
	struct group_reading reading;

	return !add_group(perf, leader, &reading, out, base);
}

/* Read every group, and add the parts to @out. If @out is NULL, only check for lost counts. */
static failure_fn *read_groups(const struct perf_counters *perf, long long *out,
			       const long long *base)
{
	const struct perf_part *last = NULL;
	struct group_reading reading;

	for (int leader = 0; leader < perf->nr_parts; leader++) {
		failure_fn *failure;

		if (!perf->parts[leader].nr_members)
			continue;
		failure = add_group(perf, leader, &reading, out, base);
		if (failure)
			return failure;
		last = &perf->parts[leader];
	}
	if (!READ_ONCE(perf->on) || !last)
		return NULL;
	/* A group of several events has shown that its CPU is online, by not being dissolved. */
	if (perf->cpu.options.cpu >= 0)
		return last->nr_members > 1 ? NULL : check_online(last, reading.enabled);
	if (papi_perf_sentinel_saw_privileged_exec(&perf->sentinel) ||
	    (perf->cpu.options.stream && papi_perf_stream_saw_privileged_exec(perf)))
		return fail_privileged_exec;
	return NULL;
}

/* A thread that has escaped goes uncounted from then on, so the mark stays on all later counts. */
static void mark_escapes(struct counters *counters)
{
	const char *why = papi_perf_stream_why_inexact(papi_perf_of(counters));

	if (why)
		WRITE_ONCE(counters->why_inexact, why);
}

int papi_perf_read(struct counters *counters, long long *out, const long long *base)
{
	const struct perf_counters *perf = papi_perf_of(counters);
	failure_fn *failure;

	papi_cpu_begin_read(counters, out, base);
	failure = READ_ONCE(perf->loss) ?: read_groups(perf, out, base);
	for (int i = 0; unlikely(counters->staggered) && i < counters->nr_counters; i++)
		out[counters->nr_counters + i] -= READ_ONCE(perf->time_switching);
	if (unlikely(perf->cpu.options.stream))
		mark_escapes(counters);
	if (failure == fail_evicted)
		return papi_cpu_fail_evicted(counters);
	return failure ? failure() : PAPI_OK;
}

/*
 * A faster papi_perf_read() for the usual attached set: timed, and with one group, whose member i
 * is counter i and does not sample. It leaves anything unusual to papi_perf_read().
 */
int papi_perf_read_one_group(struct counters *counters, long long *out, const long long *base)
{
	const struct perf_counters *perf = papi_perf_of(counters);
	const struct perf_part *parts = perf->parts;
	long count = perf->nr_parts;
	struct group_reading reading;
	long size = syscall(SYS_read, parts->fd, &reading, sizeof(reading));

	if (unlikely(size != (char *)&reading.members[count] - (char *)&reading ||
		     reading.members[0].id != parts->id || READ_ONCE(perf->loss) ||
		     papi_perf_sentinel_saw_privileged_exec(&perf->sentinel)))
		return papi_perf_read(counters, out, base);
	for (long i = 0; i < count; i++) {
		out[i] = (long long)reading.members[i].count - base[i];
		out[count + i] = (long long)reading.enabled - base[count + i];
		out[2 * count + i] = (long long)reading.running - base[2 * count + i];
	}
	return PAPI_OK;
}

void papi_perf_latch_loss(struct perf_counters *perf)
{
	if (!READ_ONCE(perf->loss))
		WRITE_ONCE(perf->loss, read_groups(perf, NULL, NULL));
}
