// SPDX-License-Identifier: BSD-3-Clause
/* An earlier file outlives a writer that fails or is killed, and nothing is left beside it. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"
#include "replace.h"

#define NOBODY 65534

static char directory[] = "/tmp/replace-XXXXXX";
static bool is_like_nfs; /* set for the tests that have an initial state */

/* Refuse O_TMPFILE to this process, as NFS and Lustre do. */
static void refuse_unnamed_files(void)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_openat, 0, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
		BPF_JUMP(BPF_JMP | BPF_JSET, O_TMPFILE & ~O_DIRECTORY, 0, 1),
		BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EOPNOTSUPP),
		BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = { sizeof(code) / sizeof(*code), code };

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program))
		abort();
}

static void write_file(const char *path, const char *text)
{
	FILE *file = fopen(path, "we");

	assert_non_null(file);
	fputs(text, file);
	assert_int_equal(fclose(file), 0);
}

static int count_files(bool removing)
{
	DIR *listing = opendir(".");
	int count = -2;

	for (const struct dirent *entry; (entry = readdir(listing)); count++) {
		if (removing)
			unlink(entry->d_name);
	}
	closedir(listing);
	return count;
}

static int start_with_old_result(void **state)
{
	is_like_nfs = *state;
	chmod(".", 0755);
	count_files(true);
	write_file("result", "the old result");
	return chmod("result", 0666);
}

/* Run @writer in a child. It must end with @wanted_status, and leave one file, with @wanted. */
static void assert_leaves(void (*writer)(FILE *), int wanted_status, const char *wanted)
{
	char text[64] = "";
	struct stat here;
	int status, fd;

	fflush(NULL);
	if (!fork()) {
		if (is_like_nfs)
			refuse_unnamed_files();
		/* Root may write in any directory. */
		if (!geteuid() && !stat(".", &here) && !(here.st_mode & S_IWUSR) && setuid(NOBODY))
			abort();
		writer(start_replacing("result"));
		_exit(0);
	}
	wait(&status);
	assert_int_equal(status, wanted_status);
	fd = open("result", O_RDONLY);
	assert_true(read(fd, text, sizeof(text) - 1) > 0);
	close(fd);
	assert_string_equal(text, wanted);
	assert_int_equal(count_files(false), 1);
}

static void finish(FILE *stream)
{
	fputs("new", stream);
	finish_replacing(stream);
}

static void get_killed(FILE *stream)
{
	fputs("new", stream);
	fflush(stream);
	raise(SIGKILL);
}

static void run_out_of_space(FILE *stream)
{
	signal(SIGXFSZ, SIG_IGN);
	close(STDERR_FILENO);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 2, 2 });
	finish(stream);
}

static void write_on_after_publishing(FILE *stream)
{
	fputs("first ", stream);
	replace_early(".old");
	unlink("result.old");
	get_killed(stream);
}

static void new_file_keeps_the_permissions(void **state)
{
	struct stat file;

	assert_leaves(finish, 0, "new");
	assert_int_equal(stat("result", &file), 0);
	assert_int_equal(file.st_mode & 0777, 0666);
}

static void sigkill_leaves_the_old_file(void **state)
{
	assert_leaves(get_killed, SIGKILL, "the old result");
}

static void full_disk_leaves_the_old_file(void **state)
{
	assert_leaves(run_out_of_space, W_EXITCODE(1, 0), "the old result");
}

static void published_file_can_grow(void **state)
{
	assert_leaves(write_on_after_publishing, SIGKILL, "first new");
}

static void abandoned_temporary_is_removed(void **state)
{
	write_file(".papi-result.0", "half of");
	assert_int_equal(utimensat(AT_FDCWD, ".papi-result.0", (struct timespec[2]){ 0 }, 0), 0);
	assert_leaves(finish, 0, "new");
}

static void file_in_read_only_directory_is_overwritten(void **state)
{
	assert_int_equal(chmod(".", 0555), 0);
	assert_leaves(get_killed, SIGKILL, "the old result");
	assert_leaves(finish, 0, "new");
}

#define replace_test(name)                                                                \
	cmocka_unit_test_setup(name, start_with_old_result),                              \
		((struct CMUnitTest){ #name "_on_nfs", name, start_with_old_result, NULL, \
				      directory })

int main(void)
{
	const struct CMUnitTest tests[] = {
		replace_test(new_file_keeps_the_permissions),
		replace_test(sigkill_leaves_the_old_file),
		replace_test(full_disk_leaves_the_old_file),
		replace_test(published_file_can_grow),
		replace_test(abandoned_temporary_is_removed),
		replace_test(file_in_read_only_directory_is_overwritten),
	};
	int failed;

	if (!mkdtemp(directory) || chdir(directory))
		return EXIT_FAILURE;
	failed = cmocka_run_group_tests(tests, NULL, NULL);
	chmod(".", 0755);
	count_files(true);
	return rmdir(directory) || failed;
}
