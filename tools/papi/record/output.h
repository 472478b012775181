/* SPDX-License-Identifier: BSD-3-Clause */
/* The file that a recording goes to, and what becomes of the recording that was there before. */
#ifndef PAPI_RECORD_OUTPUT_H
#define PAPI_RECORD_OUTPUT_H

#include <stdio.h>

#include "destination.h"

/*
 * Open the file, and begin it with the text that @make_head returns, as a new string, for the run's
 * ID. *@head is set to that text, which the caller frees. Exits on errors.
 */
FILE *open_output(const struct destination *destination, char *(*make_head)(const char *run),
		  char **head);

/*
 * Call once the command has exec'd. Until then an earlier recording at a file's path is untouched,
 * and an exit leaves no new file.
 */
void publish_output(void);

/* Has a later papi record, which was given the same path, renamed the file behind @stream? */
bool has_lost_its_name(FILE *stream);

#endif
