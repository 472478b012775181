// SPDX-License-Identifier: BSD-3-Clause
/*
 * Resolve the preset tables for every CPU of one architecture, with that architecture's libpfm4,
 * and check the built-in metrics on top of them.
 * Usage: check ARCHITECTURE CPU_LIST TABLE_FOLDER COMBINATIONS METRICS LIST_FOLDER
 */
#include <fnmatch.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "constraints.h"
#include "events/event_file.h"
#include "metrics.h"
#include "problem.h"
#include "terms.h"
#include "vendor_list.h"

#define MAX_CPUS 128
#define INTEL_FP_ARITH 0xc7

static const char *const preset_names[] = {
#define PRESET(name, ...) "PAPI_" #name,
#include "events/preset_list.h"
#undef PRESET
};

enum tier {
	TIER_MODEL,
	TIER_ARCH,
	TIER_GENERIC,
	NR_TIERS,
};

static const char *const tier_files[] = { "model/*.csv", "arch/*.csv", "generic.csv" };

struct cpu {
	char architecture[16], pmu[32], id[32];
	int nr_counters, nr_presets;
	char vendor_list[32], driver_table[32]; /* empty if not given */
};

/* A definition with the presets among its terms replaced by their native events. */
struct preset {
	bool defined;
	struct formula formula;
	int nr_natives;
	struct term natives[FORMULA_MAX_TERMS];
};

struct resolution {
	const struct cpu *cpu;
	enum tier tier;
	struct preset presets[NR_TIERS][ARRAY_SIZE(preset_names)];
};

static struct cpu cpus[MAX_CPUS];
static int nr_cpus;
static const char *table_folder, *combinations_path, *metrics_path, *list_folder;

static void complain(void *context, const char *origin, int number, const char *text)
{
	(void)context;
	problem("%s:%d: %s", origin, number, text);
}

static void bad_line(const struct event_line *line, const char *subject, const char *text)
{
	problem("%s:%d: %s: %s", line->origin, line->number, subject, text);
}

static int find_preset(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(preset_names); i++) {
		if (!strcmp(name, preset_names[i]))
			return (int)i;
	}
	return -1;
}

static bool describes(const struct cpu *cpu, const char *pattern)
{
	return !strcmp(pattern, cpu->pmu) || !fnmatch(pattern, cpu->id, 0);
}

static bool is_this_cpu(void *context, const char *pattern)
{
	return describes(((struct resolution *)context)->cpu, pattern);
}

/* Returns the native's position in @preset. Terms that encode alike share a counter. */
static int add_native(struct preset *preset, struct term native)
{
	bool has_config = native.kind == TERM_NAMED || native.kind == TERM_RAW;

	for (int i = 0; has_config && i < preset->nr_natives; i++) {
		if (preset->natives[i].config == native.config)
			return i;
	}
	if (preset->nr_natives == FORMULA_MAX_TERMS)
		abort();
	preset->natives[preset->nr_natives] = native;
	return preset->nr_natives++;
}

static bool tier_allows(enum tier tier, enum term_kind kind)
{
	if (tier == TIER_GENERIC || kind == TERM_GENERIC)
		return tier == TIER_GENERIC && kind == TERM_GENERIC;
	return tier == TIER_MODEL || kind != TERM_NAMED;
}

/* Add the natives of the term @text to @preset, and give its formula over them in @part. */
static const char *add_term(struct resolution *resolution, struct preset *preset, const char *text,
			    struct formula *part)
{
	int index = find_preset(text);
	const struct preset *inner;
	struct term native;

	if (index < 0) {
		native = encode_term(resolution->cpu->pmu, text);
		if (native.kind == TERM_INVALID)
			return native.problem;
		if (!tier_allows(resolution->tier, native.kind))
			return "this kind of term belongs in another tier";
		*part = (struct formula){ .nr_steps = 1 };
		part->steps[0] = (struct formula_step){ FORMULA_TERM, add_native(preset, native) };
		return NULL;
	}
	inner = &resolution->presets[resolution->tier][index];
	if (!inner->defined)
		return "not defined earlier in this tier";
	*part = inner->formula;
	for (struct formula_step *step = part->steps; step < part->steps + part->nr_steps; step++) {
		if (step->op == FORMULA_TERM)
			step->operand = add_native(preset, inner->natives[step->operand]);
	}
	return NULL;
}

