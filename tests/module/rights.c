// SPDX-License-Identifier: BSD-3-Clause
/* What the module refuses, and to whom. */
#include <errno.h>
#include <glob.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "device.h"

#define PARAMETERS "/sys/module/papi/parameters/"
#define SETUID_COPY "/tmp/setuid-rights"

static int try_attach(pid_t pid)
{
	return PAPI_attach(bound_set(), pid);
}

static long start_bobs_process(long argument)
{
	int ready[2];
	pid_t child;
	char byte;

	require(!pipe(ready));
	child = fork();
	if (!child) {
		become(BOB);
		close(ready[1]);
		pause();
	}
	close(ready[1]);
	require(read(ready[0], &byte, 1) == 0);
	close(ready[0]);
	return child;
}

static void another_users_process_is_refused(void **state)
{
	pid_t bobs = (pid_t)as_root(start_bobs_process, 0);

	allow("kernel,cpu,uncore");
	assert_code(try_attach(bobs), PAPI_EPERM);
	assert_code(try_attach(1), PAPI_EPERM);
	assert_code(try_attach(2), PAPI_EPERM);
	assert_int_equal(root_shell("kill %d", bobs), 0);
}

static void a_process_that_hides_is_refused(void **state)
{
	struct worker worker;

	prctl(PR_SET_DUMPABLE, 0);
	worker = worker_start();
	prctl(PR_SET_DUMPABLE, 1);
	assert_code(try_attach(worker.pid), PAPI_EPERM);
	worker_finish(&worker);
}

static void a_setuid_exec_ends_the_counting(void **state)
{
	struct worker worker = worker_start();
	int set = bound_set(), later = bound_set(), err = PAPI_OK;
	long long count;

	assert_int_equal(
		root_shell("cp /opt/papi/guest-tests/rights " SETUID_COPY
			   " && cp /opt/papi/lib/libpapi.so.7.2 /lib && chmod 4755 " SETUID_COPY),
		0);
	assert_ok(PAPI_attach(set, worker.pid));
	assert_ok(PAPI_attach(later, worker.pid));
	assert_ok(PAPI_start(add_all(set, "PAPI_TOT_INS")));
	worker_exec(&worker, "exec " SETUID_COPY " wait");
	for (int i = 0; i < 3000 && !err; i++) {
		usleep(10000);
		err = PAPI_read(set, &count);
	}
	assert_int_equal(err, PAPI_ECLOST);
	assert_reason("privileged program");
	assert_code(PAPI_add_event(later, PAPI_TOT_INS), PAPI_EPERM);
	assert_code(try_attach(worker.pid), PAPI_EPERM);
	kill(worker.pid, SIGUSR1);
	waitpid(worker.pid, NULL, 0);
	close(worker.socket);
	assert_int_equal(root_shell("rm /lib/libpapi.so.7.2"), 0);
}

static void that_still_shows_after_its_exit(void **state)
{
	struct worker worker = worker_start();
	int set = bound_set(), inherited = bound_set();

	assert_int_equal(root_shell("cp /opt/papi/lib/libpapi.so.7.2 /lib"), 0);
	assert_ok(PAPI_attach(set, worker.pid));
	assert_ok(PAPI_attach(inherited, worker.pid));
	assert_ok(set_inherit(inherited));
	assert_ok(PAPI_start(add_all(set, "PAPI_TOT_INS")));
	assert_ok(PAPI_start(add_all(inherited, "PAPI_TOT_INS")));
	worker_exec(&worker, "exec " SETUID_COPY " exit");
	worker_finish(&worker);
	assert_code(PAPI_stop(set, NULL), PAPI_ECLOST);
	assert_code(PAPI_stop(inherited, NULL), PAPI_ECLOST);
	assert_int_equal(root_shell("rm /lib/libpapi.so.7.2 " SETUID_COPY), 0);
}

