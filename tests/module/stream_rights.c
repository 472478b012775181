// SPDX-License-Identifier: BSD-3-Clause
/* What a stream on the device withholds, and when the module refuses or ends one. */
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "guest.h"
#include "records.h"

#define SETUID_COPY "/tmp/setuid-stream"
#define KPROBES_ENABLED "/sys/kernel/debug/kprobes/enabled"
#define MAX_USER_KIB "/sys/module/papi/parameters/max_user_kib"

static PAPIX_stream_t *stream_of_everything(void)
{
	return stream_with(.flags = PAPIX_STREAM_SIDE_BAND | PAPIX_STREAM_USER_FRAMES,
			   .stack_size = HAS_STACK_COPIES ? 256 : 0);
}

/* A mapping and a sample, both at @page. */
static void map_and_touch(void *page)
{
	require(!mprotect(page, getpagesize(), PROT_READ | PROT_WRITE | PROT_EXEC));
	touch(page);
}

static void assert_shown(const char *page)
{
	assert_non_null(mapping_at(page));
	assert_non_null(sample_at(page));
	assert_true(sample_at(page)->nr_user_frames > 0);
	assert_int_equal(sample_at(page)->stack_size > 0, HAS_STACK_COPIES);
}

/* The number of withheld records of this type, which must be empty but for their thread and time. */
static int count_withheld(int type)
{
	int count = 0;

	for_each_record(record) {
		if (record->type != type || !(record->flags & PAPIX_RECORD_WITHHELD))
			continue;
		assert_true(record->tid && record->time);
		assert_int_equal(record->address | record->data_address | record->stack_size |
					 record->nr_user_frames | record->length | record->inode,
				 0);
		assert_true(!record->registers && (!record->name || !*record->name));
		count++;
	}
	return count;
}

static void assert_withheld(const char *page)
{
	assert_null(mapping_at(page));
	assert_null(sample_at(page));
	assert_true(count_withheld(PAPIX_RECORD_SAMPLE) > 0);
	assert_int_equal(count_withheld(PAPIX_RECORD_MAPPING), 1);
}

static void hide_for_a_while(void *argument)
{
	char *pages = argument;

	map_and_touch(page_in(pages, 1));
	require(!prctl(PR_SET_DUMPABLE, 0));
	in_child(map_and_touch, page_in(pages, 3));
	require(!prctl(PR_SET_DUMPABLE, 1));
	map_and_touch(page_in(pages, 5));
}

static void an_undumpable_process_and_its_child_are_withheld(void **state)
{
	char *pages = fresh_pages(7);

	record_faults(stream_of_everything(), hide_for_a_while, pages);
	assert_shown(page_in(pages, 1));
	assert_withheld(page_in(pages, 3));
	assert_shown(page_in(pages, 5));
}

static void a_set_on_the_caller_shows_no_other_process(void **state)
{
	PAPIX_stream_t *stream = stream_of_everything();
	int set = set_on(getpid(), stream);
	char *pages = fresh_pages(5);

	assert_ok(add_sampled(set, FAULTS, 1, 0));
	assert_ok(PAPI_start(set));
	map_and_touch(page_in(pages, 1));
	in_child(map_and_touch, page_in(pages, 3));
	assert_ok(PAPI_stop(set, NULL));
	collect(stream);
	assert_shown(page_in(pages, 1));
	assert_withheld(page_in(pages, 3));
}

/* The copy fails unless it runs as bob. */
static void run_setuid_copy(void *unused)
{
	execl(SETUID_COPY, SETUID_COPY, "as-bob", NULL);
	require(!"the exec succeeds");
}

static void fork_setuid_copy(void *unused)
{
	in_child(run_setuid_copy, NULL);
}

