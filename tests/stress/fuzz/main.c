// SPDX-License-Identifier: BSD-3-Clause
/* Make STRESS_CALLS calls into the module: mostly sensible ones, each a little damaged. */
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fuzz.h"

/* The most calls that a thread makes, as a multiple of its share. */
#define MAX_OVERTIME 10

#define MAX_REPORTS 20
#define CALLS_PER_NOTE 50000
#define KTHREADD 2

struct findings *findings;
pid_t targets[NR_TARGETS];
__thread struct fuzzer self;

static const uid_t users[NR_FUZZERS] = { 0, ALICE, BOB, CAROL };
/* In sixteenths. Carol can do little but meddle with the others' sets. */
static const int shares[NR_FUZZERS] = { 6, 5, 4, 1 };
static pthread_barrier_t ready;
static __thread bool is_failing;

void violation(const char *promise, const char *file, int line)
{
	if (tally(findings->violations) <= MAX_REPORTS)
		dprintf(STDOUT_FILENO, "# %s:%d: call %ld of thread %d: not so: %s\n", file, line,
			self.calls, self.number, promise);
}

void call_begins(void)
{
	is_failing = one_in(64);
	if (is_failing)
		arm_failure(self.fail_nth, 1 + (int)below(one_in(2) ? 4 : 24));
}

void call_ends(void)
{
	if (is_failing)
		arm_failure(self.fail_nth, 0);
	self.calls++;
	if (tally(findings->calls) % CALLS_PER_NOTE == 0)
		dprintf(STDOUT_FILENO, "# %ld calls so far\n", findings->calls);
}

void mutate(void *memory, size_t size)
{
	do {
		uint64_t value = pick(0, 1, 2, 255, 256, 257, 1024, 1025, 4096, 4097, INT32_MAX,
				      1U << 31, UINT32_MAX, INT64_MAX, 1ULL << 63, UINT64_MAX);
		size_t width = size < 8 ? 1 : pick(1, 4, 4, 8);
		char *field = (char *)memory + below(size / width) * width;

		if (one_in(3))
			value = draw();
		if (one_in(3))
			field[below(width)] ^= (char)(1 << below(8));
		else
			memcpy(field, &value, width);
	} while (one_in(3));
}

static void cause_side_band_records(void)
{
	int fd = one_in(2) ? open("/bin/true", O_RDONLY | O_CLOEXEC) : -1;
	size_t size = getpagesize();

	munmap(mmap(NULL, size, (int)pick(PROT_READ, PROT_EXEC),
		    MAP_PRIVATE | (fd < 0 ? MAP_ANONYMOUS : 0), fd, 0),
	       size);
	close(fd);
	prctl(PR_SET_NAME, one_in(2) ? "" : "more than sixteen bytes");
}

/* Something for the counters to count. */
static void work(void)
{
	switch (below(5)) {
	case 0:
		fault_pages(1 + (int)below(4));
		break;
	case 1:
		run_on_cpu((int)below(2));
		run_on_any_cpu();
		break;
	case 2:
		cause_side_band_records();
		break;
	default:
		spin(1 + below(20000));
	}
}

static void step(void)
{
	bool meddles = one_in(self.user == CAROL ? 2 : 8);
	int slot = (int)(meddles ? below(NR_SLOTS) : self.number * SLOTS_EACH + below(SLOTS_EACH));
	uint32_t choice = below(100);

	/* Under the checkers, each allocation costs as much as several plain calls. */
	if (choice < 1)
		fuzz_new_set(slot);
	else if (choice < 85)
		fuzz_ioctl(slot);
	else if (choice < 94)
		fuzz_mapping(slot);
	else if (choice < 97)
		fuzz_message();
	else
		work();
}

/* The C library's calls would change every thread. */
static void become_alone(uid_t user)
{
	const gid_t group = PAPI_GROUP;

	require(!syscall(SYS_setgroups, 1, &group) && !syscall(SYS_setresgid, user, user, user) &&
		!syscall(SYS_setresuid, user, user, user));
	prctl(PR_SET_DUMPABLE, 1);
}

static void prepare_thread(uid_t user)
{
	self.user = user;
	self.fail_nth = open_fail_nth();
	if (user)
		become_alone(user);
	require(!genl_open(&self.genl));
}

