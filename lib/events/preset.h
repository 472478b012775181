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

/* These two need no lock, and do not fail. */
const struct preset *papi_preset_at(int code);
bool papi_preset_find(const char *name, int *code);

/* The first definition whose terms can all be counted. It lasts until shutdown. */
int papi_preset_resolve(int code, const struct definition **definition);

/* A PRESET line of a user's file, which goes before every table. */
int papi_preset_override(const struct event_line *line);

/* Between these two, a definition of a preset that has failed is not tried again. They nest. */
void papi_presets_begin_batch(void);
void papi_presets_end_batch(void);

void papi_presets_shutdown(void);

/* The files of lib/events/presets, each list ending with an empty entry; made by the build. */
struct preset_table {
	const char *path, *text;
};

extern const struct preset_table papi_model_tables[], papi_arch_tables[], papi_generic_tables[];

#endif
