/* SPDX-License-Identifier: BSD-3-Clause */
/* The monitor's files. Only their owner and their group can read them. */
#ifndef PAPI_TOOL_MONITOR_FILES_H
#define PAPI_TOOL_MONITOR_FILES_H

#include <stdbool.h>

/* Replace the file @path by one with @text, in one step. Returns false, with errno set, on failure. */
bool write_private_file(const char *path, const char *text);

/*
 * Make the run directory, and lock it until the exit. Returns NULL, or why the monitor cannot use the
 * directory, as a new string.
 */
char *claim_run_directory(const char *path);

/* Write a random token to @path, unless that file exists. Exits on failure. */
void make_token(const char *path);
/* Returns the token as a new string. Exits if it is easy to guess, or every user can read it. */
char *read_token(const char *path);
/* Exits if there is a token that the service could not use. */
void check_token(const char *path);

#endif
