// SPDX-License-Identifier: BSD-3-Clause
/*
 * Deciding whether the gap between charged and counted usage means that work went uncounted.
 *
 * Even an ordinary process is charged for more than is counted, which must raise no alarm:
 *
 * - The task clock misses the end of each exit and a part of each context switch. That is kernel
 *   time, and can be long: since Linux 6.16 it includes freeing the process's memory.
 * - Page faults that the kernel takes for the process, as in read() or exec, are not counted.
 * - The total time is exact, but its split into user and kernel time is sampled at timer ticks.
 * - A hypervisor may stall the CPU at any point, and the running task is charged for the stall.
 *
 * So work counts as lost if more user time was charged than the task clock counted in both modes.
 * Missing kernel time counts as lost only if many page faults are missing too, as they are when a
 * whole program was loaded without being counted.
 */
#include <math.h>
#include <sys/mman.h>
#include <time.h>

#include "tool.h"
#include "uncounted.h"

/* A gap below this is under the thresholds on any machine, so the calibration is skipped. */
#define LEAST_SECONDS 0.001

/*
 * The gap that is tolerated as noise; more is tolerated if hardly any page faults are missing. The
 * unit is the measured cost of one page fault, so that the thresholds scale to emulators and slow
 * CPUs.
 */
#define UNITS_OF_NOISE 4096
#define UNITS_OF_NOISE_WITHOUT_FAULTS (8 * UNITS_OF_NOISE)
/*
 * The uncounted time that is tolerated for each page fault or context switch. For a small process,
 * this also covers its exit.
 */
#define UNITS_PER_EVENT 8

/* The teardown at an exit may take this many times the kernel time that was counted before. */
#define TEARDOWN_PER_SETUP 2

/*
 * The missing page faults that are tolerated: a fixed number, plus one for so many counted faults.
 * An exec takes a few faults in kernel mode, whereas loading a program takes many in user mode.
 */
#define FAULTS_OF_NOISE 16
#define COUNTED_FAULTS_PER_KERNEL_FAULT 8

#define CALIBRATION_PAGES 128
#define CALIBRATION_ROUNDS 3

static double thread_seconds(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Returns the CPU time of one page fault. AddressSanitizer would add faults of its own. */
static double __attribute__((no_sanitize_address)) time_page_faults(void)
{
	size_t page = sysconf(_SC_PAGESIZE), size = CALIBRATION_PAGES * page;
	double start = thread_seconds();
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(EXIT_FAILURE, "no memory");
	madvise(memory, size, MADV_NOHUGEPAGE);
	for (size_t offset = 0; offset < size; offset += page)
		((volatile char *)memory)[offset] = 1;
	munmap(memory, size);
	return (thread_seconds() - start) / CALIBRATION_PAGES;
}

static double seconds_per_fault(void)
{
	static double least = INFINITY;

	if (isinf(least)) {
		for (int round = 0; round < CALIBRATION_ROUNDS; round++)
			least = fmin(least, time_page_faults());
	}
	return least;
}

static bool is_loss(struct cpu_usage charged, double counted_seconds, long long counted_faults)
{
	double unit = seconds_per_fault();
	double overhead =
		fmin(counted_seconds,
		     UNITS_PER_EVENT * unit * (double)(charged.faults + charged.switches));
	double teardown = TEARDOWN_PER_SETUP * fmax(counted_seconds - charged.user_seconds, 0);
	long long missing_faults = charged.faults - counted_faults;
	double noise = unit * (missing_faults > FAULTS_OF_NOISE ? UNITS_OF_NOISE :
								  UNITS_OF_NOISE_WITHOUT_FAULTS);

	if (charged.user_seconds - counted_seconds > noise + overhead)
		return true;
	return missing_faults >
		       FAULTS_OF_NOISE + counted_faults / COUNTED_FAULTS_PER_KERNEL_FAULT &&
	       charged.seconds - counted_seconds > noise + overhead + teardown;
}

struct uncounted_work find_uncounted_work(struct cpu_usage charged, struct reference_counts counted)
{
	double counted_seconds = (double)counted.nanoseconds / 1e9;
	double missing = fmax(charged.seconds - counted_seconds, 0);

	return (struct uncounted_work){
		.found = missing > LEAST_SECONDS &&
			 is_loss(charged, counted_seconds, counted.faults),
		.seconds = missing,
		.charged_seconds = counted_seconds + missing,
	};
}

char *describe_uncounted_work(struct uncounted_work work)
{
	return format_text(
		"%.3g s of %.3g s of CPU time went uncounted: the kernel ends all counting "
		"of a program that is setuid, setgid or unreadable, or has file "
		"capabilities; run papi as that program's owner",
		work.seconds, work.charged_seconds);
}
