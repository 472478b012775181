// SPDX-License-Identifier: BSD-3-Clause
/* Choosing the directory of this process's run, and archiving the directories of earlier runs. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compiler.h"
#include "hash.h"
#include "run_directory.h"

#define DIRECTORY_FLAGS (O_RDONLY | O_DIRECTORY | O_CLOEXEC)
#define NR_RANDOM_NUMBERS 1000000
#define MAX_ATTEMPTS 1000
#define MAX_LISTINGS 16
#define DRAFT_SIZE 64
/* How many of the newest archives are searched for an earlier program of this launch. */
#define SEARCHED_ARCHIVES 32
/* The note by which a run takes a directory that has no results; see claim(). */
#define CLAIM ".papi-claim"
/* If launch IDs repeat, a directory that was last changed this long before a start is stale. */
#define STALE_SECONDS 60

/*
 * The programs that each rank of a launch starts in turn are numbered from 1. A directory holds the
 * results of one such program of this launch, or else one of these.
 */
#define NO_RUN 0
#define OTHER_RUN (-1)

/* A step returns 0 when it is done, -1 with errno set, or this to begin the next attempt. */
#define AGAIN 1

_Static_assert(sizeof(ino_t) == 8, "cluster file systems need -D_FILE_OFFSET_BITS=64");

struct search {
	const struct launch *launch;
	struct run_file *file;
	int parent; /* the directory that holds the run directory @name and its archives */
	const char *name;
	bool cannot_archive;
	char draft
		[DRAFT_SIZE]; /* if not "", the hidden name of @directory; it is to become @name */
	bool needs_own_draft; /* the draft that the run's ranks share is of no use to this process */
	int claimed; /* the directory in which this process has made a CLAIM, or -1 */

	/* The directory to join: that of the earliest program for which this rank has no file. */
	int directory, program;
	int last_program; /* the latest program of this launch in any directory; 0 if none */
};

static unsigned long random_number(void)
{
	unsigned long number;
	struct timespec now;

	if (getrandom(&number, sizeof(number), GRND_NONBLOCK) == sizeof(number))
		return number;
	clock_gettime(CLOCK_REALTIME, &now);
	return now.tv_nsec ^ getpid();
}

static void close_keeping_errno(int fd)
{
	int saved = errno;

	if (fd >= 0)
		close(fd);
	errno = saved;
}

int papi_open_beyond_stdio(int directory, const char *name, int flags)
{
	int fd = openat(directory, name, flags | O_CLOEXEC, 0666), moved;

	if (fd < 0 || fd > STDERR_FILENO)
		return fd;
	moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	close_keeping_errno(fd);
	return moved;
}

/*
 * Create @path as mkdir -p does, and open it. A failed mkdir() is not an error by itself, because
 * an ancestor may exist and be read-only. Its errno is reported only if the open then finds no
 * directory.
 */
static int open_parent(char *path)
{
	int fd, refusal = ENOENT;

	for (char *end = path; *end;) {
		char saved;

		end = strchrnul(end + 1, '/');
		saved = *end;
		*end = '\0';
		if (mkdir(path, 0777) && errno != EEXIST && errno != ENOENT)
			refusal = errno;
		*end = saved;
	}
	fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0 && errno == ENOENT)
		errno = refusal;
	return fd;
}

/* An empty text says nothing: another rank has just created the file, or was killed then. */
static int program_named_in(const char *text, size_t length, const char *launch_id)
{
	const char *id = memmem(text, length, launch_id, strlen(launch_id));
	long number;

	if (!id)
		return length ? OTHER_RUN : NO_RUN;
	id += strlen(launch_id);
	number = *id == '-' ? strtol(id + 1, NULL, 10) : 1;
	return number > 0 && number < INT_MAX ? (int)number : OTHER_RUN;
}

/*
 * Find whose results @directory holds, from the first file that says so, or else from its CLAIM.
 * Returns false, with errno set, if the directory cannot be listed.
 */
