/* SPDX-License-Identifier: BSD-3-Clause */
/* Today's meaning of the two calls whose names PAPI 5 uses too; lib/api/abi/rates.c chooses. */
#ifndef PAPI_API_HIGH_LEVEL_RATES_H
#define PAPI_API_HIGH_LEVEL_RATES_H

int papi_ipc_interval(float *rtime, float *ptime, long long *count, float *ipc);
int papi_epc_interval(int event, float *rtime, float *ptime, long long *ref, long long *core,
		      long long *count, float *epc);

#endif
