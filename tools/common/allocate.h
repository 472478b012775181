/* SPDX-License-Identifier: BSD-3-Clause */
/* Memory allocation for the tools. Every function here exits when memory runs out. */
#ifndef PAPI_TOOLS_ALLOCATE_H
#define PAPI_TOOLS_ALLOCATE_H

#include <stdarg.h>
#include <stddef.h>

/* Returns zeroed memory for @count items of @size bytes. */
void *allocate(size_t count, size_t size);
void *reallocate(void *memory, size_t count, size_t size);
/*
 * Returns @array, which holds @count items, with room for one more. The capacity is not stored: the
 * array doubles whenever @count is a power of two, so call this before appending each item.
 */
void *grow_array(void *array, size_t count, size_t size);
/* Returns @array, grown with zeroed items to hold at least @needed, and updates *@count. */
void *extend_array(void *array, int *count, int needed, size_t size);

/* As sprintf(), into a new string that the caller frees. */
char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2)));
char *vformat_text(const char *format, va_list args) __attribute__((format(printf, 1, 0)));

/* Returns the path of the file @name in @directory. The caller frees the path. */
char *path_in(const char *directory, const char *name);

#endif
