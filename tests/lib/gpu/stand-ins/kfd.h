/* SPDX-License-Identifier: BSD-3-Clause */
/* What the stand-in for AMD's kernel driver offers to the one for rocprofiler-sdk. */
#ifndef PAPI_TEST_KFD_H
#define PAPI_TEST_KFD_H

#include "stand_in.h"

/* The driver's id of a GPU is this plus the GPU's node. */
#define FIRST_GPU_ID 5000

/* Returns 0 or an errno, as the driver's request does. */
int lock_node(int node, bool lock);

#endif
