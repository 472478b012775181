/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Which definitions of metrics this user can count on this machine. The library must be
 * initialised, and the caller holds the library lock.
 */
#ifndef PAPI_METRICS_CHOICE_H
#define PAPI_METRICS_CHOICE_H

#include "expand.h"

/*
 * Expand @metric, replace each glob by the events that it matches, and check that each event can be
 * counted. After an error there is nothing to free.
 */
must_check int papi_metric_resolve(const struct metric_group *group, const PAPIX_metric_t *metric,
				   struct expanded_metric *resolved);

/*
 * Resolve the first that works of the catalog's entry @index and its later alternatives, and return
 * its index. If none works, the error is that of the first.
 */
must_check int papi_metric_choose(int index, struct expanded_metric *resolved);

#endif
