/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Results as tidy CSV: one header, and one value in each row. All commands begin their rows with
 * the same columns, rank,thread,region,event,value,coverage,unit,host, so that their files can be
 * joined. A command may add columns of its own after those.
 */
#ifndef PAPI_TOOLS_CSV_H
#define PAPI_TOOLS_CSV_H

#include <stdio.h>

#include "tool.h"

#define OPTION_CSV LONG_ONLY(101)
/* clang-format off */
#define CSV_OPTION { OPTION_CSV, "csv", NULL, "print CSV, with one value in each row" }
/* clang-format on */

/*
 * A cell stays empty for a NULL text, a negative rank or thread, and a number that is not finite.
 */
struct csv_row {
	long long rank, thread;
	const char *region, *event;
	long double value; /* a long double holds each 64-bit count exactly */
	double coverage;
	const char *unit, *host;
};

/* @more names the @nr_more columns that the command adds. */
void print_csv_header(FILE *stream, const char *const *more, size_t nr_more);
/* @more has the texts of those columns. */
void print_csv_row(FILE *stream, const struct csv_row *row, const char *const *more,
		   size_t nr_more);

#endif
