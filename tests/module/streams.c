// SPDX-License-Identifier: BSD-3-Clause
/* The ioctls of streams. Each refusal has one thing wrong. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "device.h"
#include "records.h"

#define SIZE PAPI_MIN_STREAM_SIZE

/* An empty set with a stream, and an empty set on the caller. */
static int holder, fd;

static int open_both(void **state)
{
	holder = device_set(0);
	fd = device_set(0);
	return call(holder, PAPI_IOC_STREAM, STREAM(.data_size = SIZE));
}

static int close_both(void **state)
{
	return close(holder) | close(fd);
}

#define connect_with(...) call(fd, PAPI_IOC_CONNECT, CONNECT(.stream_fd = holder, __VA_ARGS__))

#define add_with(changes)                                          \
	({                                                         \
		struct papi_ioc_add add = stream_faults_request(); \
		changes;                                           \
		call(fd, PAPI_IOC_ADD, &add);                      \
	})

static void bad_streams(void **state)
{
	assert_null(map_device(fd, getpagesize(), PROT_READ, PAPI_MAP_STREAM));
	assert_int_equal(errno, EINVAL);
	assert_errno(call(fd, PAPI_IOC_STREAM, STREAM(.data_size = SIZE / 2)), EINVAL);
	assert_errno(call(fd, PAPI_IOC_STREAM, STREAM(.data_size = 3 * SIZE)), EINVAL);
	assert_errno(call(fd, PAPI_IOC_STREAM, STREAM(.data_size = 1U << 31)), EINVAL);
	assert_errno(call(fd, PAPI_IOC_STREAM, STREAM(.data_size = PAPI_MAX_STREAM_SIZE)), EDQUOT);
	assert_errno(call(fd, PAPI_IOC_STREAM, STREAM(.data_size = SIZE, .reserved = 1)), EINVAL);
	assert_errno(
		call(fd, PAPI_IOC_STREAM, STREAM(.data_size = SIZE, .wakeup_size = SIZE / 2 + 1)),
		EINVAL);
	assert_errno(call(holder, PAPI_IOC_STREAM, STREAM(.data_size = SIZE)), EEXIST);
	assert_null(map_device(holder, 2 * SIZE + getpagesize(), PROT_READ, PAPI_MAP_STREAM));
	assert_errno(call(fd, PAPI_IOC_START, SWITCH()), 0);
	assert_errno(call(fd, PAPI_IOC_STREAM, STREAM(.data_size = SIZE)), EBUSY);
	assert_errno(connect_with(), EBUSY);
}

static void bad_connections(void **state)
{
	int bare = open_device(), other = open("/dev/null", O_RDONLY);

	assert_errno(call(fd, PAPI_IOC_CONNECT, CONNECT(.stream_fd = -1)), EBADF);
	assert_errno(call(fd, PAPI_IOC_CONNECT, CONNECT(.stream_fd = other)), EBADF);
	assert_errno(call(fd, PAPI_IOC_CONNECT, CONNECT(.stream_fd = bare)), EBADF);
	assert_errno(call(fd, PAPI_IOC_CONNECT, CONNECT(.stream_fd = fd)), EBADF);
	assert_errno(connect_with(.flags = PAPI_CONNECT_DATA_MAPPINGS), EINVAL);
	assert_errno(connect_with(.stack_size = 12), EINVAL);
	assert_errno(connect_with(.stack_size = 65536), EINVAL);
	assert_errno(connect_with(.stack_size = SIZE / 4), EINVAL);
	assert_errno(connect_with(.max_frames = 1), EINVAL);
	assert_errno(connect_with(.flags = PAPI_CONNECT_USER_FRAMES), EINVAL);
	assert_errno(connect_with(.flags = PAPI_CONNECT_USER_FRAMES, .max_frames = 1025), EINVAL);
	assert_errno(connect_with(), 0);
	assert_errno(connect_with(), EEXIST);
	close(bare);
	close(other);
}

