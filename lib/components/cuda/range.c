// SPDX-License-Identifier: BSD-3-Clause
/*
 * Begins and ends profiler ranges. CUPTI cannot read a range that is still open, and does not
 * document that a profiler object can be reused. So each range gets a new profiler object, which
 * goes through the whole documented sequence from enable to disable.
 */
#include <stdlib.h>

#include "base/error.h"
#include "range.h"

#define OF(range) .pRangeProfilerObject = (range)->profiler

static int check_begin(CUptiResult result)
{
	return papi_cupti_check(result, "the GPU's counters do not start");
}

static int make_data(struct range *range, const struct config *config)
{
	PARAMS(size, RangeProfiler_GetCounterDataSize, counterDataSize, OF(range),
	       .pMetricNames = config->names, .numMetrics = config->nr_names, .maxNumOfRanges = 1,
	       .maxNumRangeTreeNodes = 1);
	PARAMS(fill, RangeProfiler_CounterDataImage_Initialize, pCounterData, OF(range));
	int err = check_begin(papi_cupti.cuptiRangeProfilerGetCounterDataSize(&size));

	if (err)
		return err;
	free(range->data);
	fill.counterDataSize = range->size = size.counterDataSize;
	fill.pCounterData = range->data = calloc(1, range->size);
	if (!range->data)
		return papi_fail_nomem();
	return check_begin(papi_cupti.cuptiRangeProfilerCounterDataImageInitialize(&fill));
}

static int open_range(struct range *range, const struct config *config)
{
	PARAMS(set, RangeProfiler_SetConfig, targetNestingLevel, OF(range),
	       .configSize = config->size, .pConfig = config->image,
	       .counterDataImageSize = range->size, .pCounterDataImage = range->data,
	       .range = CUPTI_UserRange, .replayMode = CUPTI_UserReplay, .maxRangesPerPass = 1,
	       .numNestingLevels = 1, .minNestingLevel = 1, .passIndex = 0,
	       .targetNestingLevel = 1);
	PARAMS(start, RangeProfiler_Start, pRangeProfilerObject, OF(range));
	PARAMS(push, RangeProfiler_PushRange, pRangeName, OF(range), .pRangeName = "papi");
	CUptiResult result = papi_cupti.cuptiRangeProfilerSetConfig(&set);

	result = result ?: papi_cupti.cuptiRangeProfilerStart(&start);
	return check_begin(result ?: papi_cupti.cuptiRangeProfilerPushRange(&push));
}

int papi_cuda_range_begin(struct range *range, CUcontext context, const struct config *config)
{
	PARAMS(enable, RangeProfiler_Enable, pRangeProfilerObject, .ctx = context);
	int err = check_begin(papi_cupti.cuptiRangeProfilerEnable(&enable));

	if (err)
		return err;
	range->profiler = enable.pRangeProfilerObject;
	err = make_data(range, config) ?: open_range(range, config);
	if (err)
		papi_cuda_range_abandon(range);
	return err;
}

int papi_cuda_range_end(struct range *range)
{
	PARAMS(pop, RangeProfiler_PopRange, pRangeProfilerObject, OF(range));
	PARAMS(stop, RangeProfiler_Stop, isAllPassSubmitted, OF(range));
	PARAMS(decode, RangeProfiler_DecodeData, numOfRangeDropped, OF(range));
	PARAMS(info, RangeProfiler_GetCounterDataInfo, numTotalRanges,
	       .pCounterDataImage = range->data, .counterDataImageSize = range->size);
	CUptiResult result = papi_cupti.cuptiRangeProfilerPopRange(&pop);
	int err;

	result = result ?: papi_cupti.cuptiRangeProfilerStop(&stop);
	result = result ?: papi_cupti.cuptiRangeProfilerDecodeData(&decode);
	result = result ?: papi_cupti.cuptiRangeProfilerGetCounterDataInfo(&info);
	err = papi_cupti_check(result, "the GPU's counters cannot be read");
	papi_cuda_range_abandon(range);
	if (err)
		return err;
	range->is_empty = !info.numTotalRanges;
	if (decode.numOfRangeDropped || (!range->is_empty && !stop.isAllPassSubmitted))
		return papi_fail(PAPI_ECLOST, "CUPTI has dropped some of the counts");
	return PAPI_OK;
}

void papi_cuda_range_abandon(struct range *range)
{
	PARAMS(disable, RangeProfiler_Disable, pRangeProfilerObject, OF(range));

	if (range->profiler)
		papi_cupti.cuptiRangeProfilerDisable(&disable);
	range->profiler = NULL;
}