/* Most of POWER's events are tied to the counter in bits 16 to 19 of their code. */
static bool power_counters_clash(const struct preset *preset)
{
	unsigned int taken = 0;

	for (int i = 0; i < preset->nr_natives; i++) {
		unsigned int counter = (preset->natives[i].config >> 16) & 0xf;

		if (counter && (taken & 1U << counter))
			return true;
		taken |= 1U << counter;
	}
	return false;
}

static bool is_total(const char *name)
{
	return !strcmp(name, "PAPI_TOT_INS") || !strcmp(name, "PAPI_TOT_CYC");
}

static int define(void *context, const struct event_line *line)
{
	struct resolution *resolution = context;
	const struct cpu *cpu = resolution->cpu;
	struct formula parts[FORMULA_MAX_TERMS];
	int index = find_preset(line->name);
	struct preset preset = { .defined = true };
	const char *fault;

	if (index < 0 || !line->is_preset) {
		bad_line(line, line->name, "not a preset");
		return PAPI_OK;
	}
	for (int i = 0; i < line->nr_terms; i++) {
		fault = add_term(resolution, &preset, line->terms[i], &parts[i]);
		if (fault) {
			bad_line(line, line->terms[i], fault);
			return PAPI_OK;
		}
	}
	fault = papi_formula_compose(&preset.formula, &line->formula, parts);
	if (resolution->presets[resolution->tier][index].defined)
		fault = "defined twice";
	if (is_total(line->name) && resolution->tier != TIER_GENERIC)
		fault = "belongs in generic.csv alone";
	if (preset.nr_natives > cpu->nr_counters)
		fault = "needs more counters than the CPU has";
	if (!strcmp(cpu->architecture, "ppc64el") && power_counters_clash(&preset))
		fault = "two terms need the same counter";
	if (fault)
		bad_line(line, line->name, fault);
	else
		resolution->presets[resolution->tier][index] = preset;
	return PAPI_OK;
}

static void load_tier(const struct event_file_reader *reader, enum tier tier)
{
	char pattern[4096];
	glob_t files;

	snprintf(pattern, sizeof(pattern), "%s/%s", table_folder, tier_files[tier]);
	if (glob(pattern, 0, NULL, &files)) {
		problem("no file is called %s", pattern);
		return;
	}
	for (size_t i = 0; i < files.gl_pathc; i++) {
		if (papi_event_file_load(reader, files.gl_pathv[i], &(bool){ false }) != PAPI_OK)
			problem("%s", papi_last_message());
	}
	globfree(&files);
}

/* Retire one instruction of each kind in FP_ARITH_INST_RETIRED, and see what it adds up to. */
static void check_weights(const struct resolution *resolution, const char *name,
			  const int weights[8])
{
	const struct preset *preset = &resolution->presets[TIER_MODEL][find_preset(name)];
	const char *pmu = resolution->cpu->pmu;
	bool has_avx512 = strncmp(pmu, "bdw", 3) != 0 && strcmp(pmu, "skl") != 0;

	if (!strstr(resolution->cpu->id, "Intel") ||
	    (preset->natives[0].config & 0xff) != INTEL_FP_ARITH)
		return;
	for (int kind = 0; kind < (has_avx512 ? 8 : 6); kind++) {
		long long counts[FORMULA_MAX_TERMS], value;

		for (int i = 0; i < preset->nr_natives; i++)
			counts[i] = (preset->natives[i].config >> (8 + kind)) & 1 ? 1 : 0;
		value = papi_formula_evaluate(&preset->formula, counts, 0);
		if (value != weights[kind])
			problem("%s weighs unit mask %#x as %lld, not %d", name, 1 << kind, value,
				weights[kind]);
	}
}

static bool can_count(const struct preset *preset)
{
	for (int i = 0; i < preset->nr_natives; i++) {
		if (preset->natives[i].absent)
			return false;
	}
	return preset->defined;
}

/* It takes the CPU's kernel driver to tell whether the other generic events exist. */
static bool generic_is_certain(const struct cpu *cpu, const char *name)
{
	if (!strcmp(name, "PAPI_REF_CYC"))
		return strstr(cpu->id, "Intel");
	return is_total(name) || !strcmp(name, "PAPI_BR_INS") || !strcmp(name, "PAPI_BR_MSP");
}

