/* SPDX-License-Identifier: BSD-3-Clause */
/* The limit on this process's file descriptors. */
#ifndef PAPI_TOOL_DESCRIPTORS_H
#define PAPI_TOOL_DESCRIPTORS_H

/*
 * Raise the soft limit to the hard one. The perf back end needs a descriptor for each event on each
 * CPU or thread, which can be more than the usual soft limit. Later children inherit the new limit.
 */
void allow_all_descriptors(void);

#endif
