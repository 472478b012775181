/* SPDX-License-Identifier: BSD-3-Clause */
/* The data objects of papi record --memory: variables, the heap, the stacks, and other mappings. */
#ifndef PAPI_RECORD_DATA_H
#define PAPI_RECORD_DATA_H

#include "process.h"

/* Returns the index of the data object that @sample has accessed, and writes that if it is new. */
int write_data_of(struct process *process, const PAPIX_record_t *sample);

#endif
