// SPDX-License-Identifier: BSD-3-Clause
/* The table of processes, and how forks, execs, mappings and exits change it. */
#include <fcntl.h>
#include <limits.h>
#include <search.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/run_directory.h"
#include "jit.h"
#include "process.h"
#include "tool.h"

/* For a process whose threads are not all known. Its entry then stays until the pid is reused. */
#define UNCOUNTED_THREADS (LONG_MAX / 2)
/* Reading /proc after each of many losses would cause more of them. In nanoseconds. */
#define MENDING_INTERVAL 100000000

static struct {
	void *tree; /* for tsearch(), by pid */
	bool keeps_data_mappings;
	unsigned long nr_losses;
} processes;

void want_data_mappings(void)
{
	processes.keeps_data_mappings = true;
}

static int compare_pids(const void *a, const void *b)
{
	return COMPARE(*(const pid_t *)a, *(const pid_t *)b);
}

static struct process *find_process(pid_t pid)
{
	struct process **found = tfind(&pid, &processes.tree, compare_pids);

	return found ? *found : NULL;
}

static void free_process(void *node)
{
	struct process *process = node;

	if (process->anonymous)
		write_jit_names(process);
	free(process->maps.mappings);
	free(process);
}

static void end_process(struct process *process)
{
	tdelete(process, &processes.tree, compare_pids);
	free_process(process);
}

void end_processes(void)
{
	tdestroy(processes.tree, free_process);
	processes.tree = NULL;
}

/* Add a process with one thread and no mappings, in the place of any that had @pid. */
static struct process *begin_process(pid_t pid, const char *name, long long start)
{
	struct process *process = allocate(1, sizeof(*process)), *earlier = find_process(pid);

	*process = (struct process){ pid, .index = -1, .nr_threads = 1,
				     .nr_losses = processes.nr_losses, .start = start };
	snprintf(process->name, sizeof(process->name), "%s", name);
	if (earlier)
		end_process(earlier);
	if (!tsearch(process, &processes.tree, compare_pids))
		errx(EXIT_FAILURE, "no memory for a process");
	return process;
}

/* @tid may be the only thread left, and the main thread has no mappings once it has exited. */
static void read_from_proc(struct process *process, pid_t tid)
{
	char *path = format_text("/proc/%d/comm", process->pid), name[PROCESS_NAME_SIZE];
	size_t length = papi_read_head(AT_FDCWD, path, name, sizeof(name));

	if (length)
		name[length - 1] = '\0';
	/* If the record of an exec is lost, the new name is what shows that this is another program. */
	if (length && strcmp(name, process->name) != 0) {
		snprintf(process->name, sizeof(process->name), "%s", name);
		process->index = -1;
	}
	free(path);
	read_maps(tid, &process->maps, processes.keeps_data_mappings);
	process->nr_threads = UNCOUNTED_THREADS;
	process->nr_losses = processes.nr_losses;
}

struct process *process_of(const PAPIX_record_t *record)
{
	struct process *process = find_process(record->pid);

	if (process &&
	    (process->nr_losses == processes.nr_losses || record->time < process->next_mending))
		return process;
	process = process ?: begin_process(record->pid, "", 0);
	read_from_proc(process, record->tid);
	process->next_mending = record->time + MENDING_INTERVAL;
	return process;
}

static void follow_fork(const PAPIX_record_t *record)
{
	struct process *parent, *child;

	parent = process_of(&(PAPIX_record_t){
		.pid = record->parent_pid, .tid = record->parent_tid, .time = record->time });
	if (record->pid == record->parent_pid) {
		parent->nr_threads++;
		return;
	}
	child = begin_process(record->pid, parent->name, parent->start);
	child->forked_from = parent->pid;
	child->maps = copy_maps(&parent->maps);
	for (size_t i = 0; i < child->maps.count; i++) {
		if (child->maps.mappings[i].object == parent->anonymous)
			child->maps.mappings[i].object = NULL;
	}
}

static void follow_mapping(const PAPIX_record_t *record)
{
	if (record->flags & PAPIX_RECORD_WITHHELD)
		return;
	add_mapping(&process_of(record)->maps,
		    (struct mapping){
			    .start = record->address,
			    .end = record->address + record->length,
			    .offset = record->offset,
			    .inode = record->inode,
			    .name = record->name,
			    .is_executable = record->protection & PROT_EXEC,
			    .time = record->time,
		    });
}

void follow_record(const PAPIX_record_t *record)
{
	struct process *process = find_process(record->pid);

	switch (record->type) {
	case PAPIX_RECORD_MAPPING:
		follow_mapping(record);
		break;
	case PAPIX_RECORD_FORK:
		follow_fork(record);
		break;
	case PAPIX_RECORD_EXEC:
		begin_process(record->pid, record->name ?: "", record->time);
		break;
	case PAPIX_RECORD_NAME:
		if (process && record->tid == record->pid && record->name)
			snprintf(process->name, sizeof(process->name), "%s", record->name);
		break;
	case PAPIX_RECORD_EXIT:
		if (process && process->nr_losses == processes.nr_losses && !--process->nr_threads)
			end_process(process);
		break;
	case PAPIX_RECORD_LOST:
		processes.nr_losses += !!(record->flags & PAPIX_RECORD_SIDE_BAND_LOST);
		break;
	}
}

/* Shared anonymous memory and memfd_create() have names that look like paths. */
static bool is_anonymous(const char *name)
{
	return !*name || !strncmp(name, "[anon", 5) || !strcmp(name, "[heap]") ||
	       !strncmp(name, "/memfd:", 7) || !strcmp(name, "/dev/zero");
}

static struct object *anonymous_object(struct process *process)
{
	struct stat status;
	char *path;

	if (process->anonymous)
		return process->anonymous;
	path = format_text("/proc/%d", process->pid);
	process->owner = stat(path, &status) ? geteuid() : status.st_uid;
	free(path);
	return process->anonymous = new_anonymous_object();
}

struct object *object_of(struct process *process, struct mapping *mapping)
{
	if (!mapping->object)
		mapping->object = identify_object(process->pid, mapping);
	if (!mapping->object)
		mapping->object = is_anonymous(mapping->name) ? anonymous_object(process) :
								named_object(mapping->name);
	return mapping->object;
}

struct site *site_at(struct process *process, uint64_t address)
{
	struct mapping *mapping = find_mapping(&process->maps, address);
	struct object *object;

	if (!mapping || !mapping->is_executable)
		return NULL;
	object = object_of(process, mapping);
	if (!object->is_anonymous)
		address = linked_address(object, address - mapping->start + mapping->offset);
	return site_in(object, address);
}
