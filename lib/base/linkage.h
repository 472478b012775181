/* SPDX-License-Identifier: BSD-3-Clause */
/* Finding out whether the program is statically linked. */
#ifndef PAPI_BASE_LINKAGE_H
#define PAPI_BASE_LINKAGE_H

#include <link.h>
#include <stdbool.h>
#include <sys/auxv.h>

/*
 * A fully static program must not load libraries: dlopen() would give them a second copy of libc,
 * with its own heap, threads and fork handlers.
 */
static inline bool papi_program_is_static(void)
{
	const ElfW(Phdr) *headers = (const ElfW(Phdr) *)getauxval(AT_PHDR);

	for (unsigned long i = 0; i < getauxval(AT_PHNUM); i++) {
		if (headers[i].p_type == PT_INTERP)
			return false;
	}
	return true;
}

#endif
