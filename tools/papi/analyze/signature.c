// SPDX-License-Identifier: BSD-3-Clause
/*
 * The list of signatures: a fixed table, followed by generated ones for every cache level and for
 * combinations of floating-point kind, precision and width.
 */
#include <math.h>

#include "event_name.h"
#include "signature.h"
#include "tool.h"

#define BIT(number) (1U << (number))
#define ALL (~0U)

#define CONDITIONALS [TAKEN_CONDITIONALS] = 1, [UNTAKEN_CONDITIONALS] = 1
#define UNCONDITIONALS [JUMPS] = 1, [INDIRECT_JUMPS] = 1, [CALLS] = 1, [RETURNS] = 1
#define SIGNATURE(name, presets, ...)                     \
	{                                                 \
		name, presets, .weights = { __VA_ARGS__ } \
	}

static const struct signature plain_signatures[] = {
	SIGNATURE("instructions", "TOT_INS ", [INSTRUCTIONS] = 1),
	SIGNATURE("instructions but for nops", "", [INSTRUCTIONS] = 1, [NOPS] = -1),
	SIGNATURE("all branches", "BR_INS ", CONDITIONALS, UNCONDITIONALS),
	SIGNATURE("conditional branches", "BR_CN ", CONDITIONALS),
	SIGNATURE("taken branches", "", [TAKEN_CONDITIONALS] = 1, UNCONDITIONALS),
	SIGNATURE("taken conditional branches", "BR_TKN ", [TAKEN_CONDITIONALS] = 1),
	SIGNATURE("untaken branches", "BR_NTK ", [UNTAKEN_CONDITIONALS] = 1),
	SIGNATURE("unconditional branches", "BR_UCN ", UNCONDITIONALS),
	SIGNATURE("direct branches", "", CONDITIONALS, [JUMPS] = 1, [CALLS] = 1),
	SIGNATURE("direct jumps", "", [JUMPS] = 1),
	SIGNATURE("indirect jumps", "", [INDIRECT_JUMPS] = 1),
	SIGNATURE("indirect jumps and returns", "", [INDIRECT_JUMPS] = 1, [RETURNS] = 1),
	SIGNATURE("calls", "", [CALLS] = 1),
	SIGNATURE("returns", "", [RETURNS] = 1),
	SIGNATURE("predicted conditional branches", "BR_PRC ", CONDITIONALS, [MISPREDICTIONS] = -1),
	SIGNATURE("loads", "LD_INS L1_DCR ", [LOADS] = 1),
	SIGNATURE("stores", "SR_INS L1_DCW ", [STORES] = 1),
	SIGNATURE("loads and stores", "LST_INS L1_DCA ", [LOADS] = 1, [STORES] = 1),
	SIGNATURE("nops", "", [NOPS] = 1),
	SIGNATURE("integer multiplications", "", [MULTIPLIES] = 1),
	SIGNATURE("integer divisions", "", [DIVIDES] = 1),
	{ "mispredicted branches", "BR_MSP ", { [MISPREDICTIONS] = 1 }, .modelled = true },
	{ "time", "TOT_CYC REF_CYC ", { [NANOSECONDS] = 1 }, .modelled = true, .any_factor = true },
};

static struct signature *signatures;
static size_t nr_signatures;

static bool same_weights(const struct signature *a, const struct signature *b)
{
	for (int quantity = 0; quantity < NR_QUANTITIES; quantity++)
		if (a->weights[quantity] != b->weights[quantity])
			return false;
	return a->by_element == b->by_element;
}

/* Append @signature to the list, unless an earlier signature has the same weights. */
static void add(const struct signature *signature)
{
	struct signature *added;

	for (size_t i = 0; i < nr_signatures; i++)
		if (same_weights(&signatures[i], signature))
			return;
	signatures = reallocate(signatures, nr_signatures + 1, sizeof(*signatures));
	added = &signatures[nr_signatures++];
	*added = *signature;
	for (int quantity = 0; quantity < NR_QUANTITIES; quantity++)
		if (added->weights[quantity] != 0)
			added->terms[added->nr_terms++] = quantity;
}

