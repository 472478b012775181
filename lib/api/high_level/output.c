// SPDX-License-Identifier: BSD-3-Clause
/*
 * Creating the report's file in papi_hl_output, and archiving the reports of earlier runs. All
 * ranks of a run use that directory at once. They take no lock, because cluster file systems may
 * not support locks.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "output.h"

#define DIRECTORY_FLAGS (O_RDONLY | O_DIRECTORY | O_CLOEXEC)
#define NR_RANDOM_RANKS 1000000
#define MAX_ATTEMPTS 1000
#define ARCHIVE_NAME_SIZE 96

_Static_assert(sizeof(ino_t) == 8, "cluster file systems need -D_FILE_OFFSET_BITS=64");

static unsigned long long random_number(void)
{
	unsigned long long number;

	if (getrandom(&number, sizeof(number), GRND_NONBLOCK) != sizeof(number))
		number = PAPI_get_real_nsec() ^ (unsigned long long)getpid() << 32;
	return number;
}

/*
 * Create @path as mkdir -p does, and open it. Returns the descriptor, or -1 with errno set. A
 * failed mkdir() is not an error by itself, because an ancestor may exist and be read-only. Its
 * errno is reported only if the open then finds no directory.
 */
static int open_parent(const char *path)
{
	char *partial = strdup(path), *end = partial;
	int fd, refusal = ENOENT;

	if (!partial)
		return -1;
	while (*end) {
		char saved;

		end = strchrnul(end + 1, '/');
		saved = *end;
		*end = '\0';
		if (mkdir(partial, 0777) && errno != EEXIST && errno != ENOENT)
			refusal = errno;
		*end = saved;
	}
	free(partial);
	fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0 && errno == ENOENT)
		errno = refusal;
	return fd;
}

/* put_own_header() in report.c writes the run's id near the start of each report. */
static bool report_is_of_run(int directory, const char *name, const char *id)
{
	int fd = openat(directory, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	char head[256];
	ssize_t length;

	if (fd < 0)
		return false;
	length = read(fd, head, sizeof(head));
	close(fd);
	return length > 0 && memmem(head, length, id, strlen(id));
}

/* Does @directory hold reports, none of which belongs to the run @id? */
static bool holds_only_others(int directory, const char *id)
{
	int fd = openat(directory, ".", DIRECTORY_FLAGS);
	DIR *listing = fd < 0 ? NULL : fdopendir(fd);
	bool others = false, ours = false;
	const struct dirent *entry;

	if (!listing) {
		if (fd >= 0)
			close(fd);
		return false;
	}
	while (!ours && (entry = readdir(listing))) {
		if (fnmatch("rank_*", entry->d_name, 0))
			continue;
		ours = report_is_of_run(directory, entry->d_name, id);
		others = true;
	}
	closedir(listing);
	return others && !ours;
}

static bool is_later(const struct timespec *a, const struct timespec *b)
{
	return a->tv_sec != b->tv_sec ? a->tv_sec > b->tv_sec : a->tv_nsec > b->tv_nsec;
}

static bool is_of_earlier_run(const struct output *output, const struct stat *status)
{
	const struct launch *launch = &output->launch;

	/*
	 * If the launcher does not name the run, a report with another id may still come from
	 * another rank of this run, or from a process that runs at the same time.
	 */
	if (!launch->named && (launch->rank >= 0 || is_later(&status->st_mtim, &launch->start)))
		return false;
	return holds_only_others(output->directory, launch->id);
}

static void name_archive(char *name, time_t when, int attempt)
{
	struct tm local = { 0 };
	size_t length;

	localtime_r(&when, &local);
	length = strftime(name, ARCHIVE_NAME_SIZE, OUTPUT_NAME "-%Y%m%d-%H%M%S", &local);
	if (attempt)
		snprintf(name + length, ARCHIVE_NAME_SIZE - length, "-%d", attempt + 1);
}

/*
 * Open papi_hl_output, after renaming it to an archive if it holds an earlier run's reports.
 *
 * Several ranks may try that at once, and a slow rank must not archive the new directory that a
 * faster rank has made. So every rank derives the same sequence of archive names from the old
 * directory's time, and inspects the directory again before each attempt. If a faster rank renames
 * the old directory after that inspection, the slow rank's rename has the same target, which now
 * exists and is not empty. That rename fails, and the new directory stays.
 */
static int open_directory(struct output *output)
{
	char archive[ARCHIVE_NAME_SIZE];
	struct stat status;

	for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
		if (mkdirat(output->parent, OUTPUT_NAME, 0700) && errno != EEXIST)
			return papi_fail_errno("creating " OUTPUT_NAME);
		output->directory = openat(output->parent, OUTPUT_NAME, DIRECTORY_FLAGS);
		if (output->directory < 0 && errno == ENOENT)
			continue;
		if (output->directory < 0)
			return papi_fail_errno("opening " OUTPUT_NAME);
		if (fstat(output->directory, &status) || !is_of_earlier_run(output, &status))
			return PAPI_OK;

		name_archive(archive, status.st_mtime, attempt);
		if (renameat(output->parent, OUTPUT_NAME, output->parent, archive) &&
		    errno != ENOTEMPTY && errno != EEXIST && errno != ENOENT) {
			fprintf(stderr,
				"PAPI-HL Warning: an earlier run's reports stay in " OUTPUT_NAME
				": %m\n");
			return PAPI_OK;
		}
		close(output->directory);
		output->directory = -1;
	}
	return papi_fail(
		PAPI_ESYS,
		"there is no free name under which to archive the earlier run's " OUTPUT_NAME);
}

