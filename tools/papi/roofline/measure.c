// SPDX-License-Identifier: BSD-3-Clause
/*
 * A roof is the best of many short trials. The trials run in rounds, each of which tries every
 * roof, so that a burst of other load cannot spoil all trials of one roof.
 */
#include <limits.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "allowance.h"
#include "document.h"
#include "measure.h"
#include "other_load.h"
#include "table.h"
#include "team.h"
#include "terminal.h"
#include "text.h"
#include "working_sets.h"

/* The first trial in a row warms the caches, and lets the core change its frequency. */
#define TRIALS_IN_A_ROW 3
/* The widest vectors do not always stream fastest. */
#define STREAMED_SETS 2
#define MAX_TRIALS         \
	(TRIALS_IN_A_ROW * \
	 (MAX_INSTRUCTION_SETS * NR_PRECISIONS + STREAMED_SETS * NR_LEVELS * NR_PATTERNS))
#define TRIALS_FOR_LONE_CORE 20
#define WANTED_ROUNDS 4
/* The rest of the available memory is left to the job's other processes. */
#define MEMORY_SHARE 0.5

/* A roof is in doubt unless its best trial had the CPUs, and another trial came close to it. */
#define LEAST_CPU_SHARE 0.95
#define LEAST_SECOND_BEST 0.9
/* All roofs are in doubt if other programs keep more CPUs busy than the larger of these. */
#define MOST_OTHER_CPUS 0.25
#define MOST_OTHER_SHARE 0.02

struct score {
	double best, second_best;
	double cpu_share; /* of the best trial */
};

struct measurement {
	const struct node *node;
	struct instruction_set sets[MAX_INSTRUCTION_SETS];
	int nr_sets;
	int lone_core;
	struct working_sets *working_sets; /* for each core */
	struct area *mappings; /* for each core */
	struct score peaks[MAX_INSTRUCTION_SETS][NR_PRECISIONS][NR_SCOPES];
	struct score bandwidths[NR_LEVELS][NR_ACCESSES][NR_SCOPES];
	int nr_roofs, nr_unsteady;
	bool has_slow_lone_core;
	json_t *doubts;
};

static void add_doubt(struct measurement *m, char *text)
{
	json_array_append_new(m->doubts, json_text(text));
	free(text);
}

/* Taking the fastest core finds a big core of a hybrid processor, and avoids a busy one. */
static int fastest_core(const struct measurement *m)
{
	struct worker *workers = allocate(m->node->nr_cores, sizeof(*workers));
	struct trial trials[TRIALS_FOR_LONE_CORE];
	int fastest = 0;

	for (int i = 0; i < TRIALS_FOR_LONE_CORE; i++)
		trials[i] = (struct trial){ .set = &m->sets[m->nr_sets - 1] };
	for (int i = 0; i < m->node->nr_cores; i++)
		workers[i].cpu = m->node->cores[i].cpus[0];
	run_team(workers, m->node->nr_cores, trials, TRIALS_FOR_LONE_CORE);
	for (int i = 0; i < m->node->nr_cores; i++) {
		if (workers[i].best_rate > workers[fastest].best_rate)
			fastest = i;
	}
	free(workers);
	return fastest;
}

/* Each mapping has unused ends, so that no huge page can hold the data of two cores. */
static char *memory_of(const struct measurement *m, int core)
{
	char *start = m->mappings[core].start;

	return start + HUGE_PAGE_BYTES - (uintptr_t)start % HUGE_PAGE_BYTES;
}

static double available_memory(const struct node *node)
{
	double bytes = fmin(read_allowance("").bytes, node->memory_bytes ?: INFINITY);
	struct rlimit limit;

	return getrlimit(RLIMIT_AS, &limit) ? bytes : fmin(bytes, limit.rlim_cur);
}

