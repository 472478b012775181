// SPDX-License-Identifier: BSD-3-Clause
/*
 * Finding out who holds the hardware counters, for an error message. If the module is loaded, it
 * lists the holders. Otherwise only likely ones can be named: the NMI watchdog, and those of the
 * user's processes that have perf events open.
 *
 * A read can fail in a signal handler, so everything here keeps to the rules in message.h.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/papi.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/error.h"
#include "holders.h"
#include "message.h"
#include "base/clock.h"

#define PERF_EVENT_LINK "anon_inode:[perf_event]"

/* Append to a comma-separated list. If @item does not fit, end the list and return false. */
static bool append_item(const struct text *list, const char *item)
{
	static const char others[] = ", and others";

	if (strlen(list->bytes) + strlen(", ") + strlen(item) + sizeof(others) > list->size) {
		papi_text_append(list, others);
		return false;
	}
	papi_text_append(list, *list->bytes ? ", " : "");
	papi_text_append(list, item);
	return true;
}

static int open_at(int folder, const char *path, int flags)
{
	return (int)syscall(SYS_openat, folder, path, flags | O_CLOEXEC);
}

static bool watchdog_is_on(void)
{
	char setting[4];

	papi_read_line_safely(AT_FDCWD, "/proc/sys/kernel/nmi_watchdog", setting, sizeof(setting));
	return setting[0] == '1';
}

/*
 * Fill in @holders from PAPI_IOC_HOLDERS. Returns their number, or -1 if the module cannot be
 * asked. A set on the device asks through its own descriptor, so that the module leaves that set
 * out of the list.
 */
static int ask_module(struct cpu_counters *counters, struct papi_holder *holders)
{
	const struct set_options *options = &counters->options;
	struct papi_ioc_holders request = {
		.size = sizeof(request),
		.flags = options->cpu >= 0 ? PAPI_HOLDERS_OF_CPU : 0,
		.target = options->cpu >= 0 ? options->cpu : options->tid,
		.nr_holders = PAPI_MAX_HOLDERS,
		.holder_size = sizeof(*holders),
		.holders_ptr = (uintptr_t)holders,
	};
	bool has_own_fd = counters->backend->module_fd;
	int fd = has_own_fd ? counters->backend->module_fd(counters) :
			      open_at(AT_FDCWD, PAPI_DEVICE_PATH, O_RDWR);
	int failed = fd < 0 || ioctl(fd, PAPI_IOC_HOLDERS, &request);

	if (fd >= 0 && !has_own_fd)
		syscall(SYS_close, fd);
	return failed ? -1 : (int)request.nr_holders;
}

static bool is_culprit(const struct papi_holder *holder, enum culprits culprits)
{
	if (culprits == CULPRITS_PINNED_CPU_WIDE && !(holder->flags & PAPI_HOLDER_CPU_WIDE))
		return false;
	return culprits == CULPRITS_ALL || (holder->flags & PAPI_HOLDER_PINNED);
}

static int nr_own_perf_events(struct cpu_counters *counters, bool with_dummies)
{
	return counters->backend->nr_perf_events ?
		       counters->backend->nr_perf_events(counters, with_dummies) :
		       0;
}

/*
 * The module cannot know which perf events belong to the failing set, and lists that set's flexible
 * events as a holder. Subtract them, so that the message does not blame the set itself.
 */
static void discount_own_events(struct cpu_counters *counters, struct papi_holder *holder)
{
	uint32_t own_flags = counters->options.cpu >= 0 ? PAPI_HOLDER_CPU_WIDE : 0;
	uint32_t nr_own = nr_own_perf_events(counters, false);

	if (holder->kind == PAPI_HOLDER_PERF && holder->pid == (uint32_t)getpid() &&
	    holder->flags == own_flags)
		holder->nr_events -= holder->nr_events < nr_own ? holder->nr_events : nr_own;
}

