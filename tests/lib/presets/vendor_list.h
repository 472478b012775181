/* SPDX-License-Identifier: BSD-3-Clause */
/* A vendor's list of one CPU's core or uncore events, as inputs.sh has converted it. */
#ifndef PAPI_TESTS_PRESETS_VENDOR_LIST_H
#define PAPI_TESTS_PRESETS_VENDOR_LIST_H

#include <stdbool.h>
#include <stdint.h>

/* The event select of x86, with AMD's upper four bits. */
#define X86_EVENT_SELECT 0xf000000ffULL

struct listed_event {
	char name[128];
	uint64_t config, config1;
	uint64_t other_config; /* an offcore event has two event selects; else as @config */
	uint32_t counters; /* a bit for each general counter that takes the event; 0 if not given */
};

struct vendor_list {
	struct listed_event *events;
	int count;
};

/* Exits if the file @name in @folder cannot be read, or has no event. */
struct vendor_list read_vendor_list(const char *folder, const char *name, bool is_x86);

#endif
