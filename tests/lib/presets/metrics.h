/* SPDX-License-Identifier: BSD-3-Clause */
#ifndef PAPI_TESTS_PRESETS_METRICS_H
#define PAPI_TESTS_PRESETS_METRICS_H

#include "constraints.h"

struct metric_cpu {
	const char *id, *vendor_list;
	const struct constraints *constraints;
	/* Returns the number of the preset's native events, or 0 if this CPU lacks the preset. */
	int (*natives_of)(const void *context, const char *preset, const struct term **natives);
	const void *context;
};

/* @list_folder is that of vendor_lists() in inputs.sh, and @path that of the file "metrics". */
void check_metrics(const struct metric_cpu *cpu, const char *list_folder, const char *path);

#endif
