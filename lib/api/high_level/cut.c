// SPDX-License-Identifier: BSD-3-Clause
/* Taking a cut of a log whose thread keeps running, and listing the cut's entries. */
#include "cut.h"
#include "recorder_list.h"
#include "totals.h"

#define NEVER_ENDED "the region was never ended"

static void mark_open(struct region *region, bool is_open)
{
	for (; region; region = region->parent)
		region->is_open_in_cut = is_open;
}

/*
 * When the latest region began, only those around it were open. So every other region is known to
 * be closed, and the cost of a cut does not grow with the log.
 */
static struct region *find_open(const struct log *log, uint32_t nr_regions)
{
	struct log_cursor cursor;
	struct region *region = nr_regions ? papi_log_seek(log, &cursor, nr_regions - 1) : NULL;

	/* Pairs with the release in papi_log_close(). */
	while (region && load_acquire(region->closed))
		region = region->parent;
	return region;
}

static unsigned long long freeze_totals(const struct log *log, uint32_t nr_regions)
{
	unsigned long long nr_calls = 0;
	struct log_cursor cursor;

	for (uint32_t id = 0; id < nr_regions; id++) {
		struct region *region =
			id ? papi_log_next(log, &cursor) : papi_log_seek(log, &cursor, 0);

		papi_total_freeze(region);
		nr_calls += papi_total_frozen(region).nr_calls;
	}
	return nr_calls;
}

static void take(struct cut *cut, const struct log *log)
{
	mark_open(cut->open, false);
	/* These pair with the releases in fail_mismatch(), start_sets() and papi_log_append(). */
	cut->mismatch = load_acquire(log->mismatch);
	cut->uncounted = load_acquire(log->uncounted);
	cut->nr_regions = load_acquire(log->nr_regions);
	if (papi_plan.totals) {
		cut->nr_calls = freeze_totals(log, cut->nr_regions);
		/* Pairs with the release in papi_log_enter(). */
		cut->open = load_acquire(log->innermost);
	} else {
		cut->open = find_open(log, cut->nr_regions);
	}
	mark_open(cut->open, true);
}

bool papi_cut_has_changed(const struct recorder *recorder)
{
	const struct cut *now = &recorder->cut, *saved = &recorder->saved_cut;

	return now->nr_regions != saved->nr_regions || now->open != saved->open ||
	       now->nr_calls != saved->nr_calls || now->mismatch != saved->mismatch ||
	       now->uncounted != saved->uncounted;
}

bool papi_cuts_take(void)
{
	struct recorder *recorder = NULL;
	bool has_changed = false;

	while ((recorder = papi_recorder_next(recorder))) {
		take(&recorder->cut, &recorder->log);
		has_changed |= papi_cut_has_changed(recorder);
	}
	return has_changed;
}

void papi_cuts_mark_saved(void)
{
	struct recorder *recorder = NULL;

	while ((recorder = papi_recorder_next(recorder)))
		recorder->saved_cut = recorder->cut;
}

void papi_cuts_mark_synced(void)
{
	struct recorder *recorder = NULL;

	while ((recorder = papi_recorder_next(recorder)))
		recorder->synced_cut = recorder->saved_cut;
}

void papi_cuts_forget_unsynced(void)
{
	struct recorder *recorder = NULL;

	while ((recorder = papi_recorder_next(recorder)))
		recorder->saved_cut = recorder->synced_cut;
}

void papi_cuts_forget_saved(void)
{
	struct recorder *recorder = NULL;

	while ((recorder = papi_recorder_next(recorder)))
		recorder->saved_cut = recorder->synced_cut = (struct cut){ 0 };
}

const struct snapshot *papi_entry_next_snapshot(const struct cut_entry *entry,
						const struct snapshot *snapshot)
{
	if (snapshot == entry->last_snapshot)
		return NULL;
	return (snapshot ?: entry->last_snapshot)->next;
}

bool papi_entry_has_value(const struct cut_entry *entry, const struct planned_event *event)
{
	const struct snapshot *snapshot = NULL;

	if (!entry->row || entry->lost & 1U << event->set_index)
		return false;
	while ((snapshot = papi_entry_next_snapshot(entry, snapshot))) {
		if (!papi_is_number(event, snapshot->row))
			return false;
	}
	return papi_is_number(event, entry->row);
}

/* @cause if the entry lacks a value, and otherwise NULL. */
static const char *unless_complete(const struct cut_entry *entry, const char *cause)
{
	for (int i = 0; i < papi_plan.nr_events; i++) {
		if (!papi_entry_has_value(entry, &papi_plan.events[i]))
			return cause;
	}
	return NULL;
}

static void visit_call(const struct log *log, const struct region *region, entry_fn *visit,
		       void *data)
{
	struct cut_entry entry = { .region = region, .id = region->id, .nr_calls = 1 };

	if (region->is_open_in_cut) {
		entry.reason = NEVER_ENDED;
	} else {
		entry.row = region->row;
		entry.last_snapshot = region->last_snapshot;
		entry.lost = region->lost;
		entry.reason = unless_complete(&entry, log->losses[region->loss]);
	}
	visit(&entry, data);
}

/*
 * A call that is still open gets an entry of its own. If the region's ended calls have an entry
 * too, that one has the region's id, and the open call gets an id beyond those of all regions.
 */
static void visit_total(const struct recorder *recorder, const struct region *region,
			entry_fn *visit, void *data)
{
	struct frozen_total total = papi_total_frozen(region);
	struct cut_entry entry = { .region = region, .id = region->id, .nr_calls = total.nr_calls };

	if (total.nr_calls) {
		entry.row = total.row;
		entry.reason = unless_complete(&entry, recorder->log.losses[total.loss]);
		visit(&entry, data);
		entry.id += recorder->cut.nr_regions;
		entry.row = NULL;
	}
	entry.nr_calls = region->is_open_in_cut;
	entry.reason = region->is_open_in_cut ? NEVER_ENDED : "no call has all its values";
	if (!total.nr_calls || region->is_open_in_cut)
		visit(&entry, data);
}

void papi_cut_for_each(const struct recorder *recorder, enum selection selection, entry_fn *visit,
		       void *data)
{
	const struct log *log = &recorder->log;
	struct log_cursor cursor;
	uint32_t first = 0;

	if (selection == CHANGED_ENTRIES) {
		const struct region *region = recorder->saved_cut.open;

		for (; region && !region->is_open_in_cut; region = region->parent)
			visit_call(log, region, visit, data);
		first = recorder->saved_cut.nr_regions;
	}
	for (uint32_t id = first; id < recorder->cut.nr_regions; id++) {
		const struct region *region =
			id == first ? papi_log_seek(log, &cursor, id) : papi_log_next(log, &cursor);

		if (papi_plan.totals)
			visit_total(recorder, region, visit, data);
		else
			visit_call(log, region, visit, data);
	}
}
