/* SPDX-License-Identifier: BSD-3-Clause */
/* The subcommands of papi. */
#ifndef PAPI_TOOL_COMMAND_H
#define PAPI_TOOL_COMMAND_H

#include "tool.h"

struct command {
	/* Parses its options with next_option(), and returns the exit status. */
	int (*run)(const struct command *command, int argc, char **argv);
	struct tool tool;
};

/* Every subcommand, in the order in which "papi --help" lists them. */
/* clang-format off */
#define FOR_EACH_COMMAND(DO)	\
	DO(doctor)		\
	DO(list)		\
	DO(stat)		\
	DO(record)		\
	DO(report)		\
	DO(diff)		\
	DO(roofline)		\
	DO(analyze)		\
	DO(monitor)		\
	DO(grant)		\
	DO(revoke)		\
	DO(grants)		\
	DO(sets)		\
	DO(kernel)
/* clang-format on */

#define DECLARE_COMMAND(name) extern const struct command name##_command;
FOR_EACH_COMMAND(DECLARE_COMMAND)

#endif
