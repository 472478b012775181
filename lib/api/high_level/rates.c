// SPDX-License-Identifier: BSD-3-Clause
/*
 * The rate calls, such as PAPI_ipc() and PAPI_flops_rate(). A thread's first call starts its
 * implicit set, and each later call reports the rate since the previous one. The times and the
 * count cover that same interval, except in PAPI 5's calls, which report totals since the first
 * call.
 */
#include "base/error.h"
#include "implicit_set.h"
#include "api/init.h"
#include "rates.h"
#include "shared.h"

#define MAX_RATE_EVENTS 3

/* Pointers to the caller's result variables. */
struct rate_outputs {
	float *real_time, *cpu_time;
	long long *count;
	float *rate;
	long long *reference_cycles, *core_cycles; /* only for MODE_EPC */
};

static bool is_per_cycle(enum implicit_mode mode)
{
	return mode == MODE_IPC || mode == MODE_EPC;
}

/*
 * Put the events for @request into the set: first the requested event, and then the cycle events
 * that the mode needs, unless the requested event is one of those. PAPI_REF_CYC is left out if it
 * cannot be added.
 */
static int fill(struct implicit_set *set, const struct rate_request *request)
{
	int codes[MAX_RATE_EVENTS] = { request->event }, number = 1;

	set->cycles_at = request->event == PAPI_TOT_CYC ? 0 : -1;
	set->reference_at = request->event == PAPI_REF_CYC ? 0 : -1;
	if (is_per_cycle(request->mode) && set->cycles_at < 0) {
		set->cycles_at = number;
		codes[number++] = PAPI_TOT_CYC;
	}
	if (request->mode == MODE_EPC && set->reference_at < 0) {
		codes[number] = PAPI_REF_CYC;
		if (!papi_implicit_set_fill(set, codes, number + 1)) {
			set->reference_at = number;
			return PAPI_OK;
		}
	}
	return papi_implicit_set_fill(set, codes, number);
}

static int check_can_start(const struct implicit_set *set, const struct rate_request *request)
{
	if (request->totals && set->mode != MODE_IDLE)
		return papi_fail(
			PAPI_EINVAL,
			"the thread is counting something else; call PAPI_stop_counters() first");
	if (set->mode == MODE_COUNTERS)
		return papi_fail(
			PAPI_EISRUN,
			"the thread has started counters; call PAPI_stop_counters() first");
	return PAPI_OK;
}

static int start(const struct rate_request *request, const struct rate_outputs *out)
{
	int err = request->totals ? papi_init(PAPI_HIGH_LEVEL_INITED) : papi_init_with_threads();
	struct implicit_set *set;

	if (err)
		return err;
	set = papi_implicit_set_get();
	if (!set)
		return PAPI_ENOMEM;
	/* Check first, so that asking for an unavailable event leaves the running rate alone. */
	err = check_can_start(set, request) ?: PAPI_query_event(request->event);
	if (err)
		return err;
	papi_rates_yield();
	err = fill(set, request);
	if (err)
		return err;
	papi_regions_yield();

	set->first_real = set->last_real = PAPI_get_real_nsec();
	set->first_cpu = set->last_cpu = PAPI_get_virt_nsec();
	err = PAPI_start(set->handle);
	if (err)
		return err;
	set->mode = request->mode;
	set->request = *request;
	set->total = 0;

	*out->real_time = *out->cpu_time = *out->rate = 0;
	*out->count = 0;
	if (request->mode == MODE_EPC)
		*out->reference_cycles = *out->core_cycles = 0;
	return PAPI_OK;
}

static float seconds(long long nsec)
{
	return (float)((double)nsec / 1e9);
}

static int end_interval(struct implicit_set *set, const struct rate_outputs *out)
{
	long long counts[MAX_RATE_EVENTS] = { 0 }, real, cpu;
	bool totals = set->request.totals;
	int err = PAPI_accum(set->handle, counts);
	double divisor;

	/* Counts were lost, so the total is wrong. Stop, and let the next call start afresh. */
	if (err) {
		papi_rates_yield();
		return err;
	}
	cpu = PAPI_get_virt_nsec();
	real = PAPI_get_real_nsec();
	set->total += counts[0];

	*out->real_time = seconds(real - (totals ? set->first_real : set->last_real));
	*out->cpu_time = seconds(cpu - (totals ? set->first_cpu : set->last_cpu));
	*out->count = totals ? set->total : counts[0];
	divisor = is_per_cycle(set->mode) ? (double)counts[set->cycles_at] :
					    (double)(cpu - set->last_cpu) / 1e3;
	*out->rate = divisor > 0 ? (float)((double)counts[0] / divisor) : 0;
	if (set->mode == MODE_EPC) {
		*out->core_cycles = counts[set->cycles_at];
		*out->reference_cycles = set->reference_at < 0 ? 0 : counts[set->reference_at];
	}
	set->last_real = real;
	set->last_cpu = cpu;
	return PAPI_OK;
}

