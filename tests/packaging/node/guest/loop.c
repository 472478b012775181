// SPDX-License-Identifier: BSD-3-Clause
/* Run a loop of two instructions for as many rounds as the argument says. */
#include <stdlib.h>

int main(int argc, char **argv)
{
	long rounds = argc == 2 ? strtol(argv[1], NULL, 10) : 1;

	__asm__ volatile("1: dec %0; jnz 1b" : "+r"(rounds) : : "cc");
	return 0;
}
