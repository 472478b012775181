// SPDX-License-Identifier: BSD-3-Clause
#include "problem.h"

#include <stdarg.h>
#include <stdio.h>

static int nr_problems;

void problem(const char *format, ...)
{
	va_list args;

	printf("# ");
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	printf("\n");
	nr_problems++;
}

int take_problems(void)
{
	int count = nr_problems;

	nr_problems = 0;
	return count;
}
