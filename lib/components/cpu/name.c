// SPDX-License-Identifier: BSD-3-Clause
/*
 * Parses the name of a CPU event. The modifiers that all syntaxes share are applied here. The rest
 * of the name is a generic event, a raw encoding, a "pmu/.../" event from sysfs, or a name for
 * libpfm4.
 */
#include <ctype.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "names.h"
#include "base/error.h"
#include "base/text.h"
#include "backends/pmu.h"

#define MAX_RAW_DIGITS 16

/*
 * perf joins one-letter modifiers into a word, as in "cycles:upp". A libpfm4 name accepts only
 * COMMON_LETTERS, because the other letters can be libpfm4's own unit masks and modifiers, such as
 * ":I" and ":e".
 */
#define COMMON_LETTERS "ukhpH"
#define ALL_LETTERS COMMON_LETTERS "UKPGIDSWeb"

enum modifier_effect {
	SETS_DOMAIN,
	SETS_CPU,
	SETS_PRECISION,
	MUST_BE_ZERO,
	IGNORED
};

/*
 * Some modifiers are accepted but ignored: the sampling period comes from the overflow calls, and
 * the kind of event set decides whether counters are pinned.
 */
static const struct modifier {
	const char *name;
	enum modifier_effect effect;
	int domain;
	long max;
} modifiers[] = {
	{ "u", SETS_DOMAIN, PAPI_DOM_USER, 1 },
	{ "k", SETS_DOMAIN, PAPI_DOM_KERNEL, 1 },
	{ "h", SETS_DOMAIN, PAPI_DOM_SUPERVISOR, 1 },
	{ "cpu", SETS_CPU, 0, INT_MAX },
	{ "precise", SETS_PRECISION, 0, PAPIX_PRECISION_EXACT },
	{ "mg", MUST_BE_ZERO, 0, 1 },
	{ "mh", IGNORED, 0, 1 },
	{ "period", IGNORED, 0, LONG_MAX },
	{ "freq", IGNORED, 0, LONG_MAX },
	{ "excl", IGNORED, 0, 1 },
	{ "pinned", IGNORED, 0, 1 },
};

size_t papi_cpu_stem_length(const char *name)
{
	const char *pmu_end = strstr(name, "::");
	const char *event = pmu_end ? pmu_end + 2 : name;

	return event - name + strcspn(event, ":");
}

static const struct modifier *find_modifier(const char *token)
{
	size_t length = strcspn(token, "=");

	for (int i = 0; i < ARRAY_SIZE(modifiers); i++) {
		if (strlen(modifiers[i].name) == length &&
		    !strncasecmp(modifiers[i].name, token, length) &&
		    (token[length] || modifiers[i].max == 1))
			return &modifiers[i];
	}
	return NULL;
}

static int apply_modifier(struct cpu_event *event, const struct modifier *modifier,
			  const char *token)
{
	const char *equals = strchr(token, '=');
	char *end = NULL;
	long value = equals ? strtol(equals + 1, &end, 0) : 1;

	if (equals && (!isdigit((unsigned char)equals[1]) || *end || value > modifier->max))
		return papi_failf(PAPI_ENOEVNT, "the modifier %s takes a number from 0 to %ld",
				  modifier->name, modifier->max);
	if (modifier->effect == SETS_DOMAIN)
		*(value ? &event->domain_on : &event->domain_off) |= modifier->domain;
	else if (modifier->effect == SETS_CPU)
		event->cpu = (int)value;
	else if (modifier->effect == SETS_PRECISION)
		event->precision = (int)value;
	else if (modifier->effect == MUST_BE_ZERO && value)
		return papi_fail(PAPI_ENOEVNT, "what runs in guests cannot be counted; drop :mg");
	return PAPI_OK;
}

static int apply_letters(struct cpu_event *event, const char *letters)
{
	for (; *letters; letters++) {
		switch (*letters) {
		case 'u':
		case 'U':
			event->domain_on |= PAPI_DOM_USER;
			break;
		case 'k':
		case 'K':
			event->domain_on |= PAPI_DOM_KERNEL;
			break;
		case 'h':
			event->domain_on |= PAPI_DOM_SUPERVISOR;
			break;
		case 'p':
			if (++event->precision > PAPIX_PRECISION_EXACT)
				return papi_fail(PAPI_ENOEVNT, "the highest precision is :ppp");
			break;
		case 'P':
			event->precision = PAPIX_PRECISION_EXACT;
			break;
		case 'G':
			return papi_fail(
				PAPI_ENOEVNT,
				"what runs in guests cannot be counted; drop the modifier G");
		case 'I':
			return papi_fail(PAPI_ENOEVNT,
					 "idle time cannot be left out; drop the modifier I");
		default:
			/*
			 * H (host only) is always true. The other letters only tell perf how to
			 * schedule and read the event.
			 */
			break;
		}
	}
	return PAPI_OK;
}

