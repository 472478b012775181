// SPDX-License-Identifier: BSD-3-Clause
/*
 * Reading through PAPI_IOC_READ. Unlike the counter page, this works from any thread and for any
 * set, and tells why counts were lost. Everything here is async-signal-safe.
 */
#include <errno.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "backends/sampling_limit.h"
#include "base/compiler.h"
#include "device.h"
#include "base/error.h"

/* Turn the errno of a failed ioctl on a set into an error. */
int papi_device_fail_call(void)
{
	if (errno == EKEYREVOKED)
		return papi_fail(
			PAPI_EPERM,
			"an administrator has revoked a right that the set needs; see papi grants");
	if (errno == EPERM)
		return papi_fail(PAPI_EPERM,
				 "the process has changed its user since it built the set");
	if (errno == ENOMEM)
		return papi_fail_nomem();
	return papi_fail(PAPI_ESYS, "an ioctl on " PAPI_DEVICE_PATH
				    " failed; has the program closed its descriptor?");
}

/* @status has the PAPI_LOST_* bits of one part. */
static int fail_lost(struct counters *counters, uint32_t status)
{
	if (status & PAPI_LOST_DETACHED)
		return papi_fail(
			PAPI_ECLOST,
			"the counted thread ran a privileged program, which ended its counters");
	if (status & PAPI_LOST_OFFLINE)
		return papi_cpu_fail_offline();
	return status & PAPI_LOST_THROTTLED ? papi_cpu_fail_throttled(false) :
					      papi_cpu_fail_evicted(counters);
}

/*
 * Fetch a value for each part. ENODATA only means that some part has lost counts: @values is filled
 * in all the same, and the caller finds the loss in their status fields.
 */
static force_inline int read_values(const struct device_counters *device, struct papi_value *values)
{
	struct papi_ioc_read read = {
		.size = sizeof(read),
		.nr_values = device->nr_parts,
		.value_size = sizeof(*values),
		.values_ptr = (uintptr_t)values,
	};
	int saved_errno = errno;

	if (ioctl(device->fd, PAPI_IOC_READ, &read) && errno != ENODATA)
		return papi_device_fail_call();
	errno = saved_errno;
	return PAPI_OK;
}

/*
 * A part's enabled time. A child that runs a privileged program goes uncounted from then on, and
 * nobody knows for how long. So add for each such child the least time that makes the coverage fall
 * below 1, which marks the count as an estimate. The times of staggered counters are too inexact
 * to carry such a mark.
 */
static uint64_t time_enabled(struct counters *counters, const struct papi_value *value)
{
	if (unlikely(value->escaped_children) && counters->staggered)
		WRITE_ONCE(counters->why_inexact, papi_cpu_child_escaped);
	return value->time_enabled + value->escaped_children * (uint64_t)(counters->time_skew + 1);
}

int papi_device_read(struct counters *counters, long long *out, const long long *base)
{
	const struct device_counters *device = papi_device_of(counters);
	struct papi_value values[device->nr_parts];
	int err = read_values(device, values);

	for (int i = 0; i < device->nr_parts && !err; i++)
		err = values[i].status ? fail_lost(counters, values[i].status) : PAPI_OK;
	if (err)
		return err;

	papi_cpu_begin_read(counters, out, base);
	for (int i = 0; i < device->nr_parts; i++) {
		if (device->counter_of[i] != NO_COUNTER)
			papi_cpu_add_reading(counters, out, base, device->counter_of[i],
					     values[i].count, time_enabled(counters, &values[i]),
					     values[i].time_running);
	}
	return PAPI_OK;
}

/* papi_device_read() for a set that is not timed, and whose part i is counter i. */
int papi_device_read_in_order(struct counters *counters, long long *out, const long long *base)
{
	const struct device_counters *device = papi_device_of(counters);
	struct papi_value values[PLAIN_CAPACITY];
	int err = read_values(device, values);

	for (int i = 0; !err && i < device->nr_parts; i++) {
		if (unlikely(values[i].status))
			return fail_lost(counters, values[i].status);
		out[i] = (long long)values[i].count - base[i];
	}
	return err;
}

/* The same for a timed set. */
int papi_device_read_timed_in_order(struct counters *counters, long long *out,
				    const long long *base)
{
	const struct device_counters *device = papi_device_of(counters);
	long count = device->nr_parts;
	struct papi_value values[count];
	int err = read_values(device, values);

	for (long i = 0; !err && i < count; i++, out++, base++) {
		if (unlikely(values[i].status))
			return fail_lost(counters, values[i].status);
		out[0] = (long long)values[i].count - base[0];
		out[count] = (long long)time_enabled(counters, &values[i]) - base[count];
		out[2 * count] = (long long)values[i].time_running - base[2 * count];
	}
	return err;
}

/* The coverage of a set that must be exact is below 1. Report which of the two causes applies. */
int papi_device_fail_shared(struct counters *counters)
{
	const struct device_counters *device = papi_device_of(counters);
	struct papi_value values[device->nr_parts];

	if (!read_values(device, values) && values[0].escaped_children)
		return papi_fail(PAPI_ECLOST, papi_cpu_child_escaped);
	return papi_cpu_fail_shared(counters);
}

int papi_device_sample_totals(struct counters *counters, PAPIX_sample_totals_t *totals)
{
	const struct device_counters *device = papi_device_of(counters);
	struct papi_ioc_losses losses = { .size = sizeof(losses) };
	struct papi_value values[device->nr_parts];
	int err = read_values(device, values);

	for (int i = 0; i < device->nr_parts && !err; i++) {
		totals->overflows += (long long)values[i].overflows;
		totals->lost += (long long)values[i].dropped;
		totals->throttles += (long long)values[i].throttles;
	}
	if (err || (!totals->lost && !device->source))
		return err;
	/* A module that lacks this ioctl has no streams, and does not tell why samples were lost. */
	if (ioctl(device->fd, PAPI_IOC_LOSSES, &losses) && errno != ENOTTY)
		return papi_device_fail_call();
	/* Another thread's read may have found more missed samples meanwhile. */
	totals->missed = MIN((long long)losses.missed_samples, totals->lost);
	totals->side_band_lost = (long long)losses.side_band;
	return PAPI_OK;
}
