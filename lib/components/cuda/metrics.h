/* SPDX-License-Identifier: BSD-3-Clause */
/* What a chip can count. This is CUPTI's host side, which needs no context. */
#ifndef PAPI_CUDA_METRICS_H
#define PAPI_CUDA_METRICS_H

#include "events/component.h"
#include "profiler.h"

enum metric_kind {
	METRIC_ADDITIVE, /* a counter's sum or average, which can be added up over ranges */
	METRIC_EXTREME, /* its least or greatest among the chip's units */
	METRIC_QUOTIENT,
};

/* An event's encoding. */
struct metric {
	int device;
	enum metric_kind kind;
	char name[]; /* CUPTI's */
};

/* The schedule of some metrics, and the object that evaluates them. */
struct config {
	CUpti_Profiler_Host_Object *host;
	uint8_t *image;
	size_t size;
	const char **names; /* the strings are the metrics' */
	int nr_names;
};

/* All but the evaluation needs the lock. */
int papi_cuda_metrics_init(int nr_devices);
void papi_cuda_metrics_shutdown(void);
int papi_cuda_find(const char *name, void **encoding);
void papi_cuda_describe(const struct native *native, struct event_description *description);
int papi_cuda_list(name_fn *visit, void *context);

/* For at least one metric, all of one device. PAPI_EMULPASS if they take more than a pass. */
int papi_cuda_config_make(struct config *config, const struct metric *const *metrics, int count);
void papi_cuda_config_free(struct config *config);

/* From the first range in @data. */
int papi_cuda_evaluate(const struct config *config, const uint8_t *data, size_t size,
		       const struct metric *metric, double *value);

#endif
