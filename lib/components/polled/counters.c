// SPDX-License-Identifier: BSD-3-Clause
/*
 * The counters of an event set of a polled component. Their sources count all the time, so start
 * and stop do nothing. A counter that has lost counts stays failed: when PAPI_start() gets
 * PAPI_ECLOST, it opens new counters.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "events/native.h"
#include "polled.h"
#include "base/clock.h"

#define SMALL_FILE_SIZE 256
/* Larger snapshots use mmap(), because a signal handler may be running on a small stack. */
#define MAX_STACK_SNAPSHOT 4096

/* A file, socket or vendor call that provides the values of one or more counters. */
struct source {
	const struct polled_event *first_event;
	int fd;
	bool writable;
	long long cookie; /* from the component's open(), for its take_snapshot() */
};

/*
 * @count, @seen_ns and @loss are shared by all reading threads. @count and @seen_ns only increase.
 */
struct counter {
	const struct polled_event *event;
	struct source *source;
	long long count; /* the highest count read so far, with wraparounds added back */
	long long seen_ns; /* time of the latest read, if the event has a wrap_ns */
	const char *loss; /* the error message if counts were lost, or NULL */
	bool is_term, is_optional; /* see polled_require_number() */
};

struct polled_counters {
	struct counters counters;
	const struct polled_component *polled;
	pid_t target; /* 0 unless the set is attached */
	int nr_sources;
	struct source sources[MAX_COUNTERS];
	struct counter each[MAX_COUNTERS];
	bool is_level[MAX_COUNTERS];
};

static struct polled_counters *polled_of(struct counters *counters)
{
	return container_of(counters, struct polled_counters, counters);
}

/*
 * Read the whole file with one system call. The kernel regenerates the contents whenever another
 * thread reads the descriptor, so two calls could return pieces of different versions.
 */
int papi_polled_read_file(struct snapshot *snapshot, size_t size, long long cookie maybe_unused)
{
	long length = papi_read_at(snapshot->fd, snapshot->data, size, 0);

	if (length < 0)
		return papi_fail_gone();
	snapshot->length = length;
	return PAPI_OK;
}

static int parse(const struct polled_event *event, const struct snapshot *snapshot,
		 long long *value)
{
	int err = event->parse ? event->parse(event, snapshot, value) :
				 papi_parse_lone_number(snapshot, value);

	if (!err && event->kind != POLLED_LEVEL && *value < 0)
		return papi_fail_garbled();
	return err;
}

/* A failure of an optional counter gives NO_NUMBER, and is no failure of the whole read. */
static int spare_others(const struct counter *counter, int err, long long *value)
{
	if (!err || !counter->is_optional)
		return err;
	*value = NO_NUMBER;
	return PAPI_OK;
}

static int parse_all(const struct polled_counters *set, const struct source *source, char *buffer,
		     size_t size, long long *values)
{
	struct snapshot snapshot = { .fd = source->fd, .data = buffer, .is_attached = set->target };
	int failure = (set->polled->take_snapshot ?: papi_polled_read_file)(&snapshot, size - 1,
									    source->cookie);
	int err = PAPI_OK;

	buffer[snapshot.length] = '\0';
	for (int i = 0; i < set->counters.nr_counters && !err; i++) {
		const struct counter *counter = &set->each[i];

		if (counter->source == source)
			err = spare_others(counter,
					   failure ?: parse(counter->event, &snapshot, &values[i]),
					   &values[i]);
	}
	return err;
}

/*
 * Cancellation is disabled because a vendor's library may contain cancellation points, and a thread
 * that is cancelled there would never drop its reference to the event set.
 */
static int get_all(const struct polled_counters *set, const struct source *source,
		   long long *values)
{
	int cancel_state, err = PAPI_OK;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	for (int i = 0; i < set->counters.nr_counters && !err; i++) {
		const struct counter *counter = &set->each[i];

		if (counter->source == source)
			err = spare_others(counter, set->polled->get(counter->event, &values[i]),
					   &values[i]);
	}
	pthread_setcancelstate(cancel_state, NULL);
	return err;
}

