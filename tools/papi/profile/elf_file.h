/* SPDX-License-Identifier: BSD-3-Clause */
/* Opening a program or library on disk, with the facts that identify its build. */
#ifndef PAPI_PROFILE_ELF_FILE_H
#define PAPI_PROFILE_ELF_FILE_H

#include <gelf.h>
#include <stdbool.h>

struct elf_file {
	int fd;
	Elf *elf;
	char *build_id; /* in hexadecimal; empty if the file has no build ID */
	long long size, modified; /* in bytes; in nanoseconds since 1970 */
};

/*
 * On failure, returns false and sets errno. Only a regular file is opened, because @path may come
 * from an untrusted recording, and opening a device or a pipe could block or have side effects.
 */
bool open_elf_file(const char *path, struct elf_file *file);
void close_elf_file(struct elf_file *file);

/* Get the header of the section @name, or return false. */
bool find_section(Elf *elf, const char *name, GElf_Shdr *header);

#endif
