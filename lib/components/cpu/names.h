/* SPDX-License-Identifier: BSD-3-Clause */
/* From the name of a CPU event to its encoding. */
#ifndef PAPI_CPU_NAMES_H
#define PAPI_CPU_NAMES_H

#include "backends/encoding.h"

/* In name.c: every syntax, with the modifiers that all of them share. */
int papi_cpu_parse(const char *name, struct cpu_event *event);

/* The length of @name without its unit masks and modifiers. */
size_t papi_cpu_stem_length(const char *name);

/* A core event that is encoded alike on every type of core. */
void papi_cpu_on_every_core(struct cpu_event *event, uint32_t type, const uint64_t *config);

/* In generic.c: the kernel's own events, without their "perf::". Does not fail. */
bool papi_cpu_generic_find(const char *name, struct cpu_event *event);
int papi_cpu_generic_list(name_fn *visit, void *context);

/* In pfm.c. The first of these calls sets libpfm4 up, which is slow. */
int papi_cpu_pfm_find(const char *name, struct cpu_event *event);
void papi_cpu_pfm_describe(const char *name, int index, char *text, size_t size);
int papi_cpu_pfm_list(enum cpu_kind kind, name_fn *visit, void *context);
int papi_cpu_pfm_list_qualifiers(const char *stem, int index, name_fn *visit, void *context);
bool papi_cpu_pfm_has_pmu(const char *name);
void papi_cpu_pfm_get_facts(enum cpu_kind kind, struct component_facts *facts);

#endif
