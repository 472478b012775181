/* SPDX-License-Identifier: BSD-3-Clause */
/* Translating addresses in a recorded program or library to functions and source lines. */
#ifndef PAPI_PROFILE_SYMBOLS_H
#define PAPI_PROFILE_SYMBOLS_H

#include "recording.h"

/*
 * An address, and what is known about the code there. Unknown members stay 0 or NULL. The caller
 * frees the strings.
 */
struct place {
	uint64_t address;
	char *symbol;
	uint64_t symbol_address;
	char *file;
	int line;
};

/*
 * Look up the symbols and source lines of @places, which must be sorted by address. Only the same
 * build as was recorded is used. It is looked for at the recorded path, in @folder, and among the
 * system's debug files. Returns NULL, or the reason why that build was not found, which the caller
 * frees.
 */
char *look_up_places(const struct recorded_object *object, const char *folder, struct place *places,
		     size_t nr_places);

/*
 * Returns the demangled C++ name of @symbol, or a copy of @symbol if it is not mangled or libstdc++
 * is not installed. The caller frees the result.
 */
char *demangle(const char *symbol);

#endif