static int put(const struct polled_counters *set, const struct counter *counter, long long value)
{
	int cancel_state, err;

	if (!set->polled->set)
		return papi_write_number(counter->source->fd, value);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	err = set->polled->set(counter->event, value);
	pthread_setcancelstate(cancel_state, NULL);
	return err;
}

/* Store the raw value of each counter that uses @source in @values, at the counter's index. */
static int fetch(const struct polled_counters *set, const struct source *source, long long *values)
{
	size_t size = source->first_event->snapshot_size ?: SMALL_FILE_SIZE;
	char *mapping;
	int err;

	if (set->polled->get)
		return get_all(set, source, values);
	if (size <= MAX_STACK_SNAPSHOT) {
		char buffer[size] __attribute__((aligned(8)));

		return parse_all(set, source, buffer, size, values);
	}
	mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (mapping == MAP_FAILED)
		return papi_fail(PAPI_ENOMEM, "there is no memory to read the event's file into");
	err = parse_all(set, source, mapping, size, values);
	munmap(mapping, size);
	return err;
}

/* An atomic maximum. For @count, the release pairs with the acquire load in polled_read(). */
static void raise_to(long long *shared, long long value)
{
	long long old = READ_ONCE(*shared);

	while (old < value && !__atomic_compare_exchange_n(shared, &old, value, true,
							   __ATOMIC_RELEASE, __ATOMIC_RELAXED))
		;
}

static bool may_have_missed_wrap(struct counter *counter)
{
	long long seen_ns = READ_ONCE(counter->seen_ns);
	long long now_ns = papi_clock_nsec(CLOCK_MONOTONIC);

	raise_to(&counter->seen_ns, now_ns);
	return seen_ns && now_ns - seen_ns > counter->event->wrap_ns;
}

static int check_not_saturated(const struct polled_event *event, long long value)
{
	if (!event->ceiling || value != event->ceiling)
		return PAPI_OK;
	return papi_fail(
		PAPI_ECLOST,
		"the port's counter is stuck at its maximum; an administrator can reset it with perfquery -R");
}

/*
 * Convert the raw *@value to a count that never decreases, by adding back wraparounds. @before is
 * the counter's @count from before the raw value was fetched.
 */
static int advance(struct counter *counter, long long before, long long *value)
{
	const struct polled_event *event = counter->event;
	int err = check_not_saturated(event, *value);
	const char *loss;

	if (err)
		return err;
	if (event->modulus) {
		if (*value >= event->modulus)
			return papi_fail_garbled();
		*value += before - before % event->modulus;
		if (*value < before)
			*value += event->modulus;
	}
	if (*value < before)
		WRITE_ONCE(counter->loss, "someone has reset the counter; start the set again");
	if (event->wrap_ns && may_have_missed_wrap(counter))
		WRITE_ONCE(
			counter->loss,
			"the counter may have wrapped around unnoticed since the last read; read it more often");
	raise_to(&counter->count, *value);
	loss = READ_ONCE(counter->loss);
	/* An optional counter has only one reader, and goes on from its new value. */
	if (loss && counter->is_optional) {
		counter->count = *value;
		counter->loss = NULL;
	}
	return loss ? papi_fail(PAPI_ECLOST, loss) : PAPI_OK;
}

