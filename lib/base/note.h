/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A note is a directory entry with a short text, by which processes on different hosts agree on
 * something without a lock: only the first of them can create it, and all read that one's text.
 *
 * The tools link this file too, so it uses nothing else of the library.
 */
#ifndef PAPI_BASE_NOTE_H
#define PAPI_BASE_NOTE_H

#include <stdbool.h>
#include <stddef.h>

/* Returns 0, or -1 with errno set; to EEXIST if there is a note already. unlinkat() removes it. */
int papi_note_create(int directory, const char *name, const char *text);

/* Returns false if there is no note. The text is "" if its writer was killed before writing it. */
bool papi_note_read(int directory, const char *name, char *text, size_t size);

/* Read up to @size - 1 bytes from the start of a file, and add a NUL. Returns their number. */
size_t papi_read_head(int directory, const char *name, char *head, size_t size);

#endif
