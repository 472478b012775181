// SPDX-License-Identifier: BSD-3-Clause
/* Parsing lists of CPUs, and finding a CPU's socket. */
#include <ctype.h>
#include <fcntl.h>

#include "base/run_directory.h"
#include "cpus.h"
#include "tool.h"

/* Read the number at *@next, and advance past it and any blanks. @list is for messages. */
static int take_cpu(const char **next, const char *list)
{
	long nr_cpus = sysconf(_SC_NPROCESSORS_CONF), cpu;
	const char *digits = *next + strspn(*next, " \t");
	char *end;

	if (!isdigit((unsigned char)*digits))
		usage_error("-C needs a list of CPUs such as 0-3,8, not '%s'", list);
	cpu = strtol(digits, &end, 10);
	if (cpu >= nr_cpus)
		errx(EXIT_FAILURE, "there is no CPU %.*s; this machine has the CPUs 0 to %ld",
		     (int)(end - digits), digits, nr_cpus - 1);
	*next = end + strspn(end, " \t\r\n");
	return (int)cpu;
}

void parse_cpu_list(struct id_list *cpus, const char *text)
{
	const char *next = text;

	do {
		int first = take_cpu(&next, text), last = first;

		if (*next == '-') {
			next++;
			last = take_cpu(&next, text);
		}
		if (last < first || (*next && *next != ','))
			usage_error("-C needs a list of CPUs such as 0-3,8, not '%s'", text);
		while (first <= last)
			id_list_add(cpus, first++);
	} while (*next++);
}

int socket_of_cpu(int cpu)
{
	char *path = format_text("/sys/devices/system/cpu/cpu%d/topology/physical_package_id", cpu);
	char text[16];
	long socket;

	papi_read_head(AT_FDCWD, path, text, sizeof(text));
	free(path);
	socket = strtol(text, NULL, 10);
	return socket < 0 ? 0 : (int)socket;
}
