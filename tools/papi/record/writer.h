/* SPDX-License-Identifier: BSD-3-Clause */
/* Writing the recording, line by line. docs/profiling.md describes the format. */
#ifndef PAPI_RECORD_WRITER_H
#define PAPI_RECORD_WRITER_H

#include <papi_ext.h>
#include <stdbool.h>
#include <stdint.h>

#include "destination.h"
#include "profile/recording.h"

/*
 * Lines collect in memory from start_recording() until open_recording() moves them to their file,
 * so that no file is touched unless sampling works. Both exit on errors. See also output.h.
 */
void start_recording(void);
void open_recording(const struct destination *destination);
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

void write_argument(const char *argument);
/* @attached is the process of -p, or 0. */
void write_contents(enum unwinding unwinding, bool has_memory_samples, pid_t attached);
void write_event(const struct recorded_event *event);
/* Store a warning for papi report, and print it now unless rank 0 speaks for this rank. */
void write_note(const char *format, ...) __attribute__((format(printf, 1, 2)));
void write_losses(const PAPIX_sample_totals_t *totals);
void write_count(int event, long long count, double coverage);
/* papi has been asked to end, and has passed @signal on to the command. */
void write_signal(int signal);
void write_function(int object, uint64_t address, uint64_t size, const char *symbol);

/* These return the index or number by which later lines refer to the new one. */
int write_object(const char *name, const char *build_id, long long size, long long modified);
int write_process(int pid, const char *name);
uint32_t write_frame(uint32_t caller, int object, uint64_t address);
int write_data(const char *kind, const char *name, const char *path, long long size);

struct resolved_sample {
	const PAPIX_record_t *record;
	int process, object;
	uint64_t address;
	uint32_t caller;
	int data; /* -1 for none */
};

void write_sample(const struct resolved_sample *sample);
long long count_written_samples(int event);

#endif
