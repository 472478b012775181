// SPDX-License-Identifier: BSD-3-Clause
/*
 * The metrics of NVIDIA GPUs: parsing and listing their names, building the configuration that
 * counts a list of metrics, and computing values from the counter data.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "availability.h"
#include "base/error.h"
#include "metrics.h"
#include "events/native.h"

#define MAX_NAME PAPI_HUGE_STR_LEN
/* A listing tries this many metrics at once, because each try takes CUPTI some milliseconds. */
#define BATCH_SIZE 64

/* Indexed by device. @host is NULL for a GPU that CUPTI does not support. */
static struct chip {
	char name[PAPI_MIN_STR_LEN];
	CUpti_Profiler_Host_Object *host;
	struct saved_error why_left_out; /* if @host is NULL */
	struct availability availability;
} * chips;
static int nr_chips;

/* For each type of metric, the suffix with which a base metric appears in the list of events. */
static const char *const default_suffixes[CUPTI_METRIC_TYPE__COUNT] = {
	[CUPTI_METRIC_TYPE_COUNTER] = ".sum",
	[CUPTI_METRIC_TYPE_RATIO] = ".ratio",
	[CUPTI_METRIC_TYPE_THROUGHPUT] = ".avg.pct_of_peak_sustained_elapsed",
};

static int open_host(const struct chip *chip, CUpti_Profiler_Host_Object **host)
{
	PARAMS(params, Profiler_Host_Initialize, pHostObject,
	       .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER, .pChipName = chip->name,
	       .pCounterAvailabilityImage = chip->availability.image);
	int err = papi_cupti_check(papi_cupti.cuptiProfilerHostInitialize(&params), chip->name);

	*host = err ? NULL : params.pHostObject;
	return err;
}

static void close_host(CUpti_Profiler_Host_Object *host)
{
	PARAMS(params, Profiler_Host_Deinitialize, pHostObject, .pHostObject = host);

	if (host)
		papi_cupti.cuptiProfilerHostDeinitialize(&params);
}

int papi_cuda_learn_availability(int device)
{
	return papi_cuda_ask_availability(device, &chips[device].availability);
}

static int open_chip(int device)
{
	PARAMS(params, Device_GetChipName, pChipName, .deviceIndex = device);
	struct chip *chip = &chips[device];
	int err = papi_cupti_check_device(device);

	err = err   ?:
		      papi_cupti_check(papi_cupti.cuptiDeviceGetChipName(&params),
				       "CUPTI does not know the GPU");
	if (err)
		return err;
	snprintf(chip->name, sizeof(chip->name), "%s", params.pChipName);
	if (!open_host(chip, &chip->host))
		return PAPI_OK;
	/* CUPTI knows a chip that is newer than itself only by the availability image. */
	err = papi_cuda_learn_availability(device);
	if (err || (chip->availability.image && !open_host(chip, &chip->host)))
		return err;
	return papi_failf(PAPI_ENOSUPP,
			  "this release of CUPTI has no metrics for the chip %s; try a newer one",
			  chip->name);
}

int papi_cuda_metrics_init(int nr_devices)
{
	int nr_open = 0, err = PAPI_OK;

	chips = calloc(nr_devices, sizeof(*chips));
	if (!chips)
		return papi_fail_nomem();
	for (nr_chips = 0; nr_chips < nr_devices; nr_chips++) {
		err = open_chip(nr_chips);
		nr_open += !err;
		if (!err)
			continue;
		papi_error_save(&chips[nr_chips].why_left_out);
		papi_warn("cuda: device %d is left out: %s", nr_chips, papi_last_message());
	}
	if (nr_open)
		return PAPI_OK;
	papi_cuda_metrics_shutdown();
	return err;
}

void papi_cuda_metrics_shutdown(void)
{
	while (nr_chips) {
		close_host(chips[--nr_chips].host);
		free(chips[nr_chips].availability.image);
	}
	free(chips);
	chips = NULL;
}

static bool get_properties(int device, const char *name,
			   CUpti_Profiler_Host_GetMetricProperties_Params *properties)
{
	PARAMS(params, Profiler_Host_GetMetricProperties, metricType,
	       .pHostObject = chips[device].host, .pMetricName = name);
	bool found = !papi_cupti.cuptiProfilerHostGetMetricProperties(&params);

	*properties = params;
	return found;
}

