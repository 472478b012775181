// SPDX-License-Identifier: BSD-3-Clause
#include "meters.h"

#include <string.h>

PAPIX_meter_t *create_meter(int (*add)(PAPIX_meter_t *meter, const char *name),
			    const char *const *names)
{
	PAPIX_meter_t *meter;

	assert_ok(PAPIX_meter_create(&meter, 0));
	for (; *names; names++)
		assert_ok(add(meter, *names));
	return meter;
}

PAPIX_value_t value_at(const PAPIX_meter_t *meter, int index)
{
	PAPIX_value_t value;

	assert_ok(PAPIX_meter_value(meter, index, &value, sizeof(value)));
	return value;
}

PAPIX_value_t value_named(const PAPIX_meter_t *meter, const char *name)
{
	int index = 0;

	while (strcmp(value_at(meter, index).name, name) != 0)
		index++;
	return value_at(meter, index);
}
