// SPDX-License-Identifier: BSD-3-Clause
/* Parsing the numbers of a report, which the library writes as JSON strings. */
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "rank.h"

bool is_value_key(const char *key)
{
	return strcmp(key, "name") != 0 && strcmp(key, "parent_region_id") != 0 &&
	       strcmp(key, "reason") != 0 && strcmp(key, "region_count") != 0;
}

static bool parse_text(const char *text, struct value *value)
{
	const char *digits = text + (*text == '-');
	char *end;

	if (!isdigit((unsigned char)*digits) || digits[strspn(digits, "0123456789.eE+-")])
		return false;
	errno = 0;
	if (*text == '-') {
		value->kind = VALUE_SIGNED;
		value->as_signed = strtoll(text, &end, 10);
	} else {
		value->kind = VALUE_UNSIGNED;
		value->as_unsigned = strtoull(text, &end, 10);
	}
	if (!*end && !errno)
		return true;
	value->kind = VALUE_REAL;
	value->as_real = strtod(text, &end);
	return !*end && isfinite(value->as_real);
}

static bool parse_scalar(const json_t *json, struct value *value)
{
	if (json_is_string(json))
		return parse_text(json_string_value(json), value);
	if (json_is_integer(json)) {
		value->kind = VALUE_SIGNED;
		value->as_signed = json_integer_value(json);
		return true;
	}
	value->kind = VALUE_REAL;
	value->as_real = json_real_value(json);
	return json_is_real(json);
}

bool parse_value(const json_t *json, struct value *value)
{
	const char *key;
	json_t *reading;

	if (!json_is_object(json))
		return parse_scalar(json, value);
	json_object_foreach((json_t *)json, key, reading) {
		if (!parse_scalar(reading, value))
			return false;
	}
	return parse_scalar(json_object_get(json, "region_value") ?: json_object_get(json, "total"),
			    value);
}

const struct value *known_value(const struct record *record, int field)
{
	if (field >= record->nr_values || record->values[field].kind == VALUE_NONE ||
	    record->values[field].missed >= 1)
		return NULL;
	return &record->values[field];
}

long double value_number(const struct value *value)
{
	if (value->kind == VALUE_REAL)
		return value->as_real;
	if (value->kind == VALUE_SIGNED)
		return value->as_signed;
	return value->as_unsigned;
}
