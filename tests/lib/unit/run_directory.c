// SPDX-License-Identifier: BSD-3-Clause
/*
 * Ranks that join a run directory at the same time. They take no lock, so the outcome must be right
 * in whatever order their system calls run, and the wrong orders are too rare to meet by chance.
 * Here each rank is a thread, only one of which runs at a time. Before each call that looks at or
 * changes the file system, a seeded generator picks the rank that goes on.
 *
 * Usage: run_directory [SCHEDULES]     the number of seeds for each case
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "scratch_dir.h"

static void take_turns(void);
static bool lacks_hard_links, lacks_symbolic_links;

#define faccessat(...) (take_turns(), faccessat(__VA_ARGS__))
#define fstatat(...) (take_turns(), fstatat(__VA_ARGS__))
#define linkat(...) (take_turns(), lacks_hard_links ? (errno = EPERM, -1) : linkat(__VA_ARGS__))
#define mkdirat(...) (take_turns(), mkdirat(__VA_ARGS__))
#define openat(...) (take_turns(), openat(__VA_ARGS__))
#define readlinkat(...) (take_turns(), readlinkat(__VA_ARGS__))
#define renameat(...) (take_turns(), renameat(__VA_ARGS__))
#define scandirat(...) (take_turns(), scandirat(__VA_ARGS__))
#define symlinkat(...) \
	(take_turns(), lacks_symbolic_links ? (errno = EPERM, -1) : symlinkat(__VA_ARGS__))
#define unlinkat(...) (take_turns(), unlinkat(__VA_ARGS__))
#define usleep(time) take_turns()
#define write(...) (take_turns(), write(__VA_ARGS__))

#include "base/archive.c"
#include "base/note.c"
#include "base/run_directory.c"

#define NAME "out"
#define NR_THREADS 4
#define MAX_PROGRAMS 2
#define EARLIER_TEXT "an earlier result"
#define EARLIER_TIME 86400

/* What is at the run directory's name before the ranks start. */
enum start {
	NOTHING,
	EMPTY_DIRECTORY,
	EARLIER_FILE,
	EARLIER_RUN,
	NR_STARTS,
};

struct scenario {
	int nr_launches; /* that start together, and share the threads equally */
	int nr_programs; /* that each rank runs in turn */
	bool id_repeats;
};

struct rank {
	pthread_t thread;
	sem_t turn;
	bool has_ended;
	struct launch launch;
	int nr_programs, error;
	ino_t directories[MAX_PROGRAMS];
	char runs[MAX_PROGRAMS][RUN_ID_SIZE];
};

static struct rank ranks[NR_THREADS];
static __thread struct rank *self;
static unsigned int nr_schedules = 150, random_state, mean_steps_in_turn;
static time_t file_clock;
static char description[80];

/* Give the turn to a rank that has not ended, which may be the caller. */
static void pass_turn(void)
{
	int first = rand_r(&random_state) % NR_THREADS;

	for (int i = 0; i < NR_THREADS; i++) {
		struct rank *next = &ranks[(first + i) % NR_THREADS];

		if (!next->has_ended) {
			sem_post(&next->turn);
			return;
		}
	}
}

static void take_turns(void)
{
	if (!self || rand_r(&random_state) % mean_steps_in_turn)
		return;
	pass_turn();
	sem_wait(&self->turn);
}

static int write_run_id(const struct run_file *file, void *unused)
{
	take_turns();
	return dprintf(file->fd, "%s\n", file->run) < 0 ? -1 : 0;
}

/* Replace the journal by a report, as a program does at its end, a second after the last one. */
static void finish(struct run_file *journal)
{
	struct timespec times[2] = { { .tv_nsec = UTIME_OMIT }, { .tv_sec = ++file_clock } };
	struct run_file report = *journal;

	papi_run_file_name(&report, JSON_SUFFIX);
	renameat(journal->directory, journal->name, report.directory, report.name);
	futimens(journal->directory, times);
	close(journal->fd);
	close(journal->directory);
}

static void *run_rank(void *rank)
{
	self = rank;
	sem_wait(&self->turn);
	for (int i = 0; i < self->nr_programs; i++) {
		struct run_file file;
		struct stat directory;

		if (papi_run_file_create(&file, &self->launch, NAME, JOURNAL_SUFFIX, write_run_id,
					 NULL)) {
			self->error = errno;
			break;
		}
		fstat(file.directory, &directory);
		self->directories[i] = directory.st_ino;
		strcpy(self->runs[i], file.run);
		finish(&file);
	}
	self->has_ended = true;
	pass_turn();
	return NULL;
}

static void run_ranks(const struct scenario *scenario)
{
	int size = NR_THREADS / scenario->nr_launches;

	file_clock = time(NULL);
	for (int i = 0; i < NR_THREADS; i++) {
		ranks[i] = (struct rank){ .nr_programs = scenario->nr_programs };
		ranks[i].launch = (struct launch){ .rank = i % size,
						   .size = size,
						   .id_repeats = scenario->id_repeats,
						   .start.tv_sec = file_clock };
		sprintf(ranks[i].launch.id, "%016x", 0xabc0 + i / size);
		sem_init(&ranks[i].turn, 0, 0);
		assert_int_equal(pthread_create(&ranks[i].thread, NULL, run_rank, &ranks[i]), 0);
	}
	pass_turn();
	for (int i = 0; i < NR_THREADS; i++)
		pthread_join(ranks[i].thread, NULL);
}

static void make_old_entry(const char *path, enum start start)
{
	const struct timespec times[2] = { { .tv_sec = EARLIER_TIME }, { .tv_sec = EARLIER_TIME } };

	if (start == EMPTY_DIRECTORY)
		assert_int_equal(mkdir(path, 0777), 0);
	else
		write_file(EARLIER_TEXT, start == EARLIER_RUN ? "%s/rank_000000.json" : "%s", path);
	assert_int_equal(utimensat(AT_FDCWD, path, times, 0), 0);
}