/*
 * Returns the suffix of a metric's name, such as ".sum", or "" if there is none. The base name
 * before it is "unit__quantity", and may follow a section prefix that has dots of its own.
 */
static const char *suffix_of(const char *name)
{
	return strchrnul(strstr(name, "__") ?: name, '.');
}

static bool parse_device(const char *text, int *device)
{
	size_t digits = strspn(text, "0123456789");

	*device = (int)strtol(text, NULL, 10);
	return digits && digits < 6 && !text[digits];
}

/* Convert the event name "base[.suffix][:stat=S][:device=N]" to CUPTI's "base[.S][.suffix]". */
static int parse(const char *event, char name[MAX_NAME], int *device)
{
	char copy[MAX_NAME], *rest = copy;
	const char *metric, *qualifier, *stat = NULL, *suffix;
	bool has_device = false;

	snprintf(copy, sizeof(copy), "%s", event);
	metric = strsep(&rest, ":");
	*device = 0;
	while ((qualifier = strsep(&rest, ":"))) {
		if (!stat && !strncmp(qualifier, "stat=", 5))
			stat = qualifier + 5;
		else if (!has_device && !strncmp(qualifier, "device=", 7) &&
			 parse_device(qualifier + 7, device))
			has_device = true;
		else
			return papi_failf(
				PAPI_ENOEVNT,
				"\":%s\" is wrong or repeated; a cuda event takes :stat=NAME and :device=NUMBER",
				qualifier);
	}
	suffix = suffix_of(metric);
	snprintf(name, MAX_NAME, "%.*s%s%s%s", (int)(suffix - metric), metric, stat ? "." : "",
		 stat ?: "", suffix);
	return PAPI_OK;
}

static int fail_unknown(int device, const char *name)
{
	CUpti_Profiler_Host_GetMetricProperties_Params properties;
	int base = (int)(suffix_of(name) - name);
	char usual[MAX_NAME];

	for (int type = 0; type < ARRAY_SIZE(default_suffixes); type++) {
		snprintf(usual, sizeof(usual), "%.*s%s", base, name, default_suffixes[type]);
		if (get_properties(device, usual, &properties))
			return papi_failf(name[base] ? PAPI_ENOEVNT : PAPI_EATTR,
					  "the metric needs a valid suffix, as in %s", usual);
	}
	return papi_failf(
		PAPI_ENOEVNT,
		"the chip %s has no metric \"%s\"; papi_native_avail lists the chip's metrics",
		chips[device].name, name);
}

static enum metric_kind kind_of(const char *name, CUpti_MetricType type)
{
	const char *suffix = suffix_of(name);

	if (type != CUPTI_METRIC_TYPE_COUNTER || strchr(suffix + 1, '.'))
		return METRIC_QUOTIENT;
	return !strcmp(suffix, ".sum") || !strcmp(suffix, ".avg") ? METRIC_ADDITIVE :
								    METRIC_EXTREME;
}

int papi_cuda_find(const char *event, void **encoding)
{
	CUpti_Profiler_Host_GetMetricProperties_Params properties;
	struct metric *metric;
	char name[MAX_NAME];
	int device, err = parse(event, name, &device);

	if (err)
		return err;
	if (device >= nr_chips)
		return papi_failf(PAPI_ENOEVNT,
				  "there is no device %d; CUDA numbers the devices from 0 to %d",
				  device, nr_chips - 1);
	if (!chips[device].host)
		return papi_failf(PAPI_ENOEVNT, "there are no metrics for device %d: %s", device,
				  chips[device].why_left_out.message);
	/* Some CUPTI releases accept a base name without a suffix, which cannot be counted. */
	if (!*suffix_of(name) || !get_properties(device, name, &properties))
		return fail_unknown(device, name);

	metric = malloc(sizeof(*metric) + strlen(name) + 1);
	if (!metric)
		return papi_fail_nomem();
	metric->device = device;
	metric->kind = kind_of(name, properties.metricType);
	strcpy(metric->name, name);
	*encoding = metric;
	return PAPI_OK;
}

