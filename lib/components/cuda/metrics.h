/* SPDX-License-Identifier: BSD-3-Clause */
/* The metrics that a GPU can count. These calls use CUPTI's host API, and need no CUDA context. */
#ifndef PAPI_CUDA_METRICS_H
#define PAPI_CUDA_METRICS_H

#include "events/component.h"
#include "profiler.h"

enum metric_kind {
	METRIC_ADDITIVE, /* a counter's sum or average, which can be added up over ranges */
	METRIC_EXTREME, /* a counter's minimum or maximum over the chip's units */
	METRIC_QUOTIENT, /* a ratio, rate or percentage; read as a double */
};

/* The encoding of a native event of the cuda component. */
struct metric {
	int device;
	enum metric_kind kind;
	char name[]; /* as CUPTI spells it */
};

/* CUPTI's configuration image for a list of metrics, and the host object that evaluates them. */
struct config {
	CUpti_Profiler_Host_Object *host;
	uint8_t *image;
	size_t size;
	const char **names; /* without duplicates; each points into a struct metric */
	int nr_names;
};

/* Every function here except papi_cuda_evaluate() needs the library lock. */
int papi_cuda_metrics_init(int nr_devices);
void papi_cuda_metrics_shutdown(void);
int papi_cuda_find(const char *name, void **encoding);
void papi_cuda_describe(const struct native *native, struct event_description *description);
int papi_cuda_list(name_fn *visit, void *context);
/* The number of names that the chips have, without the slow test of which the GPUs can count. */
int papi_cuda_count_names(void);

/*
 * Ask the GPU which counters it has, so that later configurations and listings leave out the
 * others. That may create a context for a moment, so call it only for a GPU that the program is
 * going to use.
 */
int papi_cuda_learn_availability(int device);

/*
 * Build the configuration for @count metrics (at least one), all of the same device. Fails with
 * PAPI_EMULPASS if the GPU cannot count them in a single pass.
 */
int papi_cuda_config_make(struct config *config, const struct metric *const *metrics, int count);
void papi_cuda_config_free(struct config *config);

/* Compute the value of @metric from the first range in the counter data image @data. */
int papi_cuda_evaluate(const struct config *config, const uint8_t *data, size_t size,
		       const struct metric *metric, double *value);

#endif
