// SPDX-License-Identifier: BSD-3-Clause
/* Printing the rows of --csv. */
#include <math.h>

#include "csv.h"
#include "text.h"

static void add_text(FILE *stream, const char *text)
{
	fputc(',', stream);
	print_csv_cell(stream, text ?: "", false);
}

static void end_row(FILE *stream, const char *const *more, size_t nr_more)
{
	for (size_t i = 0; i < nr_more; i++)
		add_text(stream, more[i]);
	fputc('\n', stream);
}

static void add_number(FILE *stream, long double number, int nr_digits)
{
	fputc(',', stream);
	if (!isfinite(number))
		return;
	if (number == floorl(number) && fabsl(number) <= 0x1p64L)
		fprintf(stream, "%.0Lf", number);
	else
		fprintf(stream, "%.*Lg", nr_digits, number);
}

void print_csv_header(FILE *stream, const char *const *more, size_t nr_more)
{
	fputs("rank,thread,region,event,value,coverage,unit,host", stream);
	end_row(stream, more, nr_more);
}

void print_csv_row(FILE *stream, const struct csv_row *row, const char *const *more, size_t nr_more)
{
	if (row->rank >= 0)
		fprintf(stream, "%lld", row->rank);
	fputc(',', stream);
	if (row->thread >= 0)
		fprintf(stream, "%lld", row->thread);
	add_text(stream, row->region);
	add_text(stream, row->event);
	add_number(stream, row->value, 15);
	add_number(stream, row->coverage, 6);
	add_text(stream, row->unit);
	add_text(stream, row->host);
	end_row(stream, more, nr_more);
}
