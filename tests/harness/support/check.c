// SPDX-License-Identifier: BSD-3-Clause
#include <dirent.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

#define NOBODY 65534

/* Under TAP, cmocka drops the message of fail_msg(). */
#define complain(file, line, format, ...)                                 \
	do {                                                              \
		printf("# %s:%d: " format "\n", file, line, __VA_ARGS__); \
		_fail(file, line);                                        \
	} while (0)

void check_code(int result, int expected, const char *call, const char *file, int line)
{
	if (result != expected)
		complain(file, line, "%s is %d, not %d; the last error: %s", call, result, expected,
			 PAPIX_last_error());
}

void check_reason(const char *part, const char *file, int line)
{
	if (!strstr(PAPIX_last_error(), part))
		complain(file, line, "\"%s\" is not in \"%s\"", part, PAPIX_last_error());
}

void check_between(double value, double low, double high, const char *what, const char *file,
		   int line)
{
	if (!(value >= low && value <= high))
		complain(file, line, "%s is %.12g, not %.12g to %.12g", what, value, low, high);
}

void fail_required(const char *condition, const char *file, int line)
{
	dprintf(STDOUT_FILENO, "# %s:%d: not so: %s; the last error: %s\n", file, line, condition,
		PAPIX_last_error());
	_exit(EXIT_FAILURE);
}

int init_papi(void **state)
{
	assert_code(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
	return 0;
}

int shut_papi_down(void **state)
{
	PAPI_shutdown();
	run_on_any_cpu();
	return 0;
}

/* A failure and not a skip: on such a machine the suite would pass without counting anything. */
void assert_can_count(void)
{
	const char *why;

	if (!PAPIX_backend(&why))
		complain(__FILE__, __LINE__, "the tests need counters: %s", why);
}

int empty_set(void)
{
	int set = PAPI_NULL;

	assert_can_count();
	assert_ok(PAPI_create_eventset(&set));
	return set;
}

int add_named(int set, const char *const *names)
{
	for (; *names; names++)
		assert_ok(PAPI_add_named_event(set, *names));
	return set;
}

int bound_set(void)
{
	int set = empty_set();

	assert_ok(PAPI_assign_eventset_component(set, 0));
	return set;
}

int code_of(const char *name)
{
	int code;

	assert_ok(PAPI_event_name_to_code(name, &code));
	return code;
}

int set_domain(int set, int domain)
{
	return PAPI_set_opt(PAPI_DOMAIN, &(PAPI_option_t){ .domain = { 0, set, domain } });
}

int set_inherit(int set)
{
	return PAPI_set_opt(PAPI_INHERIT, &(PAPI_option_t){ .inherit = { set, PAPI_INHERIT_ALL } });
}

int set_cpu(int set, int cpu)
{
	return PAPI_set_opt(PAPI_CPU_ATTACH, &(PAPI_option_t){ .cpu = { set, cpu } });
}

/* Unchecked, since ASan's own bookkeeping would fault too. */
__attribute__((no_sanitize("address", "undefined"))) void fault_pages(int count)
{
	/* Threads that shared one would spare or cause each other faults. */
	static __thread char *page;
	size_t size = sysconf(_SC_PAGESIZE);

	if (!page)
		page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	while (count--) {
		madvise(page, size, MADV_DONTNEED);
		*(volatile char *)page = 1;
	}
}

void burn_ms(int milliseconds)
{
	long long end = PAPI_get_virt_usec() + 1000LL * milliseconds;

	while (PAPI_get_virt_usec() < end)
		spin(200000);
}

void run_on_cpu(int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	require(!sched_setaffinity(0, sizeof(cpus), &cpus));
}

bool can_count_cpu(int cpu)
{
	struct perf_event_attr clock = { .type = PERF_TYPE_SOFTWARE, .size = sizeof(clock) };
	long fd = syscall(SYS_perf_event_open, &clock, -1, cpu, -1, 0);

	return fd >= 0 && !close((int)fd);
}

void run_on_any_cpu(void)
{
	cpu_set_t cpus;

	memset(&cpus, 0xff, sizeof(cpus));
	sched_setaffinity(0, sizeof(cpus), &cpus);
}

pid_t start_child(void (*function)(void *argument), void *argument)
{
	pid_t child;

	fflush(stdout);
	child = fork();
	require(child >= 0);
	if (!child) {
		/* A crash must end the child, and a failed assertion too. */
		signal(SIGSEGV, SIG_DFL);
		signal(SIGILL, SIG_DFL);
		setenv("CMOCKA_TEST_ABORT", "1", 1);
		function(argument);
		_exit(EXIT_SUCCESS);
	}
	return child;
}

void assert_child_succeeds(pid_t child)
{
	int status;

	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, 0);
}

void in_child(void (*function)(void *argument), void *argument)
{
	assert_child_succeeds(start_child(function, argument));
}

void in_thread(void *(*function)(void *argument), void *argument)
{
	pthread_t thread;

	require(!pthread_create(&thread, NULL, function, argument));
	require(!pthread_join(thread, NULL));
}

void exec_privileged(const char *script)
{
	char *const arguments[] = { "sh", "-c", (char *)script, NULL };
	int copy = memfd_create("sh", MFD_CLOEXEC), shell = open("/bin/sh", O_RDONLY);
	char path[32];

	require(sendfile(copy, shell, NULL, 1 << 30) > 0 && !fchmod(copy, 0111));
	require(geteuid() || !seteuid(NOBODY));
	/* On Debian's 5.10, fexecve() of a memfd fails with ENOENT. */
	snprintf(path, sizeof(path), "/proc/self/fd/%d", copy);
	execv(path, arguments);
	require(false);
}

int count_descriptors(void)
{
	DIR *folder = opendir("/proc/self/fd");
	int count = 0;

	require(folder);
	while (readdir(folder))
		count++;
	closedir(folder);
	return count;
}

const char *temporary_file(const char *text)
{
	static char path[32];
	int fd = memfd_create("test", 0);

	require(fd >= 0 && write(fd, text, strlen(text)) == (ssize_t)strlen(text));
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	return path;
}