/* Returns the record of the exec. */
static const PAPIX_record_t *record_setuid_child(int suid_dumpable)
{
	const PAPIX_record_t *exec = NULL;

	assert_int_equal(
		root_shell("cp /opt/papi/guest-tests/stream_rights " SETUID_COPY
			   " && cp /opt/papi/lib/libpapi.so.7.2 /lib && chown bob " SETUID_COPY
			   " && chmod 4755 " SETUID_COPY " && echo %d >/proc/sys/fs/suid_dumpable",
			   suid_dumpable),
		0);
	record_faults(stream_of_everything(), fork_setuid_copy, NULL);
	for_each_record(record)
		exec = record->type == PAPIX_RECORD_EXEC ? record : exec;
	assert_non_null(exec);
	return exec;
}

static void a_setuid_child_keeps_its_privilege_and_leaves_the_stream(void **state)
{
	const PAPIX_record_t *exec = record_setuid_child(0);

	assert_true(next_record(exec, PAPIX_RECORD_EXIT, exec->tid)->flags & PAPIX_RECORD_ESCAPED);
	assert_null(next_record(exec, PAPIX_RECORD_SAMPLE, exec->tid));
	assert_null(next_record(exec, PAPIX_RECORD_MAPPING, exec->tid));
}

/* With fs.suid_dumpable=1 the kernel lets a setuid program keep its perf events. */
static void a_setuid_child_that_stays_dumpable_is_withheld(void **state)
{
	const PAPIX_record_t *exec = record_setuid_child(1);

	assert_true(count_withheld(PAPIX_RECORD_SAMPLE) > 10);
	assert_true(count_withheld(PAPIX_RECORD_MAPPING) >= 3);
	for_each_record(record) {
		if (record > exec && record->tid == exec->tid && record->type != PAPIX_RECORD_EXIT)
			assert_true(record->flags & PAPIX_RECORD_WITHHELD);
	}
}

static void touch_as_init(void *page)
{
	require(getpid() == 1);
	map_and_touch(page);
}

static void enter_container(void *page)
{
	require(!unshare(CLONE_NEWUSER | CLONE_NEWPID));
	in_child(touch_as_init, page);
}

static void the_users_own_container_is_shown_with_outside_ids(void **state)
{
	char *page = page_in(fresh_pages(3), 1);
	pid_t pid = record_faults(stream_of_everything(), enter_container, page);

	assert_shown(page);
	assert_true(sample_at(page)->pid > pid);
	assert_int_equal(next_record(NULL, PAPIX_RECORD_FORK, sample_at(page)->tid)->parent_pid,
			 pid);
}

static void touch_as_bob(void *page)
{
	require(!setresuid(BOB, BOB, BOB));
	map_and_touch(page);
}

static void root_sees_a_process_that_changes_its_user(void **state)
{
	char *page = page_in(fresh_pages(3), 1);

	record_faults(stream_of_everything(), touch_as_bob, page);
	assert_shown(page);
}

static void yama_forbids_stacks_but_not_mappings(void **state)
{
	char *page = page_in(fresh_pages(3), 1);
	struct target target = target_start(map_and_touch, page);

	assert_int_equal(root_shell("echo 2 >/proc/sys/kernel/yama/ptrace_scope"), 0);
	assert_code(add_sampled(set_on(target.pid, stream_of_everything()), FAULTS, 1, 0),
		    PAPI_EPERM);
	assert_reason("ptrace_scope");
	target_run(&target);
	record_faults(stream_with(.flags = PAPIX_STREAM_SIDE_BAND), map_and_touch, page);
	assert_non_null(mapping_at(page));
}

static void enter_profile(const char *name)
{
	int fd = open("/proc/self/attr/apparmor/current", O_WRONLY);

	require(dprintf(fd, "changeprofile %s", name) > 0 && !close(fd));
}

static bool may_ptrace_parent(void)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/mem", getppid());
	return !close(open(path, O_RDONLY));
}

static void confirm_that_recorder_is_refused(void *unused)
{
	require(may_ptrace_parent());
	enter_profile("recorder");
	require(!may_ptrace_parent());
}

