/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The program's graph captures. In CUDA and in HIP, waiting for the GPU invalidates a stream
 * capture, whichever thread began that capture and in whatever mode. So a component does not touch
 * a GPU during a capture, and no capture begins while the component does. A capture can span GPUs,
 * so all this holds for the whole process.
 */
#ifndef PAPI_GPU_CAPTURE_H
#define PAPI_GPU_CAPTURE_H

#include <stdbool.h>

/* Two results of a call that ends a capture. CUDA and HIP give them the same numbers. */
#define CAPTURE_INVALIDATED 901
#define CAPTURE_UNJOINED 904

/* The captures of one vendor's runtime. The numbers are guarded by the mutex in capture.c. */
struct captures {
	const char *runtime; /* its name, for messages */
	int nr_active; /* also those that wait to begin, so that reads cannot starve them */
	int nr_bars;
};

/* Does the runtime's @function begin or end a capture? */
bool papi_changes_capture(const char *function);

/*
 * Take note of a call of such a @function: at its entry, where @result is NULL, and at its exit.
 * May block the begin of a capture.
 */
void papi_captures_follow(struct captures *captures, const char *function, const int *result);

/* Is there a capture whose begin papi_captures_follow() has seen? */
bool papi_is_capturing(const struct captures *captures);
int papi_fail_capturing(const struct captures *captures);

/*
 * Keep captures from beginning, until papi_captures_allow(). Fails with PAPI_ECNFLCT if one is in
 * progress.
 */
int papi_captures_bar(struct captures *captures);
void papi_captures_allow(struct captures *captures);

/* Call when the runtime is no longer followed, since the end of a capture would be missed. */
void papi_captures_drop(struct captures *captures);
/* The same in a forked child. */
void papi_captures_forget(struct captures *captures);

#endif
