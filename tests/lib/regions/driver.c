// SPDX-License-Identifier: BSD-3-Clause
/* Usage: driver SCENARIO [ARGUMENT...] */
#include <papi_ext.h>
#include <pthread.h>
#include <signal.h>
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

/* Arguments: how the process ends in its last, long region; and the number of regions before. */
static void end_abruptly(char **arguments)
{
	const char *how = arguments[0];

	check(PAPI_hl_region_begin("closed later"));
	for (int i = atoi(arguments[1]); i > 0; i--)
		region("step");
	usleep(1500000);
	check(PAPI_hl_region_end("closed later"));
	check(PAPI_hl_region_begin("last"));
	usleep(2500000);
	if (!strcmp(how, "kill"))
		raise(SIGKILL);
	if (!strcmp(how, "crash"))
		raise(SIGSEGV);
	if (!strcmp(how, "exec"))
		execlp("true", "true", NULL);
	_exit(EXIT_SUCCESS);
}

/* Regions in several threads, without a pause, until a signal comes. */
static void *keep_busy(void *unused)
{
	for (;;) {
		check(PAPI_hl_region_begin("outer"));
		free(malloc(100000));
		region("inner");
		check(PAPI_hl_region_end("outer"));
	}
	return NULL;
}

static void busy(char **unused)
{
	pthread_t thread;

	region("first");
	check(pthread_create(&thread, NULL, keep_busy, NULL));
	check(!fopen("ready", "w"));
	keep_busy(NULL);
}

/* Say in a file that the regions are done, and wait for a signal. */
static void wait_for_signal(char **names)
{
	char path[32];

	named_regions(names);
	snprintf(path, sizeof(path), "ready.%d", getpid());
	check(!fopen(path, "w"));
	for (;;)
		pause();
}

/* A region with 12 bytes of output, during which the saver writes many more. */
static void write_little(char **unused)
{
	check(PAPI_hl_region_begin("outer"));
	for (int i = 0; i < 1000; i++)
		region("step");
	check(write(STDOUT_FILENO, "twelve bytes", 12) != 12);
	usleep(1500000);
	check(PAPI_hl_region_end("outer"));
}

static void run_command(char **arguments)
{
	check(PAPI_hl_region_begin("parent"));
	check(system(arguments[0]));
	check(PAPI_hl_region_end("parent"));
}

static void run_command_and_fork(char **arguments)
{
	run_command(arguments);
	fork_first(NULL);
}

/* Many call paths, and many saves: a signal with a handler causes one. */
static void do_nothing(int number)
{
}

static void save_often(char **unused)
{
	char name[32];

	signal(SIGHUP, do_nothing);
	for (int i = 0; i < 100000; i++) {
		snprintf(name, sizeof(name), "path %d", i % 1000);
		region(name);
		if (i % 1000 == 999)
			raise(SIGHUP);
	}
	_exit(EXIT_SUCCESS);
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
		{ "regions", named_regions },
		{ "everything", everything },
		{ "misread", misread },
		{ "fork", fork_first },
		{ "million", million },
		{ "end", end_abruptly },
		{ "busy", busy },
		{ "wait", wait_for_signal },
		{ "write", write_little },
		{ "system", run_command },
		{ "system-and-fork", run_command_and_fork },
		{ "save", save_often },
	};

	for (size_t i = 0; argc > 1 && i < sizeof(scenarios) / sizeof(*scenarios); i++) {
		if (!strcmp(argv[1], scenarios[i].name)) {
			scenarios[i].run(argv + 2);
			return EXIT_SUCCESS;
		}
	}
	return EXIT_FAILURE;
}
