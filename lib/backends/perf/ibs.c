// SPDX-License-Identifier: BSD-3-Clause
/*
 * Precise sampling with AMD's IBS, which refuses to exclude any mode. So, as in kmod/attr.c, an
 * ordinary part does the counting, and a separate sampler runs in all modes. ring.c drops the
 * samples of the modes that were not asked for.
 */
#include <unistd.h>

#include "base/error.h"
#include "perf.h"

#define IBS_PMU "/sys/bus/event_source/devices/ibs_op"
#define IBS_PERIOD_UNIT 16
#define IBS_MAX_PRECISION 2

void papi_perf_describe_ibs(struct perf_event_attr *attr)
{
	attr->exclude_user = attr->exclude_kernel = attr->exclude_hv = attr->exclude_guest = false;
	if (!attr->freq)
		attr->sample_period -= attr->sample_period % IBS_PERIOD_UNIT;
}

int papi_perf_choose_ibs(const struct perf_counters *perf, struct cpu_request *request,
			 bool *uses_ibs)
{
	const struct set_options *options = &perf->cpu.options;
	const struct trigger *trigger = request->trigger;
	int precision = request->precision, fd;
	struct perf_event_attr attr = {
		.type = request->part.type,
		.config = request->part.config[0],
		.sample_period = LONG_PERIOD,
		.precise_ip = 1,
		.disabled = true,
	};

	*uses_ibs = false;
	if (!trigger || !precision || request->kind != KIND_CORE || access(IBS_PMU, F_OK) ||
	    (!trigger->is_rate && trigger->period < IBS_PERIOD_UNIT) ||
	    (trigger->precision_required && precision > IBS_MAX_PRECISION))
		return PAPI_OK;

	/* Only the driver knows which events IBS can sample, and whether it can follow a thread. */
	fd = papi_perf_event_open(&attr, options->cpu < 0 ? options->tid : -1, options->cpu, -1);
	if (fd >= 0) {
		close(fd);
		*uses_ibs = true;
		request->precision = precision < IBS_MAX_PRECISION ? precision : IBS_MAX_PRECISION;
		return PAPI_OK;
	}
	if ((errno == EACCES || errno == EPERM) && trigger->precision_required)
		return papi_perf_fail_denied("sample with IBS, which runs in kernel mode too", 1);
	return papi_fail_if_transient(errno);
}

static struct part_reading reading_since_start(const struct perf_part *part)
{
	struct part_reading now = part->start_reading;

	papi_perf_read_part(part, &now);
	return (struct part_reading){
		.count = now.count - part->start_reading.count,
		.running = now.running - part->start_reading.running,
	};
}

/*
 * A core has one IBS sampler. In a set that is not pinned, ours may have to wait for it while the
 * counting part counts on. The count then tells how many samples were due.
 */
uint64_t papi_perf_missed_samples(const struct perf_counters *perf,
				  const struct perf_part *counting)
{
	const struct perf_part *sampler = counting + 1, *end = perf->parts + perf->nr_parts;
	/* The count is read first, so that a sampler that never waited has run at least as long. */
	struct part_reading counted = reading_since_start(counting);
	double due = (double)papi_perf_nr_due(sampler, counted.count, counted.running);
	uint64_t sampled = 0;

	for (; sampler < end && sampler->is_ibs; sampler++)
		sampled += reading_since_start(sampler).running;
	if (!perf->cpu.counters.timed || sampled >= counted.running)
		return 0;
	return (uint64_t)(due * (1 - (double)sampled / (double)counted.running));
}
