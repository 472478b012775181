/* SPDX-License-Identifier: BSD-3-Clause */
/* Giving each run of papi stat -r the same input, on each descriptor of inherited_input.h. */
#ifndef PAPI_TOOL_STAT_REPEATED_INPUT_H
#define PAPI_TOOL_STAT_REPEATED_INPUT_H

/* Call this once, before the library opens descriptors. Exits if an input cannot be repeated. */
void prepare_repeated_input(void);
/*
 * Set up the descriptors for the next run to inherit. Returns 0, or the errno for which the input
 * of the earlier runs cannot be repeated on the descriptor *@fd.
 */
int begin_repeated_input(int *fd);
/* Call this when the run has ended. */
void end_repeated_input(void);

#endif
