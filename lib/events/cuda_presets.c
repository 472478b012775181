// SPDX-License-Identifier: BSD-3-Clause
/* The presets of the cuda component; see cuda_presets.h. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "cuda_presets.h"

#define NR_DEVICES 16

/* clang-format off */
#define PRESETS_OF(device)									\
	{ "PAPI_CUDA_FP16_FMA" device, "GPU FP16 FMAs",						\
	  "16-bit FMA instructions of GPU threads; the counter includes BF16" },		\
	{ "PAPI_CUDA_BF16_FMA" device, "GPU BF16 FMAs",						\
	  "16-bit FMA instructions of GPU threads; the counter includes FP16" },		\
	{ "PAPI_CUDA_FP32_FMA" device, "GPU FP32 FMAs", "32-bit FMA instructions of GPU threads" }, \
	{ "PAPI_CUDA_FP64_FMA" device, "GPU FP64 FMAs", "64-bit FMA instructions of GPU threads" }, \
	{ "PAPI_CUDA_FP_FMA" device, "GPU FMAs",						\
	  "FMA instructions of GPU threads on 16, 32 or 64 bits" },				\
	{ "PAPI_CUDA_FP8_OPS" device, "GPU FP8 operations",					\
	  "Operations of the GPU's tensor cores on 8-bit floating-point numbers" }
#define ON(number) PRESETS_OF(":device=" #number)

static const struct preset presets[NR_DEVICES * NR_CUDA_PRESETS] = {
	PRESETS_OF(""), ON(1), ON(2), ON(3), ON(4), ON(5), ON(6), ON(7),
	ON(8), ON(9), ON(10), ON(11), ON(12), ON(13), ON(14), ON(15),
};
/* clang-format on */

#define FMA(instruction) "sm__sass_thread_inst_executed_op_" instruction "_pred_on"
#define MAX_TERMS 4

/*
 * A preset is the sum of the counters in the first of its rows that the GPU has. FFMA2, which works
 * on two numbers at once, came with Blackwell.
 */
static const struct sum {
	int code;
	const char *counters[MAX_TERMS + 1];
} sums[] = {
	{ PAPI_CUDA_FP16_FMA, { FMA("hfma") } },
	{ PAPI_CUDA_BF16_FMA, { FMA("hfma") } },
	{ PAPI_CUDA_FP32_FMA, { FMA("ffma"), FMA("ffma2") } },
	{ PAPI_CUDA_FP32_FMA, { FMA("ffma") } },
	{ PAPI_CUDA_FP64_FMA, { FMA("dfma") } },
	{ PAPI_CUDA_FP_FMA, { FMA("hfma"), FMA("ffma"), FMA("ffma2"), FMA("dfma") } },
	{ PAPI_CUDA_FP_FMA, { FMA("hfma"), FMA("ffma"), FMA("dfma") } },
	{ PAPI_CUDA_FP8_OPS, { "sm__ops_path_tensor_src_fp8" } },
};

static struct resolved {
	struct saved_line *saved;
	struct definition definition;
} * resolved[ARRAY_SIZE(presets)];

static unsigned int position_of(int code)
{
	return (unsigned int)code - (unsigned int)FIRST_CUDA_PRESET;
}

const struct preset *papi_cuda_preset_at(int code)
{
	return position_of(code) < ARRAY_SIZE(presets) ? &presets[position_of(code)] : NULL;
}

bool papi_cuda_preset_find(const char *name, int *code)
{
	if (strncasecmp(name, "PAPI_CUDA_", strlen("PAPI_CUDA_")) != 0)
		return false;
	for (int i = 0; i < ARRAY_SIZE(presets); i++) {
		size_t length = strlen(presets[i].name);

		if (strncasecmp(name, presets[i].name, length) != 0)
			continue;
		if (!name[length] || (i < NR_CUDA_PRESETS && !strcmp(name + length, ":device=0"))) {
			*code = FIRST_CUDA_PRESET + i;
			return true;
		}
	}
	return false;
}

static void resolved_free(struct resolved *each)
{
	if (each)
		free(each->saved);
	free(each);
}

/* A define_fn. @context is the preset's element of resolved[]. */
static int try_line(void *context, const struct event_line *line)
{
	struct resolved *candidate = calloc(1, sizeof(*candidate));
	struct definition *definition;
	int err;

	if (!candidate)
		return papi_fail_nomem();
	definition = &candidate->definition;
	candidate->saved = papi_save_line(line);
	err = candidate->saved ? papi_definition_build(definition, candidate->saved) : PAPI_ENOMEM;
	err = err ?: papi_natives_probe(definition->natives, definition->nr_natives, false);
	if (err)
		resolved_free(candidate);
	else
		*(struct resolved **)context = candidate;
	return err;
}

/* Write the sum as a line of an event file, whose parser knows how to make a formula of it. */
static int try_sum(const struct sum *sum, unsigned int position)
{
	char text[PAPI_HUGE_STR_LEN];
	int length = snprintf(text, sizeof(text), "CPU,*\nPRESET,%s,%s",
			      presets[position % NR_CUDA_PRESETS].name,
			      sum->counters[1] ? "DERIVED_ADD" : "NOT_DERIVED");

	for (const char *const *counter = sum->counters; *counter; counter++)
		length += snprintf(text + length, sizeof(text) - length, ",cuda:::%s.sum:device=%u",
				   *counter, position / NR_CUDA_PRESETS);
	return papi_read_builtin_table("the cuda presets", text, try_line, &resolved[position]);
}

int papi_cuda_preset_resolve(int code, const struct definition **definition)
{
	unsigned int position = position_of(code);
	int err = PAPI_OK;

	for (int i = 0; i < ARRAY_SIZE(sums) && !resolved[position] && !papi_is_transient(err);
	     i++) {
		if (position_of(sums[i].code) == position % NR_CUDA_PRESETS)
			err = try_sum(&sums[i], position);
	}
	*definition = resolved[position] ? &resolved[position]->definition : NULL;
	return *definition ? PAPI_OK : err ?: PAPI_ENOEVNT;
}

int papi_cuda_presets_component(void)
{
	return papi_component_index("cuda", strlen("cuda"));
}

void papi_cuda_presets_shutdown(void)
{
	for (int i = 0; i < ARRAY_SIZE(resolved); i++) {
		if (resolved[i]) {
			resolved_free(resolved[i]);
			resolved[i] = NULL;
		}
	}
}
