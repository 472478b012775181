/* SPDX-License-Identifier: BSD-3-Clause */
/* The checks of papi doctor, and the state that they share. doctor.c gives their order. */
#ifndef PAPI_TOOL_DOCTOR_H
#define PAPI_TOOL_DOCTOR_H

#include <glob.h>
#include <jansson.h>
#include <stdbool.h>

#include "tool.h"

enum verdict {
	VERDICT_OK,
	VERDICT_NOTE, /* hardware counting can work, but something could be better */
	VERDICT_FAIL,
	/*
	 * One back end, the module or perf_event_open, is unavailable. settle_findings() makes this
	 * a note if the library can count through the other back end, and otherwise a failure.
	 */
	VERDICT_BLOCKED,
};

/* What the checks have found so far. */
struct diagnosis {
	json_t *findings;
	const char *check; /* the name of the check that is running */
	glob_t core_pmus; /* the sysfs folders of the processor's core PMUs */
	bool has_pmu_without_cpus;
	bool device_opens, device_counts, device_has_page;
	bool perf_works, perf_kills;
	bool library_works, software_works, hardware_works;
};

/* In finding.c. @cause is a stable identifier for scripts; @format gives the text for people. */
void add_finding(struct diagnosis *diagnosis, enum verdict verdict, const char *cause,
		 const char *format, ...) __attribute__((format(printf, 4, 5)));
/* Add a step to the last finding's fix. */
void add_fix(struct diagnosis *diagnosis, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* Returns a copy of the findings for printing, with each verdict as "ok", "note" or "fail". */
json_t *settle_findings(const struct diagnosis *diagnosis);

/*
 * In setting.c. Returns the first 4 KiB of a file without a final newline, or "" if the file cannot
 * be read. The text is valid until the next call.
 */
const char *read_setting(const char *path);
/* Returns the number in the file, or @otherwise if the file is empty or cannot be read. */
long read_number_setting(const char *path, long otherwise);

/* In machine.c */
void diagnose_pmu(struct diagnosis *diagnosis);
void diagnose_events(struct diagnosis *diagnosis);
/* In device.c, which calls on module.c if there is no device. */
void diagnose_device(struct diagnosis *diagnosis);
void diagnose_missing_module(struct diagnosis *diagnosis);
/* In version.c */
void diagnose_module_version(struct diagnosis *diagnosis);
/* In perf.c */
void diagnose_perf(struct diagnosis *diagnosis);
/* In library.c */
void diagnose_library(struct diagnosis *diagnosis);
void diagnose_reads(struct diagnosis *diagnosis);
/* In counters.c */
void diagnose_counters(struct diagnosis *diagnosis);
/* In sampling.c */
void diagnose_sampling(struct diagnosis *diagnosis);
/* In gpu.c */
void diagnose_gpu(struct diagnosis *diagnosis);
/* In loop.c */
void diagnose_loop(struct diagnosis *diagnosis);

#endif