static int count_presets(const struct resolution *resolution)
{
	int count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(preset_names); i++) {
		count += can_count(&resolution->presets[TIER_MODEL][i]) ||
			 can_count(&resolution->presets[TIER_ARCH][i]) ||
			 (can_count(&resolution->presets[TIER_GENERIC][i]) &&
			  generic_is_certain(resolution->cpu, preset_names[i]));
	}
	return count;
}

/* The library takes the definition of the first tier that can be counted. */
static const struct preset *chosen(const struct resolution *resolution, const char *name)
{
	int index = find_preset(name);

	for (enum tier tier = 0; index >= 0 && tier < NR_TIERS; tier++) {
		if (can_count(&resolution->presets[tier][index]))
			return &resolution->presets[tier][index];
	}
	return NULL;
}

/* @names are presets without their prefix, separated by blanks. */
static void check_combination(const struct resolution *resolution,
			      const struct constraints *constraints, const char *names)
{
	struct preset set = { 0 };
	char name[64] = "PAPI_";
	int length;

	for (const char *rest = names; sscanf(rest, "%50s%n", name + 5, &length) == 1;
	     rest += length) {
		const struct preset *preset = chosen(resolution, name);

		if (!preset)
			problem("%s has no %s", resolution->cpu->vendor_list, name);
		for (int i = 0; preset && i < preset->nr_natives; i++)
			add_native(&set, preset->natives[i]);
	}
	if (!events_fit(constraints, set.natives, set.nr_natives))
		problem("%s does not fit the counters of %s", names, resolution->cpu->vendor_list);
}

static void check_combinations(const struct resolution *resolution,
			       const struct constraints *constraints)
{
	const struct cpu *cpu = resolution->cpu;
	FILE *file = fopen(combinations_path, "r");
	char line[256], pattern[128], names[128], with_totals[256];
	int nr_checked = 0;

	while (file && fgets(line, sizeof(line), file)) {
		if (*line == '#' || sscanf(line, "%127s %127[^\n]", pattern, names) != 2 ||
		    fnmatch(pattern, cpu->vendor_list, FNM_EXTMATCH))
			continue;
		snprintf(with_totals, sizeof(with_totals), "TOT_INS TOT_CYC %s", names);
		check_combination(resolution, constraints, with_totals);
		nr_checked++;
	}
	if (file)
		fclose(file);
	if (!nr_checked)
		problem("%s has no combination for %s", combinations_path, cpu->vendor_list);
	for (size_t i = 0; i < ARRAY_SIZE(preset_names); i++) {
		if (resolution->presets[TIER_MODEL][i].defined)
			check_combination(resolution, constraints, preset_names[i] + 5);
	}
}

/* The preset @name must take in each of the vendor's events whose name matches @pattern. */
static void check_includes(const struct resolution *resolution, const char *name,
			   const char *pattern)
{
	bool is_x86 = !strcmp(resolution->cpu->architecture, "amd64");
	struct vendor_list list =
		read_vendor_list(list_folder, resolution->cpu->vendor_list, is_x86);
	const struct preset *preset = chosen(resolution, name);
	uint64_t unit_mask = is_x86 ? 0xff00 : 0;

	for (const struct listed_event *e = list.events; e < list.events + list.count; e++) {
		bool is_included = false;

		for (int i = 0; preset && i < preset->nr_natives; i++)
			is_included |=
				(preset->natives[i].config & (e->config | ~unit_mask)) == e->config;
		if (!is_included && !fnmatch(pattern, e->name, FNM_EXTMATCH))
			problem("%s leaves out %s", name, e->name);
	}
	free(list.events);
}

static int natives_of(const void *resolution, const char *name, const struct term **natives)
{
	const struct preset *preset = chosen(resolution, name);

	*natives = preset ? preset->natives : NULL;
	return preset ? preset->nr_natives : 0;
}

