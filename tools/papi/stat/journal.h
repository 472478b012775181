/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A rank's files in a run directory. While the command runs, each line of rank_N.journal is a whole
 * result so far, and the last complete line counts. Appending spares the metadata server of a
 * cluster file system a new file from every rank every few seconds. At the end, rank_N.json takes
 * the journal's place.
 */
#ifndef PAPI_TOOL_STAT_JOURNAL_H
#define PAPI_TOOL_STAT_JOURNAL_H

#include <jansson.h>

#include "destination.h"

/* Create the journal, with the document @first, whose run ID is filled in. Exits on failure. */
void open_stat_journal(struct run_file *journal, const struct destination *destination,
		       json_t *first);

/* These two return false, with errno set, if @document is not saved. */
bool add_to_stat_journal(struct run_file *journal, json_t *document);
bool finish_stat_journal(struct run_file *journal, json_t *document);

#endif
