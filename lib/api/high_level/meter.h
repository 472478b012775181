/* SPDX-License-Identifier: BSD-3-Clause */
/* One thread's event sets for regions, one for each group of the plan. */
#ifndef PAPI_API_HIGH_LEVEL_METER_H
#define PAPI_API_HIGH_LEVEL_METER_H

#include "plan.h"

struct meter {
	const struct plan *plan;
	unsigned int generation; /* in which the sets were made */
	unsigned int running; /* a bit for each group */
	int sets[MAX_GROUPS];
	long long last_cpu_nsec; /* when the multiplexed set was last reset */
	long long *shares; /* that set's columns */
};

void papi_meter_init(struct meter *meter, const struct plan *plan);

/* Free everything, and leave it as after its init. Sets of another generation are just forgotten. */
void papi_meter_close(struct meter *meter);

/* These take the index of a group. */
int papi_meter_start(struct meter *meter, int index);
void papi_meter_stop(struct meter *meter, int index);

/* Fill in the columns of a running group. */
int papi_meter_read(struct meter *meter, int index, long long *row);

/* Turn the readings in @row into the values since @begin. */
void papi_row_subtract(const struct plan *plan, long long *row, const long long *begin);

#endif
