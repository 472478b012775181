// SPDX-License-Identifier: BSD-3-Clause
/* Recognising the kinds of result by their first bytes and their names. */
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "job.h"
#include "region_reader/run.h"
#include "report.h"
#include "result_kind.h"
#include "text.h"
#include "tool.h"

#define UNRECOGNISED (-1)

/* Returns the result_kind that the start of the regular file @path shows, or UNRECOGNISED. */
static int kind_of_content(const char *path)
{
	char head[RUN_HEAD_SIZE], key[16];

	if (is_recording(path))
		return RESULT_RECORDING;
	papi_read_head(AT_FDCWD, path, head, sizeof(head));
	if (sscanf(head + byte_order_mark_length(head), " { \"%15[^\"]", key) != 1)
		return UNRECOGNISED;
	/* print_json() begins each document with "version". Sorted keys begin with "backend". */
	return !strcmp(key, "version") || !strcmp(key, "backend") ? RESULT_STAT : RESULT_REGIONS;
}

/* If a directory could not be renamed, it may hold results of several kinds. The newest decides. */
static enum result_kind kind_of_directory(const char *path)
{
	enum result_kind kind = RESULT_REGIONS;
	DIR *directory = opendir(path);
	const struct dirent *entry;
	double newest = 0;

	if (!directory)
		err(EXIT_FAILURE, "cannot read %s", path);
	while ((entry = readdir(directory))) {
		bool is_named_recording = rank_in_name(entry->d_name, RECORDING_SUFFIX) != NO_RANK;
		struct stat status;
		double time;
		char *file;
		int found;

		if ((!is_named_recording && rank_in_name(entry->d_name, JSON_SUFFIX) == NO_RANK) ||
		    fstatat(dirfd(directory), entry->d_name, &status, 0) ||
		    !S_ISREG(status.st_mode))
			continue;
		time = (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec / 1e9;
		if (time < newest)
			continue;
		file = format_text("%s/%s", path, entry->d_name);
		found = is_named_recording ? RESULT_RECORDING : kind_of_content(file);
		free(file);
		if (found != UNRECOGNISED) {
			kind = found;
			newest = time;
		}
	}
	closedir(directory);
	return kind;
}

enum result_kind result_kind_of(const char *path)
{
	struct stat status;
	int kind;

	if (stat(path, &status))
		err(EXIT_FAILURE, "cannot read %s", path);
	if (S_ISDIR(status.st_mode))
		return kind_of_directory(path);
	kind = S_ISREG(status.st_mode) ? kind_of_content(path) : UNRECOGNISED;
	if (kind != UNRECOGNISED)
		return kind;
	return is_rank_file(path) ? RESULT_REGIONS : RESULT_RECORDING;
}

const char *name_result_kind(enum result_kind kind)
{
	static const char *const names[] = {
		[RESULT_REGIONS] = "a report of regions",
		[RESULT_STAT] = "a result of papi stat",
		[RESULT_RECORDING] = "a recording",
	};

	return names[kind];
}
