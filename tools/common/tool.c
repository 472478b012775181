// SPDX-License-Identifier: BSD-3-Clause
/* Option parsing, help texts, and starting the library. */
#include <errno.h>
#include <getopt.h>
#include <stdarg.h>

#include "rank_messages.h"
#include "streams.h"
#include "text.h"
#include "tool.h"

static const struct tool_option help_option = { 'h', "help", NULL, "print this text" };
static const struct tool *running;

/* A report cut short by a full disk must not look like a success. */
static void check_output(void)
{
	if (!flush_output()) {
		warn("cannot write the output");
		_exit(EXIT_FAILURE);
	}
}

static void print_option(const struct tool_option *option)
{
	char letter[4] = "", name[32];

	if (option->key < LONG_ONLY(0))
		snprintf(letter, sizeof(letter), "-%c,", option->key);
	snprintf(name, sizeof(name), "%s%s %s", running->single_dash ? "-" : "--", option->name,
		 option->argument ?: "");
	printf("  %-3s %-18s %s\n", letter, name, option->help);
}

static void print_name(FILE *stream)
{
	fputs(program_invocation_short_name, stream);
	if (running->subcommand)
		fprintf(stream, " %s", running->subcommand);
}

static void print_usage(FILE *stream)
{
	fputs(running->subcommand ? "usage: " : "Usage: ", stream);
	print_name(stream);
	fprintf(stream, " [options]%s%s\n", running->operands ? " " : "", running->operands ?: "");
}

static void print_help(void)
{
	print_usage(stdout);
	printf("%s\n\nOptions:\n", running->summary);
	for (int i = 0; i < MAX_OPTIONS && running->options[i].key; i++)
		print_option(&running->options[i]);
	print_option(&help_option);
	if (running->details)
		printf("\n%s", running->details);
}

static void __attribute__((noreturn)) suggest_help(void)
{
	if (running->subcommand)
		print_usage(stderr);
	fputs("Try '", stderr);
	print_name(stderr);
	fputs(" --help'.\n", stderr);
	exit(running->subcommand ? EXIT_USAGE : EXIT_FAILURE);
}

void usage_error(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vwarnx(format, args);
	va_end(args);
	suggest_help();
}

static void add_option(const struct tool_option *option, struct option *name, char *letters)
{
	*name = (struct option){
		.name = option->name,
		.has_arg = option->argument ? required_argument : no_argument,
		.val = option->key,
	};
	if (option->key < LONG_ONLY(0))
		sprintf(strchr(letters, '\0'), "%c%s", option->key, option->argument ? ":" : "");
}

/* getopt leaves in optopt the letter or key that it refused, or 0 for an unknown long option. */
static void describe_bad_option(const char *last_word)
{
	char letter[] = { '-', (char)optopt, '\0' };
	bool lacks_argument = false;

	for (int i = 0; i < MAX_OPTIONS && running->options[i].key; i++)
		lacks_argument |= running->options[i].key == optopt && running->options[i].argument;
	running->print_bad_option(optopt && optopt < LONG_ONLY(0) ? letter : last_word,
				  lacks_argument);
}

int next_option(const struct tool *tool, int argc, char **argv)
{
	static struct option names[MAX_OPTIONS + 2];
	static char letters[2 * MAX_OPTIONS + 3];
	int key;

	if (!running) {
		running = tool;
		filter_standard_streams();
		if (tool->runs_command) {
			letters[0] = '+';
			hold_messages();
		}
		add_option(&help_option, names, letters);
		for (int i = 0; i < MAX_OPTIONS && tool->options[i].key; i++)
			add_option(&tool->options[i], &names[i + 1], letters);
		atexit(check_output);
	}

	key = (tool->single_dash ? getopt_long_only : getopt_long)(argc, argv, letters, names,
								   NULL);
	if (key == '?') {
		if (tool->print_bad_option)
			describe_bad_option(argv[optind - 1]);
		suggest_help();
	}
	if (key == 'h') {
		print_help();
		exit(EXIT_SUCCESS);
	}
	if (key >= 0)
		return key;
	if (optind < argc && !tool->operands)
		usage_error("unexpected argument '%s'", argv[optind]);
	return 0;
}

static const char *option_name(int key)
{
	const struct tool_option *option = running->options;
	static char name[32];

	while (option->key != key)
		option++;
	if (key < LONG_ONLY(0))
		snprintf(name, sizeof(name), "-%c", key);
	else
		snprintf(name, sizeof(name), "--%s", option->name);
	return name;
}

int number_argument(int key, int min, int max)
{
	char *end;
	long long number = strtoll(optarg, &end, 10);

	if (end == optarg || *end || number < min || number > max)
		usage_error("%s needs a whole number from %d to %d, not '%s'", option_name(key),
			    min, max, optarg);
	return (int)number;
}

int check(int result, const char *what)
{
	if (result < 0)
		exit_with_text("%s: %s", what, PAPIX_last_error());
	return result;
}

static bool has_tried_init;

/* This runs at exit, because the library reads preset tables lazily and so may warn late. */
static void print_warnings(void)
{
	/* If PAPI_VERBOSE is set at init, the library prints its warnings itself. */
	if (getenv("PAPI_VERBOSE") && has_tried_init)
		return;
	for (int i = 0; PAPIX_warning(i); i++)
		(running && running->runs_command ? warn_once : warn_text)("warning: %s",
									   PAPIX_warning(i));
}

void print_library_warnings_at_exit(void)
{
	static bool is_arranged;

	if (!is_arranged)
		atexit(print_warnings);
	is_arranged = true;
}

void init_library(void)
{
	int result;

	has_tried_init = true;
	print_library_warnings_at_exit();
	result = PAPI_library_init(PAPI_VER_CURRENT);
	if (result < 0 && running && running->init_failure_line)
		fprintf(stderr, "%s\n", running->init_failure_line);
	check(result, "cannot start the library");
}