static bool is_watchdog(const struct papi_holder *holder)
{
	return holder->kind == PAPI_HOLDER_KERNEL && (holder->flags & PAPI_HOLDER_CPU_WIDE) &&
	       watchdog_is_on();
}

static void append_process(const struct text *item, const char *name, unsigned int pid)
{
	papi_text_append(item, *name ? name : "another process");
	if (pid) {
		papi_text_append(item, " (pid ");
		papi_text_append_number(item, pid);
		papi_text_append(item, ")");
	}
}

static void append_holder(const struct text *item, const struct papi_holder *holder)
{
	bool is_own = holder->pid == (uint32_t)getpid();

	switch (holder->kind) {
	case PAPI_HOLDER_SET:
	case PAPI_HOLDER_PERF:
		if (holder->kind == PAPI_HOLDER_SET)
			papi_text_append(item, holder->flags & PAPI_HOLDER_PARKED ?
						       "a parked set of " :
						       "a running set of ");
		append_process(item, is_own ? "this process" : holder->name,
			       is_own ? 0 : holder->pid);
		break;
	case PAPI_HOLDER_MODULE:
		papi_text_append(item, "the kernel module ");
		papi_text_append(item, holder->name);
		break;
	case PAPI_HOLDER_RESERVED:
		papi_text_append(item, "the node's monitor (the site's reserved_counters)");
		break;
	case PAPI_HOLDER_KERNEL:
		if (!is_watchdog(holder))
			papi_text_append(item, "the kernel");
		else if (holder->nr_events > 1)
			papi_text_append(item, "the kernel and its NMI watchdog");
		else
			papi_text_append(
				item, "the NMI watchdog (sysctl kernel.nmi_watchdog=0 frees it)");
		break;
	default:
		papi_text_append(item, "another user");
	}
	papi_text_append(item, " with ");
	papi_text_append_number(item, holder->nr_events);
	papi_text_append(item, holder->flags & PAPI_HOLDER_CPU_WIDE ? " CPU-wide" : "");
	papi_text_append(item, holder->nr_events == 1 ? " event" : " events");
}

/* Append the holders that the module lists. Returns false if the module cannot be asked. */
static bool append_known_holders(const struct text *message, struct cpu_counters *counters,
				 enum culprits culprits)
{
	struct papi_holder holders[PAPI_MAX_HOLDERS];
	int nr_holders = ask_module(counters, holders);
	char list[LIST_SIZE] = "";

	for (struct papi_holder *holder = holders; holder < holders + nr_holders; holder++) {
		char item[LIST_SIZE / 2] = "";

		discount_own_events(counters, holder);
		if (!holder->nr_events || !is_culprit(holder, culprits))
			continue;
		append_holder(&(struct text){ item, sizeof(item) }, holder);
		if (!append_item(&(struct text){ list, sizeof(list) }, item))
			break;
	}
	if (*list) {
		papi_text_append(message, "; counters are held by ");
		papi_text_append(message, list);
	}
	return nr_holders >= 0;
}

/* A directory that is being read with getdents64, because opendir() allocates. */
struct folder {
	int fd;
	long length, offset;
	char entries[1024] __attribute__((aligned(8)));
};

/* The next entry whose name is a number, or NULL. */
static const char *next_numbered(struct folder *folder)
{
	const struct dirent64 *entry;

	do {
		if (folder->offset >= folder->length) {
			folder->offset = 0;
			folder->length = syscall(SYS_getdents64, folder->fd, folder->entries,
						 sizeof(folder->entries));
			if (folder->length <= 0)
				return NULL;
		}
		entry = (const struct dirent64 *)(folder->entries + folder->offset);
		folder->offset += entry->d_reclen;
	} while (entry->d_name[0] < '0' || entry->d_name[0] > '9');
	return entry->d_name;
}

/*
 * Does a process have more than @nr_expected perf events open? @process is a descriptor of its
 * /proc/PID. The answer is false for other users' processes, whose descriptors are not visible.
 */
