// SPDX-License-Identifier: BSD-3-Clause
/* Marking and testing the cells under a box. */
#include <math.h>
#include <stddef.h>

#include "canvas.h"

/* Paint the cells under @box in @target, unless that is NULL, and return their cost in @canvas. */
static double visit(const struct canvas *canvas, const struct box *box, struct canvas *target,
		    enum ink ink)
{
	double cosine = cos(box->angle), sine = sin(box->angle), cost = 0;
	int half_height = ceil(box->height / 2);

	for (int along = 0; along <= box->width && (target || isfinite(cost)); along++) {
		for (int across = -half_height; across <= half_height; across++) {
			double x = box->x + along * cosine - across * sine;
			double y = box->y + along * sine + across * cosine;
			int row, column;

			if (!(x >= 0 && x < CANVAS_WIDTH && y >= 0 && y < CANVAS_HEIGHT)) {
				cost = INFINITY;
				continue;
			}
			row = y / CANVAS_CELL;
			column = x / CANVAS_CELL;
			if (canvas->cells[row][column] == INK_SOLID)
				cost = INFINITY;
			cost += canvas->cells[row][column] == INK_LINE;
			if (target && target->cells[row][column] < ink)
				target->cells[row][column] = ink;
		}
	}
	return cost;
}

void paint_box(struct canvas *canvas, const struct box *box, enum ink ink)
{
	visit(canvas, box, canvas, ink);
}

double cost_of_box(const struct canvas *canvas, const struct box *box)
{
	return visit(canvas, box, NULL, INK_NONE);
}
