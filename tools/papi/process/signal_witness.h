/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Telling a signal for papi alone from one for a whole process group or job, as a terminal, mpirun
 * and Slurm send them. The command has received the second kind itself, and many programs quit at
 * once on a second SIGTERM. The kernel does not say which kind a signal is, so papi keeps an idle
 * child, the witness, and asks whether that has received the signal too.
 */
#ifndef PAPI_TOOL_SIGNAL_WITNESS_H
#define PAPI_TOOL_SIGNAL_WITNESS_H

#include <stdbool.h>

/*
 * Start the witness, unless it runs already. @command is the end of papi's own arguments. The
 * witness keeps papi's open files, other than the standard streams, until it is stopped.
 */
void start_signal_witness(char *const *command);
/* This also runs at exit. */
void stop_signal_witness(void);
bool has_signal_witness(void);

/* Call this once for each signal that papi has received. It can take 50 ms. */
bool was_signal_witnessed(int signal);

#endif
