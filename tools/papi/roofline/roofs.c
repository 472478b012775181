// SPDX-License-Identifier: BSD-3-Clause
/* Validating the document of roofs, and scaling its rates to a number of cores. */
#include <math.h>

#include "document.h"
#include "roofs.h"
#include "tool.h"

/* In GFLOP/s or GB/s. These only keep absurd values out of the arithmetic. */
#define LEAST_RATE 1e-6
#define MOST_RATE 1e9
#define MOST_CPUS 1000000

const char *const precision_words[] = { "double", "single" };
const char *const level_words[] = { "L1", "L2", "L3", "DRAM" };
const char *const access_words[] = { "read", "read+write" };
const char *const scope_keys[] = { "one_core", "all_cores" };

static bool has_text(const json_t *row, const char *key, const char *text)
{
	return !strcmp(text_in(row, key) ?: "", text);
}

/* The functions that check a part return NULL, or what is wrong as a new string. */
static char *check_name(const json_t *row, const char *key, const char *const *names, int count)
{
	for (int i = 0; i < count; i++) {
		if (has_text(row, key, names[i]))
			return NULL;
	}
	return format_text("\"%s\" must be a name such as \"%s\" or \"%s\"", key, names[0],
			   names[count - 1]);
}

static char *check_text(const json_t *object, const char *key)
{
	return text_in(object, key) ? NULL : format_text("\"%s\" must be text in quotes", key);
}

static char *check_integer(const json_t *object, const char *key, json_int_t least, json_int_t most)
{
	if (json_is_integer(json_object_get(object, key)) && integer_in(object, key) >= least &&
	    integer_in(object, key) <= most)
		return NULL;
	return format_text("\"%s\" must be a whole number from %lld to %lld, without quotes", key,
			   least, most);
}

static char *check_rate(const json_t *row, enum scope scope)
{
	double rate = number_in(row, scope_keys[scope]);

	if (rate >= LEAST_RATE && rate <= MOST_RATE)
		return NULL;
	return format_text("\"%s\" must be a positive number such as 12.5, without quotes",
			   scope_keys[scope]);
}

static char *check_peak(const json_t *row)
{
	char *fault = check_name(row, "precision", precision_words, NR_PRECISIONS);

	fault = fault ?: check_text(row, "instructions");
	fault = fault ?: check_integer(row, "vector_bits", 0, 65536);
	fault = fault ?: check_rate(row, SCOPE_ONE_CORE);
	return fault ?: check_rate(row, SCOPE_ALL_CORES);
}

static char *check_bandwidth(const json_t *row)
{
	char *fault = check_name(row, "level", level_words, NR_LEVELS);

	fault = fault ?: check_name(row, "access", access_words, NR_ACCESSES);
	fault = fault ?: check_rate(row, SCOPE_ONE_CORE);
	if (json_is_null(json_object_get(row, scope_keys[SCOPE_ALL_CORES])))
		return fault;
	return fault ?: check_rate(row, SCOPE_ALL_CORES);
}

static char *check_doubt(const json_t *item)
{
	return json_is_string(item) ? NULL : format_text("it must be text in quotes");
}

static char *check_list(const json_t *roofs, const char *key, char *(*check_item)(const json_t *))
{
	const json_t *list = json_object_get(roofs, key);

	if (!json_is_array(list))
		return format_text("it needs \"%s\": [ ... ]", key);
	for (size_t i = 0; i < json_array_size(list); i++) {
		char *fault = check_item(json_array_get(list, i)), *located;

		if (!fault)
			continue;
		located = format_text("item %zu of \"%s\": %s", i + 1, key, fault);
		free(fault);
		return located;
	}
	return NULL;
}

/* A value of the wrong type would only keep the roofs from matching their node, without a word. */
static char *check_cpus(const json_t *cpus)
{
	static const char *const keys[] = { "numa_nodes", "l1_bytes", "l2_bytes", "l3_bytes" };
	char *fault = check_integer(cpus, "cpus", 1, MOST_CPUS);

	fault = fault ?: check_integer(cpus, "cores", 1, MOST_CPUS);
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		fault = fault ?: check_integer(cpus, keys[i], 0, 1LL << 50);
	return fault;
}

