// SPDX-License-Identifier: BSD-3-Clause
/* Looking up symbols and source lines with libdw, and demangling C++ names. */
#include <dlfcn.h>
#include <elfutils/libdwfl.h>
#include <errno.h>

#include "debug_sections.h"
#include "elf_file.h"
#include "inlined.h"
#include "symbols.h"
#include "tool.h"

#define BUILD_ID_FOLDER "/usr/lib/debug/.build-id"

struct place *list_places(struct key_counts *addresses)
{
	struct place *places = allocate(addresses->nr_entries, sizeof(*places));

	sort_by_key(addresses);
	for (size_t i = 0; i < addresses->nr_entries; i++)
		places[i].address = addresses->entries[i]->key;
	return places;
}

void free_places(struct place *places, size_t nr_places)
{
	for (size_t i = 0; i < nr_places; i++) {
		free(places[i].symbol);
		free(places[i].file);
		for (size_t j = 0; j < places[i].nr_inlined; j++) {
			free(places[i].inlined[j].symbol);
			free(places[i].inlined[j].file);
		}
		free(places[i].inlined);
	}
	free(places);
}

size_t first_place_from(const struct place *places, size_t count, uint64_t address)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = low + (count - low) / 2;

		if (places[middle].address < address)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

static size_t length_without_version(const char *name)
{
	return 1 + strcspn(name + 1, "@");
}

char *without_version(const char *name)
{
	return format_text("%.*s", (int)length_without_version(name), name);
}

/* The name with the fewest leading underscores wins, and then the shortest: malloc, not __libc_malloc. */
bool is_better_alias(const char *name, const char *other)
{
	if (strspn(name, "_") != strspn(other, "_"))
		return strspn(name, "_") < strspn(other, "_");
	return length_without_version(name) < length_without_version(other);
}

/*
 * Whether the symbol @name, which starts at @address, should replace the one found so far. Among
 * nested symbols the innermost wins.
 */
static bool is_better_symbol(const struct place *place, const char *name, uint64_t address)
{
	if (!place->symbol || address != place->symbol_address)
		return !place->symbol || address > place->symbol_address;
	return is_better_alias(name, place->symbol);
}

void name_places(const struct recorded_function *function, struct place *places, size_t nr_places)
{
	const char *name = function->symbol;
	uint64_t start = function->address;

	for (struct place *place = places + first_place_from(places, nr_places, start);
	     place < places + nr_places && place->address - start < function->size; place++) {
		if (!is_better_symbol(place, name, start))
			continue;
		free(place->symbol);
		place->symbol = without_version(name);
		place->symbol_address = start;
		place->symbol_size = function->size;
	}
}

/* What is wanted of a file. */
struct query {
	take_symbol_fn *take_symbol;
	void *data;
	struct place *places; /* those that need lines and inlined calls */
	size_t nr_places;
};

/*
 * All places are named in one pass over the symbol table; libdw's own lookup would make a pass for
 * each address. An address gets a name only if it lies inside the symbol, because in a stripped
 * file the nearest preceding symbol usually belongs to another function.
 */
static void name_query_places(void *data, const struct recorded_function *symbol)
{
	const struct query *query = data;

	name_places(symbol, query->places, query->nr_places);
}

static void find_symbols(Dwfl_Module *module, const struct query *query)
{
	int nr_symbols = dwfl_module_getsymtab(module);

	for (int i = 1; i < nr_symbols; i++) {
		GElf_Sym symbol;
		GElf_Addr start;
		GElf_Word section;
		const char *name =
			dwfl_module_getsym_info(module, i, &symbol, &start, &section, NULL, NULL);

		if (!name || !*name || section == SHN_UNDEF ||
		    GELF_ST_TYPE(symbol.st_info) == STT_TLS)
			continue;
		query->take_symbol(query->data,
				   &(struct recorded_function){ .address = start,
								.size = symbol.st_size,
								.symbol = (char *)name });
	}
}

static void find_plt(Elf *elf, const struct query *query)
{
	static const char *const names[] = { ".plt", ".plt.sec", ".plt.got" };
	GElf_Shdr section;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (find_section(elf, names[i], &section))
			query->take_symbol(query->data,
					   &(struct recorded_function){ .address = section.sh_addr,
									.size = section.sh_size,
									.symbol = PLT_FUNCTION });
	}
}

static void find_line(Dwarf_Die *unit, Dwarf_Addr bias, struct place *place)
{
	Dwarf_Line *line = dwarf_getsrc_die(unit, place->address - bias);
	const char *file = dwarf_linesrc(line, NULL, NULL);
	int number;

	/* The compiler uses line 0 for code that belongs to no source line. */
	if (!file || dwarf_lineno(line, &number) || number <= 0)
		return;
	place->file = source_path(unit, file);
	place->line = number;
}

/*
 * Give @unit the places in its ranges that no unit has yet. Several can describe one address, when
 * the linker has merged their copies of a C++ inline function or template.
 */
