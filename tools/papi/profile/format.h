/* SPDX-License-Identifier: BSD-3-Clause */
/* What the writer and the reader of a recording share. docs/profiling.md describes the format. */
#ifndef PAPI_PROFILE_FORMAT_H
#define PAPI_PROFILE_FORMAT_H

#include <stdint.h>

#define RECORDING_MAGIC "papi-recording"
/* Readers skip unknown kinds of line and extra fields, so adding those needs no new version. */
#define RECORDING_VERSION 1
#define DEFAULT_RECORDING "papi.data"

/* A recording stores the coverage as an integer, in millionths. */
#define FULL_COVERAGE 1000000

/* Names of objects that are not files. Names from /proc/PID/maps, such as [vdso], also occur. */
#define OBJECT_KERNEL "[kernel]"
#define OBJECT_ANONYMOUS "[anonymous]"
#define OBJECT_UNKNOWN "[unknown]"
/* The name of an object's code that has no symbol. */
#define UNKNOWN_FUNCTION "[unknown]"

/* The checksum is 32-bit FNV-1a, which detects every change of a single byte. */
#define FIRST_CHECKSUM 0x811c9dc5U

static inline uint32_t add_to_checksum(uint32_t checksum, unsigned char byte)
{
	return (checksum ^ byte) * 0x01000193U;
}

#endif
