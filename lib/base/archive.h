/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Renaming an earlier result NAME to its archive, NAME-YYYYMMDD-HHMMSS, while processes on other
 * hosts try the same.
 *
 * The tools link this file too, so it uses nothing else of the library.
 */
#ifndef PAPI_BASE_ARCHIVE_H
#define PAPI_BASE_ARCHIVE_H

#include <errno.h>
#include <stdbool.h>
#include <sys/stat.h>

/*
 * Archive @old, which was found at @name in @parent. Whatever has taken its place meanwhile stays.
 * Returns 0 if @old no longer has the name, or -1 with errno set.
 */
int papi_archive(int parent, const char *name, const struct stat *old);

/* Did a rename fail with @error because something that it must not replace has the new name? */
static inline bool papi_is_name_taken(int error)
{
	return error == ENOTEMPTY || error == EEXIST || error == ENOTDIR;
}

static inline bool papi_is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

#endif
