// SPDX-License-Identifier: BSD-3-Clause
/* Splitting a list of event names as users type or paste it, and cutting labels out of names. */
#include <papi_ext.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"
#include "base/error.h"
#include "event_syntax.h"
#include "base/typed_text.h"

#define LINE_ENDS "\r\n"
#define SEPARATORS ",;" LINE_ENDS
#define LABEL_KEY "name="

static size_t length_of_any(const char *text, const char *const *choices, int nr_choices)
{
	for (int i = 0; i < nr_choices; i++) {
		if (*text == *choices[i] && !strncmp(text, choices[i], strlen(choices[i])))
			return strlen(choices[i]);
	}
	return 0;
}

/* The number of bytes of the blank at @text, or 0 if there is none. */
static size_t blank_length(const char *text)
{
	static const char *const blanks[] = { " ", "\t", "\v", "\f", NO_BREAK_SPACE };

	return length_of_any(text, blanks, ARRAY_SIZE(blanks));
}

/*
 * The number of bytes of the noise at @text, or 0. Noise is a quote or an invisible character,
 * which a pasted list may bring with it.
 */
static size_t noise_length(const char *text)
{
	static const char *const noise[] = {
		"\"",
		"'",
		BYTE_ORDER_MARK,
		"\xe2\x80\x8b", /* zero-width space */
		"\xe2\x80\x98", /* typographic quotes, single and double */
		"\xe2\x80\x99",
		"\xe2\x80\x9c",
		"\xe2\x80\x9d",
	};

	return length_of_any(text, noise, ARRAY_SIZE(noise));
}

/* Skip separators, blanks and comments. Returns the start of a name, or the end of the list. */
static char *skip_to_name(char *text)
{
	for (;;) {
		size_t length = blank_length(text) ?: noise_length(text);

		if (*text == '#')
			length = strcspn(text, LINE_ENDS);
		else if (*text && strchr(SEPARATORS, *text))
			length = 1;
		if (!length)
			return text;
		text += length;
	}
}

static bool starts_in_any_case(const char *text, const char *lower_prefix)
{
	while (*lower_prefix && to_lower(*text) == *lower_prefix) {
		text++;
		lower_prefix++;
	}
	return !*lower_prefix;
}

/*
 * Only the two perf_event components have terms between slashes. In the name of another
 * component's event, such as "sde:::lib::bytes/s", a slash is an ordinary character.
 */
static bool takes_terms(const char *name)
{
	return !memmem(name, strcspn(name, "/" SEPARATORS), ":::", 3) ||
	       starts_in_any_case(name, "perf_event");
}

/*
 * Returns the slash that closes the terms opened by the slash at @open, or NULL. If the user forgot
 * the closing slash, the next slash may open the terms of a later event, as in
 * "cpu/event=1,cpu/event=2/". The text after that slash decides: only modifiers can follow a
 * closing slash.
 */
static const char *find_closing_slash(const char *open)
{
	const char *close = open + 1 + strcspn(open + 1, "/" LINE_ENDS), *after;

	if (*close != '/')
		return NULL;
	after = close + 1 + strcspn(close + 1, "/=:+#" SEPARATORS);
	return *after == '/' || (*after == '=' && after[1] >= '0' && after[1] <= '9') ? NULL :
											close;
}

static char *find_end_of_name(char *name)
{
	bool has_terms = takes_terms(name);
	char *end = name;

	/* A group in braces is one item, which PAPIX_group_members() takes apart. */
	if (*name == '{')
		end += 1 + strcspn(name + 1, "{}");
	for (; *end && !strchr(SEPARATORS, *end); end++) {
		if (*end == '/' && has_terms)
			end = (char *)find_closing_slash(end) ?: end;
		else if (*end == '#' && (end[-1] == ' ' || end[-1] == '\t'))
			break;
	}
	return end;
}

/* The length of the "name='...'" that @text starts with, or 0 if it starts otherwise. */
static size_t quoted_label_length(const char *text)
{
	const char *close;

	if (!starts_in_any_case(text, LABEL_KEY "'"))
		return 0;
	close = strchr(text + strlen(LABEL_KEY "'"), '\'');
	return close ? close + 1 - text : 0;
}

/*
 * Remove the noise from @name, and the blanks at its ends and around its punctuation. A blank
 * between two words stays: sde and users' events may have one, and if it was meant to separate two
 * events, the look-up says so. perf's quoted labels stay as they are, since they may hold commas.
 */
