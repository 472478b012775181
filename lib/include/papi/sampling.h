/* SPDX-License-Identifier: BSD-3-Clause */
/* Part of <papi.h>: overflow handlers and histograms of the program counter. */
#ifndef KPAPI_SAMPLING_H
#define KPAPI_SAMPLING_H

#define PAPI_OVERFLOW_FORCE_SW 0x40 /* poll the count on a timer */
#define PAPI_OVERFLOW_HARDWARE 0x80

#define PAPI_PROFIL_POSIX 0x0
#define PAPI_PROFIL_RANDOM 0x1 /* drop a quarter of the samples */
#define PAPI_PROFIL_WEIGHTED 0x2 /* weigh a sample by its overshoot */
#define PAPI_PROFIL_COMPRESS 0x4 /* drop more samples as a bucket fills */
#define PAPI_PROFIL_BUCKET_16 0x8 /* the default */
#define PAPI_PROFIL_BUCKET_32 0x10
#define PAPI_PROFIL_BUCKET_64 0x20
#define PAPI_PROFIL_FORCE_SW 0x40
#define PAPI_PROFIL_DATA_EAR 0x80
#define PAPI_PROFIL_INST_EAR 0x100
#define PAPI_PROFIL_BUCKETS (PAPI_PROFIL_BUCKET_16 | PAPI_PROFIL_BUCKET_32 | PAPI_PROFIL_BUCKET_64)

/* Runs in a signal handler on the counted thread. @context is a ucontext_t. */
typedef void (*PAPI_overflow_handler_t)(int set, void *address, long long vector, void *context);

/* Address pc falls in bucket ((pc - pr_off) * pr_scale) >> 17. */
typedef struct _papi_sprofil {
	void *pr_base;
	unsigned int pr_size; /* bytes; but 1 is one bucket at offset 0 with scale 2 */
	vptr_t pr_off;
	unsigned int pr_scale;
} PAPI_sprofil_t;

/* Call @handler every @threshold events; 0 disarms the event. A set has one handler. */
int PAPI_overflow(int set, int code, int threshold, int flags, PAPI_overflow_handler_t handler);
/* The positions of the events in a handler's @vector. *@number is the room, then the count. */
int PAPI_get_overflow_event_index(int set, long long vector, int *positions, int *number);

/* Add to a bucket every @threshold events; 0 disarms the event. The caller zeroes @buffer. */
int PAPI_profil(void *buffer, unsigned int size, vptr_t offset, unsigned int scale, int set,
		int code, int threshold, int flags);
/* The same for several regions. @regions is copied; the buffers must last. */
int PAPI_sprofil(PAPI_sprofil_t *regions, int number, int set, int code, int threshold, int flags);

#endif