static void map_memory(struct measurement *m)
{
	double available = available_memory(m->node);
	double needed =
		plan_working_sets(m->working_sets, m->node, m->lone_core, MEMORY_SHARE * available);
	struct worker *workers = allocate(m->node->nr_cores, sizeof(*workers));

	if (needed)
		add_doubt(m, format_text("DRAM was left out, which needs %.0f MiB of free memory "
					 "where %.0f MiB were available",
					 ceil(needed / MEMORY_SHARE / (1 << 20)),
					 floor(available / (1 << 20))));
	for (int i = 0; i < m->node->nr_cores; i++) {
		size_t bytes = m->working_sets[i].total_bytes;
		struct area *mapping = &m->mappings[i];

		mapping->bytes = bytes + 2 * HUGE_PAGE_BYTES;
		mapping->start = mmap(NULL, mapping->bytes, PROT_READ | PROT_WRITE,
				      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		if (mapping->start == MAP_FAILED)
			err(EXIT_FAILURE, "cannot map %zu MiB to measure the bandwidth",
			    bytes >> 20);
		madvise(memory_of(m, i), bytes, MADV_HUGEPAGE);
		workers[i].cpu = m->node->cores[i].cpus[0];
		workers[i].untouched = (struct area){ memory_of(m, i), bytes };
	}
	run_team(workers, m->node->nr_cores, NULL, 0);
	free(workers);
}

/* Returns the bytes that all cores of @scope sweep at @level. */
static json_int_t swept_bytes(const struct measurement *m, enum scope scope, enum level level)
{
	json_int_t bytes = 0;

	for (int i = 0; i < m->node->nr_cores; i++)
		bytes += m->working_sets[i].bytes[scope][level];
	return bytes;
}

/* The threads of a core divide its working sets among them. Returns the number of workers. */
static int list_workers(const struct measurement *m, enum scope scope, bool uses_smt,
			struct worker *workers)
{
	struct worker *worker = workers;

	for (int i = 0; i < m->node->nr_cores; i++) {
		const struct working_sets *sets = &m->working_sets[i];
		int threads = uses_smt ? m->node->cores[i].nr_cpus : 1;

		if (scope == SCOPE_ONE_CORE && i != m->lone_core)
			continue;
		for (int thread = 0; thread < threads; thread++, worker++) {
			worker->cpu = m->node->cores[i].cpus[thread];
			for (int level = 0; level < NR_LEVELS; level++) {
				size_t bytes = sets->bytes[scope][level] / threads /
					       MAX_VECTOR_BYTES * MAX_VECTOR_BYTES;
				size_t offset = level == LEVEL_DRAM ? sets->dram_offset : 0;

				worker->data[level].start =
					memory_of(m, i) + offset + thread * bytes;
				worker->data[level].bytes = bytes;
			}
		}
	}
	return worker - workers;
}

static struct trial *append_trials(struct trial *end, struct trial trial)
{
	/* A sweep of DRAM is long, and has no cache to warm. */
	int count = trial.level == LEVEL_DRAM ? 1 : TRIALS_IN_A_ROW;

	while (count--)
		*end++ = trial;
	return end;
}

static struct trial *append_streams(const struct measurement *m, struct trial *end,
				    enum level level)
{
	struct trial trial = { .is_stream = true, .level = level };

	for (trial.pattern = 0; trial.pattern < NR_PATTERNS; trial.pattern++) {
		for (int i = m->nr_sets - 1, taken = 0; i >= 0 && taken < STREAMED_SETS; i--) {
			trial.set = &m->sets[i];
			if (!trial.set->stream[trial.pattern])
				continue;
			end = append_trials(end, trial);
			taken++;
		}
	}
	return end;
}

static int list_trials(const struct measurement *m, enum scope scope, struct trial *trials)
{
	struct trial *end = trials;

	for (int i = 0; i < m->nr_sets; i++) {
		for (int precision = 0; precision < NR_PRECISIONS; precision++)
			end = append_trials(
				end, (struct trial){ .set = &m->sets[i], .precision = precision });
	}
	for (int level = 0; level < NR_LEVELS; level++) {
		if (swept_bytes(m, scope, level))
			end = append_streams(m, end, level);
	}
	return end - trials;
}

static void score_trial(struct measurement *m, enum scope scope, const struct trial *trial)
{
	enum access access = trial->pattern == PATTERN_READ ? ACCESS_READ : ACCESS_READ_WRITE;
	struct score *score = trial->is_stream ?
				      &m->bandwidths[trial->level][access][scope] :
				      &m->peaks[trial->set - m->sets][trial->precision][scope];

	score->second_best = fmax(score->second_best, fmin(score->best, trial->rate));
	if (trial->rate > score->best) {
		score->best = trial->rate;
		score->cpu_share = trial->cpu_share;
	}
}

/* On a single core, one team measures both scopes. */
static enum scope measured_scope(const struct measurement *m, enum scope scope)
{
	return m->node->nr_cores == 1 ? SCOPE_ONE_CORE : scope;
}

/* Some cores peak with one thread, and others need all of theirs, so the rounds take turns. */
static void run_round(struct measurement *m, int round)
{
	struct worker *workers = allocate(m->node->nr_cores, MAX_CPUS_PER_CORE * sizeof(*workers));
	struct trial trials[MAX_TRIALS];

	for (enum scope scope = 0; scope <= measured_scope(m, SCOPE_ALL_CORES); scope++) {
		int nr_trials = list_trials(m, scope, trials);

		run_team(workers, list_workers(m, scope, round % 2, workers), trials, nr_trials);
		for (int i = 0; i < nr_trials; i++)
			score_trial(m, scope, &trials[i]);
	}
	free(workers);
}

static void run_rounds(struct measurement *m, double start, int seconds)
{
	double elapsed = seconds_now() - start;

	for (int round = 0;; round++) {
		double before = elapsed, limit = round + 1 < WANTED_ROUNDS ? 2 * seconds : seconds;

		show_progress(fmin(elapsed, seconds), seconds, "seconds of measuring the roofs");
		run_round(m, round);
		elapsed = seconds_now() - start;
		if (elapsed + (elapsed - before) > limit)
			break;
	}
	clear_progress();
}

/* Add the rates of one roof to @row, in units of 10^9, and note whether they are steady. */
static json_t *add_rates(struct measurement *m, json_t *row, const struct score scores[NR_SCOPES])
{
	for (enum scope scope = 0; scope < NR_SCOPES; scope++) {
		const struct score *score = &scores[measured_scope(m, scope)];

		json_object_set_new(row, scope_keys[scope],
				    json_number(round(score->best / 1e6) / 1e3 ?: NAN));
		if (!score->best || scope != measured_scope(m, scope))
			continue;
		m->nr_roofs++;
		m->nr_unsteady += score->cpu_share < LEAST_CPU_SHARE ||
				  score->second_best < LEAST_SECOND_BEST * score->best;
	}
	return row;
}

/* This shows a rival that no clock of this system sees, such as another virtual machine. */
static bool is_slower_alone(const struct measurement *m, const struct score scores[NR_SCOPES])
{
	return scores[SCOPE_ONE_CORE].best <
	       LEAST_SECOND_BEST * scores[SCOPE_ALL_CORES].best / m->node->nr_cores;
}

static json_t *describe_peaks(struct measurement *m)
{
	json_t *rows = json_array();

	for (int precision = 0; precision < NR_PRECISIONS; precision++) {
		for (int i = 0; i < m->nr_sets; i++) {
			json_t *row =
				json_pack("{ss ss si}", "precision", precision_words[precision],
					  "instructions", m->sets[i].name, "vector_bits",
					  8 * m->sets[i].vector_bytes);

			json_array_append_new(rows, add_rates(m, row, m->peaks[i][precision]));
			m->has_slow_lone_core |= is_slower_alone(m, m->peaks[i][precision]);
		}
	}
	return rows;
}

static json_t *describe_bandwidths(struct measurement *m)
{
	json_t *rows = json_array();

	for (int level = 0; level < NR_LEVELS; level++) {
		if (!m->bandwidths[level][ACCESS_READ][SCOPE_ONE_CORE].best)
			continue;
		for (int access = 0; access < NR_ACCESSES; access++) {
			json_t *row =
				json_pack("{ss ss sI sI}", "level", level_words[level], "access",
					  access_words[access], "one_core_bytes",
					  swept_bytes(m, SCOPE_ONE_CORE, level), "all_cores_bytes",
					  swept_bytes(m, SCOPE_ALL_CORES, level));

			json_array_append_new(rows,
					      add_rates(m, row, m->bandwidths[level][access]));
		}
	}
	return rows;
}

static json_t *describe_roofs(struct measurement *m, double other_cpus)
{
	char host[HOST_NAME_MAX + 1] = "", date[DATE_SIZE];
	json_t *peaks = describe_peaks(m), *bandwidths = describe_bandwidths(m);

	if (other_cpus >
	    fmax(MOST_OTHER_CPUS, MOST_OTHER_SHARE * integer_in(m->node->type, "cpus")))
		add_doubt(m, format_text("other programs kept %.1f CPUs busy", other_cpus));
	if (m->nr_unsteady)
		add_doubt(
			m,
			format_text("%d of the %d figures had no two undisturbed trials that agree",
				    m->nr_unsteady, m->nr_roofs));
	if (m->has_slow_lone_core)
		add_doubt(m, format_text("a core alone was slower than the mean of all"));
	gethostname(host, sizeof(host) - 1);
	return json_pack("{si sO so ss so so so}", "version", ROOFS_VERSION, "node", m->node->type,
			 "host", json_text(host), "date", format_date(date), "doubts", m->doubts,
			 "peaks", peaks, "bandwidths", bandwidths);
}

json_t *measure_roofs(const struct node *node, int seconds)
{
	struct measurement m = {
		.node = node,
		.working_sets = allocate(node->nr_cores, sizeof(*m.working_sets)),
		.mappings = allocate(node->nr_cores, sizeof(*m.mappings)),
		.doubts = json_array(),
	};
	double start = seconds_now(), others_before = others_cpu_seconds();
	json_t *roofs;

	m.nr_sets = native_instruction_sets(m.sets);
	for (int i = 0; i < m.nr_sets; i++) {
		if (!check_kernels(&m.sets[i]))
			errx(EXIT_FAILURE, "the %s kernels compute wrong results on this processor",
			     m.sets[i].name);
	}
	m.lone_core = fastest_core(&m);
	map_memory(&m);
	run_rounds(&m, start, seconds);
	roofs = describe_roofs(&m,
			       (others_cpu_seconds() - others_before) / (seconds_now() - start));
	for (int i = 0; i < node->nr_cores; i++)
		munmap(m.mappings[i].start, m.mappings[i].bytes);
	free(m.mappings);
	free(m.working_sets);
	return roofs;
}
