// SPDX-License-Identifier: BSD-3-Clause
/* The stealtime component: the time that the hypervisor took from each CPU, from /proc/stat. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "polled.h"
#include "system/system.h"

/* In a "cpu" line, steal follows user, nice, system, idle, iowait, irq and softirq. */
#define STEAL_COLUMN 7
/* The longest "cpu" line: a label and ten 64-bit numbers. */
#define MAX_LINE_LENGTH 224

enum {
	ARG_CPU, /* -1 for the sum over all CPUs */
	ARG_TICK_US
};

static const char *find_cpu(const char *text, long long wanted)
{
	long long cpu;

	if (wanted < 0)
		return papi_find_line(text, "cpu");
	while ((text = strstr(text, "\ncpu"))) {
		text += strlen("\ncpu");
		if (!papi_parse_word(text, 0, &cpu) && cpu == wanted)
			return text + strcspn(text, " \n");
	}
	return NULL;
}

static int stealtime_parse(const struct polled_event *event, const struct snapshot *snapshot,
			   long long *value)
{
	const char *line = find_cpu(snapshot->data, event->arguments[ARG_CPU]);
	int err;

	/* An offline CPU has no line. */
	if (!line)
		return papi_fail_gone();
	err = papi_parse_word(line, STEAL_COLUMN, value);
	if (!err && __builtin_mul_overflow(*value, event->arguments[ARG_TICK_US], value))
		return papi_fail_garbled();
	return err;
}

static int stealtime_scan(struct polled_component *polled)
{
	char cpus[4096], name[32], text[96];
	struct polled_event event = {
		.name = "TOTAL",
		.text = "Time that the hypervisor gave to others, summed over all CPUs",
		.units = "us",
		.source = "/proc/stat",
		.location = PAPI_LOCATION_CPU,
		.parse = stealtime_parse,
		.arguments = { [ARG_CPU] = -1, [ARG_TICK_US] = 1000000 / sysconf(_SC_CLK_TCK) },
	};
	int err, length = papi_read_text(cpus, sizeof(cpus), "/sys/devices/system/cpu/possible");

	if (papi_is_transient(length))
		return length;
	if (length < 0)
		snprintf(cpus, sizeof(cpus), "0-%ld", sysconf(_SC_NPROCESSORS_CONF) - 1);
	event.snapshot_size = (size_t)(papi_cpu_list_count(cpus) + 1) * MAX_LINE_LENGTH;
	err = papi_polled_offer(polled, &event);

	event.name = name;
	event.text = text;
	for (int cpu = -1; !err && (cpu = papi_cpu_list_next(cpus, cpu)) >= 0;) {
		snprintf(name, sizeof(name), "CPU%d", cpu);
		snprintf(text, sizeof(text), "Time that the hypervisor took from CPU %d", cpu);
		event.arguments[ARG_CPU] = cpu;
		err = papi_polled_offer(polled, &event);
	}
	return err;
}

static struct polled_component stealtime = { .scan = stealtime_scan };

DEFINE_POLLED_OPS(stealtime_ops, stealtime);

struct component papi_stealtime_component = {
	.name = "stealtime",
	.short_name = "stealtime",
	.description = "Time that a virtual machine waited for its host",
	.ops = &stealtime_ops,
	.prefixed = true,
};