static void bad_counters(void **state)
{
	assert_errno(add_with(), EINVAL);
	assert_errno(connect_with(), 0);
	assert_errno(call(fd, PAPI_IOC_RING, RING(.nr_records = 8)), 0);
	assert_errno(add_with(add.period = 0), ERANGE);
	assert_errno(add_with(add.nr_regions = 1), EINVAL);
	assert_errno(add_with((add.flags |= PAPI_ADD_RATE, add.period = 0)), ERANGE);
	assert_errno(add_with((add.flags |= PAPI_ADD_RATE, add.period = PAPI_MAX_RATE + 1)),
		     ERANGE);
	assert_errno(add_with((add.flags |= PAPI_ADD_RATE, add.action = PAPI_ACTION_RECORD)),
		     EINVAL);
	assert_errno(add_with(add.flags |= PAPI_ADD_RATE), 0);
}

static void more_frames_than_the_kernel_allows(void **state)
{
	assert_errno(connect_with(.flags = PAPI_CONNECT_USER_FRAMES, .max_frames = 128), 0);
	assert_errno(add_with(), ERANGE);
}

static void do_nothing(void *unused)
{
}

static int open_proc(pid_t pid, const char *name)
{
	char path[64];
	int opened;

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	opened = open(path, O_RDONLY);
	require(opened >= 0);
	return opened;
}

/* Connect a new set on @pid, with the descriptor @proof, which this closes. */
static int prove(pid_t pid, int proof, uint32_t flags)
{
	int set = open_device(), error;

	require(!call(set, PAPI_IOC_CREATE, CREATE(.capacity = 1, .target = pid)));
	error = call(set, PAPI_IOC_CONNECT,
		     CONNECT(.stream_fd = holder, .proof_fd = proof, .flags = flags,
			     .max_frames = !!flags));
	close(set);
	close(proof);
	return error;
}

static void the_proof_must_be_the_targets_own_file(void **state)
{
	struct target target = target_start(do_nothing, NULL);
	pid_t pid = target.pid;

	assert_errno(prove(pid, -1, 0), EBADF);
	assert_errno(prove(pid, open("/tmp/mem", O_CREAT | O_RDWR, 0600), 0), EBADF);
	assert_errno(prove(pid, open_proc(pid, "stat"), 0), EBADF);
	assert_errno(prove(pid, open_proc(getpid(), "mem"), 0), EPERM);
	assert_errno(prove(pid, open_proc(pid, "auxv"), PAPI_CONNECT_USER_FRAMES), EBADF);
	assert_errno(prove(pid, open_proc(pid, "auxv"), 0), 0);
	assert_errno(prove(pid, open_proc(pid, "mem"), PAPI_CONNECT_USER_FRAMES), 0);
	target_run(&target);
	unlink("/tmp/mem");
}

static int set_ptrace_scope(int scope)
{
	return root_shell("echo %d >/proc/sys/kernel/yama/ptrace_scope", scope);
}

/* The descriptor might as well have come from the target, which can always open its own. */
static void an_open_descriptor_does_not_get_around_yama(void **state)
{
	struct target target = target_start(do_nothing, NULL);
	int proof = open_proc(target.pid, "mem"), error;

	assert_int_equal(set_ptrace_scope(2), 0);
	error = prove(target.pid, proof, PAPI_CONNECT_USER_FRAMES);
	assert_int_equal(set_ptrace_scope(0), 0);
	assert_errno(error, EPERM);
	target_run(&target);
}

static void meddle_as_bob(void *unused)
{
	int own;

	become(BOB);
	own = device_set(0);
	require(call(own, PAPI_IOC_CONNECT, CONNECT(.stream_fd = holder)) == EPERM);
	require(!call(own, PAPI_IOC_STREAM, STREAM(.data_size = SIZE)));
	require(call(fd, PAPI_IOC_CONNECT, CONNECT(.stream_fd = own)) == EPERM);
	require(call(fd, PAPI_IOC_STREAM, STREAM(.data_size = SIZE)) == EPERM);
	require(!map_device(holder, SIZE, PROT_READ, PAPI_MAP_STREAM) && errno == EPERM);
}