/*
 * Apply the modifiers in @name that this file knows to @event, and copy the remainder of the name
 * to @rest, which must be as large as @name. @letters lists the one-letter modifiers that this kind
 * of name accepts.
 */
static int take_modifiers(const char *name, const char *letters, char *rest,
			  struct cpu_event *event)
{
	size_t length = papi_cpu_stem_length(name);
	char token[PAPI_HUGE_STR_LEN + 1];
	int err = PAPI_OK;

	rest = mempcpy(rest, name, length);
	for (name += length; *name && !err; name += 1 + length) {
		const struct modifier *modifier;

		length = strcspn(name + 1, ":");
		*(char *)mempcpy(token, name + 1, length) = '\0';
		modifier = find_modifier(token);
		if (length && strspn(token, letters) == length)
			err = apply_letters(event, token);
		else if (modifier)
			err = apply_modifier(event, modifier, token);
		else
			rest = mempcpy(rest, name, 1 + length);
	}
	*rest = '\0';
	return err;
}

static const char *skip_prefix(const char *prefix, const char *name)
{
	return strncasecmp(name, prefix, strlen(prefix)) ? name : name + strlen(prefix);
}

static bool parse_raw(const char *name, struct cpu_event *event)
{
	const char *digits;
	size_t length;

	if (tolower((unsigned char)*name) != 'r')
		return false;
	digits = skip_prefix("0x", name + 1);
	length = strspn(digits, "0123456789abcdefABCDEF");
	if (!length || length > MAX_RAW_DIGITS || digits[length])
		return false;
	papi_cpu_on_every_core(event, PERF_TYPE_RAW, (uint64_t[3]){ strtoull(digits, NULL, 16) });
	event->description = "An event given by its encoding";
	return true;
}

/*
 * Try the name as given, then in lower case. Most names in sysfs are in lower case, but those of
 * POWER's nest events are not.
 */
static int parse_by_pmu(char *name, struct cpu_event *event)
{
	int err = papi_cpu_parse_sum(name, event);

	event->description = "An event as the kernel's driver describes it in sysfs";
	if (!err || papi_is_transient(err))
		return err;
	for (char *letter = name; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	return papi_cpu_parse_sum(name, event);
}

static bool parse_generic_or_raw(const char *name, struct cpu_event *event)
{
	return papi_cpu_generic_find(skip_prefix("perf::", name), event) ||
	       parse_raw(skip_prefix("perf_raw::", name), event);
}

static bool starts_generic_or_raw(const char *name, size_t length)
{
	char stem[PAPI_HUGE_STR_LEN];

	papi_copy_text(stem, length < sizeof(stem) ? length + 1 : sizeof(stem), name);
	return parse_generic_or_raw(stem, &(struct cpu_event){ 0 });
}

/*
 * Rewrite perf's forms with slashes so that each modifier follows a colon. @name has room for one
 * more character.
 *
 *   "cpu/event=0xc0/uk"        becomes "cpu/event=0xc0/:uk"
 *   "cycles/period=1000/u"     becomes "cycles:period=1000:u"
 *   "INST_RETIRED:ANY_P//u"    becomes "INST_RETIRED:ANY_P:u"; removing a label leaves this form
 */
static void move_modifiers_after_colons(char *name)
{
	char *open = strchr(name, '/'), *close = strrchr(name, '/');

	if (open == close)
		return;
	if (close[1] && close[1] != ':') {
		memmove(close + 2, close + 1, strlen(close + 1) + 1);
		close[1] = ':';
	}
	if (close != open + 1 && !starts_generic_or_raw(name, open - name))
		return;

	for (char *c = open; c < close; c++) {
		if (c == open || *c == ',')
			*c = ':';
	}
	memmove(close == open + 1 ? open : close, close + 1, strlen(close + 1) + 1);
}

int papi_cpu_parse(const char *name, struct cpu_event *event)
{
	char plain[PAPI_HUGE_STR_LEN + 1], rest[PAPI_HUGE_STR_LEN + 1];
	const char *letters = COMMON_LETTERS, *unknown;
	int err = papi_cpu_pmus_load();

	if (err)
		return err;
	papi_copy_text(plain, PAPI_HUGE_STR_LEN, name);
	move_modifiers_after_colons(plain);
	if (strchr(plain, '/') || starts_generic_or_raw(plain, papi_cpu_stem_length(plain)))
		letters = ALL_LETTERS;

	*event = (struct cpu_event){ .cpu = -1, .pfm_index = -1 };
	err = take_modifiers(plain, letters, rest, event);
	if (err)
		return err;
	unknown = strstr(rest, "/:");
	if (unknown)
		return papi_failf(PAPI_ENOEVNT,
				  "\"%s\" after the closing slash is not a modifier such as u or k",
				  unknown + 2);
	if (strchr(rest, '/'))
		return parse_by_pmu(rest, event);
	return parse_generic_or_raw(rest, event) ? PAPI_OK : papi_cpu_pfm_find(rest, event);
}
