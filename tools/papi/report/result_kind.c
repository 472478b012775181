// SPDX-License-Identifier: BSD-3-Clause
/* Recognising the kinds of result by their first bytes and their names. */
#include <fcntl.h>
#include <sys/stat.h>

#include "profile/format.h"
#include "region_reader/run.h"
#include "result_kind.h"
#include "spool.h"
#include "text.h"
#include "tool.h"

/* Reading from a pipe or a terminal would take away what the file's reader needs. */
static void read_head(const char *path, char head[SPOOL_HEAD_SIZE])
{
	struct stat status;

	*head = '\0';
	if (!stat(readable_path(path), &status) && S_ISREG(status.st_mode))
		papi_read_head(AT_FDCWD, readable_path(path), head, SPOOL_HEAD_SIZE);
}

/* Does @head have the quoted @key, with a value that begins with one of the bytes @starts? */
static bool has_member(const char *head, const char *key, const char *starts)
{
	for (const char *at = head; (at = strstr(at, key));) {
		char first;

		at += strlen(key);
		if (sscanf(at, " : %c", &first) == 1 && strchr(starts, first))
			return true;
	}
	return false;
}

static enum result_kind kind_of_head(const char *head)
{
	char key[16];

	if (!strncmp(head, RECORDING_MAGIC, strlen(RECORDING_MAGIC)))
		return RESULT_RECORDING;
	if (sscanf(head + byte_order_mark_length(head), " { \"%15[^\"]", key) != 1)
		return RESULT_UNKNOWN;
	/* print_json() begins each document with "version". Sorted keys begin with "backend". */
	if (!strcmp(key, "version") || !strcmp(key, "backend"))
		return RESULT_STAT;
	/* In any other order: each count has a boolean "exact", and regions have no such member. */
	return has_member(head, "\"exact\"", "tf") ? RESULT_STAT : RESULT_REGIONS;
}

static bool begins_result(const char *head)
{
	return kind_of_head(head) != RESULT_UNKNOWN;
}

enum result_kind kind_of_content(const char *path)
{
	char head[SPOOL_HEAD_SIZE];

	read_head(path, head);
	return kind_of_head(head);
}

void refuse_printed_output(const char *path)
{
	char head[SPOOL_HEAD_SIZE];

	read_head(path, head);
	if (begins_result(head))
		return;
	if (strstr(head, "rank,thread,region,event,"))
		exit_with_text(
			"cannot read %s: it is CSV, which papi only writes; use --json instead of --csv",
			path);
	if (strstr(head, "Counts of ") || (strstr(head, " EVENT ") && strstr(head, " COVERAGE")))
		exit_with_text(
			"cannot read %s: it is a table of counts as text; run papi stat with --json",
			path);
	if (strstr(head, "\"kpapi\":") && strstr(head, "\"target\":"))
		exit_with_text(
			"cannot read %s: it has other text before the JSON of papi stat; give papi stat a file of its own with -o",
			path);
}

enum result_kind kind_of_file(const char *path)
{
	enum result_kind kind;
	struct stat status;

	spool_pipe(path, begins_result);
	if (stat(readable_path(path), &status) || access(readable_path(path), R_OK))
		err(EXIT_FAILURE, "cannot read %s", path);
	kind = kind_of_content(path);
	if (kind != RESULT_UNKNOWN || (S_ISREG(status.st_mode) && !status.st_size))
		return kind;
	refuse_printed_output(path);
	if (rank_in_name(path, RECORDING_SUFFIX) != NO_RANK)
		return RESULT_RECORDING;
	if (rank_in_name(path, JSON_SUFFIX) != NO_RANK || has_suffix(path, JOURNAL_SUFFIX))
		return RESULT_REGIONS;
	exit_with_text(
		"cannot read %s: it is not a recording of papi record, nor UTF-8 JSON of papi stat or of regions",
		path);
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
