// SPDX-License-Identifier: BSD-3-Clause
/* Fortran: regions, rates and the calls of PAPI 5. */
#include "fortran.h"

SUBROUTINE(hl_region_begin, HL_REGION_BEGIN, const char *region, int *check, fortran_length length)
{
	struct c_string copy;

	*check = papi_from_fortran(&copy, region, length) ?: PAPI_hl_region_begin(copy.text);
}

SUBROUTINE(hl_read, HL_READ, const char *region, int *check, fortran_length length)
{
	struct c_string copy;

	*check = papi_from_fortran(&copy, region, length) ?: PAPI_hl_read(copy.text);
}

SUBROUTINE(hl_region_end, HL_REGION_END, const char *region, int *check, fortran_length length)
{
	struct c_string copy;

	*check = papi_from_fortran(&copy, region, length) ?: PAPI_hl_region_end(copy.text);
}

SUBROUTINE(hl_stop, HL_STOP, int *check)
{
	*check = PAPI_hl_stop();
}

SUBROUTINE(flips_rate, FLIPS_RATE, const int *event, float *rtime, float *ptime, long long *count,
	   float *rate, int *check)
{
	*check = PAPI_flips_rate(*event, rtime, ptime, count, rate);
}

SUBROUTINE(flops_rate, FLOPS_RATE, const int *event, float *rtime, float *ptime, long long *count,
	   float *rate, int *check)
{
	*check = PAPI_flops_rate(*event, rtime, ptime, count, rate);
}

SUBROUTINE(ipc, IPC, float *rtime, float *ptime, long long *count, float *rate, int *check)
{
	*check = PAPI_ipc(rtime, ptime, count, rate);
}

SUBROUTINE(epc, EPC, const int *event, float *rtime, float *ptime, long long *ref, long long *core,
	   long long *count, float *rate, int *check)
{
	*check = PAPI_epc(*event, rtime, ptime, ref, core, count, rate);
}

SUBROUTINE(rate_stop, RATE_STOP, int *check)
{
	*check = PAPI_rate_stop();
}

SUBROUTINE(num_counters, NUM_COUNTERS, int *number)
{
	*number = PAPI_num_counters();
}

SUBROUTINE(start_counters, START_COUNTERS, int *codes, const int *number, int *check)
{
	*check = PAPI_start_counters(codes, *number);
}

SUBROUTINE(read_counters, READ_COUNTERS, long long *values, const int *number, int *check)
{
	*check = PAPI_read_counters(values, *number);
}

SUBROUTINE(accum_counters, ACCUM_COUNTERS, long long *values, const int *number, int *check)
{
	*check = PAPI_accum_counters(values, *number);
}

SUBROUTINE(stop_counters, STOP_COUNTERS, long long *values, const int *number, int *check)
{
	*check = PAPI_stop_counters(values, *number);
}

SUBROUTINE(flips, FLIPS, float *rtime, float *ptime, long long *count, float *rate, int *check)
{
	*check = PAPI_flips(rtime, ptime, count, rate);
}

SUBROUTINE(flops, FLOPS, float *rtime, float *ptime, long long *count, float *rate, int *check)
{
	*check = PAPI_flops(rtime, ptime, count, rate);
}
