// SPDX-License-Identifier: BSD-3-Clause
/* --type detail: every call of every thread. */
#include <math.h>

#include "derive.h"
#include "output.h"
#include "tool.h"
#include "writer.h"

struct detail {
	struct output out;
	bool derived;
	const char *rank_name;
};

static long double number_of(const json_t *json)
{
	struct value value;

	return parse_value(json, &value) ? value_number(&value) : NAN;
}

/* Returns the result of @derivation, or @value itself if @derivation is NULL. */
static json_t *convert_number(const struct derivation *derivation, const json_t *value,
			      const json_t *divisor)
{
	double number = derivation ? derive(derivation, number_of(value), number_of(divisor)) :
				     (double)number_of(value);

	if (isfinite(number))
		return real_value(number);
	/* After a division by 0, upstream prints 0.0 for IPC and 0 for a rate. */
	return derivation && !strcmp(derivation->label, IPC) ? json_real(0) : json_integer(0);
}

/* As convert_number(), but @value may also be an object with the values of PAPI_hl_read() calls. */
static json_t *convert_value(const struct derivation *derivation, json_t *value,
			     const json_t *divisor)
{
	json_t *converted, *number;
	const char *name;

	if (!json_is_object(value))
		return convert_number(derivation, value, divisor);
	converted = json_object();
	json_object_foreach(value, name, number)
		json_object_set_new(converted, name,
				    convert_number(derivation, number,
						   json_object_get(divisor, name) ?: divisor));
	return converted;
}

static json_t *derive_region(json_t *region)
{
	bool has_ipc =
		json_object_get(region, "PAPI_TOT_INS") && json_object_get(region, "PAPI_TOT_CYC");
	const json_t *calls = json_object_get(region, "region_count");
	json_t *derived = json_object(), *value;
	const char *key;

	json_object_set(derived, "name", json_object_get(region, "name"));
	if (calls)
		json_object_set_new(derived, "Region count", integer_value(number_of(calls)));
	for (const struct derivation *derivation = derivations; derivation->label; derivation++) {
		const json_t *divisor = json_object_get(region, derivation->divisor);

		value = json_object_get(region, derivation->field);
		if (value && (divisor || !derivation->divisor))
			json_object_set_new(derived, derivation->label,
					    convert_value(derivation, value, divisor));
	}
	json_object_foreach(region, key, value) {
		if (is_value_key(key) && !is_replaced(key, has_ipc))
			json_object_set_new(derived, key, convert_value(NULL, value, NULL));
	}
	return derived;
}

/*
 * Convert the "regions" of @thread to the derived notation, in place to save memory. kpapi's own
 * sections are kept unless they are empty, so that estimates and errors stay marked.
 */
static void derive_thread(json_t *thread)
{
	json_t *regions = json_object_get(thread, "regions"), *section;
	const char *key;
	void *next;

	for (void *at = json_object_iter(regions); at; at = json_object_iter_next(regions, at))
		json_object_iter_set_new(regions, at, derive_region(json_object_iter_value(at)));
	json_object_foreach_safe(thread, next, key, section) {
		if (section != regions && json_is_object(section) && !json_object_size(section))
			json_object_del(thread, key);
	}
}

static void print_rank(void *data, const struct rank *rank)
{
	struct detail *detail = data;
	char number[24];
	const char *id;
	json_t *thread;

	json_object_foreach(rank->whole, id, thread) {
		if (detail->derived)
			derive_thread(thread);
	}
	sprintf(number, "%lld", rank->number);
	print_member(&detail->out, detail->rank_name ?: number,
		     json_pack("{sO}", "threads", rank->whole));
}

void write_detail(FILE *file, struct run *run, bool derived, const char *rank_name)
{
	struct detail detail = { { .file = file, .newline = "\n        " }, derived, rank_name };

	print_frame(&detail.out, "{\n    \"ranks\": {");
	read_run(run, KEEP_WHOLE, print_rank, &detail);
	print_frame(&detail.out, "\n    }\n}");
}
