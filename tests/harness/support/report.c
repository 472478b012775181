// SPDX-License-Identifier: BSD-3-Clause
#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "report.h"

#define REPORTS "papi_hl_output/*"

struct entry {
	char *path, *text;
};

static struct entry *entries;
static int nr_entries;
static char directory[64], *home;

static void unload_report(void)
{
	while (nr_entries--) {
		free(entries[nr_entries].path);
		free(entries[nr_entries].text);
	}
	free(entries);
	entries = NULL;
	nr_entries = 0;
}

int enter_empty_directory(void **state)
{
	static const char *const variables[] = {
		"PAPI_EVENTS", "PAPI_METRICS",	  "PAPI_OUTPUT_DIRECTORY", "PAPI_MULTIPLEX",
		"PAPI_REPORT", "PAPI_HL_VERBOSE", "PAPI_USER_EVENTS_FILE", "OMPI_COMM_WORLD_RANK",
		"ALPS_APP_PE", "PMI_RANK",	  "SLURM_PROCID",	   "PMI_ID",
		"PALS_RANKID", "PAPI_RUN_NAME",	  "PAPI_HL_TOTALS",	   "PAPI_HL_JOURNAL",
	};

	for (int i = 0; i < NR_OF(variables); i++)
		unsetenv(variables[i]);
	home = getcwd(NULL, 0);
	snprintf(directory, sizeof(directory), "/tmp/papi-report-XXXXXX");
	return !home || !mkdtemp(directory) || chdir(directory);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	return remove(path);
}

int leave_directory(void **state)
{
	int failed = chdir(home) || nftw(directory, remove_entry, 8, FTW_DEPTH | FTW_PHYS);

	unload_report();
	free(home);
	return failed;
}

static void call_and_exit(void *program)
{
	((void (*)(void))program)();
	exit(EXIT_SUCCESS);
}

void run_program(const char *events, void (*program)(void))
{
	init_papi(NULL);
	assert_can_count();
	PAPI_shutdown();
	setenv("PAPI_EVENTS", events, 1);
	in_child(call_and_exit, (void *)program);
}

int count_files(const char *pattern)
{
	glob_t found = { 0 };
	int count = glob(pattern, 0, NULL, &found) ? 0 : (int)found.gl_pathc;

	globfree(&found);
	return count;
}

void remove_reports(void)
{
	nftw("papi_hl_output", remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void record(const char *events, void (*program)(void))
{
	remove_reports();
	run_program(events, program);
	assert_int_equal(count_files(REPORTS), 1);
	load_report(REPORTS, 0);
}

static int next_mark(FILE *file)
{
	char mark = 0;

	return fscanf(file, " %c", &mark) == 1 ? mark : EOF;
}

/* The opening quote has been read. */
static void read_string(FILE *file, char *text, size_t size)
{
	size_t length = 0;

	for (int c; (c = getc(file)) != '"';) {
		require(c >= ' ' && length + 2 < size);
		text[length++] = (char)c;
		if (c == '\\')
			text[length++] = (char)getc(file);
	}
	text[length] = '\0';
}

static void read_value(FILE *file, const char *path)
{
	char text[1024], inner[2048];
	int mark = next_mark(file);

	if (mark == '"') {
		read_string(file, text, sizeof(text));
		if (!(nr_entries & (nr_entries - 1)))
			entries = reallocarray(entries, 2 * nr_entries + 1, sizeof(*entries));
		require(entries);
		entries[nr_entries++] = (struct entry){ strdup(path), strdup(text) };
		return;
	}
	require(mark == '{');
	for (mark = next_mark(file); mark == '"'; require(mark == '"')) {
		read_string(file, text, sizeof(text));
		require(next_mark(file) == ':');
		snprintf(inner, sizeof(inner), "%s%s%s", path, *path ? "|" : "", text);
		read_value(file, inner);
		mark = next_mark(file);
		if (mark != ',')
			break;
		mark = next_mark(file);
	}
	require(mark == '}');
}

void load_report(const char *pattern, int index)
{
	glob_t found;
	FILE *file;

	unload_report();
	assert_int_equal(glob(pattern, 0, NULL, &found), 0);
	file = fopen(found.gl_pathv[index], "re");
	globfree(&found);
	assert_non_null(file);
	read_value(file, "");
	assert_int_equal(next_mark(file), EOF);
	fclose(file);
}

static const char *find(const char *path)
{
	for (int i = 0; i < nr_entries; i++) {
		size_t length = strlen(path);

		if (!strncmp(entries[i].path, path, length) && strchr("|", entries[i].path[length]))
			return entries[i].path[length] ? "an object" : entries[i].text;
	}
	return NULL;
}

bool report_has(const char *format, ...)
{
	va_list arguments;
	char path[256];

	va_start(arguments, format);
	vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	return find(path);
}

const char *report_text(const char *format, ...)
{
	va_list arguments;
	char path[256];

	va_start(arguments, format);
	vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	if (!find(path)) {
		printf("# the report has no %s\n", path);
		fail();
	}
	return find(path);
}

char *report_shape(void)
{
	char *shape;
	size_t size;
	FILE *file = open_memstream(&shape, &size);

	require(file);
	for (int i = 0; i < nr_entries; i++)
		fprintf(file, "%s\n", entries[i].path);
	fclose(file);
	return shape;
}
