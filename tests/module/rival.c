// SPDX-License-Identifier: BSD-3-Clause
/*
 * Fast reads while another perf user comes and goes, which moves our counters or takes them.
 * The argument says how the module was loaded: "kprobe", "none", or as usual.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/papi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/compiler.h"
#include "device.h"

#define TURNS 100000
#define ROUNDS 30
#define MAX_ATTEMPTS 8
#define PARANOIA "/proc/sys/kernel/perf_event_paranoid"
#define MAX_USER_KIB "/sys/module/papi/parameters/max_user_kib"
#define AGENT "/sys/module/papi_test_kprobe/parameters/"
/* User instructions between a read of the page and the ioctl that follows it. */
#define MAX_DISTANCE 2000

static const char *hook = "ftrace";
static bool has_pages;

static int count_wrong_reads(int set)
{
	long long before[2], after[2];
	int wrong = 0;

	for (int round = 0; round < ROUNDS; round++) {
		assert_ok(PAPI_read(set, before));
		rival_takes(round % 3);
		spin(TURNS);
		assert_ok(PAPI_read(set, after));
		for (int i = 0; i < 2; i++)
			wrong += after[i] - before[i] < 2 * TURNS ||
				 after[i] - before[i] > 2 * TURNS + 1000;
	}
	return wrong;
}

static int running_set(void)
{
	int set = set_of("PAPI_TOT_INS", instructions_alias(0));

	rival_takes(1);
	assert_ok(PAPI_start(set));
	return set;
}

static void reads_stay_exact(void **state)
{
	assert_int_equal(PAPI_get_component_info(0)->fast_counter_read, has_pages || !on_device());
	assert_int_equal(count_wrong_reads(running_set()), 0);
}

static struct papi_ioc_info module_info(void)
{
	struct papi_ioc_info info = { .size = sizeof(info) };
	int fd = open_device();

	assert_errno(call(fd, PAPI_IOC_INFO, &info), 0);
	close(fd);
	return info;
}

static void the_module_says_which_hook_it_has(void **state)
{
	uint64_t features = module_info().features;

	assert_int_equal(!!(features & PAPI_FEATURE_PAGE), has_pages);
	assert_int_equal(!!(features & PAPI_FEATURE_KPROBE), strcmp(hook, "kprobe") == 0);
}

static int evicted_set, handlers_result;

static void read_in_handler(int signal)
{
	long long value;

	handlers_result = PAPI_read(evicted_set, &value);
}

static void losses_and_conflicts_name_another_user(void **state)
{
	evicted_set = set_of("PAPI_TOT_INS");
	assert_ok(PAPI_start(evicted_set));
	rival_takes(ALL_COUNTERS);
	signal(SIGUSR1, read_in_handler);
	raise(SIGUSR1);
	assert_code(handlers_result, PAPI_ECLOST);
	assert_reason("took the hardware counters; counters are held by another user with ");
	assert_reason(" CPU-wide events; start the set again");
	assert_null(strstr(PAPIX_last_error(), "pid"));

	assert_code(PAPI_add_event(empty_set(), PAPI_TOT_INS), PAPI_ECNFLCT);
	assert_reason("counters are held by another user with ");
}

/* A process of alice's that has every counter of CPU 0 pinned, and a name that is not text. */
static void hog_counters(void *ready)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_INSTRUCTIONS,
		.pinned = true,
	};

	prctl(PR_SET_NAME, "hog\033[2J");
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (int i = 0; i < ALL_COUNTERS; i++)
		require(syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0) >= 0);
	close(((int *)ready)[1]);
	pause();
}

static pid_t hog;

static int kill_hog(void **state)
{
	if (hog > 0 && !kill(hog, SIGKILL))
		waitpid(hog, NULL, 0);
	run_on_any_cpu();
	return disallow(state);
}

static void assert_reason_names_hog(const char *before)
{
	char expected[128];

	snprintf(expected, sizeof(expected), "%shog?[2J (pid %d)", before, hog);
	assert_reason(expected);
}

