/* SPDX-License-Identifier: BSD-3-Clause */
/* The plots of "papi analyze --svg". */
#ifndef PAPI_ANALYZE_PLOT_H
#define PAPI_ANALYZE_PLOT_H

#include <stdio.h>

#include "fit.h"

/* Write an SVG image with one chart for each benchmark, of the counts and the expected counts. */
void plot(FILE *svg, const struct subject *subject, const struct finding *finding);

#endif