static void read_unit(Dwarf_Die *unit, Dwarf_Addr bias, struct place *places, size_t count)
{
	Dwarf_Addr base, start, end;
	bool has_places = false;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(unit, at, &base, &start, &end)) > 0;) {
		/* The linker gives the address 0 or 1 to the ranges of code that it discarded. */
		if (start <= 1)
			continue;
		for (size_t i = first_place_from(places, count, start + bias);
		     i < count && places[i].address < end + bias; i++) {
			if (places[i].unit)
				continue;
			has_places = true;
			places[i].unit = dwarf_dieoffset(unit);
			find_line(unit, bias, &places[i]);
		}
	}
	if (has_places)
		find_inlined_calls(unit, bias, places, count);
}

static bool lacks_unit(const struct place *place)
{
	return !place->unit && strcmp(place->symbol ?: "", PLT_FUNCTION) != 0;
}

/*
 * libdw's lookup by address needs the section .debug_aranges, which clang does not emit. So if that
 * leaves any place over, go through all the compilation units.
 */
static void find_lines(Dwfl_Module *module, struct place *places, size_t count)
{
	Dwarf_Addr bias;
	Dwarf *dwarf = dwfl_module_getdwarf(module, &bias);
	bool is_any_left = false;
	Dwarf_Die found;

	for (size_t i = 0; dwarf && i < count; i++) {
		if (lacks_unit(&places[i]) &&
		    dwarf_addrdie(dwarf, places[i].address - bias, &found))
			read_unit(&found, bias, places, count);
		is_any_left |= lacks_unit(&places[i]);
	}
	for (Dwarf_Die *unit = NULL;
	     is_any_left && (unit = dwfl_module_nextcu(module, unit, &bias));)
		read_unit(unit, bias, places, count);
}

/* The separate debug file if the module itself is stripped, and else the module; or NULL. */
static Elf *file_with_symbols(Dwfl_Module *module)
{
	GElf_Sym symbol;
	GElf_Addr address;
	Elf *elf = NULL;

	dwfl_module_getsym_info(module, 0, &symbol, &address, NULL, &elf, NULL);
	return elf;
}

static void read_module(const char *path, int fd, const struct query *query)
{
	static const Dwfl_Callbacks callbacks = {
		.find_elf = dwfl_build_id_find_elf,
		.find_debuginfo = dwfl_standard_find_debuginfo,
	};
	Dwfl *session = dwfl_begin(&callbacks);
	struct debug_sections sections = { 0 };
	int own_fd = dup(fd);
	/* Place the file at its link-time addresses. On success, the module owns own_fd. */
	Dwfl_Module *module =
		session ? dwfl_report_elf(session, path, path, own_fd, 0, true) : NULL;

	if (module) {
		dwfl_report_end(session, NULL, NULL);
		find_symbols(module, query);
		if (query->nr_places) {
			inflate_debug_sections(file_with_symbols(module), &sections);
			find_lines(module, query->places, query->nr_places);
		}
	} else {
		close(own_fd);
	}
	dwfl_end(session);
	free_debug_sections(&sections);
}

/*
 * If the file at @path is the recorded build, answer @query and return NULL. Otherwise return the
 * reason.
 */
static const char *try_file(const struct recorded_object *object, const char *path,
			    const struct query *query)
{
	struct elf_file file;
	bool same;

	if (!open_elf_file(path, &file))
		return strerror(errno);
	same = *object->build_id ? !strcmp(file.build_id, object->build_id) :
				   file.size == object->size && file.modified == object->modified;
	if (same) {
		find_plt(file.elf, query);
		read_module(path, file.fd, query);
	}
	close_elf_file(&file);
	return same ? NULL : "the file has changed since the recording";
}

void list_symbols(const struct recorded_object *object, const char *path, take_symbol_fn *take,
		  void *data)
{
	try_file(object, path, &(struct query){ .take_symbol = take, .data = data });
}

char *look_up_places(const struct recorded_object *object, const char *folder, struct place *places,
		     size_t nr_places)
{
	const char *id = object->build_id, *why;
	struct query query = { name_query_places, &query, places, nr_places };
	char *failure, *copy, *debug_file;

	if (*object->name != '/')
		return NULL;
	if (!object->size)
		return format_text(
			"the file was deleted, rewritten or unreadable during the recording");
	why = try_file(object, object->name, &query);
	if (!why)
		return NULL;

	failure = format_text("%s", why);
	copy = format_text("%s%s", folder, strrchr(object->name, '/'));
	debug_file = format_text(BUILD_ID_FOLDER "/%.2s/%s.debug", id, *id ? id + 2 : "");
	if (!try_file(object, copy, &query) || (*id && !try_file(object, debug_file, &query))) {
		free(failure);
		failure = NULL;
	}
	free(copy);
	free(debug_file);
	return failure;
}

char *demangle(const char *symbol)
{
	static char *(*cxa_demangle)(const char *symbol, char *buffer, size_t *size, int *status);
	static bool has_tried_dlopen;
	char *name = NULL;
	int status;

	/* __cxa_demangle() also decodes type names, and would turn a function "f" into "float". */
	if (strncmp(symbol, "_Z", 2) != 0)
		return format_text("%s", symbol);
	if (!has_tried_dlopen) {
		void *library = dlopen("libstdc++.so.6", RTLD_LAZY);

		cxa_demangle = library ? dlsym(library, "__cxa_demangle") : NULL;
		has_tried_dlopen = true;
	}
	if (cxa_demangle)
		name = cxa_demangle(symbol, NULL, NULL, &status);
	return name ?: format_text("%s", symbol);
}
