/* SPDX-License-Identifier: BSD-3-Clause */
/* The presets, and the tables that define them for this machine. */
#ifndef PAPI_EVENTS_PRESET_H
#define PAPI_EVENTS_PRESET_H

#include "definition.h"

#define PRESET_PREFIX "PAPI_"
#define NR_PRESETS PAPI_END_idx

struct preset {
	const char *name, *short_description, *long_description;
};

/* The other presets are the cuda component's; see cuda_presets.h. */
static inline bool papi_preset_is_of_cpu(int code)
{
	return (code & PAPI_UE_MASK) == PAPI_PRESET_MASK && (code & PAPI_UE_AND_MASK) < NR_PRESETS;
}

/* Look a preset up by code or by name. Neither needs the library lock or records an error. */
const struct preset *papi_preset_at(int code);
bool papi_preset_find(const char *name, int *code);

/*
 * Find the preset's first definition, in the order of the tiers, whose native events can all be
 * counted. @definition is valid until shutdown. This and the functions below need the library lock.
 */
int papi_preset_resolve(int code, const struct definition **definition);

/*
 * Record what a query of the CPU's preset @code has found. An available one stays so until it is
 * overridden or the library is shut down, and papi_preset_is_known_available() needs no lock.
 */
void papi_preset_note_query(int code, bool is_available);
bool papi_preset_is_known_available(int code);

/*
 * Returns the number of presets that have a line for this CPU, less those whose last query has
 * failed; or a transient error. It tries no event, and is exact once all presets have been queried.
 */
must_check int papi_presets_bound(void);

/* Add a PRESET line from a file of user events. Such a line takes priority over every table. */
int papi_preset_override(const struct event_line *line);

/* Within a batch, a preset's line that has failed is not tried again. Batches may nest. */
void papi_presets_begin_batch(void);
void papi_presets_end_batch(void);

void papi_presets_shutdown(void);

/* The files of lib/events/presets, embedded by the build. Each list ends with a NULL path. */
struct preset_table {
	const char *path, *text;
};

extern const struct preset_table papi_model_tables[], papi_arch_tables[], papi_generic_tables[];

#endif
