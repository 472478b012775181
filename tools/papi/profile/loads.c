// SPDX-License-Identifier: BSD-3-Clause
/* Adding up sampled loads by function, source line and data object. */
#include <linux/perf_event.h>

#include "document.h"
#include "loads.h"
#include "summary.h"
#include "symbols.h"
#include "tool.h"

enum source {
	SOURCE_L1,
	SOURCE_FILL_BUFFER,
	SOURCE_L2,
	SOURCE_L3,
	SOURCE_RAM,
	SOURCE_REMOTE,
	SOURCE_OTHER,
	NR_SOURCES
};

static const char *const source_keys[NR_SOURCES] = { "l1",  "lfb",    "l2",   "l3",
						     "ram", "remote", "other" };

struct load_sum {
	json_t *names; /* the row that says what the sum is of */
	struct tally tally;
	/* Each weighted like the estimate. */
	double cycles, by_source[NR_SOURCES];
};

#define REMOTE_LEVELS                                                            \
	(PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2 | PERF_MEM_LVL_REM_CCE1 | \
	 PERF_MEM_LVL_REM_CCE2)

/* The kernel has a mask of levels, and a newer number for the level. Drivers fill in either or both. */
static enum source decode_source(uint64_t value)
{
	static const struct {
		unsigned int number, bit;
	} levels[] = {
		[SOURCE_L1] = { PERF_MEM_LVLNUM_L1, PERF_MEM_LVL_L1 },
		[SOURCE_FILL_BUFFER] = { PERF_MEM_LVLNUM_LFB, PERF_MEM_LVL_LFB },
		[SOURCE_L2] = { PERF_MEM_LVLNUM_L2, PERF_MEM_LVL_L2 },
		[SOURCE_L3] = { PERF_MEM_LVLNUM_L3, PERF_MEM_LVL_L3 },
		[SOURCE_RAM] = { PERF_MEM_LVLNUM_RAM, PERF_MEM_LVL_LOC_RAM },
	};
	union perf_mem_data_src source = { .val = value };

	if (source.mem_remote || (source.mem_lvl & REMOTE_LEVELS))
		return SOURCE_REMOTE;
	/* The level is then one that did not have the data. */
	if ((source.mem_lvl & PERF_MEM_LVL_MISS) && !(source.mem_lvl & PERF_MEM_LVL_HIT))
		return SOURCE_OTHER;
	for (size_t i = 0; i < ARRAY_SIZE(levels); i++) {
		if (source.mem_lvl_num == levels[i].number)
			return i;
	}
	/* For a hit in the L3 or in a neighbouring core's cache, AMD's driver sets two bits. */
	for (size_t i = ARRAY_SIZE(levels); i--;) {
		if (source.mem_lvl & levels[i].bit)
			return i;
	}
	return SOURCE_OTHER;
}

json_t *find_data_row(struct loads *loads, const struct recorded_data *data)
{
	char *key = format_text("%lld %zu %zu %s%s%s", data->size, strlen(data->kind),
				strlen(data->name), data->kind, data->name, data->path);
	json_t *row;

	loads->data_rows = loads->data_rows ?: json_object();
	row = json_object_get(loads->data_rows, key);
	if (!row) {
		row = json_pack("{so so so}", "kind", json_text(data->kind), "size",
				data->size ? json_integer(data->size) : json_null(), "object",
				json_text(*data->path ? basename(data->path) : NULL));
		set_new_text(row, "data", demangle(data->name));
		json_object_set_new_nocheck(loads->data_rows, key, row);
	}
	free(key);
	return row;
}

static void add_to_sum(struct key_counts *sums, json_t *names, const struct recorded_sample *sample)
{
	struct key_count *entry = count_key(sums, (uintptr_t)names, 0);
	struct load_sum *sum = entry->data = entry->data ?: allocate(1, sizeof(*sum));
	double weight = (double)sample->period;

	sum->names = names;
	add_tally(&sum->tally, (struct tally){ 1, weight });
	sum->cycles += weight * (double)sample->latency;
	sum->by_source[decode_source(sample->source)] += weight;
}

void add_load(struct loads *loads, const struct recorded_sample *sample,
	      const struct location *location, json_t *data_row)
{
	union perf_mem_data_src source = { .val = sample->source };

	if (!(source.mem_op & PERF_MEM_OP_LOAD) || !location->line_row)
		return;
	add_to_sum(&loads->functions, location->levels[0].function->row, sample);
	add_to_sum(&loads->lines, location->line_row, sample);
	add_to_sum(&loads->data, data_row, sample);
}

/* The rows are in the order of the cycles that their loads took, which is what a cure would save. */
static long long add_load_table(json_t *profile, const char *key, const struct key_counts *sums)
{
	static const char *const names[] = { "function", "location", "file", "line",
					     "data",	 "kind",     "size", "object" };
	json_t *rows = add_table(profile, key);
	long long nr_loads = 0;
	double all_cycles = 0;

	for (size_t i = 0; i < sums->nr_entries; i++) {
		const struct load_sum *sum = sums->entries[i]->data;
		json_t *row = add_row(rows);

		add_samples(row, sum->tally);
		json_object_set_new(row, "cycles", json_real(sum->cycles));
		json_object_set_new(row, "latency", json_real(sum->cycles / sum->tally.estimate));
		for (int source = 0; source < NR_SOURCES; source++)
			json_object_set_new(
				row, source_keys[source],
				json_real(sum->by_source[source] / sum->tally.estimate));
		for (size_t j = 0; j < ARRAY_SIZE(names); j++)
			copy_member(row, sum->names, names[j]);
		all_cycles += sum->cycles;
		nr_loads += sum->tally.samples;
	}
	sort_rows_by(rows, "cycles", all_cycles);
	return nr_loads;
}

void add_load_tables(json_t *profile, const struct loads *loads)
{
	long long nr_loads = add_load_table(profile, "loads_by_data", &loads->data);

	add_load_table(profile, "loads_by_function", &loads->functions);
	add_load_table(profile, "loads_by_line", &loads->lines);
	json_object_set_new(profile, "loads", json_integer(nr_loads));
	if (!nr_loads && integer_in(profile, "samples"))
		add_warning(profile,
			    "no sample describes a load; the event must be one that samples loads, "
			    "and AMD's IBS needs Linux 6.1 for that");
}

void free_loads(struct loads *loads)
{
	free_keys_and_data(&loads->functions);
	free_keys_and_data(&loads->lines);
	free_keys_and_data(&loads->data);
	json_decref(loads->data_rows);
}
