/* SPDX-License-Identifier: BSD-3-Clause */
/* Part of <papi.h>: overflow handlers and histograms of the program counter. */
#ifndef KPAPI_SAMPLING_H
#define KPAPI_SAMPLING_H

#define PAPI_OVERFLOW_FORCE_SW 0x40 /* poll the count on a timer */
#define PAPI_OVERFLOW_HARDWARE 0x80

#define PAPI_PROFIL_POSIX 0x0
#define PAPI_PROFIL_RANDOM 0x1 /* drop a quarter of the samples */
#define PAPI_PROFIL_WEIGHTED 0x2 /* weigh a sample by how far it passed the threshold */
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
	/* In bytes. With pr_off 0 and pr_scale 2, a size of 1 means one catch-all bucket. */
	unsigned int pr_size;
	vptr_t pr_off;
	unsigned int pr_scale;
} PAPI_sprofil_t;

/* Call @handler every @threshold events; 0 disarms the event. A set has one handler. */
int PAPI_overflow(int set, int code, int threshold, int flags, PAPI_overflow_handler_t handler);
/*
 * Store the positions in the set of the events that a handler's @vector names. *@number is the
 * length of @positions on entry, and the number stored on return.
 */
int PAPI_get_overflow_event_index(int set, long long vector, int *positions, int *number);

/* Add to a bucket every @threshold events; 0 disarms the event. The caller zeroes @buffer. */
int PAPI_profil(void *buffer, unsigned int size, vptr_t offset, unsigned int scale, int set,
		int code, int threshold, int flags);
/*
 * PAPI_profil() for several address ranges. The array @regions is copied, but the buffers must stay
 * valid while the event is armed.
 */
int PAPI_sprofil(PAPI_sprofil_t *regions, int number, int set, int code, int threshold, int flags);

#endif
