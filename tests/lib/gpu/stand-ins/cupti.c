// SPDX-License-Identifier: BSD-3-Clause
/*
 * Stands in for the half of CUPTI that needs a GPU. The metrics, their schedules
 * and the passes come from the real library, against which this one is linked.
 */
#include <dlfcn.h>
#include <math.h>

#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>

#include "simulation.h"

#define MAGIC 0x1ceb00da

/* A counter data image. */
struct image {
	int magic, nr_ranges;
	struct work work;
	char names[1024]; /* each between blanks */
};

/* The calls must come in this order. */
enum step {
	OFF,
	ENABLED,
	SIZED,
	CONFIGURED,
	STARTED,
	PUSHED,
	POPPED,
	STOPPED,
	DECODED
};

static struct CUpti_RangeProfiler_Object {
	enum step step;
	CUcontext context;
	struct image image, *out;
} profilers[NR_GPUS];

static bool initialised, enabled;
static CUpti_CallbackFunc subscriber;

#define CHECK(params, type, last) \
	rule(!params->pPriv && params->structSize >= CUPTI_PROFILER_STRUCT_SIZE(type, last))

#define STEP(from, to)                                                       \
	CUpti_RangeProfiler_Object *profiler = params->pRangeProfilerObject; \
	CHECK(params, __typeof__(*params), pRangeProfilerObject);            \
	rule(profiler->step == (from) && *top_context == profiler->context); \
	MAY_FAIL();                                                          \
	break_capture(profiler->context);                                    \
	profiler->step = (to)

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc callback, void *data)
{
	if (cuda_state.subscribed)
		return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
	cuda_state.subscribed = true;
	subscriber = callback;
	*handle = (CUpti_SubscriberHandle)&subscriber;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(uint32_t enable, CUpti_SubscriberHandle handle,
			      CUpti_CallbackDomain domain)
{
	rule(subscriber && handle == (CUpti_SubscriberHandle)&subscriber);
	enabled = enable && domain == CUPTI_CB_DOMAIN_DRIVER_API;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle handle)
{
	rule(cuda_state.subscribed && handle == (CUpti_SubscriberHandle)&subscriber);
	cuda_state.subscribed = enabled = false;
	return CUPTI_SUCCESS;
}

void call_subscriber(CUpti_CallbackData *call)
{
	if (enabled)
		subscriber(NULL, CUPTI_CB_DOMAIN_DRIVER_API, 0, call);
}

CUptiResult cuptiProfilerInitialize(CUpti_Profiler_Initialize_Params *params)
{
	CHECK(params, CUpti_Profiler_Initialize_Params, pPriv);
	rule(cuda_state.nr_inits);
	MAY_FAIL();
	initialised = true;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiDeviceGetChipName(CUpti_Device_GetChipName_Params *params)
{
	static const char *const chips[NR_GPUS] = { "GH100", "GA100", "GZ999" };

	CHECK(params, CUpti_Device_GetChipName_Params, pChipName);
	rule(initialised && params->deviceIndex < NR_GPUS);
	params->pChipName = chips[params->deviceIndex];
	return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerDeviceSupported(CUpti_Profiler_DeviceSupported_Params *params)
{
	CUpti_Profiler_Support_Level *level = &params->isSupported;

	CHECK(params, CUpti_Profiler_DeviceSupported_Params, api);
	rule(initialised && params->api == CUPTI_PROFILER_RANGE_PROFILING);
	while (level <= &params->wsl)
		*level++ = CUPTI_PROFILER_CONFIGURATION_SUPPORTED;
	if (params->cuDevice == 1 && cuda_state.bad_mode) {
		level = (void *)((char *)params + cuda_state.bad_mode);
		params->isSupported = *level = CUPTI_PROFILER_CONFIGURATION_UNSUPPORTED;
	}
	return CUPTI_SUCCESS;
}

CUptiResult
cuptiProfilerGetCounterAvailability(CUpti_Profiler_GetCounterAvailability_Params *params)
{
	CUcontext context = params->ctx ?: *top_context;

	CHECK(params, CUpti_Profiler_GetCounterAvailability_Params, pCounterAvailabilityImage);
	rule(initialised && context && context->id);
	MAY_FAIL();
	break_capture(context);
	if (profilers[context->device].step != OFF)
		return CUPTI_ERROR_HARDWARE_BUSY;
	if (params->pCounterAvailabilityImage) {
		rule(params->counterAvailabilityImageSize == sizeof(int));
		*(int *)params->pCounterAvailabilityImage = MAGIC;
		cuda_state.nr_availability_queries++;
	}
	params->counterAvailabilityImageSize = sizeof(int);
	return CUPTI_SUCCESS;
}

#define REAL(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

/* The latest host object, if it has an availability image. */
static CUpti_Profiler_Host_Object *filtering_host;

/* The real library cannot read the made-up image, so this one plays its effects. */
CUptiResult cuptiProfilerHostInitialize(CUpti_Profiler_Host_Initialize_Params *params)
{
	CUpti_Profiler_Host_Initialize_Params plain = *params;
	const int *image = (const int *)params->pCounterAvailabilityImage;
	CUptiResult result;

	rule(!image || *image == MAGIC);
	plain.pCounterAvailabilityImage = NULL;
	if (image && cuda_state.describes_new_chip && !strcmp(plain.pChipName, "GZ999"))
		plain.pChipName = "GH100";
	result = REAL(cuptiProfilerHostInitialize)(&plain);
	params->pHostObject = plain.pHostObject;
	filtering_host = image ? plain.pHostObject : NULL;
	return result;
}

CUptiResult cuptiProfilerHostConfigAddMetrics(CUpti_Profiler_Host_ConfigAddMetrics_Params *params)
{
	const char *unavailable = cuda_state.unavailable ?: getenv("STAND_IN_UNAVAILABLE");

	for (size_t i = 0; unavailable && i < params->numMetrics; i++) {
		if (params->pHostObject == filtering_host &&
		    !strcmp(params->ppMetricNames[i], unavailable))
			return CUPTI_ERROR_INVALID_METRIC_NAME;
	}
	/* Under the sanitizer the real library takes seconds for a listing, so only cuda.c has one. */
	if (params->numMetrics > 16 && !cuda_state.unavailable)
		return CUPTI_SUCCESS;
	return REAL(cuptiProfilerHostConfigAddMetrics)(params);
}

CUptiResult cuptiRangeProfilerEnable(CUpti_RangeProfiler_Enable_Params *params)
{
	CUpti_RangeProfiler_Object *profiler = &profilers[params->ctx->device];

	CHECK(params, CUpti_RangeProfiler_Enable_Params, pRangeProfilerObject);
	rule(initialised && params->ctx->id);
	MAY_FAIL();
	break_capture(params->ctx);
	if (getenv("STAND_IN_ADMIN_ONLY"))
		return CUPTI_ERROR_INSUFFICIENT_PRIVILEGES;
	if (profiler->step != OFF)
		return CUPTI_ERROR_HARDWARE_BUSY;
	*profiler = (CUpti_RangeProfiler_Object){ .step = ENABLED, .context = params->ctx };
	__atomic_add_fetch(&cuda_state.nr_profilers, 1, __ATOMIC_RELAXED);
	params->pRangeProfilerObject = profiler;
	return CUPTI_SUCCESS;
}

void lose_profiler(CUcontext context)
{
	CUpti_RangeProfiler_Object *profiler = &profilers[context->device];

	if (profiler->step == OFF || profiler->context != context)
		return;
	profiler->step = OFF;
	context->range = NULL;
	__atomic_sub_fetch(&cuda_state.nr_profilers, 1, __ATOMIC_RELAXED);
}

CUptiResult cuptiRangeProfilerDisable(CUpti_RangeProfiler_Disable_Params *params)
{
	CUcontext context = params->pRangeProfilerObject->context;

	rule(params->pRangeProfilerObject->step != OFF);
	break_capture(context);
	lose_profiler(context);
	/* The GPU goes on meanwhile, uncounted. */
	if (cuda_state.between_ranges)
		cuda_state.between_ranges();
	do_pending_work(context);
	return CUPTI_SUCCESS;
}

CUptiResult
cuptiRangeProfilerGetCounterDataSize(CUpti_RangeProfiler_GetCounterDataSize_Params *params)
{
	STEP(ENABLED, SIZED);
	rule(params->maxNumOfRanges && params->maxNumRangeTreeNodes >= params->maxNumOfRanges);
	profiler->image = (struct image){ .magic = MAGIC, .names = " " };
	for (size_t i = 0; i < params->numMetrics; i++)
		strcat(strcat(profiler->image.names, params->pMetricNames[i]), " ");
	params->counterDataSize = sizeof(struct image);
	return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerCounterDataImageInitialize(
	CUpti_RangeProfiler_CounterDataImage_Initialize_Params *params)
{
	STEP(SIZED, SIZED);
	rule(params->counterDataSize == sizeof(struct image));
	*(struct image *)params->pCounterData = profiler->image;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerSetConfig(CUpti_RangeProfiler_SetConfig_Params *params)
{
	CUpti_Profiler_Host_GetNumOfPasses_Params passes = {
		.structSize = CUpti_Profiler_Host_GetNumOfPasses_Params_STRUCT_SIZE,
		.configImageSize = params->configSize,
		.pConfigImage = (uint8_t *)params->pConfig,
	};

	STEP(SIZED, CONFIGURED);
	CHECK(params, CUpti_RangeProfiler_SetConfig_Params, targetNestingLevel);
	rule(!cuptiProfilerHostGetNumOfPasses(&passes) && passes.numOfPasses == 1);
	rule(params->range == CUPTI_UserRange && params->replayMode == CUPTI_UserReplay);
	rule(params->maxRangesPerPass && params->numNestingLevels == 1 &&
	     params->minNestingLevel == 1 && params->targetNestingLevel == 1 && !params->passIndex);
	profiler->out = (struct image *)params->pCounterDataImage;
	rule(params->counterDataImageSize == sizeof(struct image) && profiler->out->magic == MAGIC);
	return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerStart(CUpti_RangeProfiler_Start_Params *params)
{
	STEP(CONFIGURED, STARTED);
	return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerPushRange(CUpti_RangeProfiler_PushRange_Params *params)
{
	STEP(STARTED, PUSHED);
	rule(params->pRangeName);
	profiler->context->range = &profiler->image.work;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerPopRange(CUpti_RangeProfiler_PopRange_Params *params)
{
	STEP(PUSHED, POPPED);
	profiler->context->range = NULL;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerStop(CUpti_RangeProfiler_Stop_Params *params)
{
	STEP(POPPED, STOPPED);
	CHECK(params, CUpti_RangeProfiler_Stop_Params, isAllPassSubmitted);
	params->isAllPassSubmitted = 1;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerDecodeData(CUpti_RangeProfiler_DecodeData_Params *params)
{
	STEP(STOPPED, DECODED);
	CHECK(params, CUpti_RangeProfiler_DecodeData_Params, numOfRangeDropped);
	params->numOfRangeDropped = cuda_state.drops_ranges;
	profiler->out->work = profiler->image.work;
	profiler->out->nr_ranges = !cuda_state.drops_ranges && !cuda_state.skips_ranges &&
				   (profiler->image.work.blocks || !cuda_state.skips_empty_ranges);
	return CUPTI_SUCCESS;
}

CUptiResult
cuptiRangeProfilerGetCounterDataInfo(CUpti_RangeProfiler_GetCounterDataInfo_Params *params)
{
	const struct image *image = (const struct image *)params->pCounterDataImage;

	rule(params->counterDataImageSize == sizeof(*image) && image->magic == MAGIC);
	MAY_FAIL();
	params->numTotalRanges = image->nr_ranges;
	return CUPTI_SUCCESS;
}

/* A range lasts 8 seconds, and its blocks are dealt out evenly. */
static double evaluate(const struct image *image, const char *name)
{
	const struct work *work = &image->work;
	char word[256];

	snprintf(word, sizeof(word), " %s ", name);
	if (cuda_state.gives_nan || !strstr(image->names, word))
		return NAN;
	if (strstr(name, "__sass_thread_inst_executed_op_"))
		return strstr(name, "_op_ffma_pred_on.sum") ? work->fmas : 0;
	if (!strcmp(name, "dram__bytes_read.sum"))
		return work->bytes;
	if (!strcmp(name, "sm__ctas_launched.sum"))
		return work->blocks;
	if (!strcmp(name, "sm__ctas_launched.avg"))
		return work->blocks / NR_MULTIPROCESSORS;
	if (!strcmp(name, "sm__ctas_launched.max"))
		return ((long)work->blocks + NR_MULTIPROCESSORS - 1) / NR_MULTIPROCESSORS;
	rule(!strcmp(name, "sm__ctas_launched.sum.per_second"));
	return work->blocks / 8;
}

CUptiResult
cuptiProfilerHostEvaluateToGpuValues(CUpti_Profiler_Host_EvaluateToGpuValues_Params *params)
{
	const struct image *image = (const struct image *)params->pCounterDataImage;

	CHECK(params, CUpti_Profiler_Host_EvaluateToGpuValues_Params, pMetricValues);
	rule(params->pHostObject && params->rangeIndex < (size_t)image->nr_ranges);
	MAY_FAIL();
	for (size_t i = 0; i < params->numMetrics; i++)
		params->pMetricValues[i] = evaluate(image, params->ppMetricNames[i]);
	return CUPTI_SUCCESS;
}
