/* SPDX-License-Identifier: BSD-3-Clause */
/* Translating addresses in a recorded program or library to functions and source lines. */
#ifndef PAPI_PROFILE_SYMBOLS_H
#define PAPI_PROFILE_SYMBOLS_H

#include "key_counts.h"
#include "recording.h"

/* A function that was inlined, and the source line of its call. */
struct inlined_call {
	char *symbol, *file;
	int line;
};

/* An address, and what is known about the code there. Unknown members stay 0 or NULL. */
struct place {
	uint64_t address;
	char *symbol;
	uint64_t symbol_address, symbol_size;
	uint64_t unit; /* the offset of the compilation unit that the next members come from */
	char *file;
	int line;
	struct inlined_call *inlined; /* the outermost first */
	size_t nr_inlined;
};

/* Sort @addresses, and return a new array with a place for each. */
struct place *list_places(struct key_counts *addresses);
void free_places(struct place *places, size_t nr_places);
/* Returns the index of the first place whose address is at least @address. */
size_t first_place_from(const struct place *places, size_t count, uint64_t address);

/* Of two names for one address, is @name the one that users know, rather than @other? */
bool is_better_alias(const char *name, const char *other);
/* Returns a copy of @name without a version suffix, as in "memcpy@@GLIBC_2.14". */
char *without_version(const char *name);

/* Give the name of @function to those of @places that lie in it, unless they have a better one. */
void name_places(const struct recorded_function *function, struct place *places, size_t nr_places);

/* Gets each function or variable. The name lasts only for the call. */
typedef void take_symbol_fn(void *data, const struct recorded_function *symbol);

/* Pass on the symbols of the file at @path, if that is the same build as @object. */
void list_symbols(const struct recorded_object *object, const char *path, take_symbol_fn *take,
		  void *data);

/*
 * Look up the symbols, lines and inlined calls of @places, which are sorted by address. Only the same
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
