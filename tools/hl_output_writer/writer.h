/* SPDX-License-Identifier: BSD-3-Clause */
/* The two types of output. Each reads the run, and fills the outermost object. */
#ifndef PAPI_WRITER_H
#define PAPI_WRITER_H

#include "emit.h"
#include "region_reader/run.h"

void write_summary(struct emitter *out, struct run *run, bool derived);
/* @rank_name, unless NULL, stands in for the number of the only rank. */
void write_detail(struct emitter *out, struct run *run, bool derived, const char *rank_name);

#endif
