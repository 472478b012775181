/* SPDX-License-Identifier: BSD-3-Clause */
/* What every tool needs: its command line, the library, and ways to fail. */
#ifndef PAPI_TOOLS_TOOL_H
#define PAPI_TOOLS_TOOL_H

#include <err.h>
#include <papi.h>
#include <papi_ext.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "allocate.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
/* Gives -1, 0 or 1, for the comparison functions of qsort() and bsearch(). */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static inline int compare_times(struct timespec a, struct timespec b)
{
	return COMPARE(a.tv_sec, b.tv_sec) ?: COMPARE(a.tv_nsec, b.tv_nsec);
}

#define CPU_COMPONENT 0

/* The key of an option that has no one-letter form. LONG_ONLY_NUMBER() is the inverse. */
#define LONG_ONLY(number) (256 + (number))
#define LONG_ONLY_NUMBER(key) (-256 + (key))

#define MAX_OPTIONS 24

/* papi's exit status for a bad command line. The other programs exit with 1, as upstream's do. */
#define EXIT_USAGE 2

struct tool_option {
	int key;
	const char *name;
	const char *argument; /* a placeholder such as "FILE"; NULL if the option takes none */
	const char *help;
};

struct tool {
	const char *subcommand; /* such as "stat" for papi stat; NULL for a separate program */
	const char *summary;
	const char *operands; /* for the usage line; NULL if the tool takes none */
	const char *details; /* the end of the help text, with examples; may be NULL */
	bool runs_command; /* options end at the first operand, and hold_messages() applies */
	bool single_dash; /* long options are written as -name, though --name works too */
	/*
	 * Scripts parse the error lines of upstream PAPI's utilities, so the classic utilities
	 * print those lines as well as their own explanation. Both members may be NULL.
	 */
	const char *init_failure_line;
	void (*print_bad_option)(const char *option, bool lacks_argument);
	struct tool_option options[MAX_OPTIONS];
};

/*
 * Returns the key of the next option, with its argument in optarg. Returns 0 after the last option;
 * the operands then start at argv[optind]. Exits after --help and on a bad command line.
 */
int next_option(const struct tool *tool, int argc, char **argv);
/* Returns optarg, the argument of option @key, as a number from @min to @max; otherwise exits. */
int number_argument(int key, int min, int max);
void usage_error(const char *format, ...) __attribute__((noreturn, format(printf, 1, 2)));

void init_library(void);
/* init_library() does this too. A command that only reads metric files needs no more of it. */
void print_library_warnings_at_exit(void);
/* Exit with the library's explanation if @result is an error, else return it. */
int check(int result, const char *what);

#endif
