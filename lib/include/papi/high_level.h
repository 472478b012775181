/* SPDX-License-Identifier: BSD-3-Clause */
/* Part of <papi.h>: the high-level calls, which initialise the library and keep their own sets. */
#ifndef KPAPI_HIGH_LEVEL_H
#define KPAPI_HIGH_LEVEL_H

/*
 * Count the events in the environment variable PAPI_EVENTS over named regions, which may nest. A
 * report is written when the program exits.
 */
int PAPI_hl_region_begin(const char *region);
int PAPI_hl_read(const char *region);
int PAPI_hl_region_end(const char *region);
/* Stop the calling thread's counting of regions, so that low-level calls can use the counters. */
int PAPI_hl_stop(void);

/*
 * Rates. The first call starts counting and stores zeros. Each later call stores the seconds of
 * real and CPU time, the count and the rate, all since the previous call.
 */
int PAPI_flips_rate(int event, float *rtime, float *ptime, long long *count, float *mflips);
int PAPI_flops_rate(int event, float *rtime, float *ptime, long long *count, float *mflops);
int PAPI_ipc(float *rtime, float *ptime, long long *count, float *ipc);
/* Events per cycle, with reference and core cycles. Event 0 is PAPI_TOT_INS. */
int PAPI_epc(int event, float *rtime, float *ptime, long long *ref, long long *core,
	     long long *count, float *epc);
int PAPI_rate_stop(void);

/* The calls of PAPI 5. Reading and accumulating also reset the counts. */
int PAPI_num_counters(void);
int PAPI_start_counters(int *codes, int number);
int PAPI_read_counters(long long *values, int number);
int PAPI_accum_counters(long long *values, int number);
/* If the thread is measuring a rate instead, this ends the rate and ignores its arguments. */
int PAPI_stop_counters(long long *values, int number);
/* The times and the count are totals since the first call; the rate is since the previous call. */
int PAPI_flips(float *rtime, float *ptime, long long *count, float *mflips);
int PAPI_flops(float *rtime, float *ptime, long long *count, float *mflops);
/*
 * PAPI_ipc() and PAPI_epc() as PAPI 5 and libpapi.so.5 have them: the times and counts are totals
 * since the first call.
 */
int PAPIX_ipc_total(float *rtime, float *ptime, long long *count, float *ipc);
int PAPIX_epc_total(int event, float *rtime, float *ptime, long long *ref, long long *core,
		    long long *count, float *epc);

/* Define PAPI_5_RATES before including <papi.h> to give these two calls their PAPI 5 meaning. */
#ifdef PAPI_5_RATES
#define PAPI_ipc PAPIX_ipc_total
#define PAPI_epc PAPIX_epc_total
#endif

#endif
