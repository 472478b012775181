// SPDX-License-Identifier: BSD-3-Clause
/* Loads that are short of memory: of the module, and of one that uses its API for kernel code. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/klog.h>
#include <unistd.h>

#include "faults.h"

#define READ_LOG 3
#define CLEAR_LOG 5
/* As tests/harness/rig/vm sets it. */
#define LOG_SIZE (4 << 20)

/* The loader reports its own failed vmalloc() with a call trace, which would fail the guest. */
static void excuse_the_loader(void)
{
	char *log = malloc(LOG_SIZE + 1);
	int length = log ? klogctl(READ_LOG, log, LOG_SIZE) : -1;

	require(length >= 0);
	log[length] = '\0';
	if (strstr(log, "vmalloc error") && !strstr(log, "[papi") && !strstr(log, "BUG:") &&
	    !strstr(log, "WARNING: CPU") && !strstr(log, "WARNING: possible"))
		klogctl(CLEAR_LOG, NULL, 0);
	free(log);
}

static void use_device(void)
{
	struct papi_value values[8];
	int fd = device_set(1), count;

	require(!call(fd, PAPI_IOC_START, SWITCH()));
	spin(1000);
	require(!read_device(fd, values, &count) && values[0].count > 2000);
	close(fd);
}

static void use_example(void)
{
	write_text("/sys/module/papi_example/parameters/spin", "1");
}

static void fail_in_load(const char *name, void (*use)(void))
{
	int n = 0, refusals = 0, error;
	bool took_place;

	do {
		shortage_begins(ONLY_NTH, ++n);
		error = load_module(name, "");
		took_place = shortage_ends(ONLY_NTH);
		excuse_the_loader();
		if (!error)
			use();
		else if (error != ENOMEM)
			printf("# allocation %d: %s\n", n, strerror(error));
		require(!error || took_place);
		require(unload_module(name) == (error ? ENOENT : 0));
		refusals += error != 0;
	} while (took_place);
	printf("# allocations, the loader's too: %d, of which %d end in an error\n", n - 1,
	       refusals);
	verdict(refusals > 0, "%s.ko loads and works, or leaves nothing", name);
}

void fail_in_loads(void)
{
	fail_in_load("papi_example", use_example);
	require(!unload_module("papi"));
	fail_in_load("papi", use_device);
	require(!load_module("papi", ""));
}
