/* SPDX-License-Identifier: BSD-3-Clause */
/* The two types of output. Each reads @run, and prints JSON to both @file and standard output. */
#ifndef PAPI_WRITER_H
#define PAPI_WRITER_H

#include <stdio.h>

#include "region_reader/run.h"

void write_summary(FILE *file, struct run *run, bool derived);
/* @rank_name, unless NULL, replaces the rank's number as its key; the run must have one rank. */
void write_detail(FILE *file, struct run *run, bool derived, const char *rank_name);

#endif
