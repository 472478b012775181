// SPDX-License-Identifier: BSD-3-Clause
/*
 * PAPI_ipc() and PAPI_epc(). In PAPI 5 they report totals since the first call; since PAPI 6 they
 * report the interval since the previous call.
 */
#include <papi.h>

#include "api/high_level/rates.h"

int PAPI_ipc(float *rtime, float *ptime, long long *count, float *ipc)
{
	return (PAPI_ABI < 600 ? PAPIX_ipc_total : papi_ipc_interval)(rtime, ptime, count, ipc);
}

int PAPI_epc(int event, float *rtime, float *ptime, long long *ref, long long *core,
	     long long *count, float *epc)
{
	return (PAPI_ABI < 600 ? PAPIX_epc_total : papi_epc_interval)(event, rtime, ptime, ref,
								      core, count, epc);
}
