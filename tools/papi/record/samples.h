/* SPDX-License-Identifier: BSD-3-Clause */
/* Turning the stream's records into lines of the recording. */
#ifndef PAPI_RECORD_SAMPLES_H
#define PAPI_RECORD_SAMPLES_H

#include "settings.h"

/* What the records have shown. A flag stays set until the caller clears it. */
struct news {
	bool has_new_code; /* a file has been mapped, which had better be read before it changes */
	bool has_losses;
	bool has_escape; /* a thread has run a privileged program, and is no longer sampled */
};

/*
 * Write the samples that are waiting. Returns false if it has stopped early, so that a command that
 * outruns papi cannot keep it from signals and ticks.
 */
bool write_waiting_samples(const struct settings *settings, struct news *news);

#endif