static void touch_in_another_profile(void *page)
{
	enter_profile("other");
	map_and_touch(page);
	in_child(confirm_that_recorder_is_refused, NULL);
}

static void touch_in_two_profiles(void *argument)
{
	char *pages = argument;

	in_child(touch_in_another_profile, page_in(pages, 1));
	in_child(map_and_touch, page_in(pages, 3));
}

static void a_confined_caller_sees_no_other_apparmor_profile(void **state)
{
	char *pages = fresh_pages(5);

	enter_profile("recorder");
	record_faults(stream_of_everything(), touch_in_two_profiles, pages);
	enter_profile("unconfined");
	assert_withheld(page_in(pages, 1));
	assert_shown(page_in(pages, 3));
}

static void an_unconfined_caller_sees_every_apparmor_profile(void **state)
{
	char *pages = fresh_pages(5);

	record_faults(stream_of_everything(), touch_in_two_profiles, pages);
	assert_shown(page_in(pages, 1));
}

static int load_profiles(void **state)
{
	return root_shell("mount -t securityfs securityfs /sys/kernel/security && "
			  "apparmor_parser -qKr /opt/papi/tests/module/stream_rights.apparmor");
}

static int remove_profiles(void **state)
{
	return root_shell("apparmor_parser -qKR /opt/papi/tests/module/stream_rights.apparmor && "
			  "umount /sys/kernel/security");
}

/* Switching huge pages on starts khugepaged, which Linux 5.10 names in the caller's context. */
static void ask_for_a_kernel_thread(void *unused)
{
	int fd = open("/sys/kernel/mm/transparent_hugepage/enabled", O_WRONLY);

	require(dprintf(fd, "never") > 0 && dprintf(fd, "always") > 0);
}

static void a_kernel_thread_gets_no_record(void **state)
{
	pid_t pid = record_faults(stream_of_everything(), ask_for_a_kernel_thread, NULL);

	assert_int_equal(count_records(PAPIX_RECORD_EXIT), 1);
	for_each_record(record)
		assert_int_equal(record->pid, pid);
}

static void a_revoke_ends_the_records(void **state)
{
	PAPIX_stream_t *stream = stream_of_everything();
	char *page = page_in(fresh_pages(3), 1);
	struct target target = target_start(map_and_touch, page);
	PAPIX_sample_totals_t totals;
	int set;

	allow("kernel");
	set = set_on(target.pid, stream);
	assert_ok(set_domain(set, PAPI_DOM_ALL));
	assert_ok(add_sampled(set, FAULTS, 1, 0));
	assert_ok(PAPI_start(set));
	assert_int_equal(root_shell("papi revoke --user alice"), 0);
	collect(stream);
	forget_records();
	target_run(&target);
	collect(stream);
	assert_int_equal(nr_records, 0);
	assert_code(PAPIX_get_sample_totals(set, &totals, sizeof(totals)), PAPI_EPERM);
}

static void a_stream_counts_against_the_users_memory(void **state)
{
	PAPIX_stream_t *first = stream_with(.capacity = 1 << 19);
	int set = set_on(getpid(), first),
	    second = set_on(getpid(), stream_with(.capacity = 1 << 19));
	PAPIX_sampling_t sampling = { .period = 1 };

	assert_int_equal(root_shell("echo 1024 >" MAX_USER_KIB), 0);
	assert_ok(add_sampled(set, FAULTS, 1, 0));
	assert_code(add_sampled(second, FAULTS, 1, 0), PAPI_ENOMEM);
	assert_reason("max_user_kib");
	assert_ok(PAPI_cleanup_eventset(set));
	assert_ok(PAPIX_close_stream(first));
	assert_ok(PAPIX_sample(second, code_of(FAULTS), &sampling, sizeof(sampling)));
}

