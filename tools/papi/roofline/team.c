// SPDX-License-Identifier: BSD-3-Clause
/*
 * A trial lasts for a fixed time and not for a fixed amount of work, so that slow and fast cores
 * are all busy until its end. Its rate is the team's work over the time from the common start to
 * the last thread's end. A thread that is delayed can therefore only lower the rate.
 */
#include <errno.h>
#include <linux/mempolicy.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/syscall.h>

#include "team.h"
#include "tool.h"

/* Short enough to fit between the time slices of another program. */
#define TRIAL_SECONDS 0.002
/* The work between two looks at the clock: some tens of microseconds, or more in DRAM. */
#define CHUNK_ITERATIONS 8192
#define CHUNK_BYTES(level) ((size_t)8 << 20 >> (level))
#define STACK_BYTES (512 * 1024)

/* What the threads share during one trial. */
struct gate {
	atomic_int arrived;
	atomic_bool is_open;
	double start; /* written before @is_open is set */
	/*
	 * The threads that have swept all their data once. The trial goes on until all have, since
	 * a part of the data may be one that a cache has kept.
	 */
	atomic_int swept;
};

struct outcome {
	double work, end, cpu_seconds;
};

struct thread {
	pthread_t id;
	struct worker *worker;
	int nr_workers, nr_trials;
	const struct trial *trials;
	struct gate *gates; /* one for each trial */
	struct outcome *outcomes; /* one for each trial */
	size_t position; /* in the data of the current trial */
};

static double seconds_on(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec + 1e-9 * time.tv_nsec;
}

double seconds_now(void)
{
	return seconds_on(CLOCK_MONOTONIC);
}

/* The threads spin, because waking hundreds of them would take as long as the trial. */
static void pass_gate(struct gate *gate, int nr_workers)
{
	if (++gate->arrived == nr_workers) {
		gate->start = seconds_now();
		gate->is_open = true;
	}
	while (!gate->is_open)
		;
}

/* Sweep small data several times, or the next part of large data. Returns the bytes moved. */
static double stream_chunk(struct thread *thread, const struct trial *trial, union vector *sum)
{
	const struct area *data = &thread->worker->data[trial->level];
	size_t step = 2 * stream_step(trial->set), chunk = CHUNK_BYTES(trial->level) / step * step;
	size_t usable = data->bytes / step * step, left = usable - thread->position;
	size_t bytes = left < chunk ? left : chunk;
	long passes;

	if (!usable)
		return 0;
	passes = bytes == usable ? chunk / bytes : 1;
	trial->set->stream[trial->pattern](data->start + thread->position, bytes / 2, passes, sum);
	thread->position = (thread->position + bytes) % usable;
	return (double)passes * stream_traffic(trial->pattern, bytes / 2);
}

static struct outcome run_trial(struct thread *thread, const struct trial *trial, struct gate *gate)
{
	double chunk_flops = CHUNK_ITERATIONS * flops_per_iteration(trial->set, trial->precision);
	union vector results[MAX_ACCUMULATORS];
	struct outcome outcome = { 0 };
	struct operands operands;
	bool has_swept = false;

	fill_operands(&operands, trial->precision);
	thread->position = 0;
	pass_gate(gate, thread->nr_workers);
	outcome.cpu_seconds = -seconds_on(CLOCK_THREAD_CPUTIME_ID);
	do {
		if (trial->is_stream) {
			outcome.work += stream_chunk(thread, trial, results);
		} else {
			trial->set->compute[trial->precision](&operands, results, CHUNK_ITERATIONS);
			outcome.work += chunk_flops;
		}
		if (!has_swept && !thread->position) {
			has_swept = true;
			gate->swept++;
		}
		outcome.end = seconds_now();
	} while (outcome.end < gate->start + TRIAL_SECONDS || gate->swept < thread->nr_workers);
	outcome.cpu_seconds += seconds_on(CLOCK_THREAD_CPUTIME_ID);
	return outcome;
}

static void *run_thread(void *argument)
{
	struct thread *thread = argument;
	const struct area *untouched = &thread->worker->untouched;

	if (untouched->bytes) {
		/* Undo a policy such as numactl's. Where this call is refused, none can be set. */
		syscall(SYS_set_mempolicy, MPOL_DEFAULT, NULL, 0);
		/* Some processors move lines of zeros faster than others. */
		memset(untouched->start, 0x5a, untouched->bytes);
	}
	for (int i = 0; i < thread->nr_trials; i++)
		thread->outcomes[i] = run_trial(thread, &thread->trials[i], &thread->gates[i]);
	return NULL;
}

static void start_thread(struct thread *thread)
{
	int cpu = thread->worker->cpu;
	size_t size = CPU_ALLOC_SIZE(cpu + 1);
	cpu_set_t *only = allocate(1, size);
	pthread_attr_t attributes;

	CPU_SET_S(cpu, size, only);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	errno = pthread_attr_setaffinity_np(&attributes, size, only) ?:
			pthread_create(&thread->id, &attributes, run_thread, thread);
	if (errno)
		err(EXIT_FAILURE, "cannot start a thread on CPU %d", cpu);
	pthread_attr_destroy(&attributes);
	free(only);
}

static void sum_up(struct trial *trial, int index, const struct thread *threads, int nr_threads)
{
	double work = 0, longest = 0, seconds = 0, cpu_seconds = 0;

	for (int i = 0; i < nr_threads; i++) {
		const struct outcome *outcome = &threads[i].outcomes[index];
		double taken = outcome->end - threads[i].gates[index].start;
		struct worker *worker = threads[i].worker;

		worker->best_rate = fmax(worker->best_rate, outcome->work / taken);
		work += outcome->work;
		longest = fmax(longest, taken);
		seconds += taken;
		cpu_seconds += outcome->cpu_seconds;
	}
	trial->rate = work / longest;
	trial->cpu_share = cpu_seconds / seconds;
}

void run_team(struct worker *workers, int nr_workers, struct trial *trials, int nr_trials)
{
	struct thread *threads = allocate(nr_workers, sizeof(*threads));
	struct gate *gates = allocate(nr_trials, sizeof(*gates));

	for (int i = 0; i < nr_workers; i++) {
		threads[i] = (struct thread){
			.worker = &workers[i],
			.nr_workers = nr_workers,
			.nr_trials = nr_trials,
			.trials = trials,
			.gates = gates,
			.outcomes = allocate(nr_trials, sizeof(struct outcome)),
		};
		start_thread(&threads[i]);
	}
	for (int i = 0; i < nr_workers; i++)
		pthread_join(threads[i].id, NULL);
	for (int i = 0; i < nr_trials; i++)
		sum_up(&trials[i], i, threads, nr_workers);
	for (int i = 0; i < nr_workers; i++)
		free(threads[i].outcomes);
	free(gates);
	free(threads);
}
