/* SPDX-License-Identifier: BSD-3-Clause */
/* For tests on the PMUs that tests/harness/kmod/papi_test_pmus.c plays. */
#ifndef PAPI_TEST_TEST_PMUS_H
#define PAPI_TEST_TEST_PMUS_H

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "guest.h"

#define PMUS "/sys/bus/event_source/devices/"
#define TEST_PMU_PARAMETERS "/sys/module/papi_test_pmus/parameters/"
/* The power PMU counts in 2^-32 J, and event N counts N times the work. */
#define JOULE (1LL << 32)

/* Leaves the caller on @cpu. */
static inline void work_on(int cpu, long long amount)
{
	int fd = open(TEST_PMU_PARAMETERS "work", O_WRONLY);

	run_on_cpu(cpu);
	require(dprintf(fd, "%lld", amount) > 0);
	close(fd);
}

/* The real driver holds the name "power", although it has no counters here. */
static inline int cover_power_pmu(void **state)
{
	return root_shell("mount --bind " PMUS "test_power " PMUS "power");
}

static inline int uncover_power_pmu(void **state)
{
	return root_shell("umount " PMUS "power/");
}

#endif
