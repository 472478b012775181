/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * An object is a program, a library or other code in which samples fall. Each object is written to
 * the recording once, when it is first needed. Two builds of one file are two objects.
 */
#ifndef PAPI_RECORD_OBJECT_H
#define PAPI_RECORD_OBJECT_H

#include "maps.h"

/*
 * Returns the object for the file behind @mapping of thread @tid. Returns NULL if the mapping has
 * no file, or if that file cannot be read any more, as after it was replaced.
 */
struct object *identify_object(pid_t tid, const struct mapping *mapping);

/* Returns the object for code without a readable file, such as "[vdso]". */
struct object *named_object(const char *name);

/* The number by which samples in the recording refer to @object. */
int object_index(const struct object *object);

void note_sampled_address(struct object *object, uint64_t address);
/*
 * Write the names of the functions at all noted addresses to the recording, which then keeps its
 * meaning when the program is rebuilt.
 */
void write_function_names(void);

/*
 * Translate an @offset in the object's file to the link-time address, which symbol tables and debug
 * information use. Returns @offset itself if no loadable segment contains it.
 */
uint64_t linked_address(const struct object *object, uint64_t offset);

#endif
