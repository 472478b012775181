// SPDX-License-Identifier: BSD-3-Clause
/* Drawing a value over the ranks of a job. */
#include <limits.h>
#include <math.h>

#include "page.h"
#include "rank_chart.h"

#define NO_HEIGHT (-1)
/* A column is highlighted if its value is more than this many percent above the mean. */
#define STRAGGLER_PERCENT 20

void init_rank_axis(struct rank_axis *axis, const char *noun, int nr_ranks)
{
	axis->noun = noun;
	axis->ranks_per_column = (nr_ranks - 1) / MAX_CHART_COLUMNS + 1;
	axis->nr_columns = (nr_ranks + axis->ranks_per_column - 1) / axis->ranks_per_column;
	for (int i = 0; i < axis->nr_columns; i++) {
		axis->columns[i].first = LLONG_MAX;
		axis->columns[i].last = 0;
	}
}

int place_on_axis(struct rank_axis *axis, int position, long long number)
{
	int column = position / axis->ranks_per_column;

	if (number < axis->columns[column].first)
		axis->columns[column].first = number;
	if (number > axis->columns[column].last)
		axis->columns[column].last = number;
	return column;
}

void add_to_chart(float **heights, int column, double value)
{
	if (!*heights) {
		*heights = allocate(MAX_CHART_COLUMNS, sizeof(**heights));
		for (int i = 0; i < MAX_CHART_COLUMNS; i++)
			(*heights)[i] = NO_HEIGHT;
	}
	(*heights)[column] = fmaxf((*heights)[column], (float)value);
}

static void put_value(FILE *page, const struct rank_chart *chart, double value)
{
	char *text = chart->format(value);

	print_markup(page, chart->mark ?: "");
	print_markup(page, text);
	free(text);
}

static void put_column(FILE *page, const struct rank_chart *chart, int index)
{
	const struct rank_axis *axis = chart->axis;
	long long first = axis->columns[index].first, last = axis->columns[index].last;
	double value = chart->heights[index], mean = spread_mean(chart->spread);

	if (value < 0) {
		fputs("<i></i>", page);
		return;
	}
	fprintf(page, "<i class=\"%s\" style=\"height:%.1f%%\" title=\"",
		100 * value > (100 + STRAGGLER_PERCENT) * mean ? "hot" : "even",
		100 * value / chart->spread->max);
	if (first == last)
		fprintf(page, "%s %lld: ", axis->noun, first);
	else
		fprintf(page, "largest of %ss %lld to %lld: ", axis->noun, first, last);
	put_value(page, chart, value);
	fputs("\"></i>", page);
}

static void put_chart(FILE *page, const struct rank_chart *chart)
{
	const struct rank_axis *axis = chart->axis;
	const struct spread *spread = chart->spread;
	double mean = spread_mean(spread);

	fputs("<figure><figcaption><b class=\"name\"><bdi>", page);
	print_markup(page, chart->title);
	fputs("</bdi>", page);
	if (chart->note) {
		fputs(" <small>", page);
		print_markup(page, chart->note);
		fputs("</small>", page);
	}
	fprintf(page, "</b><b>%.2f&#215; <small>at %s %lld</small></b></figcaption>\n",
		spread->max / mean, axis->noun, spread->max_rank);
	fprintf(page, "<div class=\"columns\" style=\"--count:%d\">", axis->nr_columns);
	for (int i = 0; i < axis->nr_columns; i++)
		put_column(page, chart, i);
	fprintf(page, "<hr style=\"bottom:%.1f%%\"/></div>\n", 100 * mean / spread->max);
	fprintf(page, "<div class=\"axis\"><span>%s %lld</span><span>mean ", axis->noun,
		axis->columns[0].first);
	put_value(page, chart, mean);
	fputs(", max ", page);
	put_value(page, chart, spread->max);
	fprintf(page, "</span><span>%lld</span></div></figure>\n",
		axis->columns[axis->nr_columns - 1].last);
}

void page_rank_charts(FILE *page, const char *heading, const char *choice,
		      const struct rank_chart *charts, int count)
{
	char *text;

	if (!count)
		return;
	text = format_text(
		"%s The line marks the mean, and an orange column is over %d%% above the mean.%s",
		choice, STRAGGLER_PERCENT,
		charts->axis->ranks_per_column > 1 ? " Each column shows the largest of several." :
						     "");
	page_section(page, heading, text);
	free(text);
	fputs("<div class=\"multiples\">\n", page);
	for (int i = 0; i < count; i++)
		put_chart(page, &charts[i]);
	fputs("</div>\n", page);
}