/* An unreadable program ends counting as a setuid one does, but changes no id. */
static int stop_after(const char *command, bool inherits, double *coverage)
{
	struct worker worker = worker_start();
	int set = bound_set();
	long long count;

	assert_int_equal(root_shell("mkdir -p /tmp/secret && cp /bin/busybox /tmp/secret/true && "
				    "chmod 711 /tmp/secret/true"),
			 0);
	assert_ok(PAPI_attach(set, worker.pid));
	if (inherits)
		assert_ok(set_inherit(set));
	assert_ok(PAPI_start(add_all(set, "PAPI_TOT_INS")));
	worker_exec(&worker, command);
	worker_finish(&worker);
	if (coverage)
		assert_ok(PAPIX_read_with_coverage(set, &count, coverage));
	assert_int_equal(root_shell("rm -r /tmp/secret"), 0);
	return PAPI_stop(set, &count);
}

static void a_privileged_exec_that_changes_no_id_shows_after_the_exit(void **state)
{
	assert_code(stop_after("exec /tmp/secret/true", false, NULL), PAPI_ECLOST);
	assert_reason("the counted thread ran a privileged program");
	assert_ok(stop_after("exec /bin/true", false, NULL));
}

static void a_childs_privileged_exec_makes_an_inherited_count_inexact(void **state)
{
	double coverage;

	assert_code(stop_after("/tmp/secret/true; :", true, &coverage), PAPI_ECLOST);
	assert_reason("a child ran a privileged program");
	assert_true(coverage < 1);
	assert_ok(stop_after("/bin/true; :", true, &coverage));
	assert_true(coverage == 1);
	/* A set that is not inherited never counted the child. */
	assert_ok(stop_after("/tmp/secret/true; :", false, NULL));
}

static void a_child_is_still_listed_after_its_parents_privileged_exec(void **state)
{
	struct papi_ioc_children *children = CHILDREN();
	struct worker worker = worker_start();
	int fd = open_device(), count, err;
	struct papi_value values[8];

	assert_int_equal(root_shell("mkdir -p /tmp/secret && cp /bin/busybox /tmp/secret/sleep && "
				    "chmod 711 /tmp/secret/sleep"),
			 0);
	assert_errno(call(fd, PAPI_IOC_CREATE,
			  CREATE(.flags = PAPI_SET_INHERIT, .target = worker.pid, .capacity = 1)),
		     0);
	assert_errno(add_instructions(fd), 0);
	assert_errno(call(fd, PAPI_IOC_START, SWITCH()), 0);
	worker_exec(&worker, "sleep 999 & echo $! >/tmp/child; exec /tmp/secret/sleep 999");
	while (read_device(fd, values, &count) != ENODATA)
		usleep(1000);
	root_shell("until grep -q ') S ' /proc/%d/stat; do :; done", worker.pid);

	err = call(fd, PAPI_IOC_CHILDREN, children);
	assert_int_equal(
		root_shell("kill %d $(cat /tmp/child) && rm -r /tmp/secret /tmp/child", worker.pid),
		0);
	waitpid(worker.pid, NULL, 0);
	close(worker.socket);
	close(fd);
	assert_errno(err, 0);
	assert_int_equal(children->nr_children, 1);
}

/* Root makes alice's set, then hands the descriptor to bob, as a fork or a socket would. */
static void pass_to_a_stranger(void *argument)
{
	int fd;

	require(!setresgid(ALICE, PAPI_GROUP, 0) && !setresuid(ALICE, ALICE, 0));
	fd = device_set(1);
	require(!setresuid(0, 0, 0));
	become(BOB);
	require(add_instructions(fd) == EPERM);
	require(call(fd, PAPI_IOC_START, SWITCH()) == EPERM);
	require(call(fd, PAPI_IOC_RING, RING(.nr_records = 8)) == EPERM);
	require(!map_device(fd, 4096, PROT_READ, PAPI_MAP_PAGE) && errno == EPERM);
}

