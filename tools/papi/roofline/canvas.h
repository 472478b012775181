/* SPDX-License-Identifier: BSD-3-Clause */
/* A map of what has been drawn where in a chart, for finding room for labels. Units are pixels. */
#ifndef PAPI_ROOFLINE_CANVAS_H
#define PAPI_ROOFLINE_CANVAS_H

#define CANVAS_WIDTH 1100
#define CANVAS_HEIGHT 560
#define CANVAS_CELL 2

/* A label may cross a line if it must, but never a dot or another label. */
enum ink {
	INK_NONE,
	INK_LINE,
	INK_SOLID,
};

struct canvas {
	unsigned char cells[CANVAS_HEIGHT / CANVAS_CELL][CANVAS_WIDTH / CANVAS_CELL];
};

/* A rectangle that is turned by @angle, clockwise in radians, about the middle of its left side. */
struct box {
	double x, y, width, height, angle;
};

void paint_box(struct canvas *canvas, const struct box *box, enum ink ink);

/* Returns the area of the lines under @box; infinity if it hits solid ink or leaves the canvas. */
double cost_of_box(const struct canvas *canvas, const struct box *box);

#endif
