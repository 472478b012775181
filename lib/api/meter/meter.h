/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A meter: a plan, and the event sets that count it, which are called parts. meter.c builds the plan
 * and takes readings, targets.c builds the parts, and values.c turns the readings into values.
 */
#ifndef PAPI_API_METER_METER_H
#define PAPI_API_METER_METER_H

#include "plan.h"

enum part_state {
	PART_OPEN,
	PART_ENDED, /* the set is gone, and its last counts wait for the next reading */
	PART_REPORTED, /* the latest reading has those counts, and the next one will not */
	PART_GONE, /* only its number and its target are left */
};

/* One event set, with the plan's events of one component. */
struct part {
	int kind, id; /* as in PAPIX_part_t */
	int component, nr_members;
	int set;
	enum part_state state;
	bool is_attached; /* if not, the set of a thread counts whichever thread starts it */
	bool was_read, lacks_threads;
	/* The latest reading, for each member. These three are one block, which @values owns. */
	long long *values;
	double *coverage;
	/*
	 * Each member's running total at the last start or reset. NULL if the set has none, or is
	 * attached, in which case the set itself subtracts that.
	 */
	long long *earlier;
	int error; /* of the latest reading, with the message @reason */
	char *reason;
};

struct PAPIX_meter {
	struct meter_plan plan;
	unsigned int flags; /* PAPIX_METER_* */
	unsigned int generation; /* papi_generation() at the creation; a fork or shutdown ends it */
	int pass;
	struct part *parts;
	int nr_parts, room;
	bool has_target, has_process, is_running;
	bool follows_starter; /* no target was given, so each start counts the calling thread */
	long long start_nsec; /* of the time that the next reading will cover */
	double seconds; /* that the latest reading covers; NaN before the first */
};

/* Fails if @meter is NULL, or was created before a shutdown or a fork. */
must_check int papi_meter_check(const PAPIX_meter_t *meter);

/* Arrange the plan, unless that is done. No event or metric can be added afterwards. */
must_check int papi_meter_finish_plan(PAPIX_meter_t *meter);

must_check int papi_part_start(struct part *part);
/* Take a reading of the open @part. A failure is kept in the part. */
void papi_part_read(const PAPIX_meter_t *meter, struct part *part, bool resets);
/* Free the set and the reading of @part. */
void papi_part_release(const PAPIX_meter_t *meter, struct part *part);

#endif
