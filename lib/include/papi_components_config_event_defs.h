/* SPDX-License-Identifier: BSD-3-Clause */
/* The presets of the components other than the CPU's. */
#ifndef PAPI_COMPONENTS_CONFIG_EVENT_DEFS_H
#define PAPI_COMPONENTS_CONFIG_EVENT_DEFS_H

#include "papi_cuda_std_event_defs.h"

#endif
