// SPDX-License-Identifier: BSD-3-Clause
/* Opening an ELF file with libelf, and reading its build ID. */
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "elf_file.h"
#include "tool.h"

static char *format_build_id(Elf *elf)
{
	const void *bytes;
	ssize_t length = dwelf_elf_gnu_build_id(elf, &bytes);
	char *text = allocate(length > 0 ? 2 * length + 1 : 1, 1);

	for (ssize_t i = 0; i < length; i++)
		sprintf(text + 2 * i, "%02x", ((const unsigned char *)bytes)[i]);
	return text;
}

bool open_elf_file(const char *path, struct elf_file *file)
{
	struct stat status;

	*file = (struct elf_file){ .fd = -1 };
	if (stat(path, &status))
		return false;
	errno = ENOEXEC;
	if (S_ISREG(status.st_mode))
		file->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (file->fd < 0)
		return false;

	/*
	 * Read the file instead of mapping it. If a linker truncated a mapped file, papi would die
	 * of SIGBUS.
	 */
	elf_version(EV_CURRENT);
	file->elf = elf_begin(file->fd, ELF_C_READ, NULL);
	if (elf_kind(file->elf) != ELF_K_ELF) {
		close_elf_file(file);
		errno = ENOEXEC;
		return false;
	}
	file->build_id = format_build_id(file->elf);
	file->size = status.st_size;
	file->modified = (long long)(((uint64_t)status.st_mtim.tv_sec * 1000000000 +
				      status.st_mtim.tv_nsec) &
				     INT64_MAX);
	return true;
}

void close_elf_file(struct elf_file *file)
{
	elf_end(file->elf);
	close(file->fd);
	free(file->build_id);
}

bool find_section(Elf *elf, const char *name, GElf_Shdr *header)
{
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return false;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (gelf_getshdr(section, header) &&
		    !strcmp(elf_strptr(elf, names, header->sh_name) ?: "", name))
			return true;
	}
	return false;
}
