/* SPDX-License-Identifier: BSD-3-Clause */
/* Namespaces of the test's own, and shorthands for sets of any component. */
#ifndef PAPI_TEST_PRIVATE_H
#define PAPI_TEST_PRIVATE_H

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "check.h"

#define shell(command) assert_int_equal(system(command), 0)

/* Unlike set_of(), these need no access to the processor's counters. */
#define events(...) add_all(new_set(), __VA_ARGS__)
#define started(...) start(events(__VA_ARGS__))

#define assert_reads(set, ...)                                            \
	do {                                                              \
		const long long expected[] = { __VA_ARGS__ };             \
		long long actual[NR_OF(expected)];                        \
		int handle = (set);                                       \
		assert_int_equal(PAPI_num_events(handle), NR_OF(actual)); \
		assert_ok(PAPI_read(handle, actual));                     \
		for (int at = 0; at < NR_OF(expected); at++)              \
			assert_int_equal(actual[at], expected[at]);       \
	} while (0)

#define assert_read_fails(set, code, reason)                \
	do {                                                \
		long long ignored[16];                      \
		assert_code(PAPI_read(set, ignored), code); \
		assert_reason(reason);                      \
	} while (0)

static inline int new_set(void)
{
	int set = PAPI_NULL;

	assert_ok(PAPI_create_eventset(&set));
	return set;
}

static inline int start(int set)
{
	assert_ok(PAPI_start(set));
	return set;
}

static inline void map_to_root(const char *path, unsigned int id)
{
	int fd = open(path, O_WRONLY);

	require(dprintf(fd, "0 %u 1", id) > 0);
	close(fd);
}

/* Call first in main(), and end the test if it fails: what follows must not reach the machine. */
static inline bool enter_namespaces(int kinds)
{
	unsigned int user = geteuid(), group = getegid();
	int fd;

	if (unshare(CLONE_NEWUSER | kinds)) {
		printf("ok - namespaces # SKIP this user may not make them: %m\n1..1\n");
		return false;
	}
	fd = open("/proc/self/setgroups", O_WRONLY);
	require(dprintf(fd, "deny") > 0);
	close(fd);
	map_to_root("/proc/self/uid_map", user);
	map_to_root("/proc/self/gid_map", group);
	return true;
}

#endif
