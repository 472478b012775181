// SPDX-License-Identifier: BSD-3-Clause
/* papi_command_line: counts the events named on the command line over a fixed workload. */
#include <sys/mman.h>

#include "events.h"

#define WORK_STEPS 1000000
#define WORK_BYTES (16 << 20)
#define WORK_STRIDE 256

static const struct tool tool = {
	.summary = "Count events over a fixed workload, to check that they work.",
	.init_failure_line = "Error! PAPI_library_init",
	.operands = "EVENT...",
	.options = {
		{ 'u', "unsigned", NULL, "print the values as unsigned numbers" },
		{ 'x', "hex", NULL, "print the values in hexadecimal" },
	},
};

/*
 * The workload has branches, floating-point operations, page faults and cache misses, so that most
 * events count something. AddressSanitizer is off here, because its shadow memory would add page
 * faults.
 */
static void __attribute__((no_sanitize_address)) work(volatile char *memory)
{
	volatile double value = 1;

	for (int step = 0; step < WORK_STEPS; step++)
		value = value * 0.5 + 1;
	for (int offset = 0; offset < WORK_BYTES; offset += WORK_STRIDE)
		memory[offset] = 1;
	for (int offset = 0; offset < WORK_BYTES; offset += WORK_STRIDE)
		(void)memory[offset];
}

static void count_work(int set, long long *values, double *coverage)
{
	char *memory =
		mmap(NULL, WORK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int result;

	if (memory == MAP_FAILED)
		err(EXIT_FAILURE, "cannot allocate memory for the workload");
	/*
	 * Forbid huge pages, so that each base page causes one fault. The call fails only on
	 * kernels without transparent huge pages, where it is not needed.
	 */
	madvise(memory, WORK_BYTES, MADV_NOHUGEPAGE);
	check(PAPI_start(set), "cannot start counting");
	work(memory);
	result = PAPI_stop(set, values);
	/*
	 * PAPI_ECLOST means that the counters were off the PMU for part of the time. The set is
	 * stopped all the same, and estimates can still be read.
	 */
	if (result == PAPI_ECLOST)
		result = PAPIX_read_with_coverage(set, values, coverage);
	else if (!result)
		result = PAPIX_get_coverage(set, coverage);
	check(result, "cannot stop counting");
	munmap(memory, WORK_BYTES);
}

static void print_value(const char *name, long long value, int format)
{
	PAPI_event_info_t info;
	double real;

	look_up_event(name, &info);
	memcpy(&real, &value, sizeof(real));
	printf("%s : \t", name);
	if (format == 'x' || (!format && info.data_type == PAPI_DATATYPE_BIT64))
		printf("%#llX", value);
	else if (format == 'u' || info.data_type == PAPI_DATATYPE_UINT64)
		printf("%llu(u)", value);
	else if (info.data_type == PAPI_DATATYPE_FP64)
		printf("%.3f", real);
	else
		printf("%lld", value);
	if (!format)
		printf(" %s", info.units);
	putchar('\n');
}

static void report(int set, char **names, int number, int format)
{
	long long *values = allocate(number, sizeof(*values));
	double *coverage = allocate(number, sizeof(*coverage));

	count_work(set, values, coverage);
	for (int i = 0; i < number; i++) {
		print_value(names[i], values[i], format);
		if (coverage[i] < 1)
			printf("   \\-> an estimate, from %.1f%% of the time\n", 100 * coverage[i]);
	}
	puts("\n----------------------------------");
	free(coverage);
	free(values);
}

/*
 * Add the named events to @set. Moves the names that could be added to the front of @names, and
 * returns their number.
 */
static int add_events(int set, char **names, int number)
{
	int added = 0;

	for (int i = 0; i < number; i++) {
		int result = PAPI_add_named_event(set, names[i]);

		if (result) {
			printf("Failed adding: %s\nbecause: %s\n   \\-> %s\n", names[i],
			       PAPI_strerror(result), PAPIX_last_error());
			continue;
		}
		printf("Successfully added: %s\n", names[i]);
		names[added++] = names[i];
	}
	return added;
}

int main(int argc, char **argv)
{
	int key, set, added, format = 0;

	while ((key = next_option(&tool, argc, argv)))
		format = key;

	init_library();
	set = create_set(NULL, 0);
	puts("\nThis utility counts the events on its command line over a fixed piece of work.\n");
	added = add_events(set, argv + optind, argc - optind);
	putchar('\n');
	if (added)
		report(set, argv + optind, added, format);
	else /* Scripts take upstream's first line to mean that no event could be added. */
		puts("No events specified!\n"
		     "Try running something like: papi_command_line PAPI_TOT_CYC\n");
	return EXIT_SUCCESS;
}