static void kprobes_that_are_switched_off_are_noticed(void **state)
{
	PAPIX_stream_t *stream = stream_of_everything();
	int set = set_on(getpid(), stream);

	assert_ok(add_sampled(set, FAULTS, 1000000, 0));
	assert_ok(PAPI_start(set));
	assert_int_equal(totals_of(set).side_band_lost, 0);
	assert_int_equal(root_shell("echo 0 >" KPROBES_ENABLED), 0);
	assert_int_equal(totals_of(set).side_band_lost, 1);
	assert_code(add_sampled(set_on(getpid(), stream), FAULTS, 1, 0), PAPI_ENOSUPP);
	assert_reason("kprobes");
	assert_ok(add_sampled(set_on(getpid(), stream_with(0)), FAULTS, 1, 0));
}

static void samples_leave_room_for_side_band_records(void **state)
{
	PAPIX_stream_t *stream = stream_with(.flags = PAPIX_STREAM_SIDE_BAND, .capacity = 16384);
	char *page = page_in(fresh_pages(3), 1);
	int set = set_on(getpid(), stream);

	assert_ok(add_sampled(set, FAULTS, 1, 0));
	assert_ok(PAPI_start(set));
	fault_pages(500);
	map_and_touch(page);
	assert_ok(PAPI_stop(set, NULL));
	collect(stream);
	assert_true(totals_of(set).lost > 300);
	assert_int_equal(totals_of(set).side_band_lost, 0);
	assert_int_equal(records[0].type, PAPIX_RECORD_LOST);
	assert_false(records[0].flags & PAPIX_RECORD_SIDE_BAND_LOST);
	assert_non_null(mapping_at(page));
}

static int restore(void **state)
{
	forget_records();
	return disallow(state) |
	       root_shell(
		       "cd /proc/sys; echo 0 >fs/suid_dumpable; rm -f " SETUID_COPY
		       "; [ ! -e kernel/yama ] || echo 0 >kernel/yama/ptrace_scope; echo 1048576 >" MAX_USER_KIB
		       "; echo 1 >" KPROBES_ENABLED);
}

#define restoring_test(function) cmocka_unit_test_setup_teardown(function, init_papi, restore)

int main(int argc, char **argv)
{
	const struct CMUnitTest by_root[] = { stream_test(
		root_sees_a_process_that_changes_its_user) };
	const struct CMUnitTest by_alice[] = {
		stream_test(an_undumpable_process_and_its_child_are_withheld),
		stream_test(a_set_on_the_caller_shows_no_other_process),
		restoring_test(a_setuid_child_keeps_its_privilege_and_leaves_the_stream),
		restoring_test(a_setuid_child_that_stays_dumpable_is_withheld),
		stream_test(the_users_own_container_is_shown_with_outside_ids),
		restoring_test(a_revoke_ends_the_records),
		restoring_test(a_stream_counts_against_the_users_memory),
		restoring_test(kprobes_that_are_switched_off_are_noticed),
		stream_test(samples_leave_room_for_side_band_records),
	};
	const struct CMUnitTest with_yama[] = { restoring_test(
		yama_forbids_stacks_but_not_mappings) };
	const struct CMUnitTest with_apparmor[] = {
		stream_test(an_unconfined_caller_sees_every_apparmor_profile),
		stream_test(a_confined_caller_sees_no_other_apparmor_profile),
	};
	const struct CMUnitTest on_old_kernel[] = { stream_test(a_kernel_thread_gets_no_record) };
	int failed;

	if (argc > 1)
		return geteuid() != BOB;
	require(getenv("GUEST_KERNEL"));
	failed = cmocka_run_group_tests(by_root, NULL, NULL) |
		 (guest_is("oldest") && cmocka_run_group_tests(on_old_kernel, NULL, NULL));
	become_alice();
	return failed | cmocka_run_group_tests(by_alice, NULL, NULL) |
	       (!access("/proc/sys/kernel/yama", F_OK) &&
		cmocka_run_group_tests(with_yama, NULL, NULL)) |
	       (!access("/sys/module/apparmor", F_OK) &&
		cmocka_run_group_tests(with_apparmor, load_profiles, remove_profiles));
}
