/* SPDX-License-Identifier: BSD-3-Clause */
/* Finding what a mistyped name was meant to be. */
#ifndef PAPI_TOOLS_SPELLING_H
#define PAPI_TOOLS_SPELLING_H

#define MAX_GUESSES 3

/* The closest names that have been offered so far. Initialise it as { .typed = name }. */
struct guesses {
	const char *typed;
	int distance, count;
	char *names[MAX_GUESSES];
};

/*
 * Add @name to @guesses if @spelling is close to the typed text, and no earlier guess is closer.
 * @spelling is @name itself or a short form of @name.
 */
void offer_guess(struct guesses *guesses, const char *spelling, const char *name);

/* Print "Did you mean A or B?" on standard error, if there are guesses, and free the guesses. */
void print_guesses(struct guesses *guesses);
void forget_guesses(struct guesses *guesses);

#endif
