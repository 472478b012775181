/* SPDX-License-Identifier: BSD-3-Clause */
/* The event set that samples the command, with all its threads and children. */
#ifndef PAPI_RECORD_SAMPLER_H
#define PAPI_RECORD_SAMPLER_H

#include <papi_ext.h>
#include <stdbool.h>
#include <sys/types.h>

#include "destination.h"

/* A member that is NULL or 0 selects the default. */
struct sampler_options {
	const char *event;
	int period, buffer;
};

/*
 * Start sampling @pid at its next exec; exits on failure. Returns a file descriptor that becomes
 * readable when the ring is filling up and take_samples() should be called.
 */
int start_sampler(const struct sampler_options *options, pid_t pid);

/* Move up to @max samples from the ring to @samples, and return their number. */
int take_samples(PAPIX_sample_t *samples, int max);

/* Write the numbers of lost samples and of throttles to the recording, if they have changed. */
void record_losses(void);

/*
 * Stop sampling. The event's total count is written to the recording only if @is_total_complete,
 * which says that all of the command's work was counted. take_samples() still works afterwards.
 */
void stop_sampler(bool is_total_complete);

/* Tell the user how many samples the recording has, and about any losses. Only rank 0 does. */
void print_outcome(const struct destination *destination);

#endif
