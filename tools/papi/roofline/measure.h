/* SPDX-License-Identifier: BSD-3-Clause */
/* Measuring the roofs of this node. */
#ifndef PAPI_ROOFLINE_MEASURE_H
#define PAPI_ROOFLINE_MEASURE_H

#include "node.h"

/*
 * Returns new roofs, as roofs.h describes them, after about @seconds; a large node may take twice as
 * long. Exits on an error.
 */
json_t *measure_roofs(const struct node *node, int seconds);

#endif
