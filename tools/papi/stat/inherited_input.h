/* SPDX-License-Identifier: BSD-3-Clause */
/* The descriptors from which a command may read its input: 0, and others such as that of <(...). */
#ifndef PAPI_TOOL_STAT_INHERITED_INPUT_H
#define PAPI_TOOL_STAT_INHERITED_INPUT_H

#include <stdbool.h>
#include <sys/stat.h>

struct inherited_input {
	int fd;
	struct stat file;
	enum {
		INPUT_FILE, /* anything that can be rewound */
		INPUT_PIPE,
		INPUT_SOCKET, /* only as standard input; launchers talk through other sockets */
		INPUT_TWO_WAY_PIPE /* a named pipe that is open for writing too */
	} kind;
};

/* Returns a new array of them, in ascending order, and sets *@count. Exits on errors. */
struct inherited_input *find_inherited_inputs(int *count);

#endif
