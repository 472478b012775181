// SPDX-License-Identifier: BSD-3-Clause
/* PAPI_get_dmem_info(): the process's use of memory, from its status file in /proc. */
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "probe.h"

/* Not /proc/self/status, which loses the memory lines when the main thread exits. */
#define STATUS_FILE "/proc/thread-self/status"

static const struct {
	const char *key;
	size_t member;
} lines[] = {
	{ "VmPeak", offsetof(PAPI_dmem_info_t, peak) },
	{ "VmSize", offsetof(PAPI_dmem_info_t, size) },
	{ "VmLck", offsetof(PAPI_dmem_info_t, locked) },
	{ "VmHWM", offsetof(PAPI_dmem_info_t, high_water_mark) },
	{ "VmRSS", offsetof(PAPI_dmem_info_t, resident) },
	{ "RssFile", offsetof(PAPI_dmem_info_t, shared) },
	{ "RssShmem", offsetof(PAPI_dmem_info_t, shared) },
	{ "VmData", offsetof(PAPI_dmem_info_t, heap) },
	{ "VmStk", offsetof(PAPI_dmem_info_t, stack) },
	{ "VmExe", offsetof(PAPI_dmem_info_t, text) },
	{ "VmLib", offsetof(PAPI_dmem_info_t, library) },
	{ "VmPTE", offsetof(PAPI_dmem_info_t, pte) },
};

#define NR_LINES (sizeof(lines) / sizeof(*lines))

int PAPI_get_dmem_info(PAPI_dmem_info_t *info)
{
	PAPI_dmem_info_t sums = { .pagesize = sysconf(_SC_PAGESIZE) };
	struct text_field fields[NR_LINES];

	if (!info)
		return papi_fail_null();
	for (size_t i = 0; i < NR_LINES; i++)
		fields[i] = (struct text_field){ .key = lines[i].key };
	if (papi_read_fields(STATUS_FILE, fields, NR_LINES))
		return papi_fail_errno(STATUS_FILE);
	for (size_t i = 0; i < NR_LINES; i++) {
		if (!fields[i].value[0])
			return papi_failf(PAPI_ESYS, STATUS_FILE " has no %s line", lines[i].key);
		*(long long *)((char *)&sums + lines[i].member) +=
			strtoll(fields[i].value, NULL, 10);
	}
	*info = sums;
	return PAPI_OK;
}
