/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A run directory holds the results of one run, in a file rank_NNNNNN.SUFFIX for each rank. A run
 * is a launch (see launch.h). If each rank of a launch starts several measured programs in turn,
 * the first programs are one run, the second programs the next, and so on.
 *
 * When a new run finds an earlier run's directory, it renames that to NAME-YYYYMMDD-HHMMSS, which
 * is called an archive. All ranks do this at once, on different hosts, and take no lock, because
 * cluster file systems may not support locks. They tell runs apart by the run's ID, which every
 * file has near its start.
 *
 * The tools link this file too, so it uses nothing else of the library.
 */
#ifndef PAPI_BASE_RUN_DIRECTORY_H
#define PAPI_BASE_RUN_DIRECTORY_H

#include <sys/stat.h>

#include "archive.h"
#include "launch.h"
#include "note.h"

/* A run's ID is its launch's ID; for the second and later programs "-2", "-3" and so on follow. */
#define RUN_ID_SIZE (LAUNCH_ID_SIZE + 12)
/* A file must have its run's ID within this many bytes from its start. */
#define RUN_HEAD_SIZE 256

#define RANK_PREFIX "rank_"
/* The only suffixes of a rank's file. */
#define JSON_SUFFIX ".json"
#define JOURNAL_SUFFIX ".journal"
#define RECORDING_SUFFIX ".data"

struct run_file {
	/* Both descriptors stay valid if another run archives the directory. The caller closes them. */
	int directory, fd;
	long number; /* the rank, or a random number for a process without one */
	char name[32];
	char run[RUN_ID_SIZE];
};

/*
 * Write the start of a new file to @file->fd, with @file->run in it. May be called again, for
 * another file. Returns 0, or -1 with errno set.
 */
typedef int run_head_fn(const struct run_file *file, void *data);

/*
 * Create this process's file in the run directory @path, whose parents are created as needed. An
 * earlier run's directory, or an ordinary file, at @path is archived. No file is ever replaced.
 * @file->fd is open for appending. Returns 0, or -1 with errno set.
 */
int papi_run_file_create(struct run_file *file, const struct launch *launch, const char *path,
			 const char *suffix, run_head_fn *write_head, void *data);

/*
 * Open again the directory of @identity, which was created at @path and may be an archive by now.
 * Returns its descriptor, or -1 with errno set.
 */
int papi_run_directory_find(const char *path, const struct stat *identity);

/*
 * openat() with O_CLOEXEC, for a descriptor that stays open. That is never 0, 1 or 2: a program
 * that has closed its standard streams may still print to them.
 */
int papi_open_beyond_stdio(int directory, const char *name, int flags);

/* Make @launch that of a process without a rank that belongs to the run with the ID @run. */
void papi_launch_join(struct launch *launch, const char *run);

/* Store in @file->name the name that the file of @file->number has with @suffix. */
void papi_run_file_name(struct run_file *file, const char *suffix);

#endif
