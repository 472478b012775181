/* SPDX-License-Identifier: BSD-3-Clause */
/* What the writer and the reader of a recording share. docs/profiling.md describes the format. */
#ifndef PAPI_PROFILE_FORMAT_H
#define PAPI_PROFILE_FORMAT_H

#include <papi_ext.h>
#include <stdint.h>

#define RECORDING_MAGIC "papi-recording"
/* Readers skip unknown kinds of line and extra fields, so adding those needs no new version. */
#define RECORDING_VERSION 2
#define DEFAULT_RECORDING "papi.data"

/* A recording stores the coverage as an integer, in millionths. */
#define FULL_COVERAGE 1000000

#define MAX_EVENTS 8
#define MAX_STACK_DEPTH 4096

/* A sample with any of these flags has the fields that describe a memory access. */
#define DATA_FLAGS (PAPIX_SAMPLE_DATA_ADDRESS | PAPIX_SAMPLE_LATENCY | PAPIX_SAMPLE_DATA_SOURCE)

enum unwinding {
	UNWINDING_NONE,
	UNWINDING_DWARF,
	UNWINDING_FRAME_POINTERS,
};

/* How a stack ends. These numbers stand for the caller of its outermost frame. */
enum stack_end {
	STACK_WHOLE,
	STACK_TOO_DEEP, /* it goes on beyond what the kernel copied or walked */
	STACK_LOST_TRACK, /* the outermost frame's code does not tell where its caller is */
	FIRST_FRAME, /* the number of a recording's first frame */
};

/* Names of objects that are not files. Names from /proc/PID/maps, such as [vdso], also occur. */
#define OBJECT_KERNEL "[kernel]"
#define OBJECT_ANONYMOUS "[anonymous]"
#define OBJECT_UNKNOWN "[unknown]"
/* The name of an object's code that has no symbol. */
#define UNKNOWN_FUNCTION "[unknown]"
/* The stubs through which an object calls other objects' functions. They have no symbols. */
#define PLT_FUNCTION "[plt]"
/* Stands for the missing callers of a stack that was cut short. */
#define CUT_FUNCTION "[cut]"

/* The checksum is 32-bit FNV-1a, which detects every change of a single byte. */
#define FIRST_CHECKSUM 0x811c9dc5U

static inline uint32_t add_to_checksum(uint32_t checksum, unsigned char byte)
{
	return (checksum ^ byte) * 0x01000193U;
}

#endif
