// SPDX-License-Identifier: BSD-3-Clause
/* papi_clockres: measures the cost and the resolution of PAPI's four timers. */
#include "banner.h"
#include "timing.h"

static const struct tool tool = {
	.summary = "Measure the cost and the resolution of the timers, each in its own unit.",
	.init_failure_line = "Error with PAPI init!",
	.options = {
		{ 't', "iterations", "N", "call each timer N times (default 1000000)" },
	},
};

static void measure(const char *name, long long (*timer)(void), struct samples *steps)
{
	long long previous = timer();
	struct summary summary;
	int changes = 0;

	for (int i = 0; i < steps->count; i++) {
		long long now = timer();

		steps->values[i] = now - previous;
		changes += now != previous;
		previous = now;
	}
	summary = summarize(steps);
	if (summary.min < 0) {
		fputs("Error! Negative elapsed time\n", stderr);
		errx(EXIT_FAILURE, "%s went back by %lld", name, -summary.min);
	}

	printf("%s: min %.3f  max %.3f \n", name, (double)summary.min, (double)summary.max);
	printf("                   average %.3f std %.3f\n", summary.mean, summary.deviation);
	printf("%s : %7.3f   ", name, summary.mean);
	/*
	 * If the value changed at every call, the timer may tick faster than it can be read, so the
	 * mean step is only an upper bound of the resolution.
	 */
	if (changes == steps->count)
		printf("<%7.3f\n", summary.mean);
	else if (changes)
		printf(" %7.3f\n", summary.mean * steps->count / changes);
	else
		puts("(did not tick)");
}

int main(int argc, char **argv)
{
	struct samples steps = { .count = 1000000 };
	int key;

	while ((key = next_option(&tool, argc, argv)))
		steps.count = number_argument(key, 1, INT_MAX);

	init_library();
	steps.values = allocate(steps.count, sizeof(*steps.values));
	/* Touch the array now, so that its page faults do not fall between two timer calls. */
	explicit_bzero(steps.values, steps.count * sizeof(*steps.values));

	puts("Printing Clock latency and resolution.");
	print_rule('-', 47);
	measure("PAPI_get_real_cyc", PAPI_get_real_cyc, &steps);
	measure("PAPI_get_real_usec", PAPI_get_real_usec, &steps);
	measure("PAPI_get_virt_cyc", PAPI_get_virt_cyc, &steps);
	measure("PAPI_get_virt_usec", PAPI_get_virt_usec, &steps);
	free(steps.values);
	return EXIT_SUCCESS;
}
