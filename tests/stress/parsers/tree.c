// SPDX-License-Identifier: BSD-3-Clause
#include <ftw.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "../../lib/components/private.h"
#include "tree.h"

#define MARK "== "
#define MAX_PATH 400

static const char *const proc_files[] = { "/proc/cpuinfo", "/proc/meminfo", "/proc/stat" };
static bool is_private;

void enter_private_tree(void)
{
	require(enter_namespaces(CLONE_NEWNS));
	require(!mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	require(!mount("tree", "/sys", "tmpfs", 0, NULL));
	for (int i = 0; i < NR_OF(proc_files); i++) {
		require(!close(creat("/sys/file", 0644)));
		require(!mount("/sys/file", proc_files[i], NULL, MS_BIND, NULL));
		require(!unlink("/sys/file"));
	}
	is_private = true;
}

static int remove_below(const char *path, const struct stat *status, int type, struct FTW *place)
{
	return place->level ? remove(path) : 0;
}

void empty_folder(const char *path)
{
	require(!nftw(path, remove_below, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT));
}

/* -1 for a name that is not allowed. */
static int create(const char *name, size_t length)
{
	char path[MAX_PATH + sizeof("/sys/")];

	if (length > MAX_PATH || memmem(name, length, "..", 2))
		return -1;
	snprintf(path, sizeof(path), "/sys/%.*s", (int)length, name);
	for (int i = 0; i < NR_OF(proc_files); i++) {
		if (!strcmp(path + strlen("/sys"), proc_files[i]))
			return open(proc_files[i], O_WRONLY);
	}
	for (char *slash = path + strlen("/sys"); (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0755);
		*slash = '/';
	}
	return creat(path, 0644);
}

void lay_out_tree(const char *archive, size_t size)
{
	const char *end = archive + size;

	require(is_private);
	empty_folder("/sys");
	for (int i = 0; i < NR_OF(proc_files); i++)
		require(!truncate(proc_files[i], 0));

	for (const char *at = memmem(archive, size, MARK, strlen(MARK)), *next; at; at = next) {
		const char *name = at + strlen(MARK), *text = memchr(name, '\n', end - name);
		int fd;

		if (!text)
			return;
		text++;
		next = memmem(text, end - text, MARK, strlen(MARK));
		fd = create(name, text - 1 - name);
		if (fd < 0)
			continue;
		require(write(fd, text, (next ?: end) - text) >= 0);
		close(fd);
	}
}