/* Root's own set lends nothing to whoever gets the descriptor, not even root's other self. */
static void pass_roots_set(void *argument)
{
	struct papi_ioc_add add = instructions_request();
	int fd = open_device();

	require(!call(fd, PAPI_IOC_CREATE, CREATE(.capacity = 1, .flags = PAPI_SET_CPU_WIDE)));
	become(ALICE);
	require(call(fd, PAPI_IOC_ADD, &add) == EPERM);
}

static long status_of_child(long function)
{
	int status;

	waitpid(start_child((void (*)(void *))function, NULL), &status, 0);
	return status;
}

static void a_passed_descriptor_is_no_use_to_a_stranger(void **state)
{
	assert_int_equal(as_root(status_of_child, (long)pass_to_a_stranger), 0);
	assert_int_equal(as_root(status_of_child, (long)pass_roots_set), 0);
}

static uint32_t own_rights(void)
{
	struct papi_ioc_info info = { .size = sizeof(info) };
	int fd = open_device();

	require(!call(fd, PAPI_IOC_INFO, &info));
	close(fd);
	return info.rights;
}

static void be_root_of_a_namespace(void *parent)
{
	FILE *map;

	require(!unshare(CLONE_NEWUSER | CLONE_NEWNET));
	map = fopen("/proc/self/uid_map", "w");
	require(map && fprintf(map, "0 %d 1", ALICE) > 0 && !fclose(map) && !geteuid());
	require(own_rights() == PAPI_RIGHT_SELF);
	require(system("papi grant --user 1000 cpu 2>&1 | grep -q administrator") == 0);
	require(own_rights() == PAPI_RIGHT_SELF);
	require(try_attach(1) == PAPI_EPERM && try_attach(getppid()) == PAPI_EPERM);
}

static void a_user_namespace_gives_nothing(void **state)
{
	in_child(be_root_of_a_namespace, NULL);
}

static int pmu_type(const char *path)
{
	FILE *file = fopen(path, "r");
	int type;

	require(file && fscanf(file, "%d", &type) == 1);
	fclose(file);
	return type;
}

static void probes_and_tracepoints_are_refused_with_every_right(void **state)
{
	struct papi_ioc_add add = instructions_request();
	int own = device_set(0), wide = open_device();
	glob_t types;

	allow("kernel,cpu,uncore");
	assert_errno(call(wide, PAPI_IOC_CREATE, CREATE(.capacity = 1, .flags = PAPI_SET_CPU_WIDE)),
		     0);
	assert_int_equal(
		glob("/sys/bus/event_source/devices/{kprobe,uprobe,tracepoint,breakpoint}/type",
		     GLOB_BRACE, NULL, &types),
		0);
	assert_true(types.gl_pathc >= 3);
	for (size_t i = 0; i < types.gl_pathc; i++) {
		add.type = pmu_type(types.gl_pathv[i]);
		add.config = 0;
		add.config1 = (uintptr_t) "schedule";
		assert_errno(call(own, PAPI_IOC_ADD, &add), ENXIO);
		assert_errno(call(wide, PAPI_IOC_ADD, &add), ENXIO);
		add.config = (uint64_t)add.type << 32;
		add.type = PERF_TYPE_HARDWARE;
		assert_errno(call(wide, PAPI_IOC_ADD, &add), ENXIO);
	}
	globfree(&types);
	close(own);
	close(wide);
}

/* With Intel's AnyThread bit, an event counts whoever runs on the core's other thread. */
static void counting_a_sibling_needs_the_cpu_right(void **state)
{
	struct papi_ioc_add add = instructions_request();
	int fd = device_set(0);

	add.type = PERF_TYPE_RAW;
	add.config = 0xc0 | 1 << 21;
	if (pmu_is("intel")) {
		assert_errno(call(fd, PAPI_IOC_ADD, &add), EACCES);
		allow("cpu");
	}
	assert_int_not_equal(call(fd, PAPI_IOC_ADD, &add), EACCES);
	close(fd);
}

