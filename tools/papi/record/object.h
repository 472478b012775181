/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * An object is a program, a library or other code that samples or stacks lead into. Each object is
 * written to the recording once, when it is first needed. Two builds of one file are two objects.
 * Objects last until papi exits, but keep no file open, which the command may want to delete.
 */
#ifndef PAPI_RECORD_OBJECT_H
#define PAPI_RECORD_OBJECT_H

#include <gelf.h>

#include "maps.h"
#include "profile/key_counts.h"
#include "profile/recording.h"

struct object {
	char *key; /* the name; for a file also its inode, size and modification time */
	int index; /* by which the recording refers to the object */
	struct key_counts sites; /* by address; the data are sites */
	bool is_anonymous; /* one process's code that comes from no file, as from a JIT compiler */
	struct object *next;

	/* The rest is only for an ELF file. */
	struct recorded_object file;
	char *path; /* at which papi has found the file, which can be one in /proc */
	GElf_Phdr *segments;
	size_t nr_segments;
	struct unwind_table *unwind_table; /* NULL unless stacks are recorded */
	struct symbol_table *symbols; /* NULL until symbol_at() needs them */
};

/* An address in an object that a sample or a frame has. */
struct site {
	struct object *object;
	uint64_t address; /* as the recording has it */
	uint32_t id; /* no other site of any object has it */
	const struct frame_rule *rule; /* for the unwinder; NULL until that has looked for it */
};

/* Read the unwind tables of all objects that are identified from now on. */
void want_unwind_tables(void);

/*
 * Returns the object for the ELF file behind @mapping of process @pid. Returns NULL if the mapping
 * has no such file, or if that cannot be read any more, as after it was replaced.
 */
struct object *identify_object(pid_t pid, const struct mapping *mapping);
/* Returns the one object for code without a readable file that has @name, such as "[kernel]". */
struct object *named_object(const char *name);
struct object *new_anonymous_object(void);

/* Returns the site at @address, and adds it if it is new. */
struct site *site_in(struct object *object, uint64_t address);

/*
 * Translate an @offset in the object's file to the link-time address, which symbol tables and debug
 * information use. Returns @offset itself if no loadable segment contains it.
 */
uint64_t linked_address(const struct object *object, uint64_t offset);
/*
 * If the run-time *@address is in a segment of @object, whose code is in the mapping @code, or in the
 * zeroed memory at a segment's end: replace it by the link-time address, and return true.
 */
bool link_data_address(const struct object *object, const struct mapping *code, uint64_t *address);

/* Returns the function or variable at the link-time @address, or NULL. */
const struct recorded_function *symbol_at(struct object *object, uint64_t address);

/*
 * Write the names of the functions at all sites in files to the recording, which then keeps its
 * meaning when the program is rebuilt.
 */
void write_function_names(void);

#endif