static void losses_name_the_users_own_process(void **state)
{
	int set = set_of("PAPI_TOT_INS"), inherited = bound_set(), ready[2];
	struct worker worker;
	long long value;

	run_on_cpu(0);
	worker = worker_start();
	assert_ok(PAPI_attach(inherited, worker.pid));
	assert_ok(set_inherit(inherited));
	assert_ok(PAPI_start(add_all(inherited, "PAPI_TOT_INS")));
	assert_ok(PAPI_start(set));
	assert_int_equal(root_shell("cat " PARANOIA " >/tmp/paranoia && echo 0 >" PARANOIA), 0);
	assert_int_equal(pipe(ready), 0);
	hog = start_child(hog_counters, ready);
	close(ready[1]);
	assert_int_equal(read(ready[0], &value, 1), 0);
	close(ready[0]);
	assert_int_equal(root_shell("cat /tmp/paranoia >" PARANOIA), 0);

	assert_code(PAPI_read(set, &value), PAPI_ECLOST);
	assert_reason_names_hog("counters are held by ");
	worker_spin(&worker, TURNS);
	assert_code(PAPI_read(inherited, &value), PAPI_ECLOST);
	assert_reason_names_hog("not exact; counters are held by ");
	assert_null(strstr(PAPIX_last_error(), "this process"));

	if (!on_device()) {
		assert_int_equal(root_shell("chmod 600 " PAPI_DEVICE_PATH), 0);
		assert_code(PAPI_read(set, &value), PAPI_ECLOST);
		assert_int_equal(root_shell("chmod 660 " PAPI_DEVICE_PATH), 0);
		assert_reason("perf events are open in other sets of this process, ");
		assert_reason_names_hog("");
	}
	worker_finish(&worker);
}

static int switch_kprobes(int on)
{
	return root_shell("echo %d >/sys/kernel/debug/kprobes/enabled", on);
}

static int restore_kprobes(void **state)
{
	root_shell("echo 1 >/proc/sys/kernel/ftrace_enabled");
	return disallow(state) | switch_kprobes(1);
}

static void a_silent_hook_is_noticed_at_set_up(void **state)
{
	assert_int_equal(switch_kprobes(0), 0);
	assert_false(PAPI_get_component_info(0)->fast_counter_read);
	assert_int_equal(count_wrong_reads(running_set()), 0);
}

static uint64_t read_slot(const struct papi_slot *slot)
{
	return slot->count + ((papix_rdpmc(slot->index - 1) - slot->start) & slot->mask);
}

/* A page that was written once, as it would be without the hook, is the control. */
static void the_page_agrees_with_the_ioctl_and_a_stale_one_does_not(void **state)
{
	int fd = device_set(2), count, nr_stale_wrong = 0;
	const struct papi_page *page = map_device(fd, 4096, PROT_READ, PAPI_MAP_PAGE);
	struct papi_value before[8], after[8];
	struct papi_slot stale;
	uint64_t fast, by_stale;
	uint32_t sequence;

	rival_takes(1);
	assert_errno(call(fd, PAPI_IOC_START, SWITCH()), 0);
	do {
		sequence = READ_ONCE(page->sequence);
		barrier();
		stale = page->slots[1];
		barrier();
	} while (READ_ONCE(page->sequence) != sequence);

	for (int round = 0; round < ROUNDS; round++) {
		rival_takes(round % 3);
		spin(TURNS);
		assert_errno(read_device(fd, before, &count), 0);
		do {
			sequence = READ_ONCE(page->sequence);
			barrier();
			fast = read_slot(&page->slots[1]);
			barrier();
		} while (READ_ONCE(page->sequence) != sequence);
		by_stale = read_slot(&stale);
		assert_errno(read_device(fd, after, &count), 0);
		assert_between(fast, before[1].count + 1, after[1].count - 1);
		nr_stale_wrong += by_stale < before[1].count || by_stale > after[1].count;
	}
	if (pmu_is("arm"))
		assert_true(nr_stale_wrong > 0);
	munmap((void *)page, 4096);
	close(fd);
}

/* How the kprobe is kept from seeing what a rival does to the test's thread. */
enum blindness {
	NESTED_IN_A_HANDLER,
	KPROBES_OFF,
	FTRACE_OFF,
	NR_BLINDNESSES
};

static struct {
	enum blindness blindness;
	int nr_counters;
	bool ready, done;
} disturbance;

