// SPDX-License-Identifier: BSD-3-Clause
/*
 * Shows the loops to judges that know nothing of our tallies.
 *
 *   driver dump ARCH DIR     each loop's code, with every width, and what we claim of it
 *   driver simulate CONF DIR under callgrind: its counts, as cat_collect would write them
 *   driver compute           run every loop, and check the results of the dense ones
 */
#include <math.h>
#include <valgrind/callgrind.h>

#include "../../../tools/cat/output.h"
#include "../../../tools/cat/response.h"
#include "tool.h"

/* In callgrind's order. */
static const char *const simulated[] = { "Ir",	 "Dr",	 "Dw", "I1mr", "D1mr", "D1mw", "ILmr",
					 "DLmr", "DLmw", "Bc", "Bcm",  "Bi",   "Bim" };

static void dump_loop(const struct loop *loop, const char *directory, int number)
{
	char *path = format_text("%s/%03d.code", directory, number);
	FILE *file = fopen(path, "w");

	if (!file || !fwrite(loop->code + loop->start, loop->position - loop->start, 1, file) ||
	    fclose(file))
		err(EXIT_FAILURE, "%s", path);
	for (int quantity = FP_INSTRUCTIONS; quantity < NR_QUANTITIES; quantity++)
		if (loop->point.known[quantity] != 0)
			printf("%03d %s %g\n", number, quantity_name(quantity),
			       loop->point.known[quantity]);
	free(path);
}

static void dump(const char *arch, const char *directory)
{
	const struct benchmark *const dumped[] = { &flops_benchmark, &vector_benchmark,
						   &instruction_benchmark };
	bool arm = !strcmp(arch, arm64_encoder.name);
	struct config config = { .processor = {
					 .encoder = arm ? &arm64_encoder : &x86_64_encoder,
					 .has_width = { true, true, !arm, !arm, arm },
					 .has_fma = true,
				 } };
	struct loop loop = { 0 };
	int number = 0;

	for (size_t i = 0; i < ARRAY_SIZE(dumped); i++) {
		for (int index = 0; index < dumped[i]->nr_loops(&config); index++) {
			dumped[i]->build(&config, index, &loop);
			dump_loop(&loop, directory, number++);
			release_loop(&loop);
		}
	}
}

/* Callgrind must have been told to write DIR/dump. */
static __attribute__((noinline)) void simulate_run(struct loop *loop, long iterations,
						   const char *directory, double *counts)
{
	static int dumps;
	char line[4096], *path = format_text("%s/dump.%d", directory, ++dumps), *next = NULL;
	FILE *file;

	run_loop(loop, loop->warm_up);
	CALLGRIND_ZERO_STATS;
	run_loop(loop, iterations);
	CALLGRIND_DUMP_STATS;

	file = fopen(path, "r");
	while (file && !next && fgets(line, sizeof(line), file))
		next = strncmp(line, "totals:", 7) ? NULL : line + 7;
	if (!next)
		errx(EXIT_FAILURE, "%s has no totals", path);
	for (size_t i = 0; i < ARRAY_SIZE(simulated); i++)
		counts[i] = strtod(next, &next);
	fclose(file);
	unlink(path);
	free(path);
}

static void simulate_benchmark(const struct benchmark *benchmark, const struct config *config,
			       const char *directory)
{
	struct response responses[ARRAY_SIZE(simulated)];
	double few[ARRAY_SIZE(simulated)], many[ARRAY_SIZE(simulated)];
	struct loop loop = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(simulated); i++)
		init_response(&responses[i], simulated[i], benchmark, config);
	for (int index = 0; index < benchmark->nr_loops(config); index++) {
		benchmark->build(config, index, &loop);
		simulate_run(&loop, 1, directory, few);
		simulate_run(&loop, 1 + loop.iterations, directory, many);
		for (size_t i = 0; i < ARRAY_SIZE(simulated); i++) {
			responses[i].points[index] = loop.point;
			responses[i].values[index] =
				(many[i] - few[i]) / loop.iterations / loop.units;
		}
		release_loop(&loop);
	}
	for (size_t i = 0; i < ARRAY_SIZE(simulated); i++) {
		write_response(&responses[i], directory);
		free_response(&responses[i]);
	}
}

static void simulate(const char *config_file, const char *directory)
{
	struct config config;

	init_library();
	load_config(&config, config_file);
	for (int i = 0; i < NR_BENCHMARKS; i++)
		simulate_benchmark(benchmarks[i], &config, directory);
}

/* Of the first matrix, or of the second. */
static double element(const struct loop *loop, int matrix, int row, int column)
{
	int index = (matrix * loop->point.size + row) * loop->point.size + column;

	if (strstr(loop->point.series, "single"))
		return ((float *)loop->data)[index];
	return ((double *)loop->data)[index];
}

/* Of the product of a matrix and its transpose. */
static double gram(const struct loop *loop, int matrix, int row, int column)
{
	double sum = 0;

	for (int k = 0; k < loop->point.size; k++)
		sum += element(loop, matrix, row, k) * element(loop, matrix, column, k);
	return sum;
}

static double dense_error(const struct loop *loop, int row, int column)
{
	if (strstr(loop->point.series, "Cholesky"))
		return gram(loop, 1, row, column) - element(loop, 0, row, column);
	if (strstr(loop->point.series, "product"))
		return gram(loop, 0, row, column) - element(loop, 1, row, column);
	return element(loop, 0, 0, column) / sqrt(gram(loop, 0, 0, 0)) -
	       element(loop, 1, 0, column);
}

static void check_dense(const struct loop *loop)
{
	double tolerance = strstr(loop->point.series, "single") ? 1e-4 : 1e-12;

	for (int row = 0; row < loop->point.size; row++)
		for (int column = 0; column < loop->point.size; column++)
			if (!(fabs(dense_error(loop, row, column)) <= tolerance))
				errx(EXIT_FAILURE, "%s of order %lld is wrong", loop->point.series,
				     loop->point.size);
}

static void compute(void)
{
	struct loop loop = { 0 };
	struct config config;

	default_config(&config);
	config.levels[0].size[DATA_SIDE] = config.levels[0].size[CODE_SIDE] = 8192;
	for (int i = 0; i < NR_BENCHMARKS; i++) {
		for (int index = 0; index < benchmarks[i]->nr_loops(&config); index++) {
			benchmarks[i]->build(&config, index, &loop);
			run_loop(&loop, 3);
			if (benchmarks[i] == &flops_benchmark)
				check_dense(&loop);
			puts(loop.point.series);
			release_loop(&loop);
		}
	}
	printf("SVE has %d bits\n", config.processor.sve_bits);
}

int main(int argc, char **argv)
{
	if (argc == 4)
		prepare_directory(argv[3]);
	if (argc == 4 && !strcmp(argv[1], "dump"))
		dump(argv[2], argv[3]);
	else if (argc == 4 && !strcmp(argv[1], "simulate"))
		simulate(argv[2], argv[3]);
	else if (argc == 2 && !strcmp(argv[1], "compute"))
		compute();
	else
		errx(EXIT_USAGE, "usage: driver dump ARCH DIR | simulate CONF DIR | compute");
	return 0;
}
