/* SPDX-License-Identifier: BSD-3-Clause */
/* Names for ids and bits. What is returned lasts until the same function's next call. */
#ifndef PAPI_TOOL_NAMES_H
#define PAPI_TOOL_NAMES_H

#include <stdbool.h>
#include <stdint.h>

/* In the order of their bits, and ending with NULL. */
extern const char *const right_names[];

/* Such as "self,kernel"; @none if no bit is set. */
const char *names_of_bits(uint32_t bits, const char *const *names, const char *none);

/* The number, if the id has no name. */
const char *name_of_id(bool is_group, uint32_t id);

#endif
