// SPDX-License-Identifier: BSD-3-Clause
/*
 * A slow process must not archive the new directory that a faster one has put at the name. So all
 * try the same sequence of names for the archive. The slow one's rename then has a target that is
 * not empty, and fails.
 */
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "archive.h"
#include "note.h"

#define TIME_SIZE 24

/* A rename would replace an archive of the same name, so use a hard link where there are any. */
static int move_file(int parent, const char *name, const char *archive, const struct stat *old)
{
	struct stat taken;

	if (!linkat(parent, name, parent, archive, 0))
		return unlinkat(parent, name, 0);
	if (fstatat(parent, archive, &taken, AT_SYMLINK_NOFOLLOW))
		return renameat(parent, name, parent, archive);
	/* Another process may have made the link. */
	errno = EEXIST;
	return papi_is_same_file(&taken, old) ? unlinkat(parent, name, 0) : -1;
}

/*
 * Store in @time the time for the name of @old's archive. A directory changes while its run goes
 * on, so the first process to come leaves its choice for the others, in @note.
 */
static void agree_on_time(int parent, const char *note, const struct stat *old,
			  char time[TIME_SIZE])
{
	char chosen[TIME_SIZE];
	struct tm local = { 0 };

	localtime_r(&old->st_mtime, &local);
	strftime(time, TIME_SIZE, "%Y%m%d-%H%M%S", &local);
	if (papi_note_create(parent, note, time) &&
	    papi_note_read(parent, note, chosen, TIME_SIZE) && *chosen &&
	    !chosen[strspn(chosen, "0123456789-")])
		memcpy(time, chosen, TIME_SIZE);
}

static bool is_at(int parent, const char *name, const struct stat *old)
{
	struct stat entry;

	return !fstatat(parent, name, &entry, AT_SYMLINK_NOFOLLOW) &&
	       papi_is_same_file(&entry, old);
}

int papi_archive(int parent, const char *name, const struct stat *old)
{
	char archive[NAME_MAX + 48], note[32], time[TIME_SIZE];
	int error = EEXIST;

	snprintf(note, sizeof(note), ".papi-%jx", (uintmax_t)old->st_ino);
	agree_on_time(parent, note, old, time);
	for (int number = 1; papi_is_name_taken(error) && is_at(parent, name, old); number++) {
		snprintf(archive, sizeof(archive), number > 1 ? "%s-%s-%d" : "%s-%s", name, time,
			 number);
		if (S_ISDIR(old->st_mode) ? renameat(parent, name, parent, archive) :
					    move_file(parent, name, archive, old))
			error = errno;
		else
			error = 0;
	}
	unlinkat(parent, note, 0);
	errno = error;
	/* With these errors, another process was faster. */
	return !error || papi_is_name_taken(error) || error == ENOENT || error == EISDIR ? 0 : -1;
}