/* Add a preset such as L2_DCM, for @level 1 and the @ending "DCM", to @signature's presets. */
static void claim_preset(struct signature *signature, int level, const char *ending)
{
	size_t length = strlen(signature->presets);

	if (ending && level < NR_MISS_LEVELS)
		snprintf(signature->presets + length, sizeof(signature->presets) - length,
			 "L%d_%s ", level + 1, ending);
}

/*
 * The kinds of cache access, with the endings of the presets that count their misses, hits and
 * accesses.
 */
static const struct requester {
	const char *name;
	bool loads, stores, code;
	const char *misses, *hits, *accesses;
} requesters[] = {
	{ "load ", true, false, false, "LDM", NULL, "DCR" },
	{ "store ", false, true, false, "STM", NULL, "DCW" },
	{ "data ", true, true, false, "DCM", "DCH", "DCA" },
	{ "code ", false, false, true, "ICM", "ICH", "ICA" },
	{ "", true, true, true, "TCM", "TCH", "TCA" },
};

/*
 * Add @weight for the requester's misses in @level, where L1 is 0. Level -1 stands for all loads
 * and stores, which are the accesses to L1.
 */
static void weigh_misses(struct signature *signature, const struct requester *requester, int level,
			 float weight)
{
	signature->weights[level < 0 ? LOADS : LOAD_MISSES + level] += weight * requester->loads;
	signature->weights[level < 0 ? STORES : STORE_MISSES + level] += weight * requester->stores;
	if (requester->code)
		signature->weights[CODE_MISSES + level] += weight;
}

static void add_cache(const struct requester *requester, int level)
{
	struct signature misses = { .modelled = true }, hits = { .modelled = true };

	snprintf(misses.name, sizeof(misses.name), "L%d %smisses", level + 1, requester->name);
	claim_preset(&misses, level, requester->misses);
	/* The misses of one level are the accesses to the next. */
	claim_preset(&misses, level + 1, requester->accesses);
	weigh_misses(&misses, requester, level, 1);
	add(&misses);

	/*
	 * Instruction fetches from L1 depend on the processor's front end, so their hits are
	 * unknown.
	 */
	if (!level && requester->code)
		return;
	snprintf(hits.name, sizeof(hits.name), "L%d %shits", level + 1, requester->name);
	claim_preset(&hits, level, requester->hits);
	weigh_misses(&hits, requester, level - 1, 1);
	weigh_misses(&hits, requester, level, -1);
	add(&hits);
}

struct subset {
	const char *name;
	unsigned int members;
};

static const struct subset kind_sets[] = {
	{ "", ALL },
	{ " add", BIT(FP_ADD) },
	{ " multiply", BIT(FP_MULTIPLY) },
	{ " divide", BIT(FP_DIVIDE) },
	{ " sqrt", BIT(FP_SQRT) },
	{ " FMA", BIT(FP_FMA) },
	{ " divide and sqrt", BIT(FP_DIVIDE) | BIT(FP_SQRT) },
	{ " add and FMA", BIT(FP_ADD) | BIT(FP_FMA) },
	{ " multiply and FMA", BIT(FP_MULTIPLY) | BIT(FP_FMA) },
	{ " non-FMA", ~BIT(FP_FMA) },
};

static const struct subset precision_sets[] = {
	{ "FP", ALL },
	{ "single-precision", BIT(SINGLE) },
	{ "double-precision", BIT(DOUBLE) },
};

static const struct subset width_sets[] = {
	{ "", ALL },
	{ "scalar ", BIT(SCALAR) },
	{ "vector ", ~BIT(SCALAR) },
	{ "128-bit ", BIT(BITS_128) },
	{ "256-bit ", BIT(BITS_256) },
	{ "512-bit ", BIT(BITS_512) },
	{ "SVE ", BIT(SVE) },
	{ "non-SVE ", ~BIT(SVE) },
};

/* The ways in which an event may count floating-point work. */
static const struct measure {
	const char *name;
	int fma_weight;
	bool by_element;
} measures[] = {
	{ "instructions", 1, false },
	{ "operations", 2, true },
	{ "instructions (FMA twice)", 2, false },
};

