/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What the library knows of the machine, and the readers for files of sysfs and procfs. Each fact
 * is found out on first use, so that programs pay only for what they ask.
 */
#ifndef PAPI_LIB_SYSTEM_H
#define PAPI_LIB_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/*
 * The CPU's highest clock rate, or a transient error. The rate is positive: it is measured if the
 * kernel does not report it. Async-signal-safe once a call has succeeded.
 */
must_check int papi_cpu_max_mhz(void);

/* For callers that cannot fail: after a transient error, a measured rate that is not cached. */
int papi_cpu_max_mhz_or_estimate(void);

/*
 * The name by which event files select this CPU model: "AuthenticAMD-23-1", "GenuineIntel-6-55",
 * "arm-0x41-0xd0c", "power-0x004e" or "unknown". Needs the library lock. Fails only transiently.
 */
must_check int papi_cpu_id(const char **id);

/* A number that changes each time @cpu comes online. It is 0 while @cpu is offline, or without sysfs. */
uint64_t papi_cpu_online_stamp(int cpu);

/* Needs the library lock. */
void papi_system_shutdown(void);

/* A result of the readers below: the file is absent or unreadable, and errno says why. */
#define FILE_UNREADABLE (-1)

/*
 * Read a small file as a string, without its last newline. Returns the length, FILE_UNREADABLE,
 * or a transient error. After a failure @text is empty, except that errno EOVERFLOW means that
 * @text holds the beginning of a file that was too long.
 */
must_check int papi_read_text(char *text, size_t size, const char *path_format, ...)
	__attribute__((format(printf, 3, 4)));

/*
 * Like papi_read_text(), but an unreadable file counts as empty. Returns PAPI_OK or a transient
 * error.
 */
must_check int papi_read_optional(char *text, size_t size, const char *path_format, ...)
	__attribute__((format(printf, 3, 4)));

/*
 * Read the decimal number that a file starts with. @number is -1 if the file is unreadable or
 * starts with something else. Fails only transiently.
 */
must_check int papi_read_number(long long *number, const char *path_format, ...)
	__attribute__((format(printf, 2, 3)));

/*
 * Store the letter for the state of the thread @tid, as in /proc: 'R', 'S', 'Z' and so on, or 0 if
 * there is no such thread. Fails only transiently.
 */
must_check int papi_thread_state(int tid, char *state);

/* CPU lists are in the kernel's format, such as "0-3,8". */
bool papi_cpu_list_has(const char *list, int cpu);
int papi_cpu_list_count(const char *list);
/* The list's first CPU above @cpu, or -1 if there is none. Pass -1 to get the first. */
int papi_cpu_list_next(const char *list, int cpu);

#endif
