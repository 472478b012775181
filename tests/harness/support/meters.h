/* SPDX-License-Identifier: BSD-3-Clause */
/* Building meters, and taking their values. Each call asserts that it succeeds. */
#ifndef PAPI_TEST_METERS_H
#define PAPI_TEST_METERS_H

#include "check.h"

#define meter_of_events(...) \
	create_meter(PAPIX_meter_add_event, (const char *const[]){ __VA_ARGS__, NULL })
#define meter_of_metrics(...) \
	create_meter(PAPIX_meter_add_metric, (const char *const[]){ __VA_ARGS__, NULL })
PAPIX_meter_t *create_meter(int (*add)(PAPIX_meter_t *meter, const char *name),
			    const char *const *names);

PAPIX_value_t value_at(const PAPIX_meter_t *meter, int index);
PAPIX_value_t value_named(const PAPIX_meter_t *meter, const char *name);

/* @error is a share of @wanted, which is positive. */
#define assert_near(value, wanted, error) \
	assert_between(value, (1 - (error)) * (wanted), (1 + (error)) * (wanted))

#endif
