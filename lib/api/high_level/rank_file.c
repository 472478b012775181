// SPDX-License-Identifier: BSD-3-Clause
/* Creating the journal, appending to it, and replacing it by the report. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/own_writes.h"
#include "cut.h"
#include "relatives.h"
#include "rank_file.h"
#include "settings.h"

/* A journal of totals is started anew when it has more than this many bytes of outdated lines. */
#define MAX_OUTDATED_BYTES (1 << 20)

typedef void members_fn(struct json *json, const struct report_header *header);

static int write_document(int fd, write_fn *write, enum json_layout layout, members_fn *put,
			  const struct report_header *header)
{
	/* Too large for the stack of a thread that calls exit(). */
	static struct json json;

	papi_json_begin(&json, fd, write, layout);
	put(&json, header);
	return papi_json_end(&json);
}

static int write_line(int fd, members_fn *put, const struct report_header *header)
{
	return write_document(fd, papi_own_write, JSON_ONE_LINE, put, header);
}

static bool refers_to(int fd, const struct stat *identity)
{
	struct stat now;

	return fd >= 0 && !fstat(fd, &now) && papi_is_same_file(&now, identity);
}

static void close_if_ours(int *fd, const struct stat *identity)
{
	if (refers_to(*fd, identity))
		close(*fd);
	*fd = -1;
}

static int reopen_directory_if_lost(struct rank_file *file)
{
	if (!refers_to(file->place.directory, &file->directory_identity))
		file->place.directory =
			papi_run_directory_find(papi_plan.directory, &file->directory_identity);
	return file->place.directory < 0 ? -1 : 0;
}

static int reopen_journal_if_lost(struct rank_file *file)
{
	struct run_file *place = &file->place;

	if (refers_to(place->fd, &file->journal_identity))
		return 0;
	place->fd = papi_open_beyond_stdio(place->directory, place->name, O_WRONLY | O_APPEND);
	return place->fd < 0 ? -1 : fstat(place->fd, &file->journal_identity);
}

void papi_rank_file_init(struct rank_file *file, const struct rank_file *parents)
{
	*file = (struct rank_file){ .header.run = file->header.launch.id };
	papi_launch_describe(&file->header.launch, papi_setting(SETTING_RUN));
	if (!parents->exists) {
		papi_join_ancestors_run(&file->header.launch, papi_plan.directory);
		if (papi_is_switched_on(papi_setting(SETTING_WORKER)))
			file->header.launch.rank = -1;
		return;
	}
	papi_launch_join(&file->header.launch, parents->place.run);
	file->header.launch.size = parents->header.launch.size;
}

void papi_rank_file_forget(struct rank_file *file)
{
	if (file->exists) {
		close_if_ours(&file->place.fd, &file->journal_identity);
		close_if_ours(&file->place.directory, &file->directory_identity);
	}
	file->exists = false;
}

static int write_first_line(const struct run_file *place, void *data)
{
	struct report_header header = *(const struct report_header *)data;

	header.run = place->run;
	return write_line(place->fd, papi_report_put_header, &header);
}

static int create(struct rank_file *file)
{
	struct run_file *place = &file->place;

	papi_rank_file_forget(file);
	file->header.run = file->header.launch.id;
	papi_cuts_forget_saved();
	if (papi_run_file_create(place, &file->header.launch, papi_plan.directory, JOURNAL_SUFFIX,
				 write_first_line, &file->header))
		return -1;
	file->exists = true;
	file->header.run = place->run;
	fstat(place->directory, &file->directory_identity);
	fstat(place->fd, &file->journal_identity);
	file->synced_size = file->journal_identity.st_size;
	return 0;
}

int papi_rank_file_ensure(struct rank_file *file)
{
	struct run_file *place = &file->place;

	if (!file->exists)
		return create(file);
	/* The log is still in memory, so a file that someone has removed can be made again. */
	if ((reopen_directory_if_lost(file) ||
	     faccessat(place->directory, place->name, F_OK, AT_EACCESS)) &&
	    (errno == ENOENT || errno == ESTALE))
		return create(file);
	/* After any other error, as when the program has changed its user, an open journal works. */
	return place->directory < 0 ? -1 : 0;
}

typedef int contents_fn(int fd, const struct report_header *header);

