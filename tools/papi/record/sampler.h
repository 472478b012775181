/* SPDX-License-Identifier: BSD-3-Clause */
/* The event sets that sample the target, with all its threads and children, and their stream. */
#ifndef PAPI_RECORD_SAMPLER_H
#define PAPI_RECORD_SAMPLER_H

#include "destination.h"
#include "settings.h"

/*
 * Start sampling, and write the events to the recording: the command @pid from its next exec, or the
 * running process @pid. Both exit on failure. @settings must stay valid.
 */
void sample_command(const struct settings *settings, pid_t pid);
void sample_process(const struct settings *settings, pid_t pid);

/* Returns a descriptor that becomes readable when take_records() should be called. */
int sampler_fd(void);
/* Take up to @max records, and return their number. They are valid until the next call. */
int take_records(PAPIX_record_t *records, int max);

/* Write the numbers of lost samples and of throttles to the recording, if they have changed. */
void record_losses(void);

/*
 * Stop sampling. The events' total counts are written to the recording only if @is_total_complete,
 * which says that all of the target's work was counted. take_records() still works afterwards.
 */
void stop_sampler(bool is_total_complete);

/* Tell the user how many samples the recording has, and about any losses. Only rank 0 does. */
void print_outcome(const struct destination *destination);

#endif
