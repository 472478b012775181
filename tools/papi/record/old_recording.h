/* SPDX-License-Identifier: BSD-3-Clause */
/* PATH.old, which stands for the last complete recording before the one at PATH. */
#ifndef PAPI_RECORD_OLD_RECORDING_H
#define PAPI_RECORD_OLD_RECORDING_H

#include <stdbool.h>

#define OLD_SUFFIX ".old"

bool is_complete_recording(const char *path);

/* A run directory that the user has renamed to PATH.old cannot be replaced by a file, so move it. */
void make_room_for_old(const char *path);

/*
 * Where a run directory is involved, the recording before @latest has a dated name, so PATH.old
 * becomes a symbolic link to it. Nothing is deleted.
 */
void link_old_recording(const char *latest);

#endif