/* Returns the number of earlier results. Two from the same second compete for an archive's name. */
static int prepare(enum start start, bool has_archive)
{
	if (start != NOTHING)
		make_old_entry(NAME, start);
	if (start == NOTHING || start == EMPTY_DIRECTORY)
		return 0;
	if (has_archive)
		make_old_entry(NAME "-19700102-000000", start);
	return 1 + has_archive;
}

#define expect(condition, format, ...)                                       \
	do {                                                                 \
		if (!(condition))                                            \
			fail_msg("%s: " format, description, ##__VA_ARGS__); \
	} while (0)

/* Two files must be in the same directory if, and only if, they are of the same run. */
static void check_ranks(const struct scenario *scenario)
{
	int nr_programs = scenario->nr_programs, nr_files = NR_THREADS * nr_programs;

	for (int i = 0; i < NR_THREADS; i++)
		expect(!ranks[i].error, "thread %d failed: %s", i, strerror(ranks[i].error));
	for (int i = 0; i < nr_files * nr_files; i++) {
		const struct rank *a = &ranks[i / nr_files / nr_programs];
		const struct rank *b = &ranks[i % nr_files / nr_programs];
		int of_a = i / nr_files % nr_programs, of_b = i % nr_programs;
		bool is_one_run = !strcmp(a->launch.id, b->launch.id) && of_a == of_b;

		expect(is_one_run == (a->directories[of_a] == b->directories[of_b]), "%s",
		       is_one_run ? "a run is split" : "two runs are mixed");
		expect(is_one_run == !strcmp(a->runs[of_a], b->runs[of_b]),
		       "programs %d and %d have the IDs %s and %s", of_a, of_b, a->runs[of_a],
		       b->runs[of_b]);
	}
}

static void check_files(const struct scenario *scenario, int nr_earlier)
{
	int nr_kept = 0, nr_new = 0;
	struct stat latest;
	glob_t files;

	expect(glob("{.,*}/.papi-*", GLOB_BRACE, NULL, &files) == GLOB_NOMATCH,
	       "a hidden entry is left");
	glob("{" NAME "*,*/*}", GLOB_BRACE, NULL, &files);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		char head[40];

		if (papi_read_head(AT_FDCWD, files.gl_pathv[i], head, sizeof(head)))
			++*(strcmp(head, EARLIER_TEXT) ? &nr_new : &nr_kept);
	}
	globfree(&files);
	expect(nr_kept == nr_earlier, "%d of %d earlier results are there", nr_kept, nr_earlier);
	expect(nr_new == NR_THREADS * scenario->nr_programs, "%d new files are there", nr_new);
	expect(!stat(NAME, &latest), "no run has the name");
	expect(scenario->nr_launches > 1 ||
		       latest.st_ino == ranks[0].directories[scenario->nr_programs - 1],
	       "the latest run does not have the name");
}

static void try_schedules(const struct scenario *scenario)
{
	for (unsigned int seed = 0; seed < nr_schedules * NR_STARTS; seed++) {
		enum start start = seed % NR_STARTS;
		struct stat before = { 0 };
		int nr_earlier;

		sprintf(description, "seed %u, start %d", seed, start);
		random_state = seed;
		mean_steps_in_turn = 1 << rand_r(&random_state) % 4;
		lacks_hard_links = rand_r(&random_state) % 2;
		lacks_symbolic_links = rand_r(&random_state) % 2;
		assert_int_equal(mkdir("round", 0777) ?: chdir("round"), 0);
		nr_earlier = prepare(start, rand_r(&random_state) % 2);
		stat(NAME, &before);
		run_ranks(scenario);
		check_ranks(scenario);
		expect(start != EMPTY_DIRECTORY || scenario->nr_launches > 1 ||
			       ranks[0].directories[0] == before.st_ino,
		       "the user's directory is not used");
		check_files(scenario, nr_earlier);
		assert_int_equal(chdir("..") ?: nftw("round", remove_entry, 8, FTW_DEPTH), 0);
	}
}

static void the_ranks_of_a_launch_make_one_run(void **state)
{
	try_schedules(&(struct scenario){ .nr_launches = 1, .nr_programs = 1 });
}

static void so_do_those_of_a_launch_without_a_unique_name(void **state)
{
	try_schedules(&(struct scenario){ .nr_launches = 1, .nr_programs = 1, .id_repeats = true });
}

static void each_program_of_a_launch_is_a_run(void **state)
{
	try_schedules(&(struct scenario){ .nr_launches = 1, .nr_programs = 2 });
}

static void launches_that_start_together_stay_apart(void **state)
{
	try_schedules(&(struct scenario){ .nr_launches = 2, .nr_programs = 1 });
}

static void so_do_their_programs(void **state)
{
	try_schedules(&(struct scenario){ .nr_launches = 2, .nr_programs = 2 });
}

static void so_do_serial_programs(void **state)
{
	try_schedules(&(struct scenario){ .nr_launches = NR_THREADS, .nr_programs = 1 });
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		scratch_dir_test(the_ranks_of_a_launch_make_one_run),
		scratch_dir_test(so_do_those_of_a_launch_without_a_unique_name),
		scratch_dir_test(each_program_of_a_launch_is_a_run),
		scratch_dir_test(launches_that_start_together_stay_apart),
		scratch_dir_test(so_do_their_programs),
		scratch_dir_test(so_do_serial_programs),
	};

	if (argc > 1)
		nr_schedules = strtoul(argv[1], NULL, 10);
	setenv("TZ", "UTC0", 1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
