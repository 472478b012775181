/* SPDX-License-Identifier: BSD-3-Clause */
/* Writing the recording, line by line. docs/profiling.md describes the format. */
#ifndef PAPI_RECORD_WRITER_H
#define PAPI_RECORD_WRITER_H

#include <papi_ext.h>
#include <stdbool.h>
#include <stdint.h>

/*
 * Begin the recording in a temporary file, and exit on errors. Any existing file at @path stays
 * untouched until publish_recording() renames it to "@path.old" and puts the recording in its
 * place.
 */
void start_recording(const char *path, char *const *argv);
void publish_recording(void);
/* Make the present moment time 0 of the recording. */
void start_clock(void);
/*
 * Add a checksum line and flush, so that everything written so far survives if papi is killed.
 * Returns false if any write has failed; the first failure prints a warning.
 */
bool flush_recording(void);
/*
 * Write the end line with the command's wait status @status, flush, and close the file. Returns
 * false if any write has failed.
 */
bool finish_recording(int status);

void write_event(const char *name, const char *units, const PAPIX_sampling_t *sampling);
/* Print a warning now, and store it in the recording so that papi report repeats it. */
void write_note(const char *format, ...) __attribute__((format(printf, 1, 2)));
void write_losses(const PAPIX_sample_totals_t *totals);
void write_count(long long count, double coverage);

/* These two return the index by which write_sample() refers to the new object or process. */
int write_object(const char *name, const char *build_id, long long size, long long modified);
int write_process(int pid, const char *name);

void write_sample(const PAPIX_sample_t *sample, int process, int object, uint64_t address);
long long count_written_samples(void);

#endif
