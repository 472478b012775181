// SPDX-License-Identifier: BSD-3-Clause
/*
 * Count another program from its exec on, together with its threads and children.
 * Usage: command PROGRAM [ARGUMENT...]
 */
#include <sys/wait.h>
#include <unistd.h>

#include "example.h"

int main(int argc, char **argv)
{
	int set = cpu_set(), go[2];
	PAPI_option_t inherit = { .inherit = { set, PAPI_INHERIT_ALL } };
	double coverage;
	long long count;
	pid_t child;
	char byte;

	if (argc < 2 || pipe(go) || (child = fork()) < 0)
		return EXIT_FAILURE;
	if (!child) {
		/* Wait until the parent has attached the set and started it. */
		close(go[1]);
		if (read(go[0], &byte, 1) == 1)
			execvp(argv[1], argv + 1);
		_exit(127);
	}

	CHECK(PAPI_attach(set, child));
	CHECK(PAPI_set_opt(PAPI_INHERIT, &inherit));
	CHECK(PAPIX_set_start_on_exec(set, 1));
	CHECK(PAPI_add_event(set, PAPI_TOT_INS));
	CHECK(PAPI_start(set));
	if (write(go[1], "", 1) != 1 || waitpid(child, NULL, 0) < 0)
		return EXIT_FAILURE;

	CHECK(PAPIX_read_with_coverage(set, &count, &coverage));
	printf("%lld instructions (%s)\n", count, coverage < 1 ? "an estimate" : "exact");
	return 0;
}
