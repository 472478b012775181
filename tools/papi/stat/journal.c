// SPDX-License-Identifier: BSD-3-Clause
/* Keeping a rank's counts in its run directory, whenever the rank may be killed. */
#include <errno.h>
#include <fcntl.h>

#include "journal.h"
#include "replace.h"
#include "table.h"

/* A journal of this size is replaced by one that has only the newest line. */
#define MAX_JOURNAL_SIZE 65536

static bool append_line(int fd, json_t *document)
{
	off_t size = lseek(fd, 0, SEEK_END);
	FILE *stream = fdopen(fcntl(fd, F_DUPFD_CLOEXEC, 0), "a");
	bool has_failed;
	int error;

	if (!stream)
		return false;
	print_json_line(stream, document);
	has_failed = ferror(stream);
	/* On NFS, the close sends the data to the server. */
	if (!fclose(stream) && !has_failed)
		return true;
	/* Half a line would spoil the next one. */
	error = errno;
	if (!ftruncate(fd, size))
		errno = error;
	return false;
}

static int write_first_line(const struct run_file *journal, void *first)
{
	json_object_set_new(json_object_get(first, "kpapi"), "run", json_string(journal->run));
	return append_line(journal->fd, first) ? 0 : -1;
}

void open_stat_journal(struct run_file *journal, const struct destination *destination,
		       json_t *first)
{
	join_run_directory(journal, destination, JOURNAL_SUFFIX, write_first_line, first);
}

static bool replace_file(const struct run_file *file, void (*print)(FILE *, json_t *),
			 json_t *document)
{
	struct replacement new;

	if (!open_replacement(&new, file->directory, file->name))
		return false;
	print(new.stream, document);
	return finish_replacement(&new);
}

bool add_to_stat_journal(struct run_file *journal, json_t *document)
{
	if (journal->fd >= 0 && lseek(journal->fd, 0, SEEK_END) < MAX_JOURNAL_SIZE)
		return append_line(journal->fd, document);
	/* NFS would keep a replaced file that is still open, under a name of its own. */
	close(journal->fd);
	journal->fd = -1;
	if (!replace_file(journal, print_json_line, document))
		return false;
	journal->fd = openat(journal->directory, journal->name, O_WRONLY | O_APPEND | O_CLOEXEC);
	return true;
}

/* If there is no room for a new file, the journal's last block may still have some. */
bool finish_stat_journal(struct run_file *journal, json_t *document)
{
	struct run_file result = *journal;
	bool is_saved;
	int error;

	papi_run_file_name(&result, JSON_SUFFIX);
	is_saved = replace_file(&result, print_json, document);
	error = errno;
	if (!is_saved)
		append_line(journal->fd, document);
	close(journal->fd);
	if (is_saved)
		unlinkat(journal->directory, journal->name, 0);
	errno = error;
	return is_saved;
}