void papi_cuda_describe(const struct native *native, struct event_description *description)
{
	CUpti_Profiler_Host_GetMetricProperties_Params properties;
	const struct metric *metric = native->encoding;

	description->is_since_read = metric->kind != METRIC_ADDITIVE;
	if (description->is_since_read)
		description->value_type = PAPI_VALUETYPE_ABSOLUTE;
	if (metric->kind == METRIC_QUOTIENT)
		description->data_type = PAPI_DATATYPE_FP64;
	if (!get_properties(metric->device, metric->name, &properties))
		return;
	snprintf(description->text, sizeof(description->text), "%s", properties.pDescription ?: "");
	snprintf(description->units, sizeof(description->units), "%s", properties.pDimUnit ?: "");
}

static int check_scheduling(CUptiResult result)
{
	return papi_cupti_check(result, "CUPTI cannot schedule the metrics");
}

/* Gives PAPI_EMISC if CUPTI refuses one of the metrics, or their combination. */
static int add_names(CUpti_Profiler_Host_Object *host, const char **names, int count)
{
	PARAMS(add, Profiler_Host_ConfigAddMetrics, numMetrics, .pHostObject = host,
	       .ppMetricNames = names, .numMetrics = count);

	return check_scheduling(papi_cupti.cuptiProfilerHostConfigAddMetrics(&add));
}

static int try_names(const struct chip *chip, const char **names, int count)
{
	CUpti_Profiler_Host_Object *host;
	int err = open_host(chip, &host) ?: add_names(host, names, count);

	close_host(host);
	return err;
}

struct listing {
	name_fn *visit;
	void *context;
	bool is_filtered; /* by the availability image, where there is one */
};

/* Visit those of the metrics @names that the GPU has. A refused batch is split in halves. */
static int list_batch(const struct listing *listing, int device, const char **names, int count)
{
	const struct chip *chip = &chips[device];
	int err = listing->is_filtered && chip->availability.image ? try_names(chip, names, count) :
								     PAPI_OK;
	char name[MAX_NAME];

	if (err == PAPI_EMISC && count == 1)
		return PAPI_OK;
	if (err == PAPI_EMISC) {
		err = list_batch(listing, device, names, count / 2);
		return err ?: list_batch(listing, device, names + count / 2, count - count / 2);
	}
	for (int i = 0; i < count && !err; i++) {
		snprintf(name, sizeof(name), "%s:device=%d", names[i], device);
		err = listing->visit(listing->context, name);
	}
	return err;
}

static int list_type(const struct listing *listing, int device, CUpti_MetricType type)
{
	PARAMS(params, Profiler_Host_GetBaseMetrics, numMetrics, .pHostObject = chips[device].host,
	       .metricType = type);
	char(*texts)[MAX_NAME] = calloc(BATCH_SIZE, MAX_NAME);
	const char *names[BATCH_SIZE];
	int count = 0, err;

	if (!texts)
		return papi_fail_nomem();
	err = papi_cupti_check(papi_cupti.cuptiProfilerHostGetBaseMetrics(&params),
			       "CUPTI cannot list the metrics");
	for (size_t i = 0; !err && i < params.numMetrics; i++) {
		/* Skip names with a section prefix: they duplicate the plain metrics. */
		if (!strchr(params.ppMetricNames[i], '.')) {
			snprintf(texts[count], MAX_NAME, "%s%s", params.ppMetricNames[i],
				 default_suffixes[type]);
			names[count] = texts[count];
			count++;
		}
		if (count == BATCH_SIZE || (count && i + 1 == params.numMetrics)) {
			err = list_batch(listing, device, names, count);
			count = 0;
		}
	}
	free(texts);
	return err;
}

static int list_devices(const struct listing *listing)
{
	int err = PAPI_OK;

	for (int device = 0; device < nr_chips; device++) {
		for (int type = 0; chips[device].host && type < ARRAY_SIZE(default_suffixes);
		     type++)
			err = err ?: list_type(listing, device, type);
	}
	return err;
}

/*
 * A listing does not itself ask for the availability images. Programs enumerate just to start the
 * component, and each rank of a job would then create a context on every GPU.
 */
int papi_cuda_list(name_fn *visit, void *context)
{
	return list_devices(&(struct listing){ visit, context, true });
}

