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

#include "format.h"
#include "origin.h"

struct recorded_event {
	char *name, *units;
	long long period, rate; /* one of them is 0; the rate is in samples a second */
	long long precision;
	long long nr_samples;
	double sum_of_periods;
	bool has_count;
	long long count, coverage;
};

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

/* A call on a stack. Its number is its index in the recording's frames, plus FIRST_FRAME. */
struct recorded_frame {
	uint64_t address; /* within the call instruction */
	uint32_t object; /* a valid index into the recording's objects */
	uint32_t caller; /* the number of an earlier frame, or an enum stack_end */
	uint32_t depth; /* at most MAX_STACK_DEPTH */
};

/* What a load has read: a variable or a mapping. */
struct recorded_data {
	char *kind, *name, *path;
	long long size;
};

/* The reader has checked that each index and the frame's number are valid in the recording. */
struct recorded_sample {
	uint64_t address;
	uint32_t object, process, tid, event;
	uint32_t caller; /* as in a frame; STACK_WHOLE in a recording without stacks */
	long long nanoseconds;
	long long period; /* the events that the sample stands for; at least 1 */

	bool has_access; /* the rest is valid; only in a recording of memory samples */
	uint32_t data;
	uint64_t latency, source;
};

struct texts {
	char **items;
	size_t count;
};

/* The reader has checked that none of these numbers is negative. */
struct recording {
	struct origin origin;
	struct texts arguments, notes;
	struct recorded_event events[MAX_EVENTS];
	size_t nr_events;
	char *backend;
	enum unwinding unwinding;
	bool has_memory_samples;
	long long attached; /* the process of -p, or 0 */

	struct recorded_object *objects;
	struct recorded_process *processes;
	struct recorded_function *functions;
	struct recorded_frame *frames;
	struct recorded_data *data;
	size_t nr_objects, nr_processes, nr_functions, nr_frames, nr_data;
	long long nr_samples;

	long long nanoseconds; /* the latest time on any line, counted from the start */
	long long lost, throttles;
	long long lost_to_rival; /* those of the lost samples for which another event held IBS */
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