static int polled_read(struct counters *counters, long long *out, const long long *base)
{
	struct polled_counters *set = polled_of(counters);
	int nr_counters = counters->nr_counters, saved_errno = errno, err = PAPI_OK;
	long long before[nr_counters + 1], values[nr_counters + 1];

	/*
	 * Load the counts before fetching. In the other order, another thread could store a newer
	 * count in between, and this read would look like a wraparound or a reset. The acquire load
	 * pairs with the release in raise_to().
	 */
	for (int i = 0; i < nr_counters; i++)
		values[i] = before[i] = load_acquire(set->each[i].count);
	for (int i = 0; i < set->nr_sources && !err; i++)
		err = fetch(set, &set->sources[i], values);
	for (int i = 0; i < nr_counters && !err; i++) {
		enum polled_kind kind = set->each[i].event->kind;

		if ((kind == POLLED_COUNT || kind == POLLED_TOTAL) && values[i] != NO_NUMBER)
			err = spare_others(&set->each[i],
					   advance(&set->each[i], before[i], &values[i]),
					   &values[i]);
	}
	for (int i = 0; i < nr_counters && !err; i++)
		out[i] = values[i] == NO_NUMBER ? NO_NUMBER : values[i] - base[i];
	errno = saved_errno;
	return err;
}

static int check_write(const struct polled_counters *set, const long long *values, long long *old)
{
	int nr_settings = 0;

	for (int i = 0; i < set->counters.nr_counters; i++) {
		const struct counter *counter = &set->each[i];
		int err;

		old[i] = values[i];
		if (counter->event->kind != POLLED_SETTING)
			continue;
		nr_settings++;
		err = fetch(set, counter->source, old);
		if (err)
			return err;
		if (old[i] == values[i])
			continue;
		if (!counter->source->writable)
			return papi_fail(
				PAPI_EPERM,
				"this user may not change that setting; that needs root, or write access to the setting's file in /sys");
		if (values[i] < counter->event->min || values[i] > counter->event->max)
			return papi_fail(PAPI_EINVAL, "the value is outside the setting's range");
	}
	return nr_settings ? PAPI_OK :
			     papi_fail(PAPI_ENOSUPP, "no event of the set can be written");
}

/*
 * Programs write back all the values that they have read, so write only the settings that differ.
 * If one write fails, undo the earlier ones.
 */
static int polled_write(struct counters *counters, const long long *values)
{
	const struct polled_counters *set = polled_of(counters);
	long long old[MAX_COUNTERS] = { 0 };
	int done, err = check_write(set, values, old);

	if (err)
		return err;
	for (done = 0; done < counters->nr_counters; done++) {
		if (old[done] != values[done])
			err = put(set, &set->each[done], values[done]);
		if (err)
			break;
	}
	while (err && done--) {
		if (old[done] != values[done])
			put(set, &set->each[done], old[done]);
	}
	return err;
}

/* A derived event passes no @flags for its terms. Such a counter must never read as NO_NUMBER. */
static void polled_require_number(struct counters *counters, int index, unsigned int flags)
{
	struct counter *counter = &polled_of(counters)->each[index];

	counter->is_term |= !flags;
	counter->is_optional = !counter->is_term && flags & NUMBER_IS_OPTIONAL;
}

static int polled_start(struct counters *counters maybe_unused)
{
	return PAPI_OK;
}

/* The next start reads the bases, and needs a number for each. */
static void polled_stop(struct counters *counters)
{
	for (int i = 0; i < counters->nr_counters; i++)
		polled_of(counters)->each[i].is_optional = false;
}

static void polled_forget(struct counters *counters, bool close_descriptors)
{
	struct polled_counters *set = polled_of(counters);

	for (int i = 0; i < set->nr_sources && close_descriptors && !set->polled->get; i++)
		close(set->sources[i].fd);
	free(set);
}

static void polled_close(struct counters *counters)
{
	polled_forget(counters, true);
}

static const struct counters_ops polled_ops = {
	.start = polled_start,
	.stop = polled_stop,
	.close = polled_close,
	.forget = polled_forget,
	.require_number = polled_require_number,
	.write = polled_write,
};

