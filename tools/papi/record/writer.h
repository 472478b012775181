/* SPDX-License-Identifier: BSD-3-Clause */
/* Writing the one recording, line by line. docs/profiling.md describes the format. */
#ifndef PAPI_RECORD_WRITER_H
#define PAPI_RECORD_WRITER_H

#include <papi_ext.h>
#include <stdbool.h>
#include <stdint.h>

/* Exits on an error. @path stays as it is until publish_recording(). */
void start_recording(const char *path, char *const *argv);
void publish_recording(void);
/* The recording's times count from here. */
void start_clock(void);
/* Make what has been written survive a kill. Returns false once a write has failed, and says so. */
bool flush_recording(void);
/* The same, for the last time. @status is that of wait(). */
bool finish_recording(int status);

void write_event(const char *name, const char *units, const PAPIX_sampling_t *sampling);
/* For the user now, and for the report later. */
void write_note(const char *format, ...) __attribute__((format(printf, 1, 2)));
void write_losses(const PAPIX_sample_totals_t *totals);
void write_count(long long count, double coverage);

/* These return the index by which samples refer to it. */
int write_object(const char *name, const char *build_id, long long size, long long modified);
int write_process(int pid, const char *name);

void write_sample(const PAPIX_sample_t *sample, int process, int object, uint64_t address);
long long count_written_samples(void);

#endif
