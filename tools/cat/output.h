/* SPDX-License-Identifier: BSD-3-Clause */
/* The output directory, and the names of the files in it, which are made from event names. */
#ifndef PAPI_CAT_OUTPUT_H
#define PAPI_CAT_OUTPUT_H

/* Create @directory and its parents. Exits on failure, or if the directory is not writable. */
void prepare_directory(const char *directory);

/*
 * Returns the path of the file for @event; the caller frees it. The event's name is escaped, so
 * that different events get different paths and no name can lead out of @directory.
 */
char *event_path(const char *directory, const char *event, const char *suffix);

#endif
