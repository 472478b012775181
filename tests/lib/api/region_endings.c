// SPDX-License-Identifier: BSD-3-Clause
/* What is left of the regions, and of the program's own behaviour, however the program ends. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "report.h"

#define FAULTS "perf::PAGE-FAULTS"
#define PAGES 200
#define OWN_STATUS 7

static int sent_signal;
static volatile sig_atomic_t nr_handled;
static struct sigaction previous;

static void region(const char *name)
{
	BEGIN(name);
	fault_pages(PAGES);
	END(name);
}

/* Run @program in a child, and return the child's wait status. */
static int status_of(void (*program)(void))
{
	pid_t child;
	int status;

	remove_reports();
	setenv("PAPI_EVENTS", FAULTS, 1);
	fflush(NULL);
	child = fork();
	if (!child) {
		signal(sent_signal, SIG_DFL);
		program();
		exit(EXIT_SUCCESS);
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	return status;
}

static void load_only_report(void)
{
	assert_int_equal(count_files("papi_hl_output/*"), 1);
	assert_int_equal(count_files("papi_hl_output/.r*"), 0);
	load_report("papi_hl_output/*.json", 0);
}

static bool journal_has(const char *text)
{
	char command[128];

	snprintf(command, sizeof(command), "grep -q '%s' papi_hl_output/*.journal", text);
	return !system(command);
}

static void get_signal_in_a_region(void)
{
	BEGIN("open");
	region("done");
	raise(sent_signal);
}

static void a_fatal_signal_leaves_the_report_and_still_kills(void **state)
{
	static const int signals[] = { SIGTERM, SIGINT, SIGHUP };
	static const char *const names[] = { "SIGTERM", "SIGINT", "SIGHUP" };

	for (int i = 0; i < NR_OF(signals); i++) {
		int status;

		sent_signal = signals[i];
		status = status_of(get_signal_in_a_region);
		assert_true(WIFSIGNALED(status) && WTERMSIG(status) == sent_signal);
		load_only_report();
		assert_non_null(strstr(report_text("kpapi|cut_short"), names[i]));
		assert_between(report_number(REGION "1|" FAULTS), PAGES, PAGES + 60);
		assert_string_equal(report_text(INCOMPLETE "0|name"), "open");
	}
}

static void count_signal(int number, siginfo_t *info, void *context)
{
	require(number == sent_signal && info->si_pid == getpid());
	nr_handled++;
}

static void exit_abruptly(int number)
{
	_exit(OWN_STATUS);
}

static void handle_and_go_on(void)
{
	require(!sigaction(
		sent_signal,
		&(struct sigaction){ .sa_sigaction = count_signal, .sa_flags = SA_SIGINFO }, NULL));
	region("before");
	raise(sent_signal);
	require(nr_handled == 1);
	region("after");
}

static void ignore_and_go_on(void)
{
	signal(sent_signal, SIG_IGN);
	region("before");
	raise(sent_signal);
	require(signal(sent_signal, SIG_DFL) == SIG_IGN);
	region("after");
}

static void call_previous(int number)
{
	nr_handled++;
	if (previous.sa_handler != SIG_DFL && previous.sa_handler != SIG_IGN)
		previous.sa_handler(number);
}

static void chain_and_go_on(void)
{
	region("before");
	require(!sigaction(sent_signal, &(struct sigaction){ .sa_handler = call_previous },
			   &previous));
	raise(sent_signal);
	require(nr_handled == 1);
	region("after");
}

static void a_program_that_outlives_the_signal_gets_an_ordinary_report(void **state)
{
	static void (*const programs[])(void) = { handle_and_go_on, ignore_and_go_on,
						  chain_and_go_on };

	sent_signal = SIGTERM;
	for (int i = 0; i < NR_OF(programs); i++) {
		assert_int_equal(status_of(programs[i]), 0);
		load_only_report();
		assert_false(report_has("kpapi|cut_short"));
		assert_string_equal(report_text(REGION "1|name"), "after");
	}
}

static void handle_with_exit(void)
{
	signal(sent_signal, exit_abruptly);
	region("done");
	raise(sent_signal);
}

static void a_handler_that_exits_abruptly_loses_no_region(void **state)
{
	int status;

	sent_signal = SIGINT;
	status = status_of(handle_with_exit);
	assert_true(WIFEXITED(status) && WEXITSTATUS(status) == OWN_STATUS);
	assert_true(journal_has("\"done\""));
}

static void restore_saved_action(void)
{
	region("done");
	signal(sent_signal, signal(sent_signal, exit_abruptly));
	raise(sent_signal);
}

static void restore_as_system_v_does(void)
{
	region("done");
	sysv_signal(sent_signal, sysv_signal(sent_signal, exit_abruptly));
	raise(sent_signal);
}

static void raise_signal(void)
{
	raise(sent_signal);
}

static void get_signal_in_a_later_exit_handler(void)
{
	require(!atexit(raise_signal));
	region("done");
}

static void get_signal_after_the_last_thread(void)
{
	get_signal_in_a_later_exit_handler();
	pthread_exit(NULL);
}

static void a_signal_still_kills_during_the_exit(void **state)
{
	int status;

	sent_signal = SIGTERM;
	status = status_of(get_signal_in_a_later_exit_handler);
	assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
	load_only_report();
	assert_true(report_has("kpapi|cut_short"));
	status = status_of(get_signal_after_the_last_thread);
	assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
	load_only_report();
}

static void a_restored_action_keeps_its_meaning(void **state)
{
	int status;

	sent_signal = SIGTERM;
	for (int i = 0; i < 2; i++) {
		status = status_of(i ? restore_as_system_v_does : restore_saved_action);
		assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
		load_only_report();
	}
}

static void late_handler(void)
{
	region("in a handler");
}

static bool destructor_has_region;

static __attribute__((destructor)) void late_destructor(void)
{
	if (destructor_has_region)
		region("in a destructor");
}

static void have_late_regions(void)
{
	require(!atexit(late_handler));
	destructor_has_region = true;
	region("in main");
}

static void have_only_a_destructor(void)
{
	destructor_has_region = true;
}

static void regions_in_exit_handlers_and_destructors_count(void **state)
{
	record(FAULTS, have_late_regions);
	assert_string_equal(report_text(REGION "1|name"), "in a handler");
	assert_string_equal(report_text(REGION "2|name"), "in a destructor");
	assert_between(report_number(REGION "2|" FAULTS), PAGES, PAGES + 60);
	record(FAULTS, have_only_a_destructor);
	assert_string_equal(report_text(REGION "0|name"), "in a destructor");
}

static void *work(void *name)
{
	region(name);
	return NULL;
}

static void leave_by_pthread_exit(void)
{
	pthread_t worker;

	alarm(120);
	region("main");
	require(!pthread_create(&worker, NULL, work, "worker"));
	pthread_exit(NULL);
}

static void the_saver_does_not_keep_the_process_alive(void **state)
{
	record(FAULTS, leave_by_pthread_exit);
	assert_string_equal(report_text("threads|1|regions|0|name"), "worker");
}

static void close_all_descriptors(void)
{
	region("before");
	require(!PAPI_hl_stop());
	PAPI_shutdown();
	for (int fd = 3; fd < 64; fd++)
		close(fd);
	for (int i = 0; i < 8; i++)
		require(fopen("own", "a"));
	/* As another run would. */
	require(!rename("papi_hl_output", "papi_hl_output-20260101-000000"));
	region("after");
	raise(SIGTERM);
}

static void the_programs_files_are_safe_if_it_reuses_the_descriptors(void **state)
{
	FILE *own;

	sent_signal = SIGTERM;
	status_of(close_all_descriptors);
	assert_int_equal(rename("papi_hl_output-20260101-000000", "papi_hl_output"), 0);
	load_only_report();
	assert_string_equal(report_text(REGION "1|name"), "after");
	assert_int_equal(count_files("papi_hl_output*"), 1);
	own = fopen("own", "re");
	assert_int_equal(getc(own), EOF);
	fclose(own);
}

static void print_to_closed_streams(void)
{
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		close(fd);
	region("before");
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		dprintf(fd, "stray text");
	_exit(EXIT_SUCCESS);
}

static void the_journal_never_becomes_a_standard_stream(void **state)
{
	assert_int_equal(status_of(print_to_closed_streams), 0);
	assert_true(journal_has("papi_version") && !journal_has("stray text"));
}

static void remove_the_directory(void)
{
	region("before");
	require(!system("rm -r papi_hl_output"));
	region("after");
}

static void a_removed_directory_is_made_again(void **state)
{
	record(FAULTS, remove_the_directory);
	assert_true(report_has(REGION "0") && report_has(REGION "1"));
}

static void stay_alone(void)
{
	struct sigaction action;
	int nr_threads = count_files("/proc/self/task/*");

	region("one");
	require(!sigaction(SIGTERM, NULL, &action) && action.sa_handler == SIG_DFL);
	require(count_files("/proc/self/task/*") == nr_threads && !count_files("papi_hl_output*"));
}

static void without_the_journal_there_is_no_thread_and_no_handler(void **state)
{
	setenv("PAPI_HL_JOURNAL", "0", 1);
	sent_signal = SIGTERM;
	assert_int_equal(status_of(stay_alone), 0);
	load_only_report();
}

static void *work_without_descriptors(void *unused)
{
	for (int i = 0; i < 100; i++) {
		BEGIN("starved");
		require(PAPI_hl_region_end("starved") == PAPI_ECLOST);
	}
	return NULL;
}

static void starve_a_thread(void)
{
	struct rlimit limit, none;

	BEGIN("outer");
	require(!getrlimit(RLIMIT_NOFILE, &limit));
	none = (struct rlimit){ 0, limit.rlim_max };
	require(!setrlimit(RLIMIT_NOFILE, &none));
	in_thread(work_without_descriptors, NULL);
	require(!setrlimit(RLIMIT_NOFILE, &limit));
	in_thread(work, "fed");
	END("outer");
}

static void a_thread_without_counters_is_named_and_keeps_its_times(void **state)
{
	record(FAULTS, starve_a_thread);
	assert_non_null(strstr(report_text("threads|1|uncounted"), "files"));
	assert_true(report_number("threads|1|incomplete_regions|99|cycles") > 0);
	assert_false(report_has("threads|1|incomplete_regions|99|" FAULTS));
	assert_false(report_has("threads|2|uncounted"));
	assert_between(report_number("threads|2|regions|0|" FAULTS), PAGES, PAGES + 60);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		report_test(a_fatal_signal_leaves_the_report_and_still_kills),
		report_test(a_program_that_outlives_the_signal_gets_an_ordinary_report),
		report_test(a_handler_that_exits_abruptly_loses_no_region),
		report_test(a_restored_action_keeps_its_meaning),
		report_test(regions_in_exit_handlers_and_destructors_count),
		report_test(the_saver_does_not_keep_the_process_alive),
		report_test(the_programs_files_are_safe_if_it_reuses_the_descriptors),
		report_test(the_journal_never_becomes_a_standard_stream),
		report_test(a_signal_still_kills_during_the_exit),
		report_test(a_removed_directory_is_made_again),
		report_test(without_the_journal_there_is_no_thread_and_no_handler),
		report_test(a_thread_without_counters_is_named_and_keeps_its_times),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
