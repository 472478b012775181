// SPDX-License-Identifier: BSD-3-Clause
/* Telling a command's input from the other descriptors that it inherits. */
#include <dirent.h>
#include <fcntl.h>

#include "base/run_directory.h"
#include "inherited_input.h"
#include "tool.h"

#define DESCRIPTORS "/proc/self/fd"
#define MAX_ANCESTORS 32

struct descriptor {
	int fd, access_mode;
	struct stat file;
};

struct descriptors {
	struct descriptor *list;
	int count;
	pid_t proxy; /* see is_pipe_of_proxy(); 0 if there is none */
};

static void list_inherited(struct descriptors *all)
{
	struct dirent **entries;
	int count = scandir(DESCRIPTORS, &entries, NULL, versionsort);

	if (count < 0)
		err(EXIT_FAILURE, "cannot give each run the same input: cannot read " DESCRIPTORS);
	all->list = allocate(count, sizeof(*all->list));
	for (int i = 0; i < count; i++) {
		struct descriptor *next = &all->list[all->count];

		next->fd =
			*entries[i]->d_name == '.' ? -1 : (int)strtol(entries[i]->d_name, NULL, 10);
		next->access_mode = fcntl(next->fd, F_GETFL) & (O_ACCMODE | O_PATH);
		all->count += !fcntl(next->fd, F_GETFD) && !fstat(next->fd, &next->file);
		free(entries[i]);
	}
	free(entries);
}

static pid_t find_proxy(void)
{
	pid_t ancestor = getppid();

	for (int i = 0; i < MAX_ANCESTORS && ancestor > 0; i++) {
		char path[32], name[32];

		snprintf(path, sizeof(path), "/proc/%d/comm", ancestor);
		papi_read_head(AT_FDCWD, path, name, sizeof(name));
		if (!strcmp(name, "hydra_pmi_proxy\n"))
			return ancestor;
		ancestor = papi_parent_of(ancestor);
	}
	return 0;
}

static bool has_descriptor(pid_t process, const struct descriptor *descriptor)
{
	struct stat file;
	char path[48];

	snprintf(path, sizeof(path), "/proc/%d/fd/%d", process, descriptor->fd);
	return !stat(path, &file) && papi_is_same_file(&file, &descriptor->file);
}

/*
 * The proxy of MPICH's mpiexec leaks to each rank the pipes from which it reads the output of the
 * ranks before it. Feeding those would cost a large node tens of thousands of threads and pipes.
 */
static bool is_pipe_of_proxy(pid_t proxy, const struct descriptor *pipe)
{
	return proxy && has_descriptor(proxy, pipe) && !has_descriptor(papi_parent_of(proxy), pipe);
}

/* A pipe of which both ends are inherited, such as that of make's jobserver, is not input. */
static bool has_writing_end(const struct descriptors *all, const struct descriptor *pipe)
{
	for (int i = 0; i < all->count; i++) {
		if (all->list[i].access_mode == O_WRONLY &&
		    papi_is_same_file(&all->list[i].file, &pipe->file))
			return true;
	}
	return false;
}

/* Returns the kind of input that @descriptor is, or -1 if it is none. */
static int kind_of(const struct descriptors *all, const struct descriptor *descriptor)
{
	mode_t mode = descriptor->file.st_mode;
	bool is_standard = !all->list->fd && papi_is_same_file(&all->list->file, &descriptor->file);

	if (descriptor->fd == STDIN_FILENO) {
		if (S_ISFIFO(mode) || S_ISSOCK(mode))
			return S_ISFIFO(mode) ? INPUT_PIPE : INPUT_SOCKET;
		return lseek(STDIN_FILENO, 0, SEEK_CUR) >= 0 ? INPUT_FILE : -1;
	}
	if (descriptor->fd <= STDERR_FILENO)
		return -1;
	if (descriptor->access_mode == O_RDWR)
		return S_ISFIFO(mode) && !is_standard ? INPUT_TWO_WAY_PIPE : -1;
	if (descriptor->access_mode != O_RDONLY)
		return -1;
	if (S_ISFIFO(mode) && (is_standard || (!has_writing_end(all, descriptor) &&
					       !is_pipe_of_proxy(all->proxy, descriptor))))
		return INPUT_PIPE;
	return S_ISREG(mode) ? INPUT_FILE : -1;
}

struct inherited_input *find_inherited_inputs(int *count)
{
	struct descriptors all = { .proxy = find_proxy() };
	struct inherited_input *inputs;

	list_inherited(&all);
	inputs = allocate(all.count, sizeof(*inputs));
	*count = 0;
	for (int i = 0; i < all.count; i++) {
		int kind = kind_of(&all, &all.list[i]);

		if (kind >= 0)
			inputs[(*count)++] =
				(struct inherited_input){ all.list[i].fd, all.list[i].file, kind };
	}
	free(all.list);
	return inputs;
}