static void check_cpu(const struct cpu *cpu)
{
	static struct resolution resolution;
	const struct event_file_reader reader = { is_this_cpu, define, complain, &resolution };
	const struct constraints *constraints;
	int count;

	memset(&resolution, 0, sizeof(resolution));
	resolution.cpu = cpu;
	if (strcmp(cpu->pmu, "-") != 0 && !libpfm_has_pmu(cpu->pmu))
		problem("libpfm4 has no PMU called %s", cpu->pmu);
	for (resolution.tier = 0; resolution.tier < NR_TIERS; resolution.tier++)
		load_tier(&reader, resolution.tier);

	check_weights(&resolution, "PAPI_FP_OPS", (const int[]){ 1, 1, 2, 4, 4, 8, 8, 16 });
	check_weights(&resolution, "PAPI_DP_OPS", (const int[]){ 1, 0, 2, 0, 4, 0, 8, 0 });
	check_weights(&resolution, "PAPI_SP_OPS", (const int[]){ 0, 1, 0, 4, 0, 8, 0, 16 });
	count = count_presets(&resolution);
	if (count != cpu->nr_presets)
		problem("%s %s has %d presets, not %d", cpu->pmu, cpu->id, count, cpu->nr_presets);
	if (!*cpu->vendor_list)
		return;
	constraints = read_constraints(list_folder, cpu->vendor_list, cpu->driver_table,
				       cpu->nr_counters);
	check_combinations(&resolution, constraints);
	check_metrics(&(struct metric_cpu){ cpu->id, cpu->vendor_list, constraints, natives_of,
					    &resolution },
		      list_folder, metrics_path);
	check_includes(&resolution, "PAPI_FP_INS", "FP_[HSD]P_SPEC");
	check_includes(&resolution, "PAPI_FP_OPS",
		       "fp_ret_sse_avx_ops.@(add_sub|mult|div|*mac)_flops");
}

/* Never matches, so that the parser offers every pattern of every CPU line. */
static bool require_listed_cpu(void *context, const char *pattern)
{
	(void)context;
	for (int i = 0; i < nr_cpus; i++) {
		if (describes(&cpus[i], pattern))
			return false;
	}
	problem("no CPU in the list is %s, so its definitions go unchecked", pattern);
	return false;
}

static void check_coverage(void)
{
	const struct event_file_reader reader = { require_listed_cpu, NULL, complain, NULL };

	for (enum tier tier = 0; tier < NR_TIERS; tier++)
		load_tier(&reader, tier);
}

static void read_cpus(const char *path)
{
	FILE *file = fopen(path, "r");
	char line[256];

	if (!file) {
		problem("cannot read %s", path);
		return;
	}
	while (fgets(line, sizeof(line), file)) {
		struct cpu *cpu = &cpus[nr_cpus];

		if (line[0] == '#' || line[0] == '\n')
			continue;
		if (nr_cpus < MAX_CPUS &&
		    sscanf(line, "%15s %31s %31s %d %d %31s %31s", cpu->architecture, cpu->pmu,
			   cpu->id, &cpu->nr_counters, &cpu->nr_presets, cpu->vendor_list,
			   cpu->driver_table) >= 5)
			nr_cpus++;
		else
			problem("%s: cannot take %s", path, line);
	}
	fclose(file);
}

/* Ends one TAP test, which fails if there were problems since the last. */
static bool verdict(const char *architecture, const char *first, const char *second)
{
	bool ok = !take_problems();

	printf("%s - presets %s: %s %s\n", ok ? "ok" : "not ok", architecture, first, second);
	return ok;
}

int main(int argc, char **argv)
{
	int nr_checked = 0;
	bool ok;

	if (argc != 7) {
		fprintf(stderr,
			"usage: check ARCHITECTURE CPU_LIST TABLE_FOLDER COMBINATIONS METRICS LIST_FOLDER\n");
		return 2;
	}
	table_folder = argv[3];
	combinations_path = argv[4];
	metrics_path = argv[5];
	list_folder = argv[6];
	if (!terms_init())
		problem("libpfm4 does not start");
	read_cpus(argv[2]);
	check_coverage();
	ok = verdict(argv[1], "every CPU line", "names a listed CPU");

	for (const struct cpu *cpu = cpus; cpu < cpus + nr_cpus; cpu++) {
		if (strcmp(cpu->architecture, argv[1]) != 0)
			continue;
		check_cpu(cpu);
		ok &= verdict(argv[1], cpu->id, cpu->pmu);
		nr_checked++;
	}
	printf("1..%d\n", 1 + nr_checked);
	return ok && nr_checked ? 0 : 1;
}
