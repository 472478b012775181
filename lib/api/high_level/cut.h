/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A cut is a thread's log as it was at one moment. The threads keep recording while the journal or
 * the report is written, so the writer first takes a cut of each log, and then lists the entries of
 * that cut. All sections of the output then agree.
 *
 * Only the holder of the output's lock (see output.c) uses cuts. Nothing here allocates memory.
 */
#ifndef PAPI_API_HIGH_LEVEL_CUT_H
#define PAPI_API_HIGH_LEVEL_CUT_H

#include "log.h"
#include "plan.h"

struct recorder;

struct cut {
	uint32_t nr_regions;
	struct region *open; /* this region and those around it are open, and no others */
	unsigned long long nr_calls; /* with totals, the calls that have ended */
	const char *mismatch, *uncounted; /* as in struct log */
};

/* What the output says about one call of a region, or with totals about many calls. */
struct cut_entry {
	const struct region *region;
	unsigned long long id;
	long long nr_calls;
	const long long *row; /* the values, or NULL if no call has ended */
	const struct snapshot *last_snapshot;
	unsigned int lost; /* as in struct region */
	const char *reason; /* why the entry is incomplete, or NULL */
};

enum selection {
	ALL_ENTRIES,
	CHANGED_ENTRIES, /* those that are new or have ended since the cut was last saved */
};

typedef void entry_fn(const struct cut_entry *entry, void *data);

/* Take a new cut of every log. Returns true if any differs from the one that was last saved. */
bool papi_cuts_take(void);

/* Note that the present cuts are in the output file, or that the saved ones are on storage too. */
void papi_cuts_mark_saved(void);
void papi_cuts_mark_synced(void);

/* Note that the file has lost what was saved since the last sync, or has lost everything. */
void papi_cuts_forget_unsynced(void);
void papi_cuts_forget_saved(void);

bool papi_cut_has_changed(const struct recorder *recorder);
void papi_cut_for_each(const struct recorder *recorder, enum selection selection, entry_fn *visit,
		       void *data);

/* The snapshot after @snapshot, or the first for NULL. Returns NULL after the last. */
const struct snapshot *papi_entry_next_snapshot(const struct cut_entry *entry,
						const struct snapshot *snapshot);
bool papi_entry_has_value(const struct cut_entry *entry, const struct planned_event *event);

#endif
