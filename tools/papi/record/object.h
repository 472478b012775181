/* SPDX-License-Identifier: BSD-3-Clause */
/* The programs and libraries that samples fall in. Each build is written down once. */
#ifndef PAPI_RECORD_OBJECT_H
#define PAPI_RECORD_OBJECT_H

#include "maps.h"

/* The file behind a mapping of thread @tid; NULL if that very file cannot be read. */
struct object *identify_object(pid_t tid, const struct mapping *mapping);

/* For code that has only a name. */
struct object *named_object(const char *name);

int object_index(const struct object *object);

/* The address that the byte at @offset of the file was linked for; @offset if that is unknown. */
uint64_t linked_address(const struct object *object, uint64_t offset);

#endif