static bool inspect(int directory, const char *launch_id, int *program)
{
	char claimant[RUN_ID_SIZE], head[RUN_HEAD_SIZE + RUN_ID_SIZE];
	/* Read before the files, because a claim is removed once there is a file to say the same. */
	bool is_claimed = papi_note_read(directory, CLAIM, claimant, sizeof(claimant));
	int fd = openat(directory, ".", DIRECTORY_FLAGS), nr_listings = 1;
	DIR *listing = fd < 0 ? NULL : fdopendir(fd);
	const struct dirent *entry;

	if (!listing) {
		close_keeping_errno(fd);
		return false;
	}
	for (*program = NO_RUN; *program == NO_RUN && (entry = readdir(listing));) {
		size_t length;

		if (strncmp(entry->d_name, RANK_PREFIX, strlen(RANK_PREFIX)) != 0)
			continue;
		errno = 0;
		length = papi_read_head(directory, entry->d_name, head, sizeof(head));
		*program = program_named_in(head, length, launch_id);
		/* A report has taken the journal's place, and this listing may lack it. */
		if (!length && errno == ENOENT && nr_listings++ < MAX_LISTINGS)
			rewinddir(listing);
	}
	closedir(listing);
	if (*program == NO_RUN && is_claimed)
		*program = *claimant ? program_named_in(claimant, strlen(claimant), launch_id) :
				       OTHER_RUN;
	return true;
}

static void name_run(char run[RUN_ID_SIZE], const struct launch *launch, int program)
{
	snprintf(run, RUN_ID_SIZE, program > 1 ? "%s-%d" : "%s", launch->id, program);
}

void papi_launch_join(struct launch *launch, const char *run)
{
	const char *number = run + strnlen(run, LAUNCH_ID_SIZE - 1);

	snprintf(launch->id, sizeof(launch->id), "%.*s", LAUNCH_ID_SIZE - 1, run);
	launch->program = *number == '-' ? (int)strtol(number + 1, NULL, 10) : 1;
	launch->rank = -1;
}

void papi_run_file_name(struct run_file *file, const char *suffix)
{
	snprintf(file->name, sizeof(file->name), RANK_PREFIX "%06ld%s", file->number, suffix);
}

static bool has_file(int directory, long number)
{
	/* The journal comes first, because it is removed only once the report exists. */
	static const char *const suffixes[] = { JOURNAL_SUFFIX, JSON_SUFFIX, RECORDING_SUFFIX };
	struct run_file file = { .number = number };

	for (int i = 0; i < ARRAY_SIZE(suffixes); i++) {
		papi_run_file_name(&file, suffixes[i]);
		if (!faccessat(directory, file.name, F_OK, 0))
			return true;
	}
	return false;
}

/*
 * Make @directory the one to join, if it suits better than the present choice, and otherwise close
 * it. A process without a rank joins its parent's program, or else its launch's latest.
 */
static void consider(struct search *search, int directory, int program)
{
	long rank = search->launch->rank;
	bool is_better = rank < 0 ? program > search->program :
				    search->directory < 0 || program < search->program;

	if (search->launch->program)
		is_better = program == search->launch->program && search->directory < 0;
	if (program > search->last_program)
		search->last_program = program;
	if (program > 0 && is_better && (rank < 0 || !has_file(directory, rank))) {
		close_keeping_errno(search->directory);
		search->directory = directory;
		search->program = program;
	} else {
		close(directory);
	}
}

/*
 * The run's directory may be an archive already: faster ranks may have gone on to their next
 * program, or another job may have started in the same place.
 */