static const char *fp_presets(const char *name)
{
	static const char *const presets[][2] = {
		{ "FP instructions", "FP_INS " },
		{ "FP operations", "FP_OPS " },
		{ "single-precision operations", "SP_OPS " },
		{ "double-precision operations", "DP_OPS " },
		{ "vector FP instructions", "VEC_INS " },
		{ "vector single-precision instructions", "VEC_SP " },
		{ "vector double-precision instructions", "VEC_DP " },
		{ "FP add instructions", "FAD_INS " },
		{ "FP multiply instructions", "FML_INS " },
		{ "FP divide instructions", "FDV_INS " },
		{ "FP sqrt instructions", "FSQ_INS " },
		{ "FP FMA instructions", "FMA_INS " },
	};

	for (size_t i = 0; i < ARRAY_SIZE(presets); i++)
		if (!strcmp(presets[i][0], name))
			return presets[i][1];
	return "";
}

static int elements(enum precision precision, enum width width)
{
	static const int doubles[] = { [BITS_128] = 2, [BITS_256] = 4, [BITS_512] = 8, [SVE] = 2 };

	return width == SCALAR ? 1 : doubles[width] * (precision == SINGLE ? 2 : 1);
}

static void add_fp(const struct subset *kinds, const struct subset *precisions,
		   const struct subset *widths, const struct measure *measure)
{
	struct signature signature = { .by_element =
					       measure->by_element && widths->members & BIT(SVE) };

	for (int quantity = FP_INSTRUCTIONS; quantity < NR_QUANTITIES; quantity++) {
		struct fp_class class = fp_class(quantity);

		if (kinds->members & BIT(class.kind) &&
		    precisions->members & BIT(class.precision) &&
		    widths->members & BIT(class.width))
			signature.weights[quantity] =
				(class.kind == FP_FMA ? measure->fma_weight : 1) *
				(measure->by_element ? elements(class.precision, class.width) : 1);
	}
	snprintf(signature.name, sizeof(signature.name), "%s%s%s %s", widths->name,
		 precisions->name, kinds->name, measure->name);
	snprintf(signature.presets, sizeof(signature.presets), "%s", fp_presets(signature.name));
	add(&signature);
}

static void add_fp_family(const struct subset *kinds, const struct subset *widths)
{
	for (size_t i = 0; i < ARRAY_SIZE(precision_sets); i++)
		for (size_t j = 0; j < ARRAY_SIZE(measures); j++)
			add_fp(kinds, &precision_sets[i], widths, &measures[j]);
}

const struct signature *list_signatures(size_t *count)
{
	if (!nr_signatures) {
		for (size_t i = 0; i < ARRAY_SIZE(plain_signatures); i++)
			add(&plain_signatures[i]);
		for (int level = 0; level < NR_MISS_LEVELS; level++)
			for (size_t i = 0; i < ARRAY_SIZE(requesters); i++)
				add_cache(&requesters[i], level);
		for (size_t i = 0; i < ARRAY_SIZE(kind_sets); i++)
			for (size_t j = 0; j < ARRAY_SIZE(width_sets); j++)
				add_fp_family(&kind_sets[i], &width_sets[j]);
	}
	*count = nr_signatures;
	return signatures;
}

const struct signature *preset_signature(const char *preset)
{
	size_t count, length;
	const struct signature *list = list_signatures(&count);

	if (strncmp(preset, PRESET_PREFIX, strlen(PRESET_PREFIX)) != 0)
		return NULL;
	preset += strlen(PRESET_PREFIX);
	length = strlen(preset);
	for (size_t i = 0; i < count; i++)
		for (const char *name = list[i].presets; *name; name = strchr(name, ' ') + 1)
			if (!strncmp(name, preset, length) && name[length] == ' ')
				return &list[i];
	return NULL;
}

double expected_value(const struct signature *signature, const struct response *response, int point)
{
	const double *known = response->points[point].known;
	double sum = 0;

	for (int i = 0; i < signature->nr_terms; i++) {
		int quantity = signature->terms[i];
		double weight = signature->weights[quantity];

		if (signature->by_element && known[quantity] != 0 &&
		    fp_class(quantity).width == SVE)
			weight *= response->sve_bits / 128.0;
		sum += weight * known[quantity];
	}
	return sum;
}
