/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Names for IDs and bit masks. A returned string is valid until the next call of the same function.
 */
#ifndef PAPI_TOOL_NAMES_H
#define PAPI_TOOL_NAMES_H

#include <stdbool.h>
#include <stdint.h>

/* The names of the PAPI_RIGHT_* bits, from bit 0 up, ending with NULL. */
extern const char *const right_names[];

/* Returns the @names of the set @bits, such as "self,kernel", or @none if no bit is set. */
const char *names_of_bits(uint32_t bits, const char *const *names, const char *none);

/* Returns the name of a user or group, or @id as a decimal number if it has no name. */
const char *name_of_id(bool is_group, uint32_t id);

#endif
