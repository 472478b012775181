/* SPDX-License-Identifier: BSD-3-Clause */
/* The spellings of a native event that a preset table may use. */
#ifndef PAPI_TESTS_PRESETS_TERMS_H
#define PAPI_TESTS_PRESETS_TERMS_H

#include <stdbool.h>
#include <stdint.h>

enum term_kind {
	TERM_INVALID,
	TERM_GENERIC, /* perf::CYCLES */
	TERM_NAMED, /* EVENT:UMASK, for libpfm4 */
	TERM_RAW, /* r01c4, cpu/event=0xc4,umask=0x01/ or cpu/br_retired/ */
	TERM_HYBRID, /* cpu_core/r01c4/+cpu_atom/r7ec4/ */
};

struct term {
	enum term_kind kind;
	uint64_t config; /* of a named or raw term */
	bool absent; /* an alias that this core lacks */
	const char *problem; /* of an invalid one */
};

/* Must come first. Returns false if libpfm4 does not start. */
bool terms_init(void);
bool libpfm_has_pmu(const char *pmu);

/* For a @text such as "cpu/event=0xc4,umask=0x01/": the number after @name, or 0; and the config. */
uint64_t sysfs_field(const char *text, const char *name);
uint64_t x86_config(const char *text);

/* @pmu is libpfm4's name for the CPU, or "-". */
struct term encode_term(const char *pmu, const char *text);

#endif