static void consider_archives(struct search *search)
{
	size_t length = strlen(search->name);
	struct dirent **entries = NULL;
	int count = scandirat(search->parent, ".", &entries, NULL, versionsort);

	for (int left = SEARCHED_ARCHIVES; count-- > 0; free(entries[count])) {
		const char *name = entries[count]->d_name;
		int directory, program = OTHER_RUN;

		if (!left || strncmp(name, search->name, length) != 0 || name[length] != '-' ||
		    strspn(name + length + 1, "0123456789") != strlen("YYYYMMDD"))
			continue;
		left--;
		directory = papi_open_beyond_stdio(search->parent, name, DIRECTORY_FLAGS);
		if (directory < 0)
			continue;
		inspect(directory, search->launch->id, &program);
		consider(search, directory, program);
	}
	free(entries);
}

/* The draft stays if another rank has a file in it. */
static void drop_draft(struct search *search)
{
	int saved = errno;

	if (*search->draft)
		unlinkat(search->parent, search->draft, AT_REMOVEDIR);
	*search->draft = '\0';
	errno = saved;
}

static void name_draft(char draft[DRAFT_SIZE], const struct search *search, int program)
{
	uint64_t key = EMPTY_HASH;
	char run[RUN_ID_SIZE];

	for (const char *byte = search->name; *byte; byte++)
		key = papi_hash_byte(key, *byte);
	name_run(run, search->launch, program);
	snprintf(draft, DRAFT_SIZE, ".papi-%s.%" PRIx64, run,
		 search->needs_own_draft ? (uint64_t)random_number() : key);
}

/*
 * There is no directory at the name. Unless the run has an archive, it gets a draft: a directory
 * under a hidden name, which is renamed once the first file is in it. Of several runs' renames only
 * one succeeds, so two runs that start together never share a directory.
 *
 * The ranks of a run share one draft. With a draft each, a slow rank could rename its own after
 * another run had archived that of a faster rank. A directory only moves on, from the draft's name
 * to the run directory's to an archive's. So a rank that looks in that order finds its run's.
 */
static int choose_archive_or_draft(struct search *search)
{
	const struct launch *launch = search->launch;
	int program = search->last_program + 1, draft;
	struct stat entry;

	name_draft(search->draft, search, program);
	if (mkdirat(search->parent, search->draft, 0700) && errno != EEXIST)
		return -1;
	draft = papi_open_beyond_stdio(search->parent, search->draft, DIRECTORY_FLAGS | O_NOFOLLOW);
	if (draft < 0 && (errno == ENOENT || search->needs_own_draft))
		return errno == ENOENT ? AGAIN : -1;
	/* The shared name may have something unusable, or a file from a killed program of this rank. */
	if (draft < 0 || (launch->rank >= 0 && has_file(draft, launch->rank))) {
		search->needs_own_draft = true;
	} else if (fstatat(search->parent, search->name, &entry, AT_SYMLINK_NOFOLLOW)) {
		search->program = search->last_program = 0;
		if (!launch->id_repeats && !launch->owns_its_name)
			consider_archives(search);
		if (search->directory < 0 && program == search->last_program + 1) {
			search->directory = draft;
			search->program = program;
			return 0;
		}
	}
	close_keeping_errno(draft);
	drop_draft(search);
	return search->directory < 0 ? AGAIN : 0;
}

static int publish_draft(const struct search *search)
{
	/* With ENOENT, another rank has renamed it. */
	if (!renameat(search->parent, search->draft, search->parent, search->name) ||
	    errno == ENOENT)
		return 0;
	return papi_is_name_taken(errno) ? AGAIN : -1;
}

static void release_claim(struct search *search)
{
	int saved = errno;

	if (search->claimed >= 0) {
		unlinkat(search->claimed, CLAIM, 0);
		close(search->claimed);
	}
	search->claimed = -1;
	errno = saved;
}

/*
 * Take over @directory, which has no results. It is used as it is, because the user may have given
 * it permissions or striping. Two runs that start together may both have found it so, but only one
 * can create the note that names its run. The next attempt reads the outcome.
 */
