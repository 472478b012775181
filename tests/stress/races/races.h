/* SPDX-License-Identifier: BSD-3-Clause */
/* Each actor is a process that takes one turn after another, while the module is loaded. */
#ifndef PAPI_RACES_H
#define PAPI_RACES_H

#include "genl.h"

enum ending {
	END_CLOSE,
	END_UNMAP,
	END_FORK,
	END_EXEC,
	END_EXIT,
	END_KILL,
	NR_ENDINGS
};

enum watch {
	WATCH_PLAIN,
	WATCH_MULTIPLEXED,
	WATCH_PERF,
	WATCH_VIRTUAL_TIME,
	NR_WATCHES
};

struct answers {
	long exact;
	long disturbed; /* a count that has a repeated read in it, or a time that lags */
	long declined; /* an error, or marked as an estimate */
	long wrong;
};

/* Shared by all. */
struct stage {
	bool is_open; /* turns may begin */
	bool is_over;
	long in_turn; /* actors that may be holding the module */
	long endings[NR_ENDINGS], reads, signals, revokes, hotplugs, rivals, monitors, probes,
		expiries, members, holders;
	long survivors; /* sets that outlasted the revoke of a right that they use */
	struct answers answers[NR_WATCHES];
};

extern struct stage *stage;

static inline bool stage_is_open(void)
{
	return __atomic_load_n(&stage->is_open, __ATOMIC_SEQ_CST);
}

/* Sleep for up to this long. */
void nap(uint32_t milliseconds);

void victim_turn(void);

void watch_plain(void);
void watch_multiplexed(void);
void watch_perf(void);

void revoke_turn(void);
void hotplug_turn(void);
void rival_turn(void);
void monitor_turn(void);
void probe_turn(void);

#endif
