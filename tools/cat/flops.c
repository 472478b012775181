// SPDX-License-Identifier: BSD-3-Clause
/*
 * The benchmark of dense linear algebra, in scalar arithmetic and fully unrolled. The data is two
 * square matrices. Each algorithm takes its input from the first and writes its output to the
 * second, so every iteration computes with the same numbers.
 */
#include "benchmark.h"
#include "sweep.h"
#include "tool.h"

static const int orders[] = { 2, 4, 6, 8 };

/* The floating-point registers. */
enum {
	SUM,
	TERM,
	FACTOR
};

struct dense {
	struct loop *loop;
	enum precision precision;
	int order;
};

/* input() and output() return the index of a matrix element in the loop's data. */
static int input(const struct dense *dense, int row, int column)
{
	return row * dense->order + column;
}

static int output(const struct dense *dense, int row, int column)
{
	return input(dense, dense->order + row, column);
}

static void compute(const struct dense *dense, enum fp_op op, int to, int from)
{
	emit_fp(dense->loop, (struct fp_instruction){ .op = op,
						      .precision = dense->precision,
						      .to = to,
						      .from = from,
						      .factor = FACTOR });
}

static void move(const struct dense *dense, enum fp_op op, int fp_register, int element)
{
	size_t size = dense->precision == DOUBLE ? sizeof(double) : sizeof(float);

	emit_fp(dense->loop, (struct fp_instruction){ .op = op,
						      .precision = dense->precision,
						      .to = fp_register,
						      .offset = element * size });
}

/*
 * Emit code that multiplies the elements @left and @right, and combines the product with SUM by
 * @op. For FP_OP_LOAD, the product replaces SUM, which starts a new sum.
 */
static void accumulate(const struct dense *dense, enum fp_op op, int left, int right)
{
	int product = op == FP_OP_LOAD ? SUM : TERM;

	move(dense, FP_OP_LOAD, product, left);
	move(dense, FP_OP_LOAD, FACTOR, right);
	if (op != FP_OP_FMA)
		compute(dense, FP_OP_MULTIPLY, product, FACTOR);
	if (op != FP_OP_LOAD)
		compute(dense, op, SUM, TERM);
}

/* Scale the first row of the input to length 1. */
static void normalise(const struct dense *dense)
{
	for (int i = 0; i < dense->order; i++)
		accumulate(dense, i ? FP_OP_ADD : FP_OP_LOAD, i, i);
	compute(dense, FP_OP_SQRT, SUM, SUM);
	for (int i = 0; i < dense->order; i++) {
		move(dense, FP_OP_LOAD, TERM, i);
		compute(dense, FP_OP_DIVIDE, TERM, SUM);
		move(dense, FP_OP_STORE, TERM, output(dense, 0, i));
	}
}

static void cholesky(const struct dense *dense)
{
	for (int i = 0; i < dense->order; i++) {
		for (int j = 0; j <= i; j++) {
			move(dense, FP_OP_LOAD, SUM, input(dense, i, j));
			for (int k = 0; k < j; k++)
				accumulate(dense, FP_OP_SUBTRACT, output(dense, i, k),
					   output(dense, j, k));
			if (i == j) {
				compute(dense, FP_OP_SQRT, SUM, SUM);
			} else {
				move(dense, FP_OP_LOAD, TERM, output(dense, j, j));
				compute(dense, FP_OP_DIVIDE, SUM, TERM);
			}
			move(dense, FP_OP_STORE, SUM, output(dense, i, j));
		}
	}
}

static void square(const struct dense *dense, enum fp_op op)
{
	for (int i = 0; i < dense->order; i++) {
		for (int j = 0; j < dense->order; j++) {
			for (int k = 0; k < dense->order; k++)
				accumulate(dense, k ? op : FP_OP_LOAD, input(dense, i, k),
					   input(dense, k, j));
			move(dense, FP_OP_STORE, SUM, output(dense, i, j));
		}
	}
}

static void product(const struct dense *dense)
{
	square(dense, FP_OP_ADD);
}

static void fused_product(const struct dense *dense)
{
	square(dense, FP_OP_FMA);
}

static const struct algorithm {
	const char *name;
	void (*generate)(const struct dense *dense);
} algorithms[] = {
	{ "normalisation", normalise },
	{ "Cholesky", cholesky },
	{ "product", product },
	{ "product by FMA", fused_product }, /* must be last: skipped without FMA */
};

/* Make the input symmetric and diagonally dominant, so that it has a Cholesky factorisation. */
static void fill_input(const struct dense *dense)
{
	int order = dense->order;
	void *data = allocate_data(dense->loop, 2 * sizeof(double) * order * order);

	for (int i = 0; i < order; i++) {
		for (int j = 0; j < order; j++) {
			double value = (i == j ? order : 0) + 1.0 / (1 + i + j);

			if (dense->precision == DOUBLE)
				((double *)data)[input(dense, i, j)] = value;
			else
				((float *)data)[input(dense, i, j)] = (float)value;
		}
	}
}

static void build(const struct config *config, int index, struct loop *loop)
{
	int series = index / ARRAY_SIZE(orders);
	const struct algorithm *algorithm = &algorithms[series / NR_PRECISIONS];
	struct dense dense = { loop, series % NR_PRECISIONS, orders[index % ARRAY_SIZE(orders)] };

	loop->point.size = dense.order;
	snprintf(loop->point.series, SERIES_SIZE, "%s %s", precision_names[dense.precision],
		 algorithm->name);
	fill_input(&dense);
	begin_code(loop, config->processor.encoder, SCALAR, SMALL_CODE_SIZE);
	begin_loop(loop);
	algorithm->generate(&dense);
	end_loop(loop);
	finish_code(loop, 1);
	/* The longest of these loops has 13 KiB of code, which may not fit well into L1. */
	predict_misses(config, CODE_SIDE, loop->position, false, &loop->point.known[CODE_MISSES]);
}

static int nr_loops(const struct config *config)
{
	return (ARRAY_SIZE(algorithms) - !config->processor.has_fma) * NR_PRECISIONS *
	       ARRAY_SIZE(orders);
}

const struct benchmark flops_benchmark = {
	.name = "flops",
	.suffix = ".flops",
	.title = "Dense arithmetic",
	.unit = "run",
	.size_name = "order",
	.nr_loops = nr_loops,
	.build = build,
};
