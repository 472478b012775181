/* SPDX-License-Identifier: GPL-2.0-only */
/* Gates, which keep a CPU-wide group off the PMU while the running thread needs the counters. */
#ifndef PAPI_GATE_H
#define PAPI_GATE_H

#include "group.h"

/* Call after papi_group_init(). Fails only without memory; see papi_gates_work(). */
int papi_gate_init(void);
void papi_gate_exit(void);
bool papi_gates_work(void);

/*
 * Adds a gate to @group, which is CPU-wide, flexible, disabled and of a core PMU. The gate starts
 * disabled: enable it before the leader. Release it before the leader too.
 */
struct perf_event *papi_gate_create(const struct papi_group *group);

/*
 * A number that stands for all the enabled CPU-wide events on the PMU and CPU of @leader, provided
 * that they are all on the PMU at this moment; otherwise 0. See papi_counter.fits_beside.
 */
u32 papi_gate_fingerprint_if_counting(struct perf_event *leader);

/* Whether @event is a gate whose group is on the PMU. */
bool papi_gate_is_open(const struct perf_event *event);
/* Makes this CPU's gates refuse for the next second, whenever they are asked. Interrupts are off. */
void papi_gate_close_for_a_while(void);

#endif