/* The 32 KiB of a netlink buffer hold about 330. */
static void a_long_list_of_sets_is_whole(void **state)
{
	int fds[500];

	for (int i = 0; i < NR_OF(fds); i++) {
		fds[i] = open_device();
		assert_errno(call(fds[i], PAPI_IOC_CREATE,
				  CREATE(.capacity = 1, .flags = PAPI_SET_INHERIT)),
			     0);
	}
	assert_int_equal(
		root_shell("papi sets | grep inherit >/tmp/sets && "
			   "test $(wc -l </tmp/sets) = %d && test -z \"$(uniq -d /tmp/sets)\"",
			   NR_OF(fds)),
		0);
	for (int i = 0; i < NR_OF(fds); i++)
		close(fds[i]);
}

static void a_revoke_ends_only_the_sets_that_needed_the_right(void **state)
{
	int innocent = bound_set(), parked = empty_set(), wide = bound_set(), set;
	PAPIX_sampling_t sampling = { .period = 10000000 };
	struct pollfd hung_up = { .events = POLLIN };
	long long count;

	allow("kernel,cpu");
	set = set_of("perf::INSTRUCTIONS:u:k");
	assert_ok(set_cpu(wide, 0));
	assert_ok(PAPIX_sample(add_all(wide, "PAPI_TOT_CYC"), PAPI_TOT_CYC, &sampling,
			       sizeof(sampling)));
	assert_ok(PAPI_attach(innocent, getpid()));
	assert_ok(PAPI_start(add_all(innocent, "PAPI_TOT_INS")));
	assert_ok(PAPI_start(wide));
	assert_ok(PAPI_start(set));
	hung_up.fd = PAPIX_sample_fd(wide);

	assert_int_equal(root_shell("papi revoke --user alice kernel"), 0);
	assert_code(PAPI_read(set, &count), PAPI_EPERM);
	assert_reason("revoked");
	assert_code(PAPI_stop(set, &count), PAPI_EPERM);
	assert_code(PAPI_start(set), PAPI_EPERM);
	assert_ok(PAPI_read(wide, &count));

	assert_int_equal(root_shell("papi revoke --user alice"), 0);
	assert_int_equal(poll(&hung_up, 1, 0), 1);
	assert_true(hung_up.revents & POLLHUP);
	assert_code(PAPI_stop(wide, &count), PAPI_EPERM);
	assert_ok(PAPI_stop(innocent, &count));

	allow("kernel");
	assert_true(measure(set, 1000) > 2000);
	measure(add_all(parked, "perf::CYCLES:k"), 1);
	assert_int_equal(root_shell("papi revoke --user alice"), 0);
	assert_code(PAPI_start(parked), PAPI_EPERM);
}

static void a_group_grant_reaches_its_members(void **state)
{
	int set = empty_set();
	long long count;

	assert_int_equal(root_shell("papi grant --group papi kernel && papi grant --group bob cpu"),
			 0);
	assert_int_equal(own_rights(), PAPI_RIGHT_SELF | PAPI_RIGHT_KERNEL);
	assert_ok(PAPI_start(add_all(set, "perf::CYCLES:k")));
	assert_int_equal(root_shell("papi revoke --user alice"), 0);
	assert_ok(PAPI_read(set, &count));
	assert_int_equal(root_shell("papi revoke --group papi && papi revoke --group bob"), 0);
	assert_code(PAPI_read(set, &count), PAPI_EPERM);
}

static void limit(const char *name, int value)
{
	assert_int_equal(root_shell("echo %d >" PARAMETERS "max_user_%s", value, name), 0);
}

static void count_as_bob(void *argument)
{
	become(BOB);
	device_set(1);
}

static void create_nothing_as_bob(void *argument)
{
	become(BOB);
	require(call(open_device(), PAPI_IOC_CREATE, CREATE(.capacity = 1)) == EDQUOT);
}