static bool write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);
	bool written = write(fd, text, strlen(text)) > 0;

	close(fd);
	return written;
}

static bool agent_is_inside(void)
{
	int fd = open(AGENT "inside", O_RDONLY);
	char answer = 0;

	require(read(fd, &answer, 1) == 1);
	close(fd);
	return answer == 'Y';
}

static void *disturb(void *unused)
{
	run_on_cpu(1);
	WRITE_ONCE(disturbance.ready, true);
	/* Time for the test's thread to wake up while the hook still sees that. */
	usleep(100000);
	if (disturbance.blindness == KPROBES_OFF)
		require(!switch_kprobes(0));
	/* The newest kernel cannot switch it off, and 5.10's kprobe does not need it. */
	if (disturbance.blindness == FTRACE_OFF)
		root_shell("echo 0 2>/dev/null >/proc/sys/kernel/ftrace_enabled");
	while (disturbance.blindness == NESTED_IN_A_HANDLER && !agent_is_inside())
		usleep(1000);
	rival_takes(disturbance.nr_counters);
	require(write_file(AGENT "inside", "N"));
	WRITE_ONCE(disturbance.done, true);
	return NULL;
}

/*
 * Returns without a sleep, after which the page would be published or withdrawn anyway.
 * Now and then the rival cannot finish while the agent holds CPU 0. The agent then gives up,
 * the hook sees the move, and this returns false.
 */
static bool rival_takes_unseen(enum blindness blindness, int nr_counters, const char *agents_task)
{
	int agents_error = 0;
	pthread_t thread;

	disturbance.blindness = blindness;
	disturbance.nr_counters = nr_counters;
	disturbance.ready = disturbance.done = false;
	require(!pthread_create(&thread, NULL, disturb, NULL) && !pthread_detach(thread));
	/* The new thread starts on this CPU, which the agent does not give up. */
	while (!READ_ONCE(disturbance.ready))
		usleep(1000);
	if (blindness == NESTED_IN_A_HANDLER && !write_file(AGENT "enter", agents_task))
		agents_error = errno;
	while (!READ_ONCE(disturbance.done))
		;
	if (agents_error == ETIMEDOUT)
		return false;
	assert_errno(agents_error, 0);
	return true;
}

/* The same, repeated until the hook has really missed the move. */
static void make_rival_take_unseen(enum blindness blindness, int nr_counters,
				   const char *agents_task)
{
	int attempt = 0;

	while (!rival_takes_unseen(blindness, nr_counters, agents_task)) {
		assert_true(++attempt < MAX_ATTEMPTS);
		rival_leaves();
	}
}

static void see_again(void)
{
	rival_leaves();
	root_shell("echo 1 >/proc/sys/kernel/ftrace_enabled");
	assert_int_equal(switch_kprobes(1), 0);
}

static long move_to_cpu(long cpu)
{
	run_on_cpu((int)cpu);
	return 0;
}

/* The test's thread gets CPU 0 to itself. */
static int load_agent(void **state)
{
	run_on_cpu(0);
	as_root(move_to_cpu, 1);
	return root_shell("insmod /opt/papi/papi_test_kprobe.ko && chmod 666 " AGENT "*");
}

static int unload_agent(void **state)
{
	run_on_any_cpu();
	return root_shell("rmmod papi_test_kprobe");
}

/* Returns how many slots had an index. The counts of the others may not be used, or must agree. */
static int check_page_against_ioctl(int fd, const struct papi_page *page, int nr_counters)
{
	struct papi_value after[8];
	uint64_t fast[8];
	bool usable[8];
	uint32_t sequence;
	int count, nr_placed;

	do {
		sequence = READ_ONCE(page->sequence);
		barrier();
		nr_placed = 0;
		for (int i = 0; i < nr_counters; i++) {
			struct papi_slot slot = page->slots[i];

			nr_placed += slot.index != 0;
			usable[i] = slot.index || slot.flags;
			fast[i] = slot.index ? read_slot(&slot) : slot.count;
		}
		barrier();
	} while (READ_ONCE(page->sequence) != sequence);
	assert_errno(read_device(fd, after, &count), 0);
	for (int i = 0; i < nr_counters; i++) {
		if (usable[i] && nr_placed)
			assert_between((int64_t)(after[i].count - fast[i]), 0, MAX_DISTANCE);
	}
	return nr_placed;
}

