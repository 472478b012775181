// SPDX-License-Identifier: BSD-3-Clause
/*
 * The vector benchmark: a loop for each kind of floating-point instruction, in each precision and
 * each vector width that the processor has.
 */
#include "benchmark.h"
#include "tool.h"

#define LONGEST_VECTOR 256 /* bytes */

static const int lengths[] = { 12, 48 };

void build_fp_loop(const struct config *config, struct loop *loop, enum fp_kind kind,
		   enum precision precision, enum width width, int length)
{
	static const enum fp_op ops[] = { FP_OP_ADD, FP_OP_MULTIPLY, FP_OP_DIVIDE, FP_OP_SQRT,
					  FP_OP_FMA };
	/*
	 * The source operands are the last two registers, which always hold 1. So no result becomes
	 * subnormal or infinite.
	 */
	struct fp_instruction instruction = { .op = FP_OP_LOAD,
					      .precision = precision,
					      .from = NR_FP_REGISTERS - 2,
					      .factor = NR_FP_REGISTERS - 1 };
	void *ones = allocate_data(loop, LONGEST_VECTOR);

	for (size_t i = 0; precision == SINGLE && i < LONGEST_VECTOR / sizeof(float); i++)
		((float *)ones)[i] = 1;
	for (size_t i = 0; precision == DOUBLE && i < LONGEST_VECTOR / sizeof(double); i++)
		((double *)ones)[i] = 1;

	loop->point.size = length;
	snprintf(loop->point.series, SERIES_SIZE, "%s %s %s", width_names[width],
		 precision_names[precision], fp_kind_names[kind]);
	begin_code(loop, config->processor.encoder, width, SMALL_CODE_SIZE);
	for (instruction.to = 0; instruction.to < NR_FP_REGISTERS; instruction.to++)
		emit_fp(loop, instruction);
	begin_loop(loop);
	instruction.op = ops[kind];
	for (int i = 0; i < length; i++) {
		instruction.to = i % (NR_FP_REGISTERS - 2);
		emit_fp(loop, instruction);
	}
	end_loop(loop);
	finish_code(loop, 1);
}

static int nr_kinds(const struct config *config)
{
	return config->processor.has_fma ? NR_FP_KINDS : FP_FMA;
}

static int loops_per_width(const struct config *config)
{
	return NR_PRECISIONS * nr_kinds(config) * ARRAY_SIZE(lengths);
}

static void build(const struct config *config, int index, struct loop *loop)
{
	int series = index / ARRAY_SIZE(lengths), kinds = nr_kinds(config);
	enum width width = SCALAR;

	for (int skip = index / loops_per_width(config); skip;)
		skip -= config->processor.has_width[++width];
	build_fp_loop(config, loop, series % kinds, series / kinds % NR_PRECISIONS, width,
		      lengths[index % ARRAY_SIZE(lengths)]);
}

static int nr_loops(const struct config *config)
{
	int widths = 0;

	for (int width = 0; width < NR_WIDTHS; width++)
		widths += config->processor.has_width[width];
	return widths * loops_per_width(config);
}

const struct benchmark vector_benchmark = {
	.name = "vec",
	.suffix = ".vec",
	.title = "Vector instructions",
	.unit = "iteration",
	.size_name = "length",
	.nr_loops = nr_loops,
	.build = build,
};
