/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The Performance API.
 *
 * Unless its comment says otherwise, a call returns PAPI_OK or a negative PAPI_E* code, needs
 * PAPI_library_init() first, may be made from any thread, and is not async-signal-safe. Pointers
 * that calls return belong to the library, and are valid until PAPI_shutdown().
 */
#ifndef _PAPI
#define _PAPI

/* Existing programs rely on <papi.h> to include these headers. */
#include <limits.h>
#include <signal.h>
#include <sys/types.h>

/* Build systems parse the PAPI_VERSION line, so it must keep this form and stay in this file. */
/* clang-format off */
#define PAPI_VERSION PAPI_VERSION_NUMBER(7,2,0,0)
/* clang-format on */

#pragma GCC visibility push(default)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wlong-long"

#ifdef __cplusplus
extern "C" {
#endif

#include "papi/version.h"
#include "papi/errors.h"
#include "papi/sizes.h"
#include "papi/events.h"
#include "papi/components.h"
#include "papi/system.h"
#include "papi/devices.h"
#include "papi/options.h"
#include "papi/sets.h"
#include "papi/sampling.h"
#include "papi/threads.h"
#include "papi/high_level.h"

#define long_long long long
#define u_long_long unsigned long long

/* Bits of PAPI_is_initialized() */
#define PAPI_NOT_INITED 0
#define PAPI_LOW_LEVEL_INITED 1
#define PAPI_HIGH_LEVEL_INITED 2
#define PAPI_THREAD_LEVEL_INITED 4

/* Pass PAPI_VER_CURRENT, which is also the result on success. A forked child may call it again. */
int PAPI_library_init(int version);
int PAPI_is_initialized(void);
/* Stop and free every set, and forget native and user events. Harmless if repeated. */
void PAPI_shutdown(void);

/* Wall-clock time since an arbitrary moment. All six timers work before init. */
long long PAPI_get_real_cyc(void);
long long PAPI_get_real_nsec(void);
long long PAPI_get_real_usec(void);

/* The calling thread's CPU time. */
long long PAPI_get_virt_cyc(void);
long long PAPI_get_virt_nsec(void);
long long PAPI_get_virt_usec(void);

#ifdef __cplusplus
}
#endif

#pragma GCC diagnostic pop
#pragma GCC visibility pop

#endif
