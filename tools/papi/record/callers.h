/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The callers of the samples, as the recording stores them: a tree of frames, each of which names
 * its own caller. So each distinct stack is stored once, and stacks share their outer frames.
 */
#ifndef PAPI_RECORD_CALLERS_H
#define PAPI_RECORD_CALLERS_H

#include "process.h"

/*
 * Find the callers of @sample, which fell at @site, and write the frames that are new. Returns the
 * number of the innermost, or an enum stack_end if there is none.
 */
uint32_t write_callers(struct process *process, const PAPIX_record_t *sample,
		       const struct site *site, enum unwinding unwinding);

#endif
