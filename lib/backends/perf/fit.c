// SPDX-License-Identifier: BSD-3-Clause
/*
 * Whether a set's parts can all be on the PMU at once. A successful open does not prove that: the
 * kernel checks a group against an empty PMU, whereas the NMI watchdog and others may hold counters.
 * So copies of the parts are run.
 */
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.h"
#include "perf.h"

/* A thread that a debugger is slow to reap is not waited for any longer. */
#define MAX_WAITS_FOR_EXIT 1000

struct fit_test {
	const struct perf_counters *perf;
	pid_t helper; /* the thread that has been started for the test */
	bool fits;
	bool has_run; /* false if the copies were on another type of core, where they cannot fail */
	int error; /* the errno, if descriptors or memory ran out before the answer was known */
};

/*
 * Must @part be on the PMU together with the newest part, @last? In a multiplexed set, that holds
 * only within a group.
 */
static bool runs_with(const struct perf_counters *perf, const struct perf_part *part,
		      const struct perf_part *last)
{
	return part->kind == KIND_CORE && part->core_pmu == last->core_pmu &&
	       part->cpu == last->cpu &&
	       (!perf->cpu.options.multiplex || part->leader == last->leader);
}

/*
 * Open a copy of @part on the calling thread, which never overflows. It keeps its precision, which
 * decides on the hardware that it needs. Without a @group_fd it is pinned.
 */
static int open_copy(const struct perf_counters *perf, const struct perf_part *part, int group_fd)
{
	struct perf_event_attr attr = part->attr;

	attr.disabled = attr.pinned = group_fd < 0;
	attr.inherit = attr.enable_on_exec = attr.use_clockid = attr.freq = false;
	attr.sample_period = attr.precise_ip ? LONG_PERIOD : 0;
	attr.clockid = 0;
	attr.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING;
	/* Older kernels have IBS only for whole CPUs. */
	if (part->is_ibs && perf->cpu.options.cpu >= 0)
		return papi_perf_event_open(&attr, -1, part->cpu, group_fd);
	return papi_perf_event_open(&attr, 0, -1, group_fd);
}

/*
 * Test whether the newest part fits the PMU together with the parts that it runs with. Open copies
 * of them on the calling thread, and enable those. The copies form one group, apart from the groups
 * that requests have asked for, and from IBS samplers. Reading a pinned group that could not be
 * scheduled returns 0 bytes.
 */
static void test_fit_on_caller(struct fit_test *test)
{
	const struct perf_counters *perf = test->perf;
	/* NOLINTNEXTLINE(clang-analyzer-core.VLASize): the newest part is always there */
	int fds[perf->nr_parts], leaders[perf->nr_parts];
	int nr_leaders = 0, common = -1, count = 0;
	struct {
		uint64_t count, time_running;
	} reading = { 0 };
	bool fits = true;

	for (; count < perf->nr_parts && fits; count++) {
		const struct perf_part *part = &perf->parts[count];
		int group_fd = part->is_ibs ? -1 : common;

		fds[count] = -1;
		if (!runs_with(perf, part, &perf->parts[perf->nr_parts - 1]))
			continue;
		if (part->group)
			group_fd = fds[part->leader];
		fds[count] = open_copy(perf, part, group_fd);
		if (fds[count] < 0 && papi_errno_is_transient(errno))
			test->error = errno;
		fits = fds[count] >= 0;
		if (group_fd < 0)
			leaders[nr_leaders++] = fds[count];
		if (group_fd < 0 && !part->group && !part->is_ibs)
			common = fds[count];
	}
	for (int i = 0; i < nr_leaders && fits; i++)
		fits = !ioctl(leaders[i], PERF_EVENT_IOC_ENABLE, 0) &&
		       read(leaders[i], &reading, sizeof(reading)) > 0;
	while (count--) {
		if (fds[count] >= 0)
			close(fds[count]);
	}
	test->fits = fits;
	test->has_run = reading.time_running || papi_cpu_nr_core_pmus() < 2;
}

/* If the process may not use the newest part's type of core, the copies never run, and so "fit". */
static void *run_helper(void *context)
{
	struct fit_test *test = context;
	const struct perf_part *last = &test->perf->parts[test->perf->nr_parts - 1];
	cpu_set_t cpus;

	test->helper = (pid_t)syscall(SYS_gettid);
	if (papi_cpu_nr_core_pmus() > 1) {
		const char *list = papi_cpu_core_pmu(last->core_pmu)->cpus;

		CPU_ZERO(&cpus);
		for (int cpu = -1; (cpu = papi_cpu_list_next(list, cpu)) >= 0;)
			CPU_SET(cpu, &cpus);
		sched_setaffinity(0, sizeof(cpus), &cpus);
	}
	test_fit_on_caller(test);
	return NULL;
}

/*
 * The helper has a copy of each inherited event until its very end, which comes after the join. Until
 * then, no inherited set could be changed.
 */
static void await_exit(pid_t helper)
{
	for (int i = 0; i < MAX_WAITS_FOR_EXIT && !syscall(SYS_tgkill, getpid(), helper, 0); i++)
		usleep(10);
}

/* Returns 0 or an errno. The new thread blocks all signals, so as to get none of the program's. */
static int test_fit_on_new_thread(struct fit_test *test)
{
	sigset_t all, before;
	pthread_t thread;
	int error;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	error = pthread_create(&thread, NULL, run_helper, test);
	if (!error) {
		pthread_join(thread, NULL);
		await_exit(test->helper);
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return error;
}

/* The caller's own running set may be in the way, or the caller may be on another type of core. */
static bool needs_helper(const struct fit_test *test, const struct cpu_request *request)
{
	return !test->error && (test->fits ? !test->has_run : request->sibling_runs);
}

int papi_perf_check_fit(struct perf_counters *perf, const struct cpu_request *request)
{
	struct fit_test test = { .perf = perf };

	assume(perf->nr_parts > 0);
	test_fit_on_caller(&test);
	if (needs_helper(&test, request)) {
		errno = test_fit_on_new_thread(&test);
		/* If only the proof is missing, accept the event. A read will show a misfit. */
		if (errno && !test.fits)
			return papi_fail_errno(
				"starting a thread to test whether the events fit the hardware counters");
	}
	if (test.error) {
		errno = test.error;
		return papi_fail_errno("testing whether the events fit the hardware counters");
	}
	return test.fits ? PAPI_OK : papi_cpu_fail_no_room(&perf->cpu, request);
}
