// SPDX-License-Identifier: BSD-3-Clause
#include <ctype.h>
#include <grp.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "guest.h"

#define PARANOIA "/proc/sys/kernel/perf_event_paranoid"

struct errand {
	long (*function)(long argument);
	long argument;
	char text[512];
};

static int root_socket;
static struct errand errand;

void become(uid_t user)
{
	const gid_t papi = PAPI_GROUP;

	require(!setgroups(1, &papi) && !setresgid(user, user, user) &&
		!setresuid(user, user, user));
	/* As after an exec. */
	require(!prctl(PR_SET_DUMPABLE, 1));
}

static void make_pair(int *ends)
{
	require(!socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends));
}

void become_alice(void)
{
	int ends[2];

	/* These tests change sysctls and load modules. */
	require(getenv("GUEST_KERNEL") && !access("/opt/papi/papi.ko", F_OK));
	setvbuf(stdout, NULL, _IOLBF, 0);
	make_pair(ends);
	if (!fork()) {
		close(ends[0]);
		while (read(ends[1], &errand, sizeof(errand)) > 0) {
			long result = errand.function(errand.argument);

			require(write(ends[1], &result, sizeof(result)) > 0);
		}
		_exit(0);
	}
	close(ends[1]);
	root_socket = ends[0];
	become(ALICE);
}

long as_root(long (*function)(long argument), long argument)
{
	long result;

	errand.function = function;
	errand.argument = argument;
	require(write(root_socket, &errand, sizeof(errand)) > 0);
	require(read(root_socket, &result, sizeof(result)) > 0);
	return result;
}

static long run_errand_text(long argument)
{
	return WEXITSTATUS(system(errand.text));
}

int root_shell(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(errand.text, sizeof(errand.text), format, arguments);
	va_end(arguments);
	return (int)as_root(run_errand_text, 0);
}

bool on_device(void)
{
	return strcmp(getenv("PAPI_BACKEND") ?: "device", "device") == 0;
}

bool pmu_is(const char *name)
{
	return strcmp(getenv("GUEST_PMU"), name) == 0;
}

bool guest_is(const char *name)
{
	return strcmp(getenv("GUEST"), name) == 0;
}

bool has_icount(void)
{
	return strcmp(getenv("GUEST_ICOUNT"), "1") == 0;
}

int nr_cpus(void)
{
	return (int)sysconf(_SC_NPROCESSORS_ONLN);
}

int switch_second_cpu(bool online)
{
	return root_shell("echo %d >/sys/devices/system/cpu/cpu1/online", online);
}

void allow(const char *rights)
{
	if (on_device())
		assert_int_equal(root_shell("papi grant --user alice %s", rights), 0);
	else
		assert_int_equal(root_shell("echo %d >" PARANOIA, strcmp(rights, "kernel") ? 0 : 1),
				 0);
}

int disallow(void **state)
{
	shut_papi_down(state);
	rival_leaves();
	return root_shell(on_device() ? "papi revoke --user alice" : "echo 2 >" PARANOIA);
}

int set_sampling_limit(int rate, int percent)
{
	return root_shell("cd /proc/sys/kernel; echo 25 >perf_cpu_time_max_percent; "
			  "echo %d >perf_event_max_sample_rate; echo %d >perf_cpu_time_max_percent",
			  rate, percent);
}

static long set_rival_counters(long nr_counters)
{
	static int fds[2 * ALL_COUNTERS], nr_fds;
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_INSTRUCTIONS,
		.pinned = true,
	};

	while (nr_fds)
		close(fds[--nr_fds]);
	for (int i = 0; i < nr_counters * nr_cpus(); i++) {
		fds[nr_fds] = (int)syscall(SYS_perf_event_open, &attr, -1, i % nr_cpus(), -1,
					   PERF_FLAG_FD_CLOEXEC);
		require(fds[nr_fds++] >= 0);
	}
	return 0;
}

void rival_takes(int nr_counters)
{
	as_root(set_rival_counters, nr_counters);
}

void rival_leaves(void)
{
	rival_takes(0);
}

long long measure(int set, unsigned long turns)
{
	long long values[192];
	int started = PAPI_start(set), stopped;

	spin(turns);
	stopped = PAPI_stop(set, values);
	require(started == PAPI_OK && stopped == PAPI_OK);
	return values[0];
}

static int compare(const void *left, const void *right)
{
	return (*(const long long *)left > *(const long long *)right) -
	       (*(const long long *)left < *(const long long *)right);
}

long long usual_count(int set, unsigned long turns)
{
	long long counts[5];

	for (int i = 0; i < NR_OF(counts); i++)
		counts[i] = measure(set, turns);
	qsort(counts, NR_OF(counts), sizeof(counts[0]), compare);
	return counts[NR_OF(counts) / 2];
}

const char *instructions_alias(int number)
{
	static __thread char name[] = "perf::instructions";
	char *letter = name + strlen("perf::");

	for (; *letter; letter++, number /= 2)
		*letter = (char)(number % 2 ? toupper(*letter) : tolower(*letter));
	return name;
}

struct order {
	unsigned long turns; /* 0 to run the command instead */
	char command[256];
};

static void serve(void *argument)
{
	const int *ends = argument;
	struct order order;

	while (read(ends[1], &order, sizeof(order)) > 0) {
		if (!order.turns)
			execl("/bin/sh", "sh", "-c", order.command, NULL);
		spin(order.turns);
		require(write(ends[1], "", 1) == 1);
	}
}

struct worker worker_start(void)
{
	struct worker worker;
	int ends[2];

	make_pair(ends);
	worker = (struct worker){ start_child(serve, ends), ends[0] };
	close(ends[1]);
	worker_spin(&worker, 1);
	return worker;
}

/* Not until it sleeps again has it stopped counting. */
static void wait_until_asleep(pid_t pid)
{
	char path[32], state = 0;

	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	/* In a pid namespace of its own, /proc is about other processes. */
	while (state != 'S' && getpid() != 1) {
		FILE *file = fopen(path, "r");

		require(file && fscanf(file, "%*d %*s %c", &state) == 1);
		fclose(file);
		if (state != 'S')
			usleep(1000);
	}
}

void worker_spin(const struct worker *worker, unsigned long turns)
{
	const struct order order = { turns, "" };
	char done;

	require(write(worker->socket, &order, sizeof(order)) > 0);
	require(read(worker->socket, &done, 1) == 1);
	wait_until_asleep(worker->pid);
}

void worker_exec(const struct worker *worker, const char *command)
{
	struct order order = { 0 };

	snprintf(order.command, sizeof(order.command), "%s", command);
	require(write(worker->socket, &order, sizeof(order)) > 0);
}

void worker_finish(struct worker *worker)
{
	shutdown(worker->socket, SHUT_RDWR);
	close(worker->socket);
	assert_child_succeeds(worker->pid);
}

void forbid_system_calls(void)
{
	struct sock_filter only_exit[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
	};
	struct sock_fprog program = { NR_OF(only_exit), only_exit };

	require(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	require(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program));
}