/* Root's child goes on as someone else, where being root of a namespace must give nothing. */
static void fuzz_in_child(void *stream)
{
	seed_stream(*(uint64_t *)stream);
	survive_faults();
	prepare_thread(pick(ALICE, BOB));
	if (one_in(2))
		require(!unshare(CLONE_NEWUSER | (one_in(8) ? CLONE_NEWNET : 0)));
	fuzz_new_set(0);
	for (int i = 0; i < 30; i++)
		step();
}

static void exec_in_child(void *unused)
{
	execl("/bin/true", "true", NULL);
}

static void fork_child(void)
{
	uint64_t stream = draw();
	int status;

	waitpid(start_child(self.user ? exec_in_child : fuzz_in_child, &stream), &status, 0);
	expect(status == 0);
}

/* The threads interleave differently in each run, so a short run can miss a rare request. */
static bool is_done(long calls)
{
	if (self.calls < calls)
		return false;
	return self.calls >= MAX_OVERTIME * calls ||
	       (all_ioctls_were_accepted() && all_mappings_were_made() &&
		all_messages_were_answered());
}

static void *fuzz(void *number)
{
	long calls;

	self.number = (int)(intptr_t)number;
	calls = setting("STRESS_CALLS") * shares[self.number] / 16;
	seed_stream(self.number);
	targets[self.number] = gettid();
	prepare_thread(users[self.number]);
	pthread_barrier_wait(&ready);

	for (int i = 0; i < SLOTS_EACH; i++)
		fuzz_new_set(self.number * SLOTS_EACH + i);
	while (!is_done(calls)) {
		step();
		if (one_in(5000))
			fork_child();
	}
	genl_close(&self.genl);
	return NULL;
}

static void potter(void *user)
{
	become(*(const uid_t *)user);
	for (;;) {
		spin(10000);
		usleep(20000);
	}
}

static void exit_as_alice(void *unused)
{
	become(ALICE);
}

/* A target that has exited, or has no memory, leaves a closed descriptor. */
static void open_proofs(void)
{
	for (int i = 2 * NR_FUZZERS; i < 2 * NR_TARGETS; i++) {
		char path[32];
		int fd;

		snprintf(path, sizeof(path), "/proc/%d/%s", targets[i / 2], i % 2 ? "auxv" : "mem");
		fd = open(path, O_RDONLY);
		dup3(fd, proof_fd_of(i / 2, i % 2), O_CLOEXEC);
		close(fd);
	}
}

static void ignore(int number)
{
}

int main(void)
{
	const struct sigaction action = { .sa_handler = ignore, .sa_flags = SA_RESTART };
	pid_t *others = &targets[NR_FUZZERS];
	pthread_t threads[NR_FUZZERS];
	double started = seconds_now();
	struct genl genl;

	stress_begin();
	findings = shared_memory(sizeof(*findings));
	others[0] = start_child(potter, (void *)&users[0]);
	others[1] = start_child(potter, (void *)&users[1]);
	others[2] = start_child(exit_as_alice, NULL);
	others[3] = KTHREADD;
	open_proofs();
	keep_side_band_hooks();

	allow_failures();
	survive_faults();
	sigaction(SIGUSR1, &action, NULL);
	sigaction(SIGRTMAX, &action, NULL);
	fault_pages(1);
	require(!genl_open(&genl));
	require(!genl_change_rights(&genl, PAPI_CMD_GRANT, ALICE, ALL_RIGHTS));
	require(!genl_change_rights(&genl, PAPI_CMD_GRANT, BOB, PAPI_RIGHT_SELF));
	for (int slot = 0; slot < NR_SLOTS; slot++) {
		int fd = open_device();

		dup2(fd, slot_fd(slot));
		close(fd);
	}

	pthread_barrier_init(&ready, NULL, NR_FUZZERS);
	for (intptr_t i = 0; i < NR_FUZZERS; i++)
		require(!pthread_create(&threads[i], NULL, fuzz, (void *)i));
	for (int i = 0; i < NR_FUZZERS; i++)
		pthread_join(threads[i], NULL);
	for (int i = 0; i < 3; i++) {
		kill(others[i], SIGKILL);
		waitpid(others[i], NULL, 0);
	}

	printf("# %ld calls in %.0f s\n", findings->calls, seconds_now() - started);
	verdict(!findings->violations, "no call breaks a promise of the interface");
	report_ioctls();
	report_mappings();
	report_messages();
	return stress_status();
}
