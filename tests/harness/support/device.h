/* SPDX-License-Identifier: BSD-3-Clause */
/* /dev/papi without the library. Calls return 0 or an errno. */
#ifndef PAPI_TEST_DEVICE_H
#define PAPI_TEST_DEVICE_H

#include <linux/papi_stream.h>
#include <linux/perf_event.h>

#include "guest.h"

#define assert_errno(call, expected) assert_code(call, expected)

#define CREATE(...) \
	(&(struct papi_ioc_create){ .size = sizeof(struct papi_ioc_create), __VA_ARGS__ })
#define SWITCH(...) \
	(&(struct papi_ioc_switch){ .size = sizeof(struct papi_ioc_switch), __VA_ARGS__ })
#define REMOVE(...) \
	(&(struct papi_ioc_remove){ .size = sizeof(struct papi_ioc_remove), __VA_ARGS__ })
#define RING(...) (&(struct papi_ioc_ring){ .size = sizeof(struct papi_ioc_ring), __VA_ARGS__ })
#define PARKING(...) \
	(&(struct papi_ioc_parking){ .size = sizeof(struct papi_ioc_parking), __VA_ARGS__ })
#define CHILDREN(...) \
	(&(struct papi_ioc_children){ .size = sizeof(struct papi_ioc_children), __VA_ARGS__ })
#define STREAM(...) \
	(&(struct papi_ioc_stream){ .size = sizeof(struct papi_ioc_stream), __VA_ARGS__ })
#define CONNECT(...) \
	(&(struct papi_ioc_connect){ .size = sizeof(struct papi_ioc_connect), __VA_ARGS__ })

/* The sizes of two arguments as they were first released. No other argument has grown. */
#define FIRST_INFO_SIZE 48
#define FIRST_ADD_SIZE 64

static inline uint32_t least_size(unsigned long command, uint32_t present_size)
{
	if (command == PAPI_IOC_INFO)
		return FIRST_INFO_SIZE;
	return command == PAPI_IOC_ADD ? FIRST_ADD_SIZE : present_size;
}

int open_device(void);
int call(int fd, unsigned long command, void *argument);

/* A descriptor with a set on the caller, and in it @nr_counters that count instructions. */
int device_set(int nr_counters);

/* A valid request, for a test to spoil one field of. */
struct papi_ioc_add instructions_request(void);
int add_instructions(int fd);
/* Likewise, for a sample in the stream at each page fault. */
struct papi_ioc_add stream_faults_request(void);

/*
 * A descriptor that keeps the side-band hooks installed. Tests that make allocations fail need one,
 * because the kernel warns if it finds no memory to arm a kprobe.
 */
int keep_side_band_hooks(void);

/* @values has room for 8; returns the errno, and their number in @count. */
int read_device(int fd, struct papi_value *values, int *count);

/* Likewise; @holders has room for PAPI_MAX_HOLDERS. */
int list_holders(int fd, uint32_t flags, uint32_t target, struct papi_holder *holders, int *count);

/* NULL, with errno, on failure. */
void *map_device(int fd, size_t size, int protection, off_t offset);

#endif