static void each_limit_is_per_user_and_frees_up(void **state)
{
	int first = device_set(2), second = open_device();

	limit("sets", 1);
	assert_errno(call(second, PAPI_IOC_CREATE, CREATE(.capacity = 1)), EDQUOT);
	assert_code(PAPI_add_event(empty_set(), PAPI_TOT_INS), PAPI_ENOMEM);
	assert_reason("max_user_");
	assert_int_equal(as_root(status_of_child, (long)count_as_bob), 0);
	limit("sets", 0);
	assert_int_equal(as_root(status_of_child, (long)create_nothing_as_bob), 0);
	limit("sets", 8192);

	limit("counters", 2);
	assert_errno(add_instructions(first), EDQUOT);
	assert_errno(call(first, PAPI_IOC_REMOVE, REMOVE()), 0);
	assert_errno(add_instructions(first), 0);
	limit("counters", 262144);

	limit("kib", 100);
	assert_errno(call(first, PAPI_IOC_RING, RING(.nr_records = 2048)), EDQUOT);
	assert_errno(call(first, PAPI_IOC_RING, RING(.nr_records = 1024)), 0);
	close(first);
	assert_errno(call(second, PAPI_IOC_CREATE, CREATE(.capacity = 1)), 0);
	assert_errno(call(second, PAPI_IOC_RING, RING(.nr_records = 1024)), 0);
	limit("kib", 1 << 20);
	close(second);
}

static int fill_with_clocks(uint32_t flags, int *fds, int nr_fds)
{
	struct papi_ioc_add add = instructions_request();
	int count = 0, result = 0;

	add.type = PERF_TYPE_SOFTWARE;
	add.config = PERF_COUNT_SW_TASK_CLOCK;
	for (int i = 0; i < nr_fds; i++) {
		fds[i] = open_device();
		assert_errno(
			call(fds[i], PAPI_IOC_CREATE, CREATE(.capacity = 1024, .flags = flags)), 0);
		while (!(result = call(fds[i], PAPI_IOC_ADD, &add)))
			count++;
	}
	assert_int_equal(result, EDQUOT);
	for (int i = 0; i < nr_fds; i++)
		close(fds[i]);
	return count;
}

static void counters_that_multiply_or_slow_the_scheduler_have_lower_limits(void **state)
{
	int fds[5];

	limit("inherited", 3);
	assert_int_equal(fill_with_clocks(PAPI_SET_INHERIT, fds, 2), 3);
	limit("inherited", 8192);
	if (has_icount())
		assert_int_equal(fill_with_clocks(0, fds, 5), 4096);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		privileged_test(another_users_process_is_refused),
		papi_test(a_process_that_hides_is_refused),
		papi_test(a_setuid_exec_ends_the_counting),
		papi_test(that_still_shows_after_its_exit),
		papi_test(a_privileged_exec_that_changes_no_id_shows_after_the_exit),
		papi_test(a_childs_privileged_exec_makes_an_inherited_count_inexact),
		papi_test(a_child_is_still_listed_after_its_parents_privileged_exec),
		papi_test(a_passed_descriptor_is_no_use_to_a_stranger),
		papi_test(a_user_namespace_gives_nothing),
		privileged_test(probes_and_tracepoints_are_refused_with_every_right),
		privileged_test(a_revoke_ends_only_the_sets_that_needed_the_right),
		privileged_test(counting_a_sibling_needs_the_cpu_right),
		papi_test(a_long_list_of_sets_is_whole),
		papi_test(a_group_grant_reaches_its_members),
		papi_test(each_limit_is_per_user_and_frees_up),
		papi_test(counters_that_multiply_or_slow_the_scheduler_have_lower_limits),
	};

	/* As the setuid copy. */
	if (argc > 1)
		return strcmp(argv[1], "wait") ? geteuid() != 0 : pause();
	become_alice();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