/* The released library parks a set for good, and trusts this page at its next start. */
static void the_page_follows_moves_that_the_kprobe_misses(void **state)
{
	for (enum blindness blindness = 0; blindness < NR_BLINDNESSES; blindness++) {
		int fd = device_set(2), nr_placed;
		const struct papi_page *page = map_device(fd, 4096, PROT_READ, PAPI_MAP_PAGE);
		uint64_t misses = module_info().hook_misses;

		assert_non_null(page);
		assert_errno(call(fd, PAPI_IOC_START, SWITCH()), 0);
		make_rival_take_unseen(blindness, 2, "wait");
		nr_placed = check_page_against_ioctl(fd, page, 2);
		if (blindness == NESTED_IN_A_HANDLER) {
			assert_int_equal(nr_placed, 2);
			assert_true(module_info().hook_misses > misses);
		}

		/* On the other CPU and back. */
		for (int cpu = 1; cpu >= 0; cpu--) {
			run_on_cpu(cpu);
			spin(TURNS);
			check_page_against_ioctl(fd, page, 2);
		}
		see_again();
		usleep(1000);
		assert_int_equal(check_page_against_ioctl(fd, page, 2), 2);
		munmap((void *)page, 4096);
		close(fd);
	}
}

static void the_page_follows_turns_that_the_kprobe_misses(void **state)
{
	int fd = open_device();
	struct papi_ioc_create *create = CREATE(.flags = PAPI_SET_MULTIPLEX, .capacity = 8);
	const struct papi_page *page;

	assert_errno(call(fd, PAPI_IOC_CREATE, create), 0);
	/* Such a set's page needs a steady time-stamp counter, which only the Intel guest has. */
	if (!create->page_size) {
		assert_false(pmu_is("intel"));
		close(fd);
		return;
	}
	for (int i = 0; i < 8; i++)
		assert_errno(add_instructions(fd), 0);
	page = map_device(fd, 4096, PROT_READ, PAPI_MAP_PAGE);
	assert_non_null(page);
	assert_errno(call(fd, PAPI_IOC_START, SWITCH()), 0);
	assert_true(check_page_against_ioctl(fd, page, 8) > 0);
	rival_takes_unseen(KPROBES_OFF, 0, "wait");
	for (int round = 0; round < ROUNDS; round++) {
		spin(10 * TURNS);
		check_page_against_ioctl(fd, page, 8);
	}
	munmap((void *)page, 4096);
	close(fd);
}

static void a_missed_eviction_is_an_error_and_later_sets_read_fast(void **state)
{
	for (enum blindness blindness = 0; blindness < NR_BLINDNESSES; blindness++) {
		int set = set_of("PAPI_TOT_INS");
		long long value;

		assert_ok(PAPI_start(set));
		/* An eviction that the hook has seen proves nothing, and needs a new start. */
		for (int attempt = 1; !rival_takes_unseen(blindness, ALL_COUNTERS, "wait");
		     attempt++) {
			assert_true(attempt < MAX_ATTEMPTS);
			rival_leaves();
			assert_code(PAPI_stop(set, &value), PAPI_ECLOST);
			assert_ok(PAPI_start(set));
		}
		assert_code(PAPI_read(set, &value), PAPI_ECLOST);
		assert_code(PAPI_stop(set, &value), PAPI_ECLOST);

		/* Starts and stops in a row, which park the set, with the hook still silent. */
		rival_takes(2);
		assert_int_equal(usual_count(set, 1 + TURNS) - usual_count(set, 1), 2 * TURNS);
		assert_ok(PAPI_cleanup_eventset(set));
		see_again();
		assert_true(module_info().features & PAPI_FEATURE_PAGE);
	}
}

