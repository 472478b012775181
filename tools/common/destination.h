/* SPDX-License-Identifier: BSD-3-Clause */
/* Where the result of a tool goes, so that the ranks of a launch never overwrite each other. */
#ifndef PAPI_TOOLS_DESTINATION_H
#define PAPI_TOOLS_DESTINATION_H

#include "base/run_directory.h"

/* The end of the help text of a tool whose -o takes placeholders. */
#define PLACEHOLDERS_HELP \
	"In -o, %r is the rank, %h the host, %j the job, %p the pid, and %% a %.\n"

struct destination {
	enum {
		DESTINATION_NONE, /* the tool's default, which is not a file */
		DESTINATION_STDOUT, /* the user gave "-" */
		DESTINATION_FILE, /* this process's own file, or a device; see replace.h */
		DESTINATION_RUN_DIRECTORY, /* see join_run_directory() */
	} kind;
	char *path; /* with the placeholders filled in; NULL for DESTINATION_NONE */
	bool names_rank; /* -o has %r or %p, so no other rank has this path */
	/*
	 * -o has a placeholder. The user then expects a name of this result's own, but the programs
	 * of one job share %j, %r and %h, and pids repeat. So an earlier file must be kept.
	 */
	bool keeps_earlier;
	bool follows_launch; /* a run directory at the path of this file has been set aside */
	char run[RUN_ID_SIZE]; /* the run's ID, except for DESTINATION_RUN_DIRECTORY */
};

/* The launch of this process. A process without a launcher is rank 0 of 1. */
const struct launch *this_launch(void);

/*
 * Decide where the result goes. @option is the argument of -o, or NULL. Without it, a parallel
 * launch uses the run directory @default_directory, and another process @default_file, which may be
 * NULL. @option names a run directory if it is a directory or ends with a slash, or if the launch
 * is parallel and @option has neither %r nor %p. Exits on an unknown placeholder.
 *
 * A directory that a parallel launch has left under the name of a serial process's file is set
 * aside, and is put back at the exit if no file has taken its place.
 */
struct destination choose_destination(const char *option, const char *default_file,
				      const char *default_directory);

/* Call papi_run_file_create() for a DESTINATION_RUN_DIRECTORY, and exit if it fails. */
void join_run_directory(struct run_file *file, const struct destination *destination,
			const char *suffix, run_head_fn *write_head, void *data);

#endif