static int open_temporary(struct output *output)
{
	int fd, err;

	snprintf(output->temp_name, sizeof(output->temp_name), ".draft-%016llx", random_number());
	fd = openat(output->directory, output->temp_name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
		    0666);
	if (fd < 0)
		return papi_fail_errno("creating a file in " OUTPUT_NAME);
	output->file = fdopen(fd, "w");
	if (output->file)
		return PAPI_OK;
	err = papi_fail_nomem();
	close(fd);
	unlinkat(output->directory, output->temp_name, 0);
	return err;
}

static void close_directories(const struct output *output)
{
	if (output->directory >= 0)
		close(output->directory);
	close(output->parent);
}

int papi_output_open(struct output *output, const char *parent)
{
	int err;

	*output = (struct output){ .directory = -1 };
	papi_hl_launch_describe(&output->launch);
	output->parent = open_parent(parent);
	if (output->parent < 0)
		return papi_fail_errno("creating the output directory");
	err = open_directory(output) ?: open_temporary(output);
	if (err)
		close_directories(output);
	return err;
}

/*
 * Rename a file, but fail with EEXIST instead of replacing another. A hard link makes that atomic.
 * On file systems without hard links, check first and then rename.
 */
static int move_file(int from, const char *old_name, int to, const char *new_name)
{
	if (!linkat(from, old_name, to, new_name, 0))
		return unlinkat(from, old_name, 0);
	if (errno == EEXIST || !faccessat(to, new_name, F_OK, 0)) {
		errno = EEXIST;
		return -1;
	}
	return renameat(from, old_name, to, new_name);
}

/*
 * Move an older report of this rank into an archive directory. There can be one if open_directory()
 * could not tell that the whole directory was from an earlier run.
 */
static void archive_own_report(const struct output *output)
{
	char name[ARCHIVE_NAME_SIZE];
	struct stat status;
	bool taken = true;

	if (fstatat(output->directory, output->name, &status, AT_SYMLINK_NOFOLLOW))
		return;
	for (int attempt = 0; taken && attempt < MAX_ATTEMPTS; attempt++) {
		int archive;

		name_archive(name, status.st_mtime, attempt);
		mkdirat(output->parent, name, 0700);
		archive = openat(output->parent, name, DIRECTORY_FLAGS);
		if (archive < 0)
			return;
		taken = move_file(output->directory, output->name, archive, output->name) &&
			errno == EEXIST;
		close(archive);
	}
}

/*
 * Rename the finished file to rank_N.json. N is the rank, or a random number if the process has no
 * rank of its own or that name is taken.
 */
static int publish(struct output *output)
{
	bool ranked = output->launch.rank >= 0 && !output->launch.forked;

	for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++, ranked = false) {
		snprintf(output->name, sizeof(output->name), "rank_%06ld.json",
			 ranked ? output->launch.rank : (long)(random_number() % NR_RANDOM_RANKS));
		if (ranked)
			archive_own_report(output);
		if (!move_file(output->directory, output->temp_name, output->directory,
			       output->name))
			return PAPI_OK;
		if (errno != EEXIST)
			break;
	}
	return papi_fail_errno("renaming the finished report");
}

int papi_output_finish(struct output *output, int err)
{
	FILE *file = output->file;

	/* Some file systems report a full disk only at fsync(); others lack it, and give EINVAL. */
	if (!err && (fflush(file) || ferror(file) || (fsync(fileno(file)) && errno != EINVAL)))
		err = papi_fail_errno("writing the file");
	if (fclose(file) && !err)
		err = papi_fail_errno("writing the file");
	err = err ?: publish(output);
	if (err)
		unlinkat(output->directory, output->temp_name, 0);
	close_directories(output);
	return err;
}