static int open_file(const struct polled_component *polled, struct source *source)
{
	const struct polled_event *event = source->first_event;
	int fd = event->kind == POLLED_SETTING ? open(event->source, O_RDWR | O_CLOEXEC) : -1;

	source->writable = fd >= 0;
	/* Open a setting read-only if it may not be written, but not after a transient error. */
	if (fd < 0 && (event->kind != POLLED_SETTING || !papi_errno_is_transient(errno)))
		fd = open(event->source, O_RDONLY | O_CLOEXEC);
	if (fd >= 0)
		return fd;
	if (errno == EACCES || errno == EPERM)
		return papi_failf(PAPI_EPERM, "this user may not read %s; %s", event->source,
				  polled->if_denied ?: "an administrator can change its mode");
	if (errno == ENOENT || errno == ENODEV)
		return papi_failf(PAPI_ENOEVNT, "there is no %s", event->source);
	return papi_fail_errno_as(PAPI_ENOEVNT, event->source);
}

static int open_process_file(const struct polled_counters *set)
{
	char path[64];
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/%s", set->target, set->polled->process_file);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd >= 0)
		return fd;
	if (errno == EACCES || errno == EPERM)
		return papi_failf(PAPI_EPERM,
				  "process %d is another user's, is privileged, or has exited",
				  set->target);
	return papi_fail_errno(path);
}

static int find_source(struct polled_counters *set, struct counter *counter)
{
	const struct polled_event *event = counter->event;
	struct source *source = set->sources;

	while (source < set->sources + set->nr_sources &&
	       strcmp(source->first_event->source, event->source) != 0)
		source++;
	counter->source = source;
	if (source->first_event)
		return PAPI_OK;

	source->first_event = event;
	if (set->target)
		source->fd = open_process_file(set);
	else if (set->polled->get)
		source->writable = true;
	else
		source->fd = set->polled->open ? set->polled->open(event, &source->cookie) :
						 open_file(set->polled, source);
	if (source->fd < 0)
		return source->fd;
	set->nr_sources++;
	return PAPI_OK;
}

static int add_event(struct polled_counters *set, const struct polled_event *event)
{
	int index = set->counters.nr_counters, err;
	struct counter *counter = &set->each[index];
	long long values[MAX_COUNTERS] = { 0 };

	counter->event = event;
	err = find_source(set, counter);
	if (err)
		return err;
	set->is_level[index] = event->kind != POLLED_COUNT && !set->target;
	set->counters.nr_counters++;

	/* Try one read, because drivers also create files for sensors that are not connected. */
	err = fetch(set, counter->source, values);
	if (err && err != PAPI_ENOMEM)
		return papi_failf(PAPI_ENOEVNT, "%s: %s", event->source, papi_last_message());
	/* A saturated counter would fail every read of the set, and so cost the other events. */
	return err ?: check_not_saturated(event, values[index]);
}

int papi_polled_add(struct counters *counters, const struct native *native,
		    bool sibling_runs maybe_unused)
{
	return add_event(polled_of(counters), native->encoding);
}

int papi_polled_open(const struct polled_component *polled, const struct set_options *options,
		     const struct counter_spec *specs, int nr_specs, struct counters **counters)
{
	struct polled_counters *set = calloc(1, sizeof(*set));
	int err = PAPI_OK;

	if (!set)
		return papi_fail_nomem();
	set->polled = polled;
	set->target = options->attached ? options->tid : 0;
	set->counters = (struct counters){
		.read_own = polled_read,
		.read = polled_read,
		.ops = &polled_ops,
		.is_level = set->is_level,
	};
	for (int i = 0; i < nr_specs && !err; i++)
		err = add_event(set, specs[i].native->encoding);
	if (err)
		polled_close(&set->counters);
	else
		*counters = &set->counters;
	return err;
}

int papi_polled_try(const struct polled_component *polled, const struct polled_event *event)
{
	struct counters *counters = NULL;
	int err = papi_polled_open(polled, &(struct set_options){ 0 }, NULL, 0, &counters);

	if (counters) {
		err = add_event(polled_of(counters), event);
		polled_close(counters);
	}
	return err;
}
