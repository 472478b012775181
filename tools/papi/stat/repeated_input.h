/* SPDX-License-Identifier: BSD-3-Clause */
/* Giving each run of papi stat -r the same standard input. A terminal is left as it is. */
#ifndef PAPI_TOOL_STAT_REPEATED_INPUT_H
#define PAPI_TOOL_STAT_REPEATED_INPUT_H

/*
 * Set up papi's standard input for the next run to inherit. Returns 0, or the errno for which the
 * input of the earlier runs cannot be repeated.
 */
int begin_repeated_input(void);
/* Call this when the run has ended. */
void end_repeated_input(void);

#endif
