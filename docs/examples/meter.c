// SPDX-License-Identifier: BSD-3-Clause
/* Count the metrics that the arguments name, such as "ipc" or "topdown", for a stretch of code. */
#include "example.h"

int main(int argc, char **argv)
{
	PAPIX_meter_t *meter;
	PAPIX_value_t value;

	CHECK(PAPI_library_init(PAPI_VER_CURRENT));
	CHECK(PAPIX_meter_create(&meter, 0));
	for (int i = 1; i < argc; i++)
		CHECK(PAPIX_meter_add_metric(meter, argv[i]));
	CHECK(PAPIX_meter_add_metric(meter, "cpu"));

	CHECK(PAPIX_meter_start(meter));
	work(10000000);
	CHECK(PAPIX_meter_stop(meter));

	for (int i = 0; i < PAPIX_meter_num_values(meter); i++) {
		CHECK(PAPIX_meter_value(meter, i, &value, sizeof(value)));
		if (value.reason)
			printf("%s has no value: %s\n", value.name, value.reason);
		else if (value.metric)
			printf("%s = %.2f %s%s\n", value.name, value.value, value.unit,
			       value.coverage < 1 ? " (estimate)" : "");
	}
	PAPIX_meter_destroy(meter);
	return 0;
}
