/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writing a side-band record to the stream of each set that samples the current thread. For the
 * hooks, which call these in process context, with preemption off.
 */
#ifndef PAPI_SIDE_BAND_H
#define PAPI_SIDE_BAND_H

#include <linux/papi_stream.h>

struct task_struct;
struct vm_area_struct;

/* @vma is new or has changed, and is locked. @path_buffer has PATH_MAX bytes. */
void papi_side_band_mapping(struct vm_area_struct *vma, char *path_buffer);

/* @type is PAPI_STREAM_FORK, _EXEC, _NAME or _EXIT, and @task the thread that it is about. */
void papi_side_band_task(u16 type, struct task_struct *task);

#endif