static int count_name(void *count, const char *name maybe_unused)
{
	++*(int *)count;
	return PAPI_OK;
}

int papi_cuda_count_names(void)
{
	int count = 0, err = list_devices(&(struct listing){ count_name, &count, false });

	return err ? papi_transient_only(err) : count;
}

/* The names are valid for the chip, and all but the last have been accepted together before. */
static int add_metrics(struct config *config, const struct chip *chip)
{
	const char **last = &config->names[config->nr_names - 1];
	int err = add_names(config->host, config->names, config->nr_names);

	if (err != PAPI_EMISC)
		return err;
	err = config->nr_names > 1 ? try_names(chip, last, 1) : err;
	if (!err)
		return papi_failf(
			PAPI_ECNFLCT,
			"CUPTI cannot count %s beside the GPU's other metrics; count that metric in another run",
			*last);
	if (err != PAPI_EMISC || !chip->availability.image)
		return err;
	return papi_failf(PAPI_ENOEVNT, "this GPU, as it is set up, lacks a counter for %s (%s)",
			  *last, papi_last_message());
}

static int make_image(struct config *config)
{
	PARAMS(size, Profiler_Host_GetConfigImageSize, configImageSize,
	       .pHostObject = config->host);
	PARAMS(get, Profiler_Host_GetConfigImage, pConfigImage, .pHostObject = config->host);
	int err = check_scheduling(papi_cupti.cuptiProfilerHostGetConfigImageSize(&size));

	if (err)
		return err;
	get.configImageSize = config->size = size.configImageSize;
	get.pConfigImage = config->image = calloc(1, config->size ?: 1);
	return config->image ? check_scheduling(papi_cupti.cuptiProfilerHostGetConfigImage(&get)) :
			       papi_fail_nomem();
}

static int check_passes(const struct config *config)
{
	PARAMS(params, Profiler_Host_GetNumOfPasses, numOfPasses, .configImageSize = config->size,
	       .pConfigImage = config->image);
	int err = check_scheduling(papi_cupti.cuptiProfilerHostGetNumOfPasses(&params));
	const char *last = config->names[config->nr_names - 1];

	if (err || params.numOfPasses <= 1)
		return err;
	if (config->nr_names == 1)
		return papi_failf(
			PAPI_EMULPASS,
			"%s needs %zu passes, and PAPI does not replay kernels; count the metrics that it is computed from in separate runs",
			last, params.numOfPasses);
	return papi_failf(
		PAPI_EMULPASS,
		"with %s the GPU's metrics need %zu passes, and PAPI does not replay kernels; count that metric in another run",
		last, params.numOfPasses);
}

int papi_cuda_config_make(struct config *config, const struct metric *const *metrics, int count)
{
	const struct chip *chip = &chips[metrics[0]->device];
	int err;

	*config = (struct config){ .names = calloc(count, sizeof(const char *)) };
	if (!config->names)
		return papi_fail_nomem();
	for (int i = 0; i < count; i++) {
		int at = 0;

		while (at < config->nr_names && strcmp(config->names[at], metrics[i]->name) != 0)
			at++;
		if (at == config->nr_names)
			config->names[config->nr_names++] = metrics[i]->name;
	}
	/*
	 * Metrics cannot be removed from a host object, so each configuration needs a new object.
	 */
	err = open_host(chip, &config->host) ?: add_metrics(config, chip);
	err = err ?: make_image(config);
	err = err ?: check_passes(config);
	if (err)
		papi_cuda_config_free(config);
	return err;
}

void papi_cuda_config_free(struct config *config)
{
	close_host(config->host);
	free(config->image);
	free(config->names);
	*config = (struct config){ 0 };
}

int papi_cuda_evaluate(const struct config *config, const uint8_t *data, size_t size,
		       const struct metric *metric, double *value)
{
	const char *name = metric->name;
	PARAMS(params, Profiler_Host_EvaluateToGpuValues, pMetricValues,
	       .pHostObject = config->host, .pCounterDataImage = data, .counterDataImageSize = size,
	       .rangeIndex = 0, .ppMetricNames = &name, .numMetrics = 1, .pMetricValues = value);

	return papi_cupti_check(papi_cupti.cuptiProfilerHostEvaluateToGpuValues(&params), name);
}