static void another_user_can_neither_use_nor_supply_a_stream(void **state)
{
	in_child(meddle_as_bob, NULL);
}

static void a_cpu_wide_set_cannot_connect(void **state)
{
	int set = open_device();

	assert_errno(call(set, PAPI_IOC_CREATE, CREATE(.capacity = 1, .flags = PAPI_SET_CPU_WIDE)),
		     0);
	assert_errno(call(set, PAPI_IOC_CONNECT, CONNECT(.stream_fd = holder)), EINVAL);
	close(set);
}

static void a_stream_outlasts_its_file_while_a_set_writes_to_it(void **state)
{
	struct papi_value values[8];
	int count;

	assert_errno(connect_with(.flags = PAPI_CONNECT_SIDE_BAND), 0);
	assert_errno(add_with(), 0);
	assert_errno(call(fd, PAPI_IOC_START, SWITCH()), 0);
	assert_int_equal(dup2(fd, holder), holder);
	fault_pages(1000);
	assert_errno(read_device(fd, values, &count), 0);
	assert_int_equal(values[0].overflows - values[0].dropped,
			 SIZE / 8 * 7 / ((sizeof(struct papi_stream_sample) + 15) & ~15));
}

static void the_first_record_follows_the_protocol(void **state)
{
	struct papi_stream_header *header =
		map_device(holder, SIZE, PROT_READ | PROT_WRITE, PAPI_MAP_STREAM);
	const struct papi_stream_sample *sample = (void *)((char *)header + header->data_offset);

	assert_errno(connect_with(.tag = 4711), 0);
	assert_errno(add_with(), 0);
	assert_int_equal(poll(&(struct pollfd){ holder, POLLIN, 0 }, 1, 0), 0);
	assert_int_not_equal(sample->record.stamp, header->key);
	assert_errno(call(fd, PAPI_IOC_START, SWITCH()), 0);
	fault_pages(1);
	assert_errno(call(fd, PAPI_IOC_STOP, SWITCH()), 0);
	assert_int_equal(poll(&(struct pollfd){ holder, POLLIN, 0 }, 1, 0), 1);
	assert_int_equal(sample->record.stamp, header->key);
	assert_int_equal(sample->record.type, PAPI_STREAM_SAMPLE);
	assert_int_equal(sample->record.fixed_size, sizeof(*sample));
	assert_int_equal(sample->record.tag, 4711);
	assert_int_equal(sample->record.tid, getpid());
	assert_int_equal(header->data_size, SIZE);
	munmap(header, SIZE);
}

#define stream_ioctl_test(function) cmocka_unit_test_setup_teardown(function, open_both, close_both)

int main(void)
{
	const struct CMUnitTest by_root[] = {
		stream_ioctl_test(another_user_can_neither_use_nor_supply_a_stream),
		stream_ioctl_test(a_cpu_wide_set_cannot_connect),
	};
	const struct CMUnitTest by_alice[] = {
		stream_ioctl_test(bad_streams),
		stream_ioctl_test(bad_connections),
		stream_ioctl_test(bad_counters),
		stream_ioctl_test(more_frames_than_the_kernel_allows),
		stream_ioctl_test(the_proof_must_be_the_targets_own_file),
		stream_ioctl_test(a_stream_outlasts_its_file_while_a_set_writes_to_it),
		stream_ioctl_test(the_first_record_follows_the_protocol),
	};
	const struct CMUnitTest with_yama[] = {
		stream_ioctl_test(an_open_descriptor_does_not_get_around_yama),
	};
	int failed;

	require(getenv("GUEST_KERNEL"));
	failed = cmocka_run_group_tests(by_root, NULL, NULL);
	become_alice();
	return failed | cmocka_run_group_tests(by_alice, NULL, NULL) |
	       (!access("/proc/sys/kernel/yama", F_OK) &&
		cmocka_run_group_tests(with_yama, NULL, NULL));
}
