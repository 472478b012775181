/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Translates the name of a CPU event to its encoding. The uncore and rapl components use this too.
 */
#ifndef PAPI_CPU_NAMES_H
#define PAPI_CPU_NAMES_H

#include "backends/encoding.h"

/* In name.c. Parse a name in any of the supported syntaxes, with its modifiers. */
int papi_cpu_parse(const char *name, struct cpu_event *event);

/* The length of @name without its unit masks and modifiers. */
size_t papi_cpu_stem_length(const char *name);

/* In core_types.c. The number of core PMUs that have CPUs. */
int papi_cpu_nr_core_types(void);

/* Fail if the core PMU at @index has no CPU. */
int papi_cpu_check_has_cpus(int index);

/* Make @event a core event with one part for each type of core, all with the same encoding. */
void papi_cpu_on_every_core(struct cpu_event *event, uint32_t type, const uint64_t *config);

/* Parse "pmu/terms/", or several of those joined by "+". Leaves out core PMUs without CPUs. */
int papi_cpu_parse_sum(const char *name, struct cpu_event *event);

/*
 * In generic.c: the kernel's generic events. @name lacks the prefix "perf::". An unknown name
 * returns false, and records no error.
 */
bool papi_cpu_generic_find(const char *name, struct cpu_event *event);
int papi_cpu_generic_list(name_fn *visit, void *context);
int papi_cpu_generic_count(void);

/* In pfm.c. Whichever of these functions is called first initialises libpfm4, which is slow. */
int papi_cpu_pfm_find(const char *name, struct cpu_event *event);
void papi_cpu_pfm_describe(const char *name, int index, char *text, size_t size);
int papi_cpu_pfm_list(enum cpu_kind kind, name_fn *visit, void *context);
/* The number of names that papi_cpu_pfm_list() would give. */
int papi_cpu_pfm_count(enum cpu_kind kind);
int papi_cpu_pfm_list_qualifiers(const char *stem, int index, name_fn *visit, void *context);
bool papi_cpu_pfm_has_pmu(const char *name);
void papi_cpu_pfm_get_facts(enum cpu_kind kind, struct component_facts *facts);

/*
 * In corrections.c. The name that libpfm4 must be given for @name. That is @name itself, or in
 * @buffer the name of the event under which libpfm4 has filed @name's unit masks.
 */
const char *papi_cpu_pfm_name_to_encode(const char *name, char *buffer, size_t size);

/*
 * @config holds libpfm4's encoding of that name, whose event has the index @index in libpfm4. If it
 * is one of those that libpfm4 is known to get wrong, change it or fail.
 */
int papi_cpu_pfm_correct(const char *name, int index, uint64_t *config);

#endif
