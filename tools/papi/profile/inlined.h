/* SPDX-License-Identifier: BSD-3-Clause */
/* Finding, in DWARF's tree of scopes, the functions that were inlined at an address. */
#ifndef PAPI_PROFILE_INLINED_H
#define PAPI_PROFILE_INLINED_H

#include <elfutils/libdw.h>

#include "symbols.h"

/* Add the calls that @unit has inlined to its own among @places, which are sorted by address. */
void find_inlined_calls(Dwarf_Die *unit, Dwarf_Addr bias, struct place *places, size_t nr_places);

/* Returns the path of @unit's source file @file, as a new string; absolute if that is known. */
char *source_path(Dwarf_Die *unit, const char *file);

#endif