static char *check_node(const json_t *node)
{
	static const char *const keys[] = { "family", "model_number", "vector_bits", "memory_gib" };
	char *fault;

	if (!json_is_object(json_object_get(node, "used")))
		return format_text("it needs \"node\": { ... }, with \"used\": { ... } in it");
	fault = check_text(node, "model") ?: check_text(node, "vectors");
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		fault = fault ?: check_integer(node, keys[i], INT32_MIN, INT32_MAX);
	fault = fault ?: check_cpus(node);
	return fault ?: check_cpus(json_object_get(node, "used"));
}

char *find_fault_in_roofs(const json_t *roofs)
{
	char *fault;

	if (number_in(roofs, "version") != ROOFS_VERSION)
		return format_text("it needs \"version\": %d, %s", ROOFS_VERSION,
				   text_in(roofs, "version") ?
					   "without quotes" :
					   "the only version that this papi reads");
	fault = check_node(json_object_get(roofs, "node"));
	fault = fault ?: check_text(roofs, "host");
	fault = fault ?: check_text(roofs, "date");
	fault = fault ?: check_list(roofs, "doubts", check_doubt);
	fault = fault ?: check_list(roofs, "peaks", check_peak);
	fault = fault ?: check_list(roofs, "bandwidths", check_bandwidth);
	for (int precision = 0; precision < NR_PRECISIONS && !fault; precision++) {
		if (!find_peak(roofs, precision, true, (struct extent){ 1, 1 }))
			fault = format_text("\"peaks\" has no scalar peak in %s precision",
					    precision_words[precision]);
	}
	return fault;
}

bool are_in_doubt(const json_t *roofs)
{
	return json_array_size(json_object_get(roofs, "doubts"));
}

int measured_cores(const json_t *roofs)
{
	return integer_in(json_object_get(json_object_get(roofs, "node"), "used"), "cores");
}

/* Each thread gets a core of its own, as long as there are cores left. */
struct extent extent_of_threads(const json_t *roofs, int threads, int nodes)
{
	const json_t *node = json_object_get(roofs, "node"), *used = json_object_get(node, "used");
	struct extent extent = { .nodes = nodes > 1 ? nodes : 1 };
	double on_each_node = fmax((double)threads / extent.nodes, 1);

	extent.cores =
		fmin(on_each_node,
		     integer_in(on_each_node <= integer_in(used, "cpus") ? used : node, "cores"));
	return extent;
}

/*
 * Between the two measurements, the rate is an upper bound: no core is faster in company than
 * alone, and some cores are not faster than all. Beyond them, it is assumed to grow in proportion.
 */
double scaled_rate(const json_t *roofs, const json_t *row, struct extent extent)
{
	double one = number_in(row, scope_keys[SCOPE_ONE_CORE]);
	double all = number_in(row, scope_keys[SCOPE_ALL_CORES]) ?: NAN;
	double rate = all * extent.cores / measured_cores(roofs);

	if (extent.cores == 1)
		rate = one;
	else if (extent.cores < measured_cores(roofs) && !isnan(all))
		rate = fmin(extent.cores * one, all);
	return 1e9 * rate * extent.nodes;
}

const json_t *find_peak(const json_t *roofs, enum precision precision, bool is_scalar,
			struct extent extent)
{
	const json_t *row, *best = NULL;
	size_t i;

	json_array_foreach(json_object_get(roofs, "peaks"), i, row) {
		if (!has_text(row, "precision", precision_words[precision]) ||
		    (is_scalar && integer_in(row, "vector_bits")))
			continue;
		if (!best || scaled_rate(roofs, row, extent) > scaled_rate(roofs, best, extent))
			best = row;
	}
	return best;
}

double scaled_bandwidth(const json_t *roofs, enum level level, enum access access,
			struct extent extent)
{
	const json_t *row;
	size_t i;

	json_array_foreach(json_object_get(roofs, "bandwidths"), i, row) {
		if (has_text(row, "level", level_words[level]) &&
		    has_text(row, "access", access_words[access]))
			return scaled_rate(roofs, row, extent);
	}
	return NAN;
}

double bandwidth_roof(const json_t *roofs, enum level level, struct extent extent)
{
	return fmax(scaled_bandwidth(roofs, level, ACCESS_READ, extent),
		    scaled_bandwidth(roofs, level, ACCESS_READ_WRITE, extent));
}

char *format_date(char text[DATE_SIZE])
{
	time_t now = time(NULL);
	struct tm fields;

	strftime(text, DATE_SIZE, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &fields));
	return text;
}
