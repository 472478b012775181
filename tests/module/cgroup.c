// SPDX-License-Identifier: BSD-3-Clause
/* A job's memory cgroup pays for its rings and histograms. Needs Linux 5.19 or later. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "device.h"

#define ROOT "/sys/fs/cgroup"
#define JOB ROOT "/job"
#define SLOW ROOT "/slow"
#define MIB (1 << 20)
/* The kernel charges in batches, and a file and a mapping cost something too. */
#define SLACK MIB

static long charged_bytes(void)
{
	FILE *file = fopen(JOB "/memory.current", "r");
	long bytes;

	require(file && fscanf(file, "%ld", &bytes) == 1);
	fclose(file);
	return bytes;
}

static int add_histogram(int fd, uint32_t bytes)
{
	struct papi_histogram_region region = { 0, 65536, bytes / sizeof(uint32_t) };
	struct papi_ioc_histogram histogram = { sizeof(histogram), 0, 1, 0, (uintptr_t)&region };

	return call(fd, PAPI_IOC_HISTOGRAM, &histogram);
}

static void buffers_are_charged_until_they_are_freed(void **state)
{
	const long ring_size = 65536 * sizeof(struct papi_record), histogram_size = 4 * MIB;
	int fd = device_set(1);
	long before = charged_bytes();
	char *buckets;

	assert_errno(call(fd, PAPI_IOC_RING, RING(.nr_records = 65536)), 0);
	assert_between(charged_bytes() - before - ring_size, -SLACK, SLACK);
	assert_errno(add_histogram(fd, histogram_size), 0);
	buckets = map_device(fd, histogram_size, PROT_READ | PROT_WRITE, PAPI_MAP_HISTOGRAM);
	assert_non_null(buckets);
	assert_int_equal(buckets[histogram_size - 1]++, 0);

	close(fd);
	assert_between(charged_bytes() - before - ring_size - histogram_size, -SLACK, SLACK);
	munmap(buckets, histogram_size);
	assert_between(charged_bytes() - before, -SLACK, SLACK);
}

static void a_buffer_over_the_limit_is_refused_and_nobody_is_killed(void **state)
{
	int fd = device_set(1);

	assert_int_equal(root_shell("echo 16M >" JOB "/memory.max"), 0);
	assert_errno(add_histogram(fd, 32 * MIB), ENOMEM);
	assert_errno(call(fd, PAPI_IOC_RING, RING(.nr_records = 1 << 19)), ENOMEM);
	assert_errno(add_histogram(fd, MIB), 0);
	assert_int_equal(root_shell("grep -qx 'oom_kill 0' " JOB "/memory.events"), 0);
	close(fd);
}

static void ask_for_much(void *unused)
{
	int fd = device_set(1);

	raise(SIGSTOP);
	add_histogram(fd, 256 * MIB);
}

/* Above memory.high the kernel makes each few pages wait for seconds. */
static void a_throttled_job_delays_no_revoke_and_dies_when_killed(void **state)
{
	int listing, status;
	pid_t job;

	assert_int_equal(root_shell("mkdir " SLOW " && echo 1M >" SLOW "/memory.high"), 0);
	job = start_child(ask_for_much, NULL);
	assert_int_equal(waitpid(job, &status, WUNTRACED), job);
	assert_int_equal(root_shell("echo %d >" SLOW "/cgroup.procs", job), 0);
	kill(job, SIGCONT);
	while (!root_shell("grep -qx 'high 0' " SLOW "/memory.events"))
		usleep(100000);
	listing = root_shell("timeout -s KILL 30 papi revoke --user alice cpu && "
			     "timeout -s KILL 30 papi sets | grep -q alice");
	kill(job, SIGKILL);
	assert_true(waitpid(job, &status, 0) == job && status == SIGKILL);
	assert_int_equal(listing, 0);
	assert_int_equal(root_shell("test $(cat " SLOW "/memory.peak) -lt %d", 64 * MIB), 0);
	assert_int_equal(root_shell("rmdir " SLOW), 0);
}

static int join_job(void **state)
{
	return root_shell("mount -t cgroup2 none " ROOT " && mkdir " JOB " && "
			  "echo +memory >" ROOT "/cgroup.subtree_control && "
			  "echo %d >" JOB "/cgroup.procs",
			  getpid());
}

static int leave_job(void **state)
{
	return root_shell("echo %d >" ROOT "/cgroup.procs && rmdir " JOB " && umount " ROOT,
			  getpid());
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(buffers_are_charged_until_they_are_freed),
		cmocka_unit_test(a_throttled_job_delays_no_revoke_and_dies_when_killed),
		cmocka_unit_test(a_buffer_over_the_limit_is_refused_and_nobody_is_killed),
	};

	become_alice();
	return cmocka_run_group_tests(tests, join_job, leave_job);
}