static int claim(struct search *search, int directory)
{
	int program = search->last_program + 1;
	char run[RUN_ID_SIZE], draft[DRAFT_SIZE];

	/*
	 * If the run has a draft, the directory is not the user's. It is an empty draft, which a slow
	 * rank has renamed in the belief that it was the one with its own file.
	 */
	name_draft(draft, search, program);
	if (!faccessat(search->parent, draft, F_OK, 0) &&
	    !unlinkat(search->parent, search->name, AT_REMOVEDIR)) {
		close(directory);
		return AGAIN;
	}
	release_claim(search);
	name_run(run, search->launch, program);
	if (!papi_note_create(directory, CLAIM, run)) {
		search->claimed = directory;
	} else if (errno == EEXIST) {
		close(directory);
	} else {
		/* Creating the file will most likely fail for the same reason, and report it. */
		search->directory = directory;
		search->program = program;
		return 0;
	}
	return AGAIN;
}

/* There is @entry at the name, and opening it as a directory has failed with errno. */
static int handle_other_entry(struct search *search, const struct stat *entry)
{
	if (errno != ENOENT && errno != ENOTDIR)
		return -1;
	if (S_ISREG(entry->st_mode))
		return papi_archive(search->parent, search->name, entry) ?: AGAIN;
	/* Another process has archived the directory meanwhile. */
	return S_ISDIR(entry->st_mode) ? AGAIN : -1;
}

/* Did an earlier launch with the same ID leave @directory? */
static bool is_stale(int directory, const struct launch *launch)
{
	struct stat status;

	return launch->id_repeats && launch->rank >= 0 && !fstat(directory, &status) &&
	       status.st_mtime + STALE_SECONDS < launch->start.tv_sec;
}

/* Set @search->directory and @search->program. */
static int choose_directory(struct search *search)
{
	const struct launch *launch = search->launch;
	int current, program = OTHER_RUN;
	struct stat entry;

	if (fstatat(search->parent, search->name, &entry, AT_SYMLINK_NOFOLLOW))
		return errno == ENOENT ? choose_archive_or_draft(search) : -1;
	current = papi_open_beyond_stdio(search->parent, search->name, DIRECTORY_FLAGS);
	if (current < 0)
		return handle_other_entry(search, &entry);
	if (search->cannot_archive) {
		search->directory = current;
		search->program = search->last_program + 1;
		return 0;
	}
	if (!inspect(current, launch->id, &program)) {
		close_keeping_errno(current);
		return -1;
	}
	if (program > 0 && is_stale(current, launch))
		program = OTHER_RUN;
	/* A file that a killed rank left empty shows no ID, but its name is taken. */
	if (program == NO_RUN && launch->rank >= 0 && has_file(current, launch->rank))
		program = OTHER_RUN;

	search->program = search->last_program = 0;
	if (program != NO_RUN)
		consider(search, current, program);
	if (!launch->id_repeats && search->program != 1)
		consider_archives(search);
	if (program == NO_RUN && search->directory < 0)
		return claim(search, current);
	if (program == NO_RUN)
		close(current);
	if (search->directory >= 0)
		return 0;
	/* A mount point cannot be renamed. Share it: the reports' readers take the latest run. */
	search->cannot_archive = papi_archive(search->parent, search->name, &entry);
	return AGAIN;
}

static int create_file(struct search *search, const char *suffix)
{
	const struct launch *launch = search->launch;
	struct run_file *file = search->file;

	file->directory = search->directory;
	file->number = launch->rank;
	/* A random number must not take the place of a rank that has not begun yet. */
	while (file->number < 0 || ((launch->rank < 0 || search->cannot_archive) &&
				    has_file(search->directory, file->number)))
		file->number = launch->size + (long)(random_number() % NR_RANDOM_NUMBERS);
	papi_run_file_name(file, suffix);
	name_run(file->run, launch, search->program);
	file->fd = papi_open_beyond_stdio(file->directory, file->name,
					  O_WRONLY | O_CREAT | O_EXCL | O_APPEND);
	if (file->fd < 0)
		return errno == EEXIST || errno == ENOENT || errno == ESTALE ? AGAIN : -1;
	return 0;
}

