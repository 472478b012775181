// SPDX-License-Identifier: BSD-3-Clause
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "stress.h"

#define HOME "/opt/papi/"
#define FAILSLAB "/sys/kernel/debug/failslab/"

static __thread unsigned short stream_state[3];
static __thread sigjmp_buf *volatile recovery;
static bool has_failed;
static int nr_verdicts;

void stress_begin(void)
{
	require(getenv("GUEST_KERNEL") && !access(HOME "papi.ko", F_OK));
	setvbuf(stdout, NULL, _IOLBF, 0);
}

long setting(const char *name)
{
	require(getenv(name));
	return strtol(getenv(name), NULL, 10);
}

void seed_stream(uint64_t stream)
{
	/* Multiplied by odd constants, so that neighbouring seeds and streams start far apart. */
	uint64_t seed =
		(setting("STRESS_SEED") * 0x10001ULL + stream) * 0x9e3779b97f4a7c15ULL >> 16;

	memcpy(stream_state, &seed, sizeof(stream_state));
}

uint64_t draw(void)
{
	uint64_t high = (uint32_t)jrand48(stream_state);

	return high << 32 | (uint32_t)jrand48(stream_state);
}

uint32_t below(uint32_t bound)
{
	return (draw() >> 32) * bound >> 32;
}

bool one_in(uint32_t times)
{
	return !below(times);
}

void verdict(bool holds, const char *format, ...)
{
	va_list arguments;

	printf("%sok - %s: ", holds ? "" : "not ", program_invocation_short_name);
	va_start(arguments, format);
	vprintf(format, arguments);
	va_end(arguments);
	putchar('\n');
	has_failed |= !holds;
	nr_verdicts++;
}

int stress_status(void)
{
	printf("1..%d\n", nr_verdicts);
	return has_failed;
}

void *shared_memory(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	require(memory != MAP_FAILED);
	return memory;
}

double seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

long read_number(const char *path)
{
	FILE *file = fopen(path, "r");
	long number;

	require(file && fscanf(file, "%li", &number) == 1);
	fclose(file);
	return number;
}

void write_text(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);

	require(fd >= 0 && write(fd, text, strlen(text)) > 0);
	close(fd);
}

int open_meter(pid_t thread, int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_INSTRUCTIONS,
		.pinned = true,
	};
	int meter = (int)syscall(SYS_perf_event_open, &attr, thread, cpu, -1, 0);

	require(meter >= 0);
	return meter;
}

uint64_t read_meter(int meter)
{
	uint64_t count;

	require(read(meter, &count, sizeof(count)) == sizeof(count));
	return count;
}

int load_module(const char *name, const char *parameters)
{
	char path[64];
	int fd, error;

	snprintf(path, sizeof(path), HOME "%s.ko", name);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return errno;
	error = syscall(SYS_finit_module, fd, parameters, 0) ? errno : 0;
	close(fd);
	chmod(PAPI_DEVICE_PATH, 0666);
	return error;
}

int unload_module(const char *name)
{
	return syscall(SYS_delete_module, name, O_NONBLOCK) ? errno : 0;
}

static void recover(int number)
{
	if (recovery)
		siglongjmp(*recovery, 1);
	signal(number, SIG_DFL);
}

void survive_faults(void)
{
	const struct sigaction action = { .sa_handler = recover, .sa_flags = SA_NODEFER };

	sigaction(SIGSEGV, &action, NULL);
	sigaction(SIGBUS, &action, NULL);
}

bool try_copy(void *to, const void *from, size_t size)
{
	sigjmp_buf here;

	if (sigsetjmp(here, false)) {
		recovery = NULL;
		return false;
	}
	recovery = &here;
	memcpy(to, from, size);
	recovery = NULL;
	return true;
}

void allow_failures(void)
{
	write_text(FAILSLAB "ignore-gfp-wait", "0");
	write_text(FAILSLAB "verbose", "0");
	/* Only for a thread that also sets make-it-fail: every allocation after the nth. */
	write_text(FAILSLAB "task-filter", "1");
	write_text(FAILSLAB "times", "-1");
	write_text(FAILSLAB "probability", "100");
}

int open_fail_nth(void)
{
	int fd = open("/proc/thread-self/fail-nth", O_RDWR | O_CLOEXEC);

	require(fd >= 0);
	return fd;
}

void arm_failure(int fail_nth, int n)
{
	char text[16];

	require(pwrite(fail_nth, text, sprintf(text, "%d", n), 0) > 0);
}

bool disarm_failure(int fail_nth)
{
	char left[16];

	require(pread(fail_nth, left, sizeof(left), 0) > 0);
	arm_failure(fail_nth, 0);
	return left[0] == '0';
}
