// SPDX-License-Identifier: BSD-3-Clause
/*
 * One walk over a compilation unit serves all its places. dwarf_getscopes() would walk the unit for
 * each address, which takes minutes for a large C++ program.
 */
#include <dwarf.h>

#include "inlined.h"
#include "tool.h"

/* Bounds the recursion for a damaged file. */
#define MAX_NESTING 200

struct walk {
	Dwarf_Die *unit;
	Dwarf_Off offset; /* of @unit */
	Dwarf_Files *files;
	size_t nr_files;
	Dwarf_Addr bias;
	struct place *places;
	size_t nr_places;
};

char *source_path(Dwarf_Die *unit, const char *file)
{
	Dwarf_Attribute attribute;
	const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));

	return *file != '/' && folder && *folder == '/' ? format_text("%s/%s", folder, file) :
							  format_text("%s", file);
}

/* A C++ function's mangled name has its class and its parameters; DW_AT_name does not. */
static const char *name_of(Dwarf_Die *call)
{
	static const int attributes[] = { DW_AT_linkage_name, DW_AT_MIPS_linkage_name };
	Dwarf_Attribute attribute;

	for (size_t i = 0; i < ARRAY_SIZE(attributes); i++) {
		const char *name =
			dwarf_formstring(dwarf_attr_integrate(call, attributes[i], &attribute));

		if (name && !strncmp(name, "_Z", 2))
			return name;
	}
	return dwarf_diename(call);
}

/* Returns 0 if @die lacks the attribute. */
static Dwarf_Word number_of(Dwarf_Die *die, int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) ? 0 : number;
}

static void add_call(const struct walk *walk, Dwarf_Die *call, struct place *place)
{
	Dwarf_Word position = number_of(call, DW_AT_call_file);
	const char *symbol = name_of(call), *file = NULL;

	if (!symbol || !*symbol || place->nr_inlined == MAX_NESTING)
		return;
	if (position < walk->nr_files)
		file = dwarf_filesrc(walk->files, position, NULL, NULL);
	place->inlined = grow_array(place->inlined, place->nr_inlined, sizeof(*place->inlined));
	place->inlined[place->nr_inlined++] = (struct inlined_call){
		.symbol = format_text("%s", symbol),
		.file = file ? source_path(walk->unit, file) : NULL,
		.line = (int)number_of(call, DW_AT_call_line),
	};
}

/* Returns whether any place lies in @scope. If @scope is an inlined call, adds it to those. */
static bool visit_places(const struct walk *walk, Dwarf_Die *scope, bool is_call)
{
	Dwarf_Addr base, start, end;
	bool has_places = false;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(scope, at, &base, &start, &end)) > 0;) {
		/* The linker gives the address 0 or 1 to the ranges of code that it discarded. */
		if (start <= 1)
			continue;
		for (size_t i = first_place_from(walk->places, walk->nr_places, start + walk->bias);
		     i < walk->nr_places && walk->places[i].address < end + walk->bias; i++) {
			if (walk->places[i].unit != walk->offset)
				continue;
			if (!is_call)
				return true;
			add_call(walk, scope, &walk->places[i]);
			has_places = true;
		}
	}
	return has_places;
}

/*
 * @has_places says whether the function around @parent has any. One without places is searched all
 * the same, because it can enclose functions whose code lies elsewhere: Fortran's contained
 * procedures, lambdas, and the bodies of OpenMP regions.
 */
static void walk_children(const struct walk *walk, Dwarf_Die *parent, bool has_places, int nesting)
{
	Dwarf_Die child;

	if (nesting == MAX_NESTING || dwarf_child(parent, &child))
		return;
	do {
		switch (dwarf_tag(&child)) {
		case DW_TAG_subprogram:
			walk_children(walk, &child, visit_places(walk, &child, false), nesting + 1);
			break;
		case DW_TAG_inlined_subroutine:
			if (has_places && visit_places(walk, &child, true))
				walk_children(walk, &child, true, nesting + 1);
			break;
		case DW_TAG_lexical_block:
		case DW_TAG_try_block:
		case DW_TAG_catch_block:
		case DW_TAG_namespace:
		case DW_TAG_module:
		case DW_TAG_class_type:
		case DW_TAG_structure_type:
			walk_children(walk, &child, has_places, nesting + 1);
			break;
		}
	} while (!dwarf_siblingof(&child, &child));
}

void find_inlined_calls(Dwarf_Die *unit, Dwarf_Addr bias, struct place *places, size_t nr_places)
{
	struct walk walk = { unit, dwarf_dieoffset(unit), .bias = bias, .places = places,
			     .nr_places = nr_places };
	uint8_t type;
	Dwarf_Die split;

	if (dwarf_getsrcfiles(unit, &walk.files, &walk.nr_files))
		walk.nr_files = 0;
	/* With -gsplit-dwarf, the scopes are in a .dwo file. */
	if (!dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) &&
	    type == DW_UT_skeleton && split.cu)
		unit = &split;
	walk_children(&walk, unit, false, 0);
}
