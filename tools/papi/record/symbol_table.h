/* SPDX-License-Identifier: BSD-3-Clause */
/* The symbols of a file or of the kernel, for addresses that must be named while papi records. */
#ifndef PAPI_RECORD_SYMBOL_TABLE_H
#define PAPI_RECORD_SYMBOL_TABLE_H

#include "profile/recording.h"

struct symbol_table {
	struct recorded_function *symbols; /* sorted by address, with one name for each */
	size_t count;
};

/* Returns a new table, which is empty unless the file at @path is the same build as @file. */
struct symbol_table *read_symbol_table(const struct recorded_object *file, const char *path);
/* Returns a new table of the kernel's functions, which is empty if /proc/kallsyms hides them. */
struct symbol_table *read_kernel_symbols(void);

/* Returns NULL if no symbol has @address. */
const struct recorded_function *find_symbol(const struct symbol_table *table, uint64_t address);

#endif
