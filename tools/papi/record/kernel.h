/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Naming addresses in the kernel. A recording never has such an address, which would give the
 * kernel's randomised layout away to whoever gets the file. A hash of the function's name stands
 * for it, and is the same on all nodes.
 */
#ifndef PAPI_RECORD_KERNEL_H
#define PAPI_RECORD_KERNEL_H

#include "object.h"

/* Read the kernel's symbols now. That takes long enough to lose samples if it is left for later. */
void prepare_kernel_names(void);
/* All code without a name is at the site with the address 0. */
struct site *kernel_site(uint64_t address);

#endif
