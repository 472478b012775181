// SPDX-License-Identifier: BSD-3-Clause
#include <float.h>
#include <math.h>

#include "emit.h"
#include "text.h"
#include "tool.h"

#define INDENT 4

static int put_bytes(const char *bytes, size_t size, void *data)
{
	const struct emitter *out = data;

	print_json_text(out->file, bytes, size);
	print_json_text(stdout, bytes, size);
	return 0;
}

static void put(struct emitter *out, const char *text)
{
	put_bytes(text, strlen(text), out);
}

static void put_string(struct emitter *out, const char *text)
{
	json_t *string = json_string(text);

	json_dump_callback(string, put_bytes, out, JSON_ENCODE_ANY);
	json_decref(string);
}

static void new_line(struct emitter *out)
{
	fprintf(out->file, "\n%*s", INDENT * out->depth, "");
	printf("\n%*s", INDENT * out->depth, "");
}

static void put_key(struct emitter *out, const char *key)
{
	if (out->has_members)
		put(out, ",");
	out->has_members = true;
	new_line(out);
	put_string(out, key);
	put(out, ": ");
}

void emit_open(struct emitter *out, const char *key)
{
	if (key)
		put_key(out, key);
	put(out, "{");
	out->depth++;
	out->has_members = false;
}

void emit_close(struct emitter *out)
{
	out->depth--;
	if (out->has_members)
		new_line(out);
	put(out, "}");
	out->has_members = true;
}

void emit_text(struct emitter *out, const char *key, const char *text)
{
	put_key(out, key);
	put_string(out, text);
}

void emit_integer(struct emitter *out, const char *key, long double number)
{
	char *text = format_text("%.0Lf", number);

	put_key(out, key);
	put(out, text);
	free(text);
}

void emit_real(struct emitter *out, const char *key, double number)
{
	int decimals = -1, exponent;
	char text[48];

	if (!isfinite(number)) {
		emit_text(out, key, "n/a");
		return;
	}
	do
		sprintf(text, "%.*e", ++decimals, number);
	while (decimals < DBL_DECIMAL_DIG && strtod(text, NULL) != number);
	exponent = (int)strtol(strchr(text, 'e') + 1, NULL, 10);
	if (exponent >= -4 && exponent < 16)
		sprintf(text, "%.*f", decimals > exponent ? decimals - exponent : 1, number);
	put_key(out, key);
	put(out, text);
}

/* jansson limits the depth of what it parses, and so of this recursion. */
void emit_json(struct emitter *out, const char *key, const json_t *json)
{
	const char *name;
	json_t *member;

	if (!json_is_object(json)) {
		put_key(out, key);
		json_dump_callback(json, put_bytes, out, JSON_ENCODE_ANY);
		return;
	}
	emit_open(out, key);
	json_object_foreach((json_t *)json, name, member)
		emit_json(out, name, member);
	emit_close(out);
}
