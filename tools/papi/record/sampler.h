/* SPDX-License-Identifier: BSD-3-Clause */
/* The one event set, which samples a command with its threads and children. */
#ifndef PAPI_RECORD_SAMPLER_H
#define PAPI_RECORD_SAMPLER_H

#include <papi_ext.h>
#include <stdbool.h>
#include <sys/types.h>

/* NULL or 0 asks for the default. */
struct sampler_options {
	const char *event;
	int period, buffer;
};

/* Sample @pid from its next exec, or exit. Returns a descriptor that says when to make room. */
int start_sampler(const struct sampler_options *options, pid_t pid);

/* Takes up to @max waiting samples, and returns their number. */
int take_samples(PAPIX_sample_t *samples, int max);

/* Write down how many samples have been lost or throttled so far. */
void record_losses(void);

/* Write the event's total if @is_total_complete. Samples can still be taken afterwards. */
void stop_sampler(bool is_total_complete);

/* Tell the user what went into @path. */
void print_outcome(const char *path);

#endif
