/* SPDX-License-Identifier: BSD-3-Clause */
/* The events that the kernel counts only in a group with a certain other event, their companion. */
#ifndef PAPI_CPU_COMPANION_H
#define PAPI_CPU_COMPANION_H

#include "backends/backend.h"

enum part_role {
	ROLE_NONE,
	ROLE_METRIC, /* one of Intel's topdown-* metrics, whose group "slots" must lead */
	ROLE_SLOTS,
	ROLE_LOAD_LATENCY, /* precise "mem-loads", on a core that needs "mem-loads-aux" before it */
};

/* @precision is that of the part's samples, or 0. Fails only with a transient error. */
must_check int papi_cpu_role_of(const struct cpu_part *part, int precision, enum part_role *role);

/* The companion of @part, whose role is ROLE_METRIC or ROLE_LOAD_LATENCY. */
struct cpu_part papi_cpu_companion_of(const struct cpu_part *part, enum part_role role);

#endif
