/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Reading a recording into memory. The reader treats the file as untrusted input: it validates
 * every field that it uses, opens no other file, and never exits.
 */
#ifndef PAPI_PROFILE_RECORDING_H
#define PAPI_PROFILE_RECORDING_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct recorded_object {
	char *name; /* a path, or a name in brackets */
	char *build_id; /* in hexadecimal; may be empty */
	long long size; /* 0 if papi record could not read a file for the object */
	long long modified;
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
	struct texts arguments, notes;
	char *event, *units, *backend;
	long long period, precision;

	struct recorded_object *objects;
	struct recorded_process *processes;
	struct recorded_sample *samples;
	size_t nr_objects, nr_processes, nr_samples;

	long long nanoseconds; /* the latest time on any line, counted from the start */
	long long lost, throttles;
	bool has_count;
	long long count, coverage;
	bool complete; /* false if the file was cut short; exit_code and signal are then unknown */
	long long exit_code, signal;

	char error[160];
};

/*
 * On failure, returns false with the cause in @recording->error. Call free_recording() in both
 * cases.
 */
bool read_recording(FILE *stream, struct recording *recording);
void free_recording(struct recording *recording);

#endif
