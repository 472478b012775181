/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * PAPI_ipc() and PAPI_epc() as they behave since PAPI 6. lib/api/abi/rates.c chooses between these
 * and the PAPI 5 versions.
 */
#ifndef PAPI_API_HIGH_LEVEL_RATES_H
#define PAPI_API_HIGH_LEVEL_RATES_H

int papi_ipc_interval(float *rtime, float *ptime, long long *count, float *ipc);
int papi_epc_interval(int event, float *rtime, float *ptime, long long *ref, long long *core,
		      long long *count, float *epc);

#endif
