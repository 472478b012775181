// SPDX-License-Identifier: BSD-3-Clause
/* io and stealtime, against this machine's kernel. */
#include <signal.h>
#include <sys/wait.h>

#include "private.h"

static void io_gives_the_processs_totals(void **state)
{
	int set = started("io:::wchar", "io:::syscw", "io:::rchar", "io:::syscr");
	int fd = open("/dev/zero", O_RDWR);
	long long before[4], after[4];
	static char block[100000];

	assert_ok(PAPI_read(set, before));
	for (int i = 0; i < 7; i++)
		assert_int_equal(write(fd, block, 1234), 1234);
	assert_int_equal(read(fd, block, sizeof(block)), sizeof(block));
	assert_ok(PAPI_stop(set, after));
	close(fd);

	assert_true(before[2] > 0);
	assert_int_equal(after[0] - before[0], 7 * 1234);
	assert_int_equal(after[1] - before[1], 7);
	/* The first look at the file is a read too. */
	assert_between(after[2] - before[2], sizeof(block) + 80, sizeof(block) + 250);
	assert_int_equal(after[3] - before[3], 2);

	assert_ok(PAPI_reset(start(set)));
	assert_ok(PAPI_read(set, before));
	assert_int_equal(before[0], after[0]);
}

static void count_own_writes(void *argument)
{
	int fd = open("/dev/null", O_WRONLY), set = started("io:::wchar");

	require(write(fd, "12345", 5) == 5);
	assert_reads(set, 5);
}

static void a_child_counts_its_own(void **state)
{
	started("io:::wchar");
	in_child(count_own_writes, NULL);
}

static void write_around_a_stop(void *argument)
{
	int fd = open("/dev/null", O_WRONLY);

	require(write(fd, "123", 3) == 3);
	raise(SIGSTOP);
	require(write(fd, "12345", 5) == 5);
}

static void an_attached_set_gives_the_targets_change(void **state)
{
	pid_t child = start_child(write_around_a_stop, NULL);
	int set = set_of("io:::wchar");
	siginfo_t info;

	assert_int_equal(waitid(P_PID, child, &info, WSTOPPED), 0);
	assert_ok(PAPI_attach(set, child));
	assert_code(PAPIX_set_start_on_exec(set, 1), PAPI_ECMP);
	assert_ok(PAPI_start(set));
	kill(child, SIGCONT);
	assert_int_equal(waitid(P_PID, child, &info, WEXITED | WNOWAIT), 0);
	assert_reads(set, 5);
	assert_child_succeeds(child);
	assert_code(PAPI_stop(set, NULL), PAPI_ECLOST);
	assert_code(PAPI_attach(set_of("io:::wchar"), child), PAPI_ESYS);
}

static void components_say_whom_they_count(void **state)
{
	assert_code(PAPIX_get_component_scope(0), PAPIX_SCOPE_THREAD);
	assert_code(PAPIX_get_component_scope(PAPI_get_component_index("io")), PAPIX_SCOPE_PROCESS);
	assert_code(PAPIX_get_component_scope(PAPI_get_component_index("sde")),
		    PAPIX_SCOPE_PROCESS);
	assert_code(PAPIX_get_component_scope(PAPI_get_component_index("net")), PAPIX_SCOPE_NODE);
	assert_code(PAPIX_get_component_scope(PAPI_num_components()), PAPI_ENOCMP);
}

static void a_file_is_opened_once_and_on_first_use(void **state)
{
	int before = count_descriptors(), set = started("io:::rchar", "io:::read_bytes");

	assert_int_equal(count_descriptors(), before + 1);
	assert_ok(PAPI_stop(set, NULL));
	assert_ok(PAPI_cleanup_eventset(set));
	assert_int_equal(count_descriptors(), before);
}

static long long stolen_us(void)
{
	FILE *file = fopen("/proc/stat", "r");
	long long ticks;

	assert_int_equal(fscanf(file, "cpu %*s %*s %*s %*s %*s %*s %*s %lld", &ticks), 1);
	fclose(file);
	return ticks * 1000000 / sysconf(_SC_CLK_TCK);
}

static void stealtime_agrees_with_proc_stat(void **state)
{
	long long outer = stolen_us(), inner, value;
	int set = started("stealtime:::TOTAL");

	inner = stolen_us();
	burn_ms(200);
	inner = stolen_us() - inner;
	assert_ok(PAPI_stop(set, &value));
	assert_between(value, inner, stolen_us() - outer);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		papi_test(io_gives_the_processs_totals),
		papi_test(a_child_counts_its_own),
		papi_test(an_attached_set_gives_the_targets_change),
		papi_test(components_say_whom_they_count),
		papi_test(a_file_is_opened_once_and_on_first_use),
		papi_test(stealtime_agrees_with_proc_stat),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