static void tidy(char *name)
{
	const char *from = name;
	bool in_terms = false, has_terms = takes_terms(name);
	size_t length, nr_blanks = 0;
	char *end = name;

	for (; *from; from += length) {
		length = blank_length(from);
		nr_blanks += !!length;
		length = length ?: noise_length(from);
		if (length)
			continue;

		if (!in_terms && end > name && !strchr(":=+", end[-1]) && !strchr(":=+/", *from))
			end = (char *)memset(end, ' ', nr_blanks) + nr_blanks;
		nr_blanks = 0;
		in_terms ^= has_terms && *from == '/';
		length = (in_terms ? quoted_label_length(from) : 0) ?: 1;
		end = (char *)memmove(end, from, length) + length;
	}
	*end = '\0';
}

char *PAPIX_next_event_name(char **list)
{
	char *name, *end, *next;

	if (!list || !*list)
		return NULL;
	name = skip_to_name(*list);
	*list = NULL;
	if (!*name)
		return NULL;
	end = find_end_of_name(name);
	next = skip_to_name(end);
	if (*next)
		*list = next;
	*end = '\0';
	tidy(name);
	return name;
}

/* Returns NULL, or what is wrong with the braces of @group. @close gets the closing one. */
static const char *check_braces(const char *group, const char **close)
{
	if (*group != '{')
		return "a group must begin with {";
	*close = group + 1 + strcspn(group + 1, "{}");
	if (**close != '}')
		return **close ? "a group cannot have another group in it; is a } missing?" :
				 "the } at the end of the group is missing";
	if ((*close)[1] && ((*close)[1] != ':' || !(*close)[2] || strpbrk(*close + 1, "{}")))
		return "only modifiers, as in {A,B}:u, can follow a group; is a comma missing?";
	return NULL;
}

int PAPIX_group_members(const char *group, char **members)
{
	const char *close, *mistake;
	char *inside, *rest, *end;

	if (!group || !members)
		return papi_fail_null();
	*members = NULL;
	mistake = check_braces(group, &close);
	if (mistake)
		return papi_fail(PAPI_EINVAL, mistake);
	rest = inside = strndup(group + 1, close - group - 1);
	/* At worst each byte is a name, which gets the modifiers and a line end. */
	end = *members = calloc(close - group, strlen(close) + 1);
	if (!inside || !end) {
		free(inside);
		free(end);
		*members = NULL;
		return papi_fail_nomem();
	}

	for (const char *name; (name = PAPIX_next_event_name(&rest));)
		end = stpcpy(stpcpy(stpcpy(end, name), close + 1), "\n");
	free(inside);
	if (end > *members)
		return PAPI_OK;
	free(*members);
	*members = NULL;
	return papi_fail(PAPI_EINVAL, "the group has no events");
}

const char *papi_find_label_term(const char *name, size_t *length)
{
	bool in_terms = false;

	if (!takes_terms(name))
		return NULL;
	for (; *name; name++) {
		in_terms ^= *name == '/';
		if (in_terms && strchr("/,", *name) && starts_in_any_case(name + 1, LABEL_KEY)) {
			*length = quoted_label_length(name + 1) ?: strcspn(name + 1, ",/");
			return name + 1;
		}
	}
	return NULL;
}

int papi_cut_label(char *name, char *label)
{
	size_t length;
	char *term;

	*label = '\0';
	while ((term = (char *)papi_find_label_term(name, &length))) {
		size_t nr_quotes = quoted_label_length(term) ? 2 : 0;
		size_t label_length = length - strlen(LABEL_KEY) - nr_quotes;
		const char *rest = term + length;

		if (!label_length || label_length >= PAPI_MAX_STR_LEN)
			return papi_failf(PAPI_ENOEVNT, "name= takes a label of 1 to %d bytes",
					  PAPI_MAX_STR_LEN - 1);
		if (*rest != ',' && *rest != '/')
			return papi_fail(PAPI_ENOEVNT,
					 "a comma or the closing slash must follow name=LABEL");
		if (!*label)
			*(char *)mempcpy(label, term + strlen(LABEL_KEY) + nr_quotes / 2,
					 label_length) = '\0';

		/* Remove one of the commas next to the term too. */
		if (*rest == ',')
			rest++;
		else if (term[-1] == ',')
			term--;
		memmove(term, rest, strlen(rest) + 1);
	}
	return PAPI_OK;
}
