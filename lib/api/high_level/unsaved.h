/* SPDX-License-Identifier: BSD-3-Clause */
/* The last resort, when no file can be written: the totals of each region on standard error. */
#ifndef PAPI_API_HIGH_LEVEL_UNSAVED_H
#define PAPI_API_HIGH_LEVEL_UNSAVED_H

#include "base/launch.h"

/* Print the present cuts (see cut.h), with one line for each thread and region name. */
void papi_print_unsaved(const struct launch *launch);

#endif
