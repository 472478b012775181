// SPDX-License-Identifier: BSD-3-Clause
/* The error messages that both back ends give, so that their wording is the same. */
#include <stdio.h>

#include "backend.h"
#include "base/error.h"
#include "holders.h"
#include "pmu.h"

int papi_cpu_fail_uncountable(const struct cpu_request *request)
{
	if (request->kind == KIND_CORE && !papi_cpu_nr_core_pmus())
		return papi_cpu_fail_no_counters();
	return papi_failf(
		PAPI_ENOEVNT,
		"the kernel cannot %s %s on this machine; papi_native_avail lists the available events",
		request->trigger ? "sample" : "count", request->name);
}

/*
 * Is the library only probing what the machine can count? Nobody reads the error message then, so
 * the search for the counters' holders is not worth its time.
 */
static bool is_trial(const struct set_options *options)
{
	return options->probe || (!options->tid && options->cpu < 0);
}

int papi_cpu_fail_no_room(struct cpu_counters *counters, const struct cpu_request *request)
{
	const char *remedy = counters->options.multiplex ?
				     "the events of a group must fit together, so split the group" :
				     "count fewer events, or call PAPI_set_multiplex()";
	char cause[PAPI_MAX_STR_LEN + 32];

	snprintf(cause, sizeof(cause), "no hardware counter is free for %s", request->name);
	if (is_trial(&counters->options) || request->kind != KIND_CORE)
		return papi_failf(PAPI_ECNFLCT, "%s; %s", cause, remedy);
	return papi_cpu_fail_naming_holders(
		PAPI_ECNFLCT, counters,
		counters->backend->tests_fit_alone ? CULPRITS_PINNED_CPU_WIDE : CULPRITS_PINNED,
		cause, remedy);
}

int papi_cpu_fail_full(void)
{
	return papi_fail(PAPI_ECOUNT, "the set is full; a multiplexed set holds more events");
}

int papi_cpu_fail_precision(const struct cpu_request *request)
{
	return papi_failf(
		PAPI_ENOSUPP,
		"this processor cannot sample %s with precision %d; ask for a lower precision, or do not make the precision required",
		request->name, request->precision);
}

int papi_cpu_fail_no_thread(pid_t tid)
{
	return papi_failf(PAPI_ESYS, "there is no thread %d, or it has exited", tid);
}

int papi_cpu_fail_no_cpu(int cpu)
{
	return papi_failf(PAPI_EINVAL, "CPU %d is not online", cpu);
}

int papi_cpu_fail_no_background(void)
{
	return papi_fail(
		PAPI_ENOSUPP,
		"hardware counters can give way to other users only through the papi module, which is not loaded, is closed to this user, or lacks that feature; see papi doctor");
}

int papi_cpu_fail_evicted(struct counters *counters)
{
	return papi_cpu_fail_naming_holders(
		PAPI_ECLOST, container_of(counters, struct cpu_counters, counters), CULPRITS_PINNED,
		"someone else took the hardware counters",
		"start the set again when the counters are free, or multiplex the set");
}

int papi_cpu_fail_shared(struct counters *counters)
{
	if (papi_cpu_may_gain_core_type())
		return papi_fail(
			PAPI_ECLOST,
			"the counts are not exact: the thread has run on a type of core that was offline at PAPI_library_init(), or others used the hardware counters; restart the program, or get the estimates from PAPIX_read_with_coverage()");
	return papi_cpu_fail_naming_holders(
		PAPI_ECLOST, container_of(counters, struct cpu_counters, counters), CULPRITS_ALL,
		"others used the hardware counters for part of the time, so the counts are not exact",
		"multiplex the set, or get the estimates from PAPIX_read_with_coverage()");
}

const char papi_cpu_child_escaped[] =
	"a child ran a privileged program, which ended its counters; PAPIX_read_with_coverage() gives the counts, which lack what that child did afterwards";

int papi_cpu_fail_offline(void)
{
	return papi_fail(PAPI_ECLOST, "the counted CPU went offline, or the PMU was removed; "
				      "start the set again when the CPU or PMU is back");
}