static int measure(struct rate_request request, const struct rate_outputs *out)
{
	struct implicit_set *set = papi_implicit_set_peek();

	if (!out->real_time || !out->cpu_time || !out->count || !out->rate ||
	    (request.mode == MODE_EPC && (!out->reference_cycles || !out->core_cycles)))
		return papi_fail_null();
	if (set && set->mode == request.mode && set->request.event == request.event &&
	    set->request.totals == request.totals)
		return end_interval(set, out);
	return start(&request, out);
}

static int measure_simple(struct rate_request request, float *rtime, float *ptime, long long *count,
			  float *rate)
{
	return measure(request, &(struct rate_outputs){ rtime, ptime, count, rate, NULL, NULL });
}

int PAPI_flips_rate(int event, float *rtime, float *ptime, long long *count, float *mflips)
{
	if (event != PAPI_FP_INS && event != PAPI_VEC_SP && event != PAPI_VEC_DP)
		return papi_fail(PAPI_ENOEVNT,
				 "the event must be PAPI_FP_INS, PAPI_VEC_SP or PAPI_VEC_DP");
	return measure_simple((struct rate_request){ MODE_FLIPS, event, false }, rtime, ptime,
			      count, mflips);
}

int PAPI_flops_rate(int event, float *rtime, float *ptime, long long *count, float *mflops)
{
	if (event != PAPI_FP_OPS && event != PAPI_SP_OPS && event != PAPI_DP_OPS)
		return papi_fail(PAPI_ENOEVNT,
				 "the event must be PAPI_FP_OPS, PAPI_SP_OPS or PAPI_DP_OPS");
	return measure_simple((struct rate_request){ MODE_FLOPS, event, false }, rtime, ptime,
			      count, mflops);
}

int PAPI_flips(float *rtime, float *ptime, long long *count, float *mflips)
{
	return measure_simple((struct rate_request){ MODE_FLIPS, PAPI_FP_INS, true }, rtime, ptime,
			      count, mflips);
}

int PAPI_flops(float *rtime, float *ptime, long long *count, float *mflops)
{
	return measure_simple((struct rate_request){ MODE_FLOPS, PAPI_FP_OPS, true }, rtime, ptime,
			      count, mflops);
}

int papi_ipc_interval(float *rtime, float *ptime, long long *count, float *ipc)
{
	return measure_simple((struct rate_request){ MODE_IPC, PAPI_TOT_INS, false }, rtime, ptime,
			      count, ipc);
}

int PAPIX_ipc_total(float *rtime, float *ptime, long long *count, float *ipc)
{
	return measure_simple((struct rate_request){ MODE_IPC, PAPI_TOT_INS, true }, rtime, ptime,
			      count, ipc);
}

int papi_epc_interval(int event, float *rtime, float *ptime, long long *ref, long long *core,
		      long long *count, float *epc)
{
	return measure((struct rate_request){ MODE_EPC, event ?: PAPI_TOT_INS, false },
		       &(struct rate_outputs){ rtime, ptime, count, epc, ref, core });
}

int PAPIX_epc_total(int event, float *rtime, float *ptime, long long *ref, long long *core,
		    long long *count, float *epc)
{
	return measure((struct rate_request){ MODE_EPC, event ?: PAPI_TOT_INS, true },
		       &(struct rate_outputs){ rtime, ptime, count, epc, ref, core });
}

/* Errors of the stop are ignored, because the unfinished interval is never reported. */
void papi_rates_yield(void)
{
	struct implicit_set *set = papi_implicit_set_peek();

	if (papi_implicit_set_has_rate(set))
		papi_implicit_set_stop(set, NULL);
}

int PAPI_rate_stop(void)
{
	if (!papi_implicit_set_has_rate(papi_implicit_set_peek()))
		return papi_fail(PAPI_ENOEVNT, "the thread is not measuring a rate");
	papi_rates_yield();
	return PAPI_OK;
}
