/* SPDX-License-Identifier: BSD-3-Clause */
/* What the files of other processes in the run directory tell this process. */
#ifndef PAPI_API_HIGH_LEVEL_RELATIVES_H
#define PAPI_API_HIGH_LEVEL_RELATIVES_H

#include "base/launch.h"

/*
 * A program with regions may start another, as with system() or Python's multiprocessing. That one
 * must not archive its parent's directory, nor take its parent's rank. If an ancestor of this
 * process has a journal in the run directory @path, make @launch that of a forked child of it.
 */
void papi_join_ancestors_run(struct launch *launch, const char *path);

/*
 * Has rank 0 left out the event @name too, according to its file in @directory? Returns 1 or 0, or
 * -1 if rank 0 has no file.
 */
int papi_first_rank_dropped(int directory, const char *name);

#endif
