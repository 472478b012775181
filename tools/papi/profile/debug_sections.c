// SPDX-License-Identifier: BSD-3-Clause
/*
 * Distributions compress their debug files, and libdw inflates every section of one with zlib as
 * soon as it opens the file. For the C library that takes several times as long as all else in a
 * report. libdeflate is more than twice as fast, and a profile needs only some of the sections.
 */
#include <libdeflate.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "debug_sections.h"
#include "tool.h"

/* The format cannot compress better, so a larger size is that of a damaged file. */
#define BEST_RATIO 1032
#define HUGE_PAGE (2UL << 20)
#define SECTION_ALIGNMENT 16

static bool is_unused(Elf *elf, const GElf_Shdr *header)
{
	static const char *const names[] = { ".debug_frame",   ".debug_loc",   ".debug_loclists",
					     ".debug_macinfo", ".debug_macro", ".debug_pubnames" };
	const char *name;
	size_t table;

	name = elf_getshdrstrndx(elf, &table) ? NULL : elf_strptr(elf, table, header->sh_name);
	for (size_t i = 0; name && i < ARRAY_SIZE(names); i++) {
		if (!strcmp(name, names[i]))
			return true;
	}
	return false;
}

/* Returns 0 for a section that is left to libdw: one that zlib has not compressed, or a damaged one. */
static uint64_t inflated_size(Elf_Scn *section)
{
	GElf_Chdr compression;

	if (!gelf_getchdr(section, &compression) || compression.ch_type != ELFCOMPRESS_ZLIB ||
	    compression.ch_size / BEST_RATIO > elf_getdata(section, NULL)->d_size)
		return 0;
	return compression.ch_size;
}

/* Returns the room that the sections which remain need. */
static uint64_t hide_unused_sections(Elf *elf)
{
	uint64_t room = 0;
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_COMPRESSED))
			continue;
		if (is_unused(elf, &header)) {
			header.sh_type = SHT_NOBITS;
			gelf_update_shdr(section, &header);
		}
		room += roundup(inflated_size(section), SECTION_ALIGNMENT);
	}
	return room;
}

static void inflate_section(Elf *elf, Elf_Scn *section, struct debug_sections *sections,
			    struct libdeflate_decompressor *inflater)
{
	size_t skip = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
	char *to = sections->memory + sections->used;
	uint64_t size = inflated_size(section);
	Elf_Data *raw, *converted;
	GElf_Shdr header;

	if (!size || size > sections->size - sections->used || !gelf_getshdr(section, &header))
		return;
	/* Some versions of libdw ask for the one, and some for the other. */
	raw = elf_rawdata(section, NULL);
	converted = elf_getdata(section, NULL);
	if (!raw || libdeflate_zlib_decompress(inflater, (char *)raw->d_buf + skip,
					       raw->d_size - skip, to, size, NULL))
		return;
	header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
	header.sh_size = size;
	if (!gelf_update_shdr(section, &header))
		return;
	raw->d_buf = converted->d_buf = to;
	raw->d_size = converted->d_size = size;
	raw->d_type = converted->d_type = ELF_T_BYTE;
	sections->used += roundup(size, SECTION_ALIGNMENT);
}

void inflate_debug_sections(Elf *elf, struct debug_sections *sections)
{
	uint64_t room = roundup(hide_unused_sections(elf), HUGE_PAGE);
	struct libdeflate_decompressor *inflater;
	char *memory;

	if (!room || room > SSIZE_MAX)
		return;
	memory = mmap(NULL, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (memory == MAP_FAILED)
		return;
	madvise(memory, room, MADV_HUGEPAGE);
	*sections = (struct debug_sections){ .memory = memory, .size = room };
	inflater = libdeflate_alloc_decompressor();
	for (Elf_Scn *section = NULL; inflater && (section = elf_nextscn(elf, section));)
		inflate_section(elf, section, sections, inflater);
	libdeflate_free_decompressor(inflater);
}

void free_debug_sections(struct debug_sections *sections)
{
	if (sections->memory)
		munmap(sections->memory, sections->size);
}
