// SPDX-License-Identifier: BSD-3-Clause
/* Usage: driver SCENARIO [ARGUMENT...] */
#include <papi_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define MILLION 1000000

static void check(int result)
{
	if (result == PAPI_OK)
		return;
	PAPI_perror("driver");
	_exit(EXIT_FAILURE);
}

static void region(const char *name)
{
	check(PAPI_hl_region_begin(name));
	check(PAPI_hl_region_end(name));
}

static void named_regions(char **names)
{
	while (*names)
		region(*names++);
}

/* Every kind of entry that a report of software events can have. */
static void everything(char **unused)
{
	check(PAPI_hl_region_begin("step"));
	check(PAPI_hl_stop());
	check(PAPI_hl_region_end("step") != PAPI_ECLOST);
	check(PAPI_hl_region_begin("main"));
	region("step");
	check(PAPI_hl_region_begin("solve"));
	check(PAPI_hl_read("solve"));
	check(PAPI_hl_region_end("solve"));
	region("step");
	check(PAPI_hl_region_end("mian") != PAPI_EINVAL);
}

static void misread(char **unused)
{
	check(PAPI_hl_region_begin("solve"));
	check(PAPI_hl_read("sovle"));
	check(PAPI_hl_read("sovle"));
	check(PAPI_hl_region_end("solve"));
}

static void fork_first(char **unused)
{
	pid_t child = fork();

	if (child)
		waitpid(child, NULL, 0);
	region(child ? "parent" : "child");
}

static long peak_bytes(void)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_maxrss * 1024;
}

/* Print the bytes for each region, with this many different names. */
static void million(char **arguments)
{
	long nr_names = strtol(arguments[0], NULL, 10), before;
	char name[64];

	region("first");
	before = peak_bytes();
	for (long i = 0; i < MILLION; i++) {
		snprintf(name, sizeof(name), "iteration %ld", i % nr_names);
		region(name);
	}
	printf("%ld\n", (peak_bytes() - before) / MILLION);
	fflush(stdout);
	/* The report would take 200 MB of disk. */
	_exit(EXIT_SUCCESS);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(char **arguments);
	} scenarios[] = {
		{ "regions", named_regions }, { "everything", everything }, { "misread", misread },
		{ "fork", fork_first },	      { "million", million },
	};

	for (size_t i = 0; argc > 1 && i < sizeof(scenarios) / sizeof(*scenarios); i++) {
		if (!strcmp(argv[1], scenarios[i].name)) {
			scenarios[i].run(argv + 2);
			return EXIT_SUCCESS;
		}
	}
	return EXIT_FAILURE;
}
