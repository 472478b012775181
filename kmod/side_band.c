// SPDX-License-Identifier: GPL-2.0-only
/*
 * Side-band records. The sets that sample a thread are found through the thread's perf events, so
 * the records follow inheritance, the wait for an exec, a privileged exec and a revoke exactly as
 * the samples do.
 */
#include <linux/dcache.h>
#include <linux/fs.h>
#include <linux/mman.h>

#include "connection.h"
#include "counter.h"
#include "overflow.h"
#include "perf_internals.h"
#include "set.h"
#include "side_band.h"

typedef void report_fn(struct papi_set *set, void *what);

/* The set for which @event is to write side-band records, or NULL. */
static struct papi_set *reporting_set(const struct perf_event *event)
{
	const struct papi_counter *counter;

	if (!papi_event_has_handler(event, papi_overflow_handler))
		return NULL;
	counter = papi_event_handler_data(event);
	if (!READ_ONCE(counter->set->running) || counter != READ_ONCE(counter->set->reporter) ||
	    papi_event_original(event) != counter->event || papi_event_is_off(event))
		return NULL;
	return counter->set;
}

static void report_in(struct perf_event_context *ctx, report_fn *report, void *what)
{
	struct perf_event *event;
	struct papi_set *set;

	if (!ctx)
		return;
	papi_for_each_event_rcu(event, ctx) {
		set = reporting_set(event);
		if (set)
			report(set, what);
	}
}

static void report_to_sets(report_fn *report, void *what)
{
	unsigned long flags;

	/*
	 * With interrupts off, no event of this thread can be released, so its counter, its set and
	 * the set's connection stay alive during the walk.
	 */
	local_irq_save(flags);
	rcu_read_lock();
	report_in(papi_current_context(), report, what);
	report_in(papi_current_software_context(), report, what);
	rcu_read_unlock();
	local_irq_restore(flags);
}

/* @name is NULL for a record that has none after its fixed part. */
static void write_record(struct papi_connection *connection, struct papi_stream_record *record,
			 const char *name)
{
	u32 size = name ? strlen(name) + 1 : 0;
	void *rest = papi_stream_reserve(connection->stream, record, size);

	if (!rest) {
		atomic64_inc(&connection->side_band_dropped);
		return;
	}
	if (name)
		memcpy(rest, name, size);
	papi_stream_commit(connection->stream, record);
}

struct new_mapping {
	struct vm_area_struct *vma;
	char *path_buffer;
	const char *name; /* NULL until a set needs it */
};

static const char *find_name(struct vm_area_struct *vma, char *path_buffer)
{
	const struct mm_struct *mm = vma->vm_mm;
	const char *name = NULL;

	if (vma->vm_file)
		name = d_path(papi_mapped_path(vma->vm_file), path_buffer, PATH_MAX);
	else if (vma->vm_ops && vma->vm_ops->name)
		name = vma->vm_ops->name(vma);
	else if (vma->vm_start <= mm->brk && vma->vm_end >= mm->start_brk && mm->brk)
		name = "[heap]";
	else if (vma->vm_start <= mm->start_stack && vma->vm_end >= mm->start_stack)
		name = "[stack]";
	return IS_ERR_OR_NULL(name) ? "" : name;
}

static void describe_mapping(struct papi_stream_mapping *mapping, const struct vm_area_struct *vma)
{
	const struct inode *inode;

	mapping->address = vma->vm_start;
	mapping->length = vma->vm_end - vma->vm_start;
	mapping->protection = (vma->vm_flags & VM_READ ? PROT_READ : 0) |
			      (vma->vm_flags & VM_WRITE ? PROT_WRITE : 0) |
			      (vma->vm_flags & VM_EXEC ? PROT_EXEC : 0);
	if (!vma->vm_file)
		return;
	inode = papi_mapped_inode(vma->vm_file);
	mapping->offset = (u64)vma->vm_pgoff << PAGE_SHIFT;
	mapping->inode = inode->i_ino;
	mapping->major = MAJOR(inode->i_sb->s_dev);
	mapping->minor = MINOR(inode->i_sb->s_dev);
}

static void report_mapping(struct papi_set *set, void *what)
{
	struct papi_connection *connection = set->connection;
	struct papi_stream_mapping mapping = {};
	struct new_mapping *added = what;

	if (!(added->vma->vm_flags & VM_EXEC) && !(connection->flags & PAPI_CONNECT_DATA_MAPPINGS))
		return;
	mapping.record = papi_connection_record(set, PAPI_STREAM_MAPPING, sizeof(mapping), current);
	if (!papi_observer_may_see_current(&connection->observer)) {
		mapping.record.flags = PAPI_RECORD_WITHHELD;
		write_record(connection, &mapping.record, "");
		return;
	}
	if (!added->name)
		added->name = find_name(added->vma, added->path_buffer);
	describe_mapping(&mapping, added->vma);
	write_record(connection, &mapping.record, added->name);
}

void papi_side_band_mapping(struct vm_area_struct *vma, char *path_buffer)
{
	struct new_mapping mapping = { .vma = vma, .path_buffer = path_buffer };

	/* A thread can also grow the stack of another process, or of the program that it execs. */
	if (vma->vm_mm == current->mm)
		report_to_sets(report_mapping, &mapping);
}

struct task_change {
	u16 type;
	struct task_struct *task;
};

/* Ids and names need no permission: /proc shows them to everyone. */
static void report_task(struct papi_set *set, void *what)
{
	const struct task_change *change = what;
	struct papi_stream_task task = {
		.record = papi_connection_record(set, change->type, sizeof(task), change->task),
	};
	struct pid_namespace *ns = ns_of_pid(set->creator);

	strscpy(task.name, change->task->comm, sizeof(task.name));
	if (change->type == PAPI_STREAM_FORK) {
		task.parent_pid = task_tgid_nr_ns(current, ns);
		task.parent_tid = task_pid_nr_ns(current, ns);
	}
	if (change->type == PAPI_STREAM_EXIT && !(current->flags & PF_EXITING))
		task.record.flags = PAPI_RECORD_ESCAPED;
	write_record(set->connection, &task.record, NULL);
}

void papi_side_band_task(u16 type, struct task_struct *task)
{
	report_to_sets(report_task, &(struct task_change){ type, task });
}
