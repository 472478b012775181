/* SPDX-License-Identifier: BSD-3-Clause */
/* Preparing a file's compressed debug sections for libdw. */
#ifndef PAPI_PROFILE_DEBUG_SECTIONS_H
#define PAPI_PROFILE_DEBUG_SECTIONS_H

#include <gelf.h>

/* One mapping for all the inflated sections, so that it can have huge pages. Zeroed, it is empty. */
struct debug_sections {
	char *memory;
	size_t size, used;
};

/*
 * Change @elf, in memory, so that libdw finds the sections with scopes and lines inflated, and does
 * not find the others. Call this before libdw reads the file. @elf may be NULL.
 */
void inflate_debug_sections(Elf *elf, struct debug_sections *sections);
/* Call this after @elf has been closed. */
void free_debug_sections(struct debug_sections *sections);

#endif
