// SPDX-License-Identifier: BSD-3-Clause
/*
 * The loops of loops.h, for tools to count: known_loops TURNS KIB
 * Each loop runs for TURNS. The chase and the sweep go through a chain of KIB kibibytes.
 */
#include <stdlib.h>

#include "check.h"
#include "loops.h"

int main(int argc, char **argv)
{
	unsigned long turns;
	struct chain chain;
	char line[LINE_SIZE] = "";

	require(argc == 3);
	turns = strtoul(argv[1], NULL, 10);
	chain = chain_create(strtoul(argv[2], NULL, 10) * 1024);
	for (const struct fp_loop *loop = fp_loops; loop->run; loop++)
		loop->run(turns, NULL);
	load_and_store(turns, line);
	branch_at_random(turns, NULL);
	chase(turns, &chain);
	sweep(turns, &chain);
	chain_destroy(&chain);
	return 0;
}