static void withdraw(const struct run_file *file)
{
	int saved = errno;

	close(file->fd);
	unlinkat(file->directory, file->name, 0);
	errno = saved;
}

static int try_to_join(struct search *search, const char *suffix, run_head_fn *write_head,
		       void *data)
{
	int result;

	search->directory = -1;
	result = choose_directory(search) ?: create_file(search, suffix);
	if (!result) {
		result = write_head(search->file, data);
		/* Other hosts must be able to read the head now. On NFS, any close sends it. */
		if (!result)
			close_keeping_errno(
				fcntl(search->file->fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
		if (!result && *search->draft)
			result = publish_draft(search);
		if (result)
			withdraw(search->file);
	}
	if (result) {
		close_keeping_errno(search->directory);
		drop_draft(search);
	}
	return result;
}

/*
 * Returns the directory that holds @path, from malloc(), and in *@name the last part of @path. If
 * that is a symbolic link of the user's own, as to a scratch file system, the result is for the
 * link's target. Archives are then made there, and the link stays.
 */
static char *split_path(const char *path, const char **name)
{
	char target[PATH_MAX], *copy, *slash;
	struct stat link;
	ssize_t length;

	/* With "./" in front of a relative path, every path has a parent before a slash. */
	if (asprintf(&copy, "%s/%s", *path == '/' ? "" : ".", path) < 0)
		return NULL;
	for (int nr_links = 0;; nr_links++) {
		char *old = copy;

		while ((slash = strrchr(copy, '/')) > copy + 1 && !slash[1])
			*slash = '\0';
		length = nr_links || lstat(copy, &link) || link.st_uid != geteuid() ?
				 -1 :
				 readlink(copy, target, sizeof(target));
		*slash = '\0';
		*name = slash + 1;
		if (length <= 0)
			return copy;
		if (asprintf(&copy, "%s/%.*s", *target == '/' ? "" : old, (int)length, target) < 0)
			copy = NULL;
		free(old);
		if (!copy)
			return NULL;
	}
}

int papi_run_directory_find(const char *path, const struct stat *identity)
{
	const char *name;
	char *parent = split_path(path, &name);
	DIR *listing = parent ? opendir(parent) : NULL;
	const struct dirent *entry;
	int directory = -1, error = listing ? ENOENT : errno;
	struct stat status;

	while (listing && directory < 0 && (entry = readdir(listing))) {
		if (strncmp(entry->d_name, name, strlen(name)) != 0 ||
		    fstatat(dirfd(listing), entry->d_name, &status, 0) ||
		    !papi_is_same_file(&status, identity))
			continue;
		directory = papi_open_beyond_stdio(dirfd(listing), entry->d_name, DIRECTORY_FLAGS);
		error = errno;
	}
	if (listing)
		closedir(listing);
	free(parent);
	errno = error;
	return directory;
}

int papi_run_file_create(struct run_file *file, const struct launch *launch, const char *path,
			 const char *suffix, run_head_fn *write_head, void *data)
{
	/* If IDs repeat, a draft that a killed launch has left would pass for this one's. */
	struct search search = {
		.launch = launch, .file = file, .needs_own_draft = launch->id_repeats, .claimed = -1
	};
	char *copy = split_path(path, &search.name);
	int result = AGAIN;

	if (!copy)
		return -1;
	search.parent = open_parent(copy);
	for (int attempt = 0; search.parent >= 0 && result == AGAIN; attempt++) {
		errno = EEXIST;
		result = attempt < MAX_ATTEMPTS ? try_to_join(&search, suffix, write_head, data) :
						  -1;
	}
	release_claim(&search);
	close_keeping_errno(search.parent);
	free(copy);
	if (!result)
		return 0;
	file->directory = file->fd = -1;
	return -1;
}