/* At the user's memory limit, a multiplexed set is created without a page. */
static void a_set_without_a_page_runs_beside_one_with_a_page(void **state)
{
	struct papi_ioc_create *create = CREATE(.flags = PAPI_SET_MULTIPLEX, .capacity = 1);
	int with_page = device_set(1), without_page = open_device(), err, count;
	struct papi_value values[8];

	assert_int_equal(root_shell("echo 0 >" MAX_USER_KIB), 0);
	err = call(without_page, PAPI_IOC_CREATE, create);
	assert_int_equal(root_shell("echo 1048576 >" MAX_USER_KIB), 0);
	assert_errno(err, 0);
	assert_int_equal(create->page_size, 0);

	assert_errno(add_instructions(without_page), 0);
	assert_errno(call(with_page, PAPI_IOC_START, SWITCH()), 0);
	assert_errno(call(without_page, PAPI_IOC_START, SWITCH()), 0);
	spin(TURNS);
	assert_errno(read_device(without_page, values, &count), 0);
	assert_in_range(values[0].count, 2 * TURNS, 2 * TURNS + MAX_DISTANCE);
	close(without_page);
	close(with_page);
}

static void a_kernel_set_follows_a_missed_move(void **state)
{
	make_rival_take_unseen(NESTED_IN_A_HANDLER, 2, "kernel_set");
}

/* Each PAPI_IOC_INFO tries the hook, while the timer that rotates the counters calls it too. */
static void trying_the_hook_causes_no_miss(void **state)
{
	struct papi_ioc_info info = module_info();
	long long end = PAPI_get_real_usec() + 2000000;
	uint64_t misses = info.hook_misses;
	int set = bound_set(), fd = open_device();

	assert_ok(PAPI_multiplex_init());
	assert_ok(PAPI_set_multiplex(set));
	for (int i = 0; i < 12; i++)
		add_all(set, instructions_alias(i));
	assert_ok(PAPI_start(set));
	while (PAPI_get_real_usec() < end)
		assert_errno(call(fd, PAPI_IOC_INFO, &info), 0);
	assert_int_equal(info.hook_misses, misses);
	close(fd);
}

#define kprobe_test(function) cmocka_unit_test_setup_teardown(function, init_papi, restore_kprobes)

/* Kernels with the old entry code, which has prepare_exit_to_usermode(), need ftrace too. */
#define CAN_GUARD_PAGES                                            \
	"grep -q user_return_notifier_register /proc/kallsyms && " \
	"{ ! grep -qw prepare_exit_to_usermode /proc/kallsyms || " \
	"grep -qx 1 /proc/sys/kernel/ftrace_enabled; }"

int main(int argc, char **argv)
{
	const struct CMUnitTest always[] = {
		privileged_test(reads_stay_exact),
		privileged_test(losses_and_conflicts_name_another_user),
		cmocka_unit_test_setup_teardown(losses_name_the_users_own_process, init_papi,
						kill_hog),
		cmocka_unit_test(the_module_says_which_hook_it_has),
	};
	const struct CMUnitTest kprobe[] = {
		kprobe_test(a_silent_hook_is_noticed_at_set_up),
		kprobe_test(trying_the_hook_causes_no_miss),
	};
	const struct CMUnitTest misses[] = {
		kprobe_test(the_page_follows_moves_that_the_kprobe_misses),
		kprobe_test(the_page_follows_turns_that_the_kprobe_misses),
		kprobe_test(a_missed_eviction_is_an_error_and_later_sets_read_fast),
		kprobe_test(a_set_without_a_page_runs_beside_one_with_a_page),
		kprobe_test(a_kernel_set_follows_a_missed_move),
	};
	const struct CMUnitTest page[] = {
		privileged_test(the_page_agrees_with_the_ioctl_and_a_stale_one_does_not),
	};
	bool is_kprobe;

	hook = argc > 1 ? argv[1] : hook;
	become_alice();
	is_kprobe = !strcmp(hook, "kprobe");
	/* Under a kprobe, users get pages only where the module can check them: see page_guard.c. */
	has_pages = is_kprobe ? !root_shell(CAN_GUARD_PAGES) : strcmp(hook, "none") != 0;
	if (!on_device())
		return cmocka_run_group_tests(always, NULL, NULL);
	return cmocka_run_group_tests(always, NULL, NULL) |
	       (is_kprobe && cmocka_run_group_tests(kprobe, NULL, NULL)) |
	       (has_pages && cmocka_run_group_tests(page, NULL, NULL)) |
	       (is_kprobe && has_pages && cmocka_run_group_tests(misses, load_agent, unload_agent));
}
