/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Reading a recording. The samples go to the caller one by one, and the rest is kept in memory. The
 * reader treats the file as untrusted input: it validates every field that it uses, opens no other
 * file, and never exits.
 */
#ifndef PAPI_PROFILE_RECORDING_H
#define PAPI_PROFILE_RECORDING_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "origin.h"

struct recorded_object {
	char *name; /* a path, or a name in brackets */
	char *build_id; /* in hexadecimal; may be empty */
	long long size; /* 0 if papi record could not read a file for the object */
	long long modified;
};

struct recorded_function {
	uint32_t object; /* a valid index into the recording's objects */
	uint64_t address, size;
	char *symbol; /* not empty */
};

struct recorded_process {
	long long pid;
	char *name;
};

/* The reader has checked that object and process are valid indexes into the recording's arrays. */
struct recorded_sample {
	uint64_t address;
	uint32_t object, process, tid;
	uint32_t milliseconds;
};

struct texts {
	char **items;
	size_t count;
};

/* The reader has checked that none of these numbers is negative. */
struct recording {
	struct origin origin;
	struct texts arguments, notes;
	char *event, *units, *backend;
	long long period, precision;

	struct recorded_object *objects;
	struct recorded_process *processes;
	struct recorded_function *functions;
	size_t nr_objects, nr_processes, nr_functions;
	long long nr_samples;

	long long nanoseconds; /* the latest time on any line, counted from the start */
	long long lost, throttles;
	bool has_count;
	long long count, coverage;
	bool complete; /* false if the file was cut short; exit_code and signal are then unknown */
	long long exit_code, signal;
	long long forwarded_signal; /* the last signal that asked papi record to end, or 0 */

	char error[160];
};

struct sample_sink {
	/* Gets each sample before its checksum is verified, with the recording as read so far. */
	void (*take)(void *data, const struct recording *recording,
		     const struct recorded_sample *sample);
	void *data;
};

/*
 * On failure, returns false with the cause in @recording->error. Call free_recording() in both
 * cases.
 */
bool read_recording(FILE *stream, struct recording *recording, const struct sample_sink *sink);
/* The same for only the first two lines, which give @recording->origin. */
bool read_recording_head(FILE *stream, struct recording *recording);
void free_recording(struct recording *recording);

#endif
