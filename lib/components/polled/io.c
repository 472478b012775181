// SPDX-License-Identifier: BSD-3-Clause
/* The io component: a process's I/O statistics, from /proc/PID/io. */
#include <string.h>
#include <unistd.h>

#include "polled.h"

static const struct io_field {
	const char *name, *key, *units, *text;
} fields[] = {
	{ "rchar", "rchar:", "bytes", "Bytes that the process's read calls have returned" },
	{ "wchar", "wchar:", "bytes", "Bytes that the process's write calls have taken" },
	{ "syscr", "syscr:", "calls", "Read calls by the process" },
	{ "syscw", "syscw:", "calls", "Write calls by the process" },
	{ "read_bytes", "read_bytes:", "bytes", "Bytes fetched from storage for the process" },
	{ "write_bytes", "write_bytes:", "bytes", "Bytes that the process has queued for storage" },
	{ "cancelled_write_bytes", "cancelled_write_bytes:", "bytes",
	  "Bytes queued for storage that the process then truncated or deleted" },
};

/* The journal of regions is written while the program runs, but is not the program's I/O. */
static int io_take_snapshot(struct snapshot *snapshot, size_t size, long long cookie)
{
	unsigned int sequence;
	int err;

	if (snapshot->is_attached)
		return papi_polled_read_file(snapshot, size, cookie);
	do {
		sequence = papi_own_writes_begin(&snapshot->own_writes);
		err = papi_polled_read_file(snapshot, size, cookie);
	} while (!err && papi_own_writes_retry(sequence));
	return err;
}

static long long share_of_library(const struct own_writes *own, const char *key)
{
	if (!strcmp(key, "wchar:"))
		return own->bytes;
	if (!strcmp(key, "syscw:"))
		return own->calls;
	return strcmp(key, "write_bytes:") ? 0 : own->stored_bytes;
}

static int io_parse(const struct polled_event *event, const struct snapshot *snapshot,
		    long long *value)
{
	const char *line = papi_find_line(snapshot->data, event->detail);
	int err = line ? papi_parse_word(line, 0, value) : papi_fail_garbled();

	if (!err)
		*value -= share_of_library(&snapshot->own_writes, event->detail);
	return err;
}

static int io_scan(struct polled_component *polled)
{
	int err = PAPI_OK;

	if (access("/proc/self/io", F_OK))
		return PAPI_OK;
	for (int i = 0; i < ARRAY_SIZE(fields) && !err; i++) {
		const struct polled_event event = {
			.name = fields[i].name,
			.text = fields[i].text,
			.units = fields[i].units,
			.source = "/proc/self/io",
			.snapshot_size = 512,
			.kind = POLLED_TOTAL,
			.parse = io_parse,
			.detail = fields[i].key,
		};

		err = papi_polled_offer(polled, &event);
	}
	return err;
}

static struct polled_component io = {
	.scan = io_scan,
	.take_snapshot = io_take_snapshot,
	.process_file = "io",
	.if_absent = "there is no /proc/self/io; it needs a kernel with CONFIG_TASK_IO_ACCOUNTING",
	.if_denied = "a process that has changed its user needs prctl(PR_SET_DUMPABLE, 1)",
};

DEFINE_POLLED_OPS(io_ops, io);

struct component papi_io_component = {
	.name = "io",
	.short_name = "io",
	.description = "The process's reads and writes",
	.ops = &io_ops,
	.prefixed = true,
	.scope = PAPIX_SCOPE_PROCESS,
};
