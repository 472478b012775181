/* SPDX-License-Identifier: BSD-3-Clause */
/* A cmocka fixture that gives a test an empty /sys and /proc/fs to fill. */
#ifndef PAPI_TEST_TREE_H
#define PAPI_TEST_TREE_H

#include <linux/capability.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "private.h"

#define tree_test(function) cmocka_unit_test_setup_teardown(function, mount_trees, unmount_trees)

static inline void override_modes(bool allowed)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[2];

	require(!syscall(SYS_capget, &header, data));
	data[0].effective = allowed ? data[0].permitted : 0;
	require(!syscall(SYS_capset, &header, data));
}

static inline int mount_trees(void **state)
{
	require(!mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	require(!mount("tree", "/sys", "tmpfs", 0, NULL));
	require(!mount("tree", "/proc/fs", "tmpfs", 0, NULL));
	return init_papi(state);
}

static inline int unmount_trees(void **state)
{
	override_modes(true);
	shut_papi_down(state);
	return umount2("/sys", MNT_DETACH) ?: umount2("/proc/fs", MNT_DETACH);
}

/* In place, as an open descriptor must see it. Also makes the folders on the way. */
static inline void put_bytes(const char *path, const void *data, size_t size)
{
	char folder[256];
	int fd;

	for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
		snprintf(folder, sizeof(folder), "%.*s", (int)(slash - path), path);
		mkdir(folder, 0755);
	}
	fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644);
	assert_int_equal(write(fd, data, size), size);
	close(fd);
}

static inline void put(const char *path, const char *text)
{
	put_bytes(path, text, strlen(text));
}

static inline const PAPI_component_info_t *component(const char *name)
{
	return PAPI_get_component_info(PAPI_get_component_index(name));
}

static inline const PAPI_event_info_t *info_of(const char *name)
{
	static PAPI_event_info_t info;

	assert_ok(PAPI_get_event_info(code_of(name), &info));
	return &info;
}

#endif
