/* SPDX-License-Identifier: BSD-3-Clause */
/* What the process's cgroups and the node leave it of CPU time and memory. */
#ifndef PAPI_ROOFLINE_ALLOWANCE_H
#define PAPI_ROOFLINE_ALLOWANCE_H

struct allowance {
	double cpus; /* the CPU quota, as a number of CPUs; infinite if there is none */
	double bytes; /* the memory that can be had without swapping or an OOM kill */
};

/* @root is put before the paths /proc and /sys, and is empty except in tests. */
struct allowance read_allowance(const char *root);

#endif
