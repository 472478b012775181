// SPDX-License-Identifier: BSD-3-Clause
/* The papi program: finds the subcommand and runs it. */
#include <errno.h>

#include "command.h"
#include "document.h"
#include "spelling.h"
#include "streams.h"

#define LIST_COMMAND(name) &name##_command,
static const struct command *const commands[] = { FOR_EACH_COMMAND(LIST_COMMAND) NULL };

static void print_commands(FILE *stream)
{
	fputs("usage: papi COMMAND [ARGUMENTS]\n\n", stream);
	for (const struct command *const *command = commands; *command; command++)
		fprintf(stream, "  %-8s %s\n", (*command)->tool.subcommand,
			(*command)->tool.summary);
	fputs("\n\"papi COMMAND --help\" describes a command.\n", stream);
}

static int dispatch(const char *name, int argc, char **argv)
{
	struct guesses guesses = { .typed = name };

	/* getopt starts its error messages with argv[0]. */
	argv[0] = program_invocation_short_name;
	for (const struct command *const *command = commands; *command; command++) {
		if (!strcmp((*command)->tool.subcommand, name))
			return (*command)->run(*command, argc, argv);
	}
	for (const struct command *const *command = commands; *command; command++)
		offer_guess(&guesses, (*command)->tool.subcommand, (*command)->tool.subcommand);
	warnx("there is no command \"%s\"", name);
	print_guesses(&guesses);
	print_commands(stderr);
	return EXIT_USAGE;
}

int main(int argc, char **argv)
{
	filter_standard_streams();
	init_documents();

	if (argc < 2) {
		print_commands(stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[1], "help") && argc > 2)
		return dispatch(argv[2], 2, (char *[]){ NULL, "--help", NULL });
	if (!strcmp(argv[1], "help") || !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h"))
		print_commands(stdout);
	else if (!strcmp(argv[1], "--version"))
		puts("kpapi " KPAPI_VERSION);
	else
		return dispatch(argv[1], argc - 1, argv + 1);
	if (!flush_output())
		err(EXIT_FAILURE, "cannot write the output");
	return EXIT_SUCCESS;
}