/*
 * Write a file, and then give it @name, in place of any file that has it. Until then the file has
 * no name, so that a kill leaves nothing behind. NFS and Lustre lack such files (O_TMPFILE), and
 * there it has a hidden name. Returns the file's descriptor, or -1.
 */
static int replace(const struct rank_file *file, const char *name, contents_fn *write_contents)
{
	const int directory = file->place.directory, flags = O_WRONLY | O_APPEND;
	char draft[sizeof(file->place.name) + 8], link[32];
	int fd = access("/proc/self/fd", F_OK) ?
			 -1 :
			 papi_open_beyond_stdio(directory, ".", flags | O_TMPFILE);
	bool is_nameless = fd >= 0;
	int error;

	snprintf(draft, sizeof(draft), ".%s.draft", name);
	unlinkat(directory, draft, 0);
	if (!is_nameless)
		fd = papi_open_beyond_stdio(directory, draft, flags | O_CREAT | O_EXCL);
	if (fd < 0)
		return -1;
	/* Unlike /proc/self, this still lists the descriptors once the main thread has exited. */
	snprintf(link, sizeof(link), "/proc/thread-self/fd/%d", fd);
	/* Some file systems report a full disk only at fsync(); others lack it, and give EINVAL. */
	if (!write_contents(fd, &file->header) && (!fsync(fd) || errno == EINVAL) &&
	    (!is_nameless || !linkat(AT_FDCWD, link, directory, draft, AT_SYMLINK_FOLLOW)) &&
	    !renameat(directory, draft, directory, name))
		return fd;
	error = errno;
	close(fd);
	unlinkat(directory, draft, 0);
	errno = error;
	return -1;
}

static int write_short_journal(int fd, const struct report_header *header)
{
	return write_line(fd, papi_report_put_header, header) ?:
		       write_line(fd, papi_report_put_changes, header);
}

/* Only the last line of totals counts. If this fails, the long journal stays, and is as good. */
static void shorten_journal(struct rank_file *file)
{
	int fd = replace(file, file->place.name, write_short_journal);

	if (fd < 0)
		return;
	close(file->place.fd);
	file->place.fd = fd;
	fstat(fd, &file->journal_identity);
	file->synced_size = file->journal_identity.st_size;
}

int papi_rank_file_append(struct rank_file *file)
{
	struct run_file *place = &file->place;
	off_t size;
	int error;

	if (reopen_journal_if_lost(file))
		return -1;
	size = lseek(place->fd, 0, SEEK_END);
	if (size < 0)
		return -1;
	if (write_line(place->fd, papi_report_put_changes, &file->header)) {
		/* The next line must not continue this one. */
		error = errno;
		if (!ftruncate(place->fd, size))
			errno = error;
		return -1;
	}
	papi_cuts_mark_saved();
	if (papi_plan.totals && size > MAX_OUTDATED_BYTES)
		shorten_journal(file);
	return 0;
}

int papi_rank_file_sync(struct rank_file *file)
{
	int error;

	if (reopen_journal_if_lost(file))
		return -1;
	if (!papi_own_flush(file->place.fd) || errno == EINVAL) {
		file->synced_size = lseek(file->place.fd, 0, SEEK_END);
		papi_cuts_mark_synced();
		return 0;
	}
	/* NFS reports a full quota only now. The lines since the last sync may have holes. */
	error = errno;
	papi_cuts_forget_unsynced();
	if (!ftruncate(file->place.fd, file->synced_size))
		errno = error;
	return -1;
}

static int write_report(int fd, const struct report_header *header)
{
	return write_document(fd, papi_own_write, JSON_INDENTED, papi_report_put_whole, header);
}

int papi_rank_file_write_report(struct rank_file *file)
{
	struct run_file report = file->place;
	int fd;

	/* This frees a descriptor for the report, in a program that has used all the others. */
	close_if_ours(&file->place.fd, &file->journal_identity);
	papi_run_file_name(&report, JSON_SUFFIX);
	fd = replace(file, report.name, write_report);
	if (fd < 0)
		return -1;
	close(fd);
	papi_run_file_name(&file->place, JOURNAL_SUFFIX);
	unlinkat(file->place.directory, file->place.name, 0);
	papi_run_file_name(&file->place, JSON_SUFFIX);
	return 0;
}

int papi_rank_file_print(const struct rank_file *file, int fd)
{
	return write_document(fd, write, JSON_INDENTED, papi_report_put_whole, &file->header);
}
