// SPDX-License-Identifier: BSD-3-Clause
#include "vendor_list.h"

#include <ctype.h>
#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum column {
	NAME,
	CODE,
	UMASK,
	CMASK,
	INVERT,
	EDGE,
	ANY_THREAD,
	MSR_VALUE,
	PORT_MASK,
	FLOW_CLASSES,
	COUNTERS,
	NR_COLUMNS
};

static uint64_t number(const char *text)
{
	return strtoull(text, NULL, 0);
}

static uint64_t x86_config(const char *code, char *const *columns)
{
	uint64_t umask = number(columns[UMASK]);

	return (number(code) & 0xff) | number(code) >> 8 << 32 | (umask & 0xff) << 8 |
	       umask >> 8 << 32 | number(columns[PORT_MASK]) << 36 | number(columns[EDGE]) << 18 |
	       number(columns[ANY_THREAD]) << 21 | number(columns[INVERT]) << 23 |
	       number(columns[CMASK]) << 24;
}

static struct listed_event parse_line(char *line, bool is_x86, int nr_port_bits)
{
	struct listed_event event = { 0 };
	char *columns[NR_COLUMNS], *comma;

	for (int i = 0; i < NR_COLUMNS; i++) {
		columns[i] = strsep(&line, "\t\n");
		if (!columns[i])
			errx(2, "a vendor's list has a line with only %d columns", i);
	}
	snprintf(event.name, sizeof(event.name), "%s", columns[NAME]);
	comma = strchr(columns[CODE], ',');
	event.config = is_x86 ? x86_config(columns[CODE], columns) : number(columns[CODE]);
	event.config |= number(columns[FLOW_CLASSES]) << (36 + nr_port_bits);
	event.other_config = comma ? x86_config(comma + 1, columns) : event.config;
	event.config1 = number(columns[MSR_VALUE]);
	/* The column is a list such as "0,1,2,3", or a text such as "Fixed counter 1". */
	while (columns[COUNTERS] && isdigit((unsigned char)*columns[COUNTERS]))
		event.counters |= 1U << number(strsep(&columns[COUNTERS], ",")) % 32;
	return event;
}

struct vendor_list read_vendor_list(const char *folder, const char *name, bool is_x86)
{
	/* The width of the field "ch_mask" in the kernel's driver for the I/O units. */
	int nr_port_bits = strstr(name, "skylakex") || strstr(name, "cascadelakex") ? 8 : 12;
	struct vendor_list list = { 0 };
	char path[PATH_MAX], line[512];
	FILE *file;

	snprintf(path, sizeof(path), "%s/%s", folder, name);
	file = fopen(path, "r");
	if (!file)
		err(2, "%s", path);
	while (fgets(line, sizeof(line), file)) {
		list.events = reallocarray(list.events, list.count + 1, sizeof(*list.events));
		if (!list.events)
			err(2, "%s", path);
		list.events[list.count++] = parse_line(line, is_x86, nr_port_bits);
	}
	fclose(file);
	if (!list.count)
		errx(2, "%s lists no event", path);
	return list;
}
