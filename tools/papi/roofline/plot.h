/* SPDX-License-Identifier: BSD-3-Clause */
/* The roofline chart, as SVG within a page. */
#ifndef PAPI_ROOFLINE_PLOT_H
#define PAPI_ROOFLINE_PLOT_H

#include "verdict.h"

/* Draw the roofs of @extent, and a dot for each of @verdicts. Earlier ones get labels first. */
void plot_roofline(FILE *page, const json_t *roofs, struct extent extent,
		   const struct verdict *verdicts, int nr_verdicts);

#endif
