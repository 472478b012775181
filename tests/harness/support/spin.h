/* SPDX-License-Identifier: BSD-3-Clause */
/* A loop whose instructions and branches are known on every architecture. */
#ifndef PAPI_TEST_SPIN_H
#define PAPI_TEST_SPIN_H

#include <stdbool.h>
#include <stdint.h>

/* Two instructions, one of them a conditional branch, for each of at least 1 turn. */
void spin(unsigned long turns);
bool is_in_spin(uintptr_t address);
extern const char spin_begin[], spin_end[];

#endif