static bool has_more_events_than(int process, int nr_expected)
{
	struct folder fds = { .fd = open_at(process, "fd", O_RDONLY | O_DIRECTORY) };
	char link[sizeof(PERF_EVENT_LINK)];
	const char *name;

	if (fds.fd < 0)
		return false;
	while (nr_expected >= 0 && (name = next_numbered(&fds)))
		nr_expected -= readlinkat(fds.fd, name, link, sizeof(link)) == sizeof(link) - 1 &&
			       !memcmp(link, PERF_EVENT_LINK, sizeof(link) - 1);
	syscall(SYS_close, fds.fd);
	return nr_expected < 0;
}

/*
 * Add the process @pid to @list if it has perf events open, not counting the @nr_own_events of the
 * failing set. Returns false once the list is full.
 */
static bool list_if_counting(const struct text *list, int proc, const char *pid, int nr_own_events)
{
	char bytes[LIST_SIZE / 2] = "", own_pid[16] = "";
	const struct text item = { bytes, sizeof(bytes) };
	int process = open_at(proc, pid, O_PATH | O_DIRECTORY);

	if (process < 0)
		return true;
	papi_text_append_number(&(struct text){ own_pid, sizeof(own_pid) }, getpid());
	if (!strcmp(pid, own_pid)) {
		if (has_more_events_than(process, nr_own_events))
			papi_text_append(&item, "other sets of this process");
	} else if (has_more_events_than(process, 0)) {
		papi_read_line_safely(process, "comm", bytes, PAPI_HOLDER_NAME_SIZE);
		papi_text_append(&item, " (pid ");
		papi_text_append(&item, pid);
		papi_text_append(&item, ")");
	}
	syscall(SYS_close, process);
	return !*bytes || append_item(list, bytes);
}

static void search_processes(const struct text *list, int nr_own_events)
{
	struct folder proc = { .fd = open_at(AT_FDCWD, "/proc", O_RDONLY | O_DIRECTORY) };
	const char *pid;

	if (proc.fd < 0)
		return;
	while ((pid = next_numbered(&proc)) && list_if_counting(list, proc.fd, pid, nr_own_events))
		;
	syscall(SYS_close, proc.fd);
}

/* Without the module: append those who may be holding counters. */
static void append_possible_holders(const struct text *message, struct cpu_counters *counters,
				    struct message_buffer *buffer)
{
	long long now = papi_clock_nsec(CLOCK_MONOTONIC);
	int nr_own_events = nr_own_perf_events(counters, true);

	if (watchdog_is_on())
		papi_text_append(
			message,
			"; the NMI watchdog holds one counter (sysctl kernel.nmi_watchdog=0 frees it)");
	if (now >= buffer->search_expires) {
		buffer->searched[0] = '\0';
		search_processes(&(struct text){ buffer->searched, sizeof(buffer->searched) },
				 nr_own_events);
		buffer->search_expires = now + NSEC_PER_SEC;
	}
	if (*buffer->searched) {
		papi_text_append(message, "; perf events are open in ");
		papi_text_append(message, buffer->searched);
	}
}

int papi_cpu_fail_naming_holders(int code, struct cpu_counters *counters, enum culprits culprits,
				 const char *cause, const char *remedy)
{
	int saved_errno = errno;
	struct message_buffer *buffer = papi_message_buffer();
	char bytes[sizeof(buffer->message)] = "";
	const struct text message = { bytes, sizeof(bytes) };

	if (!buffer) {
		errno = saved_errno;
		return papi_fail(code, "the set does not have the hardware counters that it needs");
	}
	papi_text_append(&message, cause);
	if (!append_known_holders(&message, counters, culprits))
		append_possible_holders(&message, counters, buffer);
	papi_text_append(&message, "; ");
	papi_text_append(&message, remedy);
	errno = saved_errno;
	return papi_fail_with_text(code, buffer, &message);
}
