// SPDX-License-Identifier: BSD-3-Clause
#include "tool.h"
#include "units.h"

static const struct prefix {
	const char *text;
	double factor;
} prefixes[] = {
	{ "", 1 },    { "n", 1e-9 }, { "u", 1e-6 },    { "m", 1e-3 },	 { "k", 1e3 },
	{ "M", 1e6 }, { "G", 1e9 },  { "Ki", 0x1p10 }, { "Mi", 0x1p20 }, { "Gi", 0x1p30 },
};

static const struct base {
	const char *text, *symbol;
	double factor;
	enum family family;
} bases[] = {
	{ "", "", 1, FAMILY_EVENTS },
	{ "FLOP", "", 1, FAMILY_EVENTS },
	{ "B", "B", 1, FAMILY_BYTES },
	{ "bytes", "B", 1, FAMILY_BYTES },
	{ "J", "J", 1, FAMILY_JOULES },
	{ "Joules", "J", 1, FAMILY_JOULES },
	{ "s", "s", 1, FAMILY_SECONDS },
	{ "/s", "1/s", 1, FAMILY_PER_SECOND },
	{ "FLOP/s", "1/s", 1, FAMILY_PER_SECOND },
	{ "B/s", "B/s", 1, FAMILY_BYTES_PER_SECOND },
	{ "W", "W", 1, FAMILY_WATTS },
	{ "%", "", 0.01, FAMILY_RATIO },
};

/* Returns the base of a unit such as "GB/s", and multiplies *@factor by its size; or NULL. */
static const struct base *find_base(const char *unit, double *factor)
{
	for (const struct prefix *prefix = prefixes; prefix < prefixes + ARRAY_SIZE(prefixes);
	     prefix++) {
		size_t length = strlen(prefix->text);

		for (size_t i = 0; !strncmp(unit, prefix->text, length) && i < ARRAY_SIZE(bases);
		     i++) {
			/* A prefix alone, such as "m", is a unit of its own. */
			if (strcmp(unit + length, bases[i].text) != 0 || (length && !unit[length]))
				continue;
			*factor *= prefix->factor * bases[i].factor;
			return &bases[i];
		}
	}
	return NULL;
}

struct base_unit to_base_unit(const char *unit, bool is_counter)
{
	struct base_unit result = { is_counter ? FAMILY_EVENTS : FAMILY_VALUE, .factor = 1 };
	const struct base *base;
	char *rest;
	/* An uncore event has the kernel's scale in its unit, as in "6.103515625e-5 MiB". */
	double factor = strtod(unit, &rest);

	factor = factor > 0 ? factor : 1;
	base = find_base(rest + strspn(rest, " "), &factor);
	snprintf(result.symbol, sizeof(result.symbol), "%s", base ? base->symbol : unit);
	if (!base)
		return result;
	result.factor = factor;
	result.is_implied = is_counter == (base->family < FAMILY_PER_SECOND);
	if (result.is_implied)
		result.family = base->family;
	return result;
}
