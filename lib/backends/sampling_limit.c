// SPDX-License-Identifier: BSD-3-Clause
/* The kernel's limit on the rate of overflows, and the error for a counter that has reached it. */
#include <fcntl.h>
#include <time.h>

#include "base/clock.h"
#include "base/compiler.h"
#include "base/error.h"
#include "message.h"
#include "sampling_limit.h"

/*
 * A throttled counter does not show how often its event happens, since it was stopped for most of
 * the time. So the safe thresholds come from what no processor exceeds.
 */
#define MAX_CYCLES_PER_SECOND 6000000000ULL
#define MAX_EVENTS_PER_CYCLE 10

/* The rate of a software clock with the kernel's shortest period. */
#define MAX_RATE 100000

uint64_t papi_sampling_limit(void)
{
	uint64_t rate = 0;
	char text[16];

	papi_read_line_safely(AT_FDCWD, "/proc/sys/kernel/perf_event_max_sample_rate", text,
			      sizeof(text));
	for (const char *digit = text; *digit >= '0' && *digit <= '9'; digit++)
		rate = 10 * rate + (*digit - '0');
	return rate;
}

int papi_check_sampling_rate(long long rate)
{
	uint64_t limit = papi_sampling_limit();

	if (limit && limit <= MAX_RATE && (uint64_t)rate > limit)
		return papi_failf(
			PAPI_EINVAL,
			"the rate may be at most %llu samples a second (kernel.perf_event_max_sample_rate)",
			(unsigned long long)limit);
	if (rate > MAX_RATE)
		return papi_failf(PAPI_EINVAL, "the rate may be at most %d samples a second",
				  MAX_RATE);
	return PAPI_OK;
}

/* The kernel applies its limit to each timer tick, and throttles the overflow that reaches it. */
static bool allows_one_in_a_tick(uint64_t limit)
{
	struct timespec tick;

	return !clock_getres(CLOCK_MONOTONIC_COARSE, &tick) && limit * tick.tv_nsec <= NSEC_PER_SEC;
}

static void append_safe_thresholds(const struct text *message)
{
	uint64_t limit = papi_sampling_limit();

	if (!limit) {
		papi_text_append(message, "; raise the threshold");
		return;
	}
	papi_text_append(message, "; it allows ");
	papi_text_append_number(message, limit);
	papi_text_append(message, " overflows a second (kernel.perf_event_max_sample_rate), ");
	if (allows_one_in_a_tick(limit)) {
		papi_text_append(
			message,
			"which may be too few for any threshold; an administrator can raise it");
		return;
	}
	papi_text_append(message, "so raise the threshold: ");
	papi_text_append_number(message, MAX_CYCLES_PER_SECOND / limit);
	papi_text_append(message, " is enough for cycles and clocks, and ");
	papi_text_append_number(message, MAX_EVENTS_PER_CYCLE * MAX_CYCLES_PER_SECOND / limit);
	papi_text_append(message, " for instructions and rarer events");
}

static void append_tickless_cpus(const struct text *message)
{
	char cpus[64];

	/* Without such CPUs the file is absent or empty, or has "(null)". */
	papi_read_line_safely(AT_FDCWD, "/sys/devices/system/cpu/nohz_full", cpus, sizeof(cpus));
	if (*cpus < '0' || *cpus > '9')
		return;
	papi_text_append(message, "; but on this machine's tickless CPUs (nohz_full=");
	papi_text_append(message, cpus);
	papi_text_append(
		message,
		") the perf back end is throttled at any threshold, so there use the papi module");
}

int papi_cpu_fail_throttled(bool needs_tick)
{
	static const char cause[] = "the kernel throttled a counter that overflowed too often";
	int saved_errno = errno;
	struct message_buffer *buffer = papi_message_buffer();
	char bytes[sizeof(buffer->message)] = "";
	const struct text message = { bytes, sizeof(bytes) };

	papi_text_append(&message, cause);
	append_safe_thresholds(&message);
	if (needs_tick)
		append_tickless_cpus(&message);
	errno = saved_errno;
	return buffer ? papi_fail_with_text(PAPI_ECLOST, buffer, &message) :
			papi_fail(PAPI_ECLOST, cause);
}
