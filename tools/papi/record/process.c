// SPDX-License-Identifier: BSD-3-Clause
/* The table of sampled processes, and the resolution of their samples to objects. */
#include <search.h>

#include "object.h"
#include "process.h"
#include "profile/format.h"
#include "sampler.h"
#include "tool.h"
#include "writer.h"

static void *processes; /* a tsearch() tree of struct process, by pid */
static struct process *first_pending;

int compare_pids(const void *a, const void *b)
{
	pid_t left = *(const pid_t *)a, right = *(const pid_t *)b;

	return COMPARE(left, right);
}

struct process *find_process(pid_t pid)
{
	struct process **found = tfind(&pid, &processes, compare_pids), *process;

	if (found)
		return *found;
	process = allocate(1, sizeof(*process));
	process->pid = pid;
	process->index = -1;
	if (!tsearch(process, &processes, compare_pids))
		errx(EXIT_FAILURE, "no memory for a process");
	return process;
}

static void add_pending(struct process *process, const PAPIX_sample_t *sample)
{
	process->pending = grow_array(process->pending, process->nr_pending, sizeof(*sample));
	process->pending[process->nr_pending++] = *sample;
	if (!process->is_listed) {
		process->is_listed = true;
		process->next_pending = first_pending;
		first_pending = process;
	}
}

void collect_samples(void)
{
	PAPIX_sample_t samples[256];
	int count;

	do {
		count = take_samples(samples, ARRAY_SIZE(samples));
		for (int i = 0; i < count; i++)
			add_pending(find_process(samples[i].pid), &samples[i]);
	} while (count == ARRAY_SIZE(samples));
}

static void forget_maps(struct process *process)
{
	free_maps(&process->maps);
	free_maps(&process->earlier_maps);
}

/*
 * Without ptrace, a new name or start time is the only sign of an exec or a reused pid. Either one
 * gives the process a new entry in the recording.
 */
static void update_identity(struct process *process)
{
	struct identity now;

	if (!read_identity(process->pid, &now))
		return;
	if (now.start_time != process->identity.start_time)
		forget_maps(process);
	if (now.start_time != process->identity.start_time ||
	    strcmp(now.name, process->identity.name) != 0)
		process->index = -1;
	process->identity = now;
}

bool refresh_maps(struct process *process, pid_t tid)
{
	struct maps maps;

	update_identity(process);
	/* Thread @tid may have exited by now, so fall back to the main thread. */
	if (!read_maps(tid, &maps) && (tid == process->pid || !read_maps(process->pid, &maps)))
		return false;
	free_maps(&process->earlier_maps);
	process->earlier_maps = process->maps;
	process->maps = maps;
	process->has_fresh_maps = true;
	return true;
}

static uint64_t file_offset(const struct mapping *mapping, uint64_t address)
{
	return address - mapping->start + mapping->offset;
}

static bool is_same_code(const struct mapping *a, const struct mapping *b, uint64_t address)
{
	return a->inode == b->inode && !strcmp(a->name, b->name) &&
	       (!a->inode || file_offset(a, address) == file_offset(b, address));
}

/*
 * Returns the object of @mapping. If the file cannot be read, as when it was deleted, use the
 * object of @earlier, which is the same mapping in the previous reading or NULL.
 */
static struct object *object_of(struct mapping *mapping, const struct mapping *earlier, pid_t tid)
{
	if (!mapping->object)
		mapping->object = identify_object(tid, mapping);
	if (!mapping->object && earlier)
		mapping->object = earlier->object;
	if (!mapping->object)
		mapping->object = named_object(*mapping->name ? mapping->name : OBJECT_ANONYMOUS);
	return mapping->object;
}

/*
 * Warn once that the code at an address changed between two readings of the mappings. A process
 * that does this may also have done so unnoticed, which would misattribute samples.
 */
static void note_replaced_code(const struct process *process)
{
	static bool is_noted;

	if (!is_noted)
		write_note(
			"process %d replaced mapped code while its system calls were not traced; "
			"some samples may have no name, or be attributed to the wrong code",
			process->pid);
	is_noted = true;
}

/*
 * Returns the object in which @sample fell, and sets @address to the address to record.
 *
 * If @maps_refreshed, the sample was taken between the two readings process->earlier_maps and
 * process->maps; otherwise it was taken after both. A sample between two readings that map
 * different code at its address is ambiguous, and goes to the unknown object. The exception is a
 * process with traced system calls: its samples are resolved before each call, so the later reading
 * applies.
 */
static struct object *locate_sample(struct process *process, const PAPIX_sample_t *sample,
				    bool maps_refreshed, uint64_t *address)
{
	struct mapping *later = find_mapping(&process->maps, sample->address);
	struct mapping *earlier = find_mapping(&process->earlier_maps, sample->address);
	bool agree = later && earlier && is_same_code(later, earlier, sample->address);
	struct mapping *mapping = later;
	struct object *object;

	*address = 0;
	if (sample->flags & PAPIX_SAMPLE_KERNEL)
		return named_object(OBJECT_KERNEL);
	if (maps_refreshed && earlier && !agree && !(later && process->traces_syscalls))
		mapping = later ? NULL : earlier;
	if (later && !mapping)
		note_replaced_code(process);

	*address = sample->address;
	if (!mapping)
		return named_object(OBJECT_UNKNOWN);
	object = object_of(mapping, agree ? earlier : NULL, process->pid);
	if (*mapping->name)
		*address = linked_address(object, file_offset(mapping, sample->address));
	return object;
}

static void write_pending(struct process *process, bool maps_refreshed)
{
	for (size_t i = 0; i < process->nr_pending; i++) {
		uint64_t address;
		struct object *object =
			locate_sample(process, &process->pending[i], maps_refreshed, &address);

		if (process->index < 0)
			process->index = write_process(process->pid, process->identity.name);
		write_sample(&process->pending[i], process->index, object_index(object), address);
		note_sampled_address(object, address);
	}
	free(process->pending);
	process->pending = NULL;
	process->nr_pending = 0;
}

void resolve_samples(struct process *process, pid_t tid)
{
	bool needs_refresh = !process->traces_syscalls || !process->has_fresh_maps;

	if (!process->nr_pending)
		return;
	tid = tid ?: process->pending[process->nr_pending - 1].tid;
	write_pending(process, needs_refresh && refresh_maps(process, tid));
}

void resolve_all_samples(void)
{
	collect_samples();
	for (; first_pending; first_pending = first_pending->next_pending) {
		resolve_samples(first_pending, 0);
		first_pending->is_listed = false;
	}
}

static void unlist(struct process *process)
{
	struct process **link = &first_pending;

	while (*link && *link != process)
		link = &(*link)->next_pending;
	if (*link)
		*link = process->next_pending;
}

void end_process(pid_t pid)
{
	struct process *process;

	collect_samples();
	process = find_process(pid);
	write_pending(process, false);
	unlist(process);
	tdelete(process, &processes, compare_pids);
	forget_maps(process);
	free(process);
}
