// SPDX-License-Identifier: BSD-3-Clause
/* Run a command without transparent huge pages, so that its page faults can be foretold. */
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	if (argc > 1 && !prctl(PR_SET_THP_DISABLE, 1UL, 0UL, 0UL, 0UL))
		execvp(argv[1], argv + 1);
	perror("small-pages");
	return 1;
}
