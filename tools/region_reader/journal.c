// SPDX-License-Identifier: BSD-3-Clause
/*
 * Reading the journal of a process that was killed or is still running. Its first line is a report
 * without threads. Each further line has the entries that are new or have changed, or, if the
 * process keeps totals, all entries. docs/high-level.md describes the format.
 */
#include "reader.h"
#include "tool.h"

/* Returns the offset after the last newline before the offset @end, or 0 if there is none. */
static off_t after_last_newline(int fd, off_t end)
{
	char block[4096];

	while (end > 0) {
		off_t start = end > (off_t)sizeof(block) ? end - (off_t)sizeof(block) : 0;
		ssize_t length = pread(fd, block, end - start, start);
		const char *newline = length > 0 ? memrchr(block, '\n', length) : NULL;

		if (newline)
			return start + (newline - block) + 1;
		end = start;
	}
	return 0;
}

off_t read_journal(struct reader *reader, off_t size)
{
	struct scanner *scanner = &reader->scanner;

	/* The process may have been killed in the middle of its last line. */
	scanner->limit = after_last_newline(scanner->fd, size);
	read_document(reader);
	if (scanner->error)
		return 0;
	if (reader->rank->totals && scan_peek(scanner) != EOF)
		scan_last_line(scanner, after_last_newline(scanner->fd, scanner->limit - 1));
	while (scan_peek(scanner) != EOF) {
		off_t start = scanner->offset;

		read_document(reader);
		if (scanner->error)
			return start;
	}
	return 0;
}
