// SPDX-License-Identifier: BSD-3-Clause
/* "Did you mean" suggestions, chosen by edit distance. */
#include <ctype.h>
#include <sys/param.h>

#include "spelling.h"
#include "text.h"
#include "tool.h"

#define MAX_EDITS 3

static bool alike(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b) || (a == '-' && b == '_') ||
	       (a == '_' && b == '-');
}

/*
 * Returns the edit distance between @a and @b: the number of letters to insert, delete, change or
 * swap. If the distance exceeds @limit, returns some number above @limit.
 */
static int count_edits(const char *a, const char *b, int limit)
{
	int rest;

	while (*a && alike(*a, *b)) {
		a++;
		b++;
	}
	if (!*a || !*b)
		return (int)(strlen(a) + strlen(b));
	if (!limit--)
		return 1;
	rest = count_edits(a + 1, b + 1, limit);
	for (int i = 0; i < 2; i++) {
		int shifted = count_edits(a + i, b + !i, limit);

		rest = MIN(rest, shifted);
	}
	if (alike(a[0], b[1]) && alike(a[1], b[0])) {
		int swapped = count_edits(a + 2, b + 2, limit);

		rest = MIN(rest, swapped);
	}
	return 1 + rest;
}

void forget_guesses(struct guesses *guesses)
{
	while (guesses->count)
		free(guesses->names[--guesses->count]);
}

void offer_guess(struct guesses *guesses, const char *spelling, const char *name)
{
	int limit = MIN(MAX_EDITS, (int)strlen(guesses->typed) / 3);
	int distance = count_edits(guesses->typed, spelling, limit);

	if (distance > limit || (guesses->count && distance > guesses->distance))
		return;
	if (distance < guesses->distance)
		forget_guesses(guesses);
	guesses->distance = distance;
	for (int i = 0; i < guesses->count; i++) {
		if (!strcmp(guesses->names[i], name))
			return;
	}
	if (guesses->count < MAX_GUESSES)
		guesses->names[guesses->count++] = format_text("%s", name);
}

void print_guesses(struct guesses *guesses)
{
	for (int i = 0; i < guesses->count; i++) {
		fputs(!i ? "Did you mean " : i < guesses->count - 1 ? ", " : " or ", stderr);
		print_text(stderr, guesses->names[i]);
	}
	if (guesses->count)
		fputs("?\n", stderr);
	forget_guesses(guesses);
}
