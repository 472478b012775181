/* SPDX-License-Identifier: BSD-3-Clause */
/* Translating addresses in a recorded program or library to functions and source lines. */
#ifndef PAPI_PROFILE_SYMBOLS_H
#define PAPI_PROFILE_SYMBOLS_H

#include "key_counts.h"
#include "recording.h"

/* An address, and what is known about the code there. Unknown members stay 0 or NULL. */
struct place {
	uint64_t address;
	char *symbol;
	uint64_t symbol_address, symbol_size;
	char *file;
	int line;
};

/* Sort @addresses, and return a new array with a place for each. */
struct place *list_places(struct key_counts *addresses);
void free_places(struct place *places, size_t nr_places);

/* Give the name of @function to those of @places that lie in it, unless they have a better one. */
void name_places(const struct recorded_function *function, struct place *places, size_t nr_places);

/* Look up only the symbols of @places, and only in the file at the recorded path. */
void look_up_symbols(const struct recorded_object *object, struct place *places, size_t nr_places);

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
