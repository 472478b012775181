/* SPDX-License-Identifier: BSD-3-Clause */
/* A cmocka fixture that runs a test in an empty directory. */
#ifndef PAPI_TESTS_SCRATCH_DIR_H
#define PAPI_TESTS_SCRATCH_DIR_H

#include <ftw.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

#define scratch_dir_test(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

static inline int enter_scratch(void **state)
{
	char *path;

	if (asprintf(&path, "%s/papi-test-XXXXXX", getenv("TMPDIR") ?: "/tmp") < 0)
		return -1;
	*state = path;
	return mkdtemp(path) ? chdir(path) : -1;
}

static inline int remove_entry(const char *path, const struct stat *stat __attribute__((unused)),
			       int type __attribute__((unused)),
			       struct FTW *walk __attribute__((unused)))
{
	return remove(path);
}

static inline int leave_scratch(void **state)
{
	int result = chdir("/") ?: nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS);

	free(*state);
	return result;
}

/* Also creates the directories on the way. */
static inline void __attribute__((format(printf, 2, 3)))
write_file(const char *text, const char *path_format, ...)
{
	char path[256];
	va_list args;
	FILE *file;

	va_start(args, path_format);
	vsnprintf(path, sizeof(path), path_format, args);
	va_end(args);
	for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		mkdir(path, 0700);
		*slash = '/';
	}
	file = fopen(path, "we");
	assert_non_null(file);
	fputs(text, file);
	assert_int_equal(fclose(file), 0);
}

#endif
