/* SPDX-License-Identifier: (GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause */
/*
 * The ioctls of /dev/papi. One open file holds one counter set.
 *
 * Every argument starts with its size as the caller compiled it. Arguments grow
 * only at the end, and zero there means the old behaviour. Reserved fields must
 * be zero; fields marked "out" are ignored on the way in. A call that fails
 * changes nothing. Each errno has one meaning:
 *
 * ENOTTY       no such command
 * EFAULT       an argument cannot be read or written
 * E2BIG        the argument has a nonzero tail that this module does not know
 * EOPNOTSUPP   an unknown flag or value
 * EINVAL       a wrong size, value or combination, or a nonzero reserved field
 * EBADFD       the file has no set yet
 * EEXIST       the file has its set, or the set that buffer, already
 * EBUSY        the set is running
 * EALREADY     the set is stopped
 * EACCES       the caller lacks a right
 * EPERM        the caller may not observe the target, or did not create the set
 * EKEYREVOKED  a right that the set needed was revoked; its counters are gone
 * ESRCH        no such thread
 * ENODEV       no such CPU online
 * ENXIO        no such PMU, or not one that counts
 * ENOENT       the PMU cannot count this encoding
 * ENOMEDIUM    the PMU cannot sample this event with the required precision
 * ERANGE       the period is below the least one, or above 2^63 - 1
 * ENOSPC       the counter does not fit on the PMU beside the others
 * EOVERFLOW    the set holds as many counters as it was created for
 * EDQUOT       the user is at a limit; see struct papi_ioc_info for which
 * EMSGSIZE     the array is too short for the set's values
 * ENODATA      counts were lost; the values were written and say why
 * ENOMEM       out of memory
 * EINTR        the caller was killed while it waited
 */
#ifndef _UAPI_LINUX_PAPI_H
#define _UAPI_LINUX_PAPI_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define PAPI_DEVICE_PATH "/dev/papi"

#define PAPI_IOC_TYPE 0xBA
#define PAPI_IOC_INFO _IO(PAPI_IOC_TYPE, 0x00)
#define PAPI_IOC_CREATE _IO(PAPI_IOC_TYPE, 0x01)
#define PAPI_IOC_ADD _IO(PAPI_IOC_TYPE, 0x02)
#define PAPI_IOC_REMOVE _IO(PAPI_IOC_TYPE, 0x03)
#define PAPI_IOC_START _IO(PAPI_IOC_TYPE, 0x04)
#define PAPI_IOC_STOP _IO(PAPI_IOC_TYPE, 0x05)
#define PAPI_IOC_READ _IO(PAPI_IOC_TYPE, 0x06)
#define PAPI_IOC_RING _IO(PAPI_IOC_TYPE, 0x07)
#define PAPI_IOC_HISTOGRAM _IO(PAPI_IOC_TYPE, 0x08)
#define PAPI_IOC_PARKING _IO(PAPI_IOC_TYPE, 0x09)
#define PAPI_IOC_CHILDREN _IO(PAPI_IOC_TYPE, 0x0a)
#define PAPI_IOC_HOLDERS _IO(PAPI_IOC_TYPE, 0x0b)

/*
 * Offsets for mmap(), which must be MAP_SHARED. Mappings are not inherited by
 * fork(). <linux/papi_maps.h> has their layouts.
 */
#define PAPI_MAP_PAGE 0x00000000 /* read-only */
#define PAPI_MAP_RING 0x10000000
#define PAPI_MAP_HISTOGRAM 0x20000000
#define PAPI_MAP_PARKING 0x30000000

#define PAPI_RIGHT_SELF (1U << 0) /* user mode of threads that the caller could ptrace */
#define PAPI_RIGHT_KERNEL (1U << 1) /* kernel mode, and kernel addresses in records */
#define PAPI_RIGHT_CPU (1U << 2) /* everything that runs on a CPU */
#define PAPI_RIGHT_UNCORE (1U << 3) /* uncore and energy PMUs */

/* Later modules announce later additions here. */
#define PAPI_FEATURE_PAGE (1ULL << 0) /* the hook that keeps counter pages true is working */
#define PAPI_FEATURE_KPROBE (1ULL << 1) /* that hook is a kprobe */
#define PAPI_FEATURE_PARKING (1ULL << 2) /* PAPI_IOC_PARKING */
#define PAPI_FEATURE_CHILDREN (1ULL << 3) /* PAPI_IOC_CHILDREN */
#define PAPI_FEATURE_SUMMARY (1ULL << 4) /* PAPI_HISTOGRAM_SUMMARY */
#define PAPI_FEATURE_HOLDERS (1ULL << 5) /* PAPI_IOC_HOLDERS */

/*
 * The limits on one user that are used up. EDQUOT without the matching bit means
 * max_user_kib, or for PAPI_IOC_ADD the limit of counters on one thread or CPU.
 */
#define PAPI_LIMIT_SETS (1U << 0) /* the module parameter max_user_sets */
#define PAPI_LIMIT_COUNTERS (1U << 1) /* max_user_counters */
#define PAPI_LIMIT_INHERITED (1U << 2) /* max_user_inherited */

/**
 * struct papi_ioc_info - PAPI_IOC_INFO: what the module can do; needs no set
 * @size: sizeof(struct papi_ioc_info)
 * @flags: none yet
 * @features: out: PAPI_FEATURE_*
 * @rights: out: the caller's PAPI_RIGHT_*
 * @max_counters: out: the most counters in a set
 * @max_records: out: the most records in a ring
 * @max_regions: out: the most regions in a histogram
 * @min_period: out: the least period of a hardware event
 * @hook_misses: out: calls that the kprobe hook has missed, and the module has made up for
 * @limits_reached: out: the caller's PAPI_LIMIT_*
 * @max_target_counters: out: the most counters of one user on one thread or CPU
 */
struct papi_ioc_info {
	__u32 size;
	__u32 flags;
	__aligned_u64 features;
	__u32 rights;
	__u32 max_counters;
	__u32 max_records;
	__u32 max_regions;
	__aligned_u64 min_period;
	__aligned_u64 hook_misses;
	__u32 limits_reached;
	__u32 max_target_counters;
};

/*
 * A set without flags is exact: its counters are pinned, and losing one is an
 * error. With any flag they take turns with whatever else wants
 * the PMU, and a count is exact only if its running time equals its enabled time.
 *
 * The counters of a set with either of the last two are never switched off, so
 * callers take differences. Start and stop then gate only the overflow actions.
 */
#define PAPI_SET_CPU_WIDE (1U << 0) /* @target is a CPU */
#define PAPI_SET_MULTIPLEX (1U << 1) /* accept more counters than fit */
#define PAPI_SET_INHERIT (1U << 2) /* add in the threads and children created later */
#define PAPI_SET_FROM_EXEC (1U << 3) /* count from the target's next exec on */

/**
 * struct papi_ioc_create - PAPI_IOC_CREATE: give the file its set, empty and stopped
 * @size: sizeof(struct papi_ioc_create)
 * @flags: PAPI_SET_*
 * @target: a thread id in the caller's pid namespace, 0 for the caller; or a CPU
 * @capacity: the most counters that the set will hold, at least 1
 * @page_size: out: bytes to map at PAPI_MAP_PAGE; 0 if the set has no page
 * @reserved: must be 0
 */
struct papi_ioc_create {
	__u32 size;
	__u32 flags;
	__u32 target;
	__u32 capacity;
	__u32 page_size;
	__u32 reserved;
};

/* At least one mode. Uncore PMUs cannot tell modes apart and ignore these. */
#define PAPI_ADD_USER (1U << 0)
#define PAPI_ADD_KERNEL (1U << 1)
#define PAPI_ADD_HYPERVISOR (1U << 2)
/* Fail rather than settle for less than @precision. */
#define PAPI_ADD_REQUIRE_PRECISION (1U << 3)

/* What happens at each overflow. */
#define PAPI_ACTION_NONE 0
#define PAPI_ACTION_RECORD 1 /* append to the set's ring */
#define PAPI_ACTION_HISTOGRAM 2 /* bump a bucket of the set's histogram */

#define PAPI_PRECISION_MAX 3

/**
 * struct papi_ioc_add - PAPI_IOC_ADD: append a counter to a stopped set
 * @size: sizeof(struct papi_ioc_add)
 * @flags: PAPI_ADD_*
 * @type: the PMU, as in struct perf_event_attr
 * @index: out: the counter's position in the set
 * @config: the event, as in struct perf_event_attr
 * @config1: likewise
 * @config2: likewise
 * @period: events between overflows; 0 if and only if there is no @action
 * @action: PAPI_ACTION_*
 * @precision: as precise_ip in struct perf_event_attr; out: what was obtained
 * @first_region: with PAPI_ACTION_HISTOGRAM, this counter's first region
 * @nr_regions: and how many it has; else both are 0
 */
struct papi_ioc_add {
	__u32 size;
	__u32 flags;
	__u32 type;
	__u32 index;
	__aligned_u64 config;
	__aligned_u64 config1;
	__aligned_u64 config2;
	__aligned_u64 period;
	__u32 action;
	__u32 precision;
	__u32 first_region;
	__u32 nr_regions;
};

/* Stop the set if it runs, and remove every counter. @index must be 0. */
#define PAPI_REMOVE_ALL (1U << 0)

/**
 * struct papi_ioc_remove - PAPI_IOC_REMOVE: take a counter out of a stopped set
 * @size: sizeof(struct papi_ioc_remove)
 * @flags: PAPI_REMOVE_*
 * @index: its position; the later ones move down
 * @reserved: must be 0
 */
struct papi_ioc_remove {
	__u32 size;
	__u32 flags;
	__u32 index;
	__u32 reserved;
};

/* Go on as if there had been no stop: keep the status, the tallies and the period. */
#define PAPI_START_RESUME (1U << 0)

/**
 * struct papi_ioc_switch - PAPI_IOC_START, PAPI_IOC_STOP
 * @size: sizeof(struct papi_ioc_switch)
 * @flags: PAPI_START_* for a start; none yet for a stop
 *
 * Counts are never zeroed; a start goes on from the last stop. It does clear
 * each counter's status and overflow tallies, and begins a whole period.
 */
struct papi_ioc_switch {
	__u32 size;
	__u32 flags;
};

/* Why a count is short. Latched until the next start. */
#define PAPI_LOST_EVICTED (1U << 0) /* someone else took the hardware counter */
#define PAPI_LOST_THROTTLED (1U << 1) /* the kernel paused it for interrupting too often */
#define PAPI_LOST_OFFLINE (1U << 2) /* its CPU went offline; add it anew */
#define PAPI_LOST_DETACHED (1U << 3) /* the target ran a privileged program */

/**
 * struct papi_value - one counter's reading
 * @count: events, not scaled
 * @time_enabled: nanoseconds for which it should have counted
 * @time_running: nanoseconds for which it did
 * @overflows: since the last start
 * @dropped: how many of those found the ring full
 * @throttles: how many of those made the kernel pause the counter
 * @status: PAPI_LOST_*
 * @escaped_children: how many threads with an inherited copy have run a privileged
 *	program since the last start. The count lacks whatever they did from then on.
 */
struct papi_value {
	__aligned_u64 count;
	__aligned_u64 time_enabled;
	__aligned_u64 time_running;
	__aligned_u64 overflows;
	__aligned_u64 dropped;
	__aligned_u64 throttles;
	__u32 status;
	__u32 escaped_children;
};

/**
 * struct papi_ioc_read - PAPI_IOC_READ: read every counter, running or not
 * @size: sizeof(struct papi_ioc_read)
 * @flags: none yet
 * @nr_values: room in the array; out: how many were written
 * @value_size: sizeof(struct papi_value), at most 4096; an unknown tail is zeroed
 * @values_ptr: the array
 */
struct papi_ioc_read {
	__u32 size;
	__u32 flags;
	__u32 nr_values;
	__u32 value_size;
	__aligned_u64 values_ptr;
};

/**
 * struct papi_ioc_ring - PAPI_IOC_RING: give the set its ring of records
 * @size: sizeof(struct papi_ioc_ring)
 * @flags: none yet
 * @nr_records: a power of two
 * @wakeup_records: poll() reports input from this many records on; 0 means 1
 * @signal: if not 0, each record also sends this signal to the counted thread,
 *	until that thread execs. The thread must be of the caller's process, and
 *	the set not inherited. Signals may merge; records do not.
 * @map_size: out: bytes to map at PAPI_MAP_RING
 */
struct papi_ioc_ring {
	__u32 size;
	__u32 flags;
	__u32 nr_records;
	__u32 wakeup_records;
	__u32 signal;
	__u32 map_size;
};

#define PAPI_REGION_MIN_SCALE 2
#define PAPI_REGION_MAX_SCALE 131072

/**
 * struct papi_histogram_region - a stretch of addresses; see papi_histogram_bucket()
 * @start: its lowest address
 * @scale: 131072 for a bucket per byte, 65536 for one per two bytes, and so on
 * @nr_buckets: addresses past the last bucket are not tallied
 */
struct papi_histogram_region {
	__aligned_u64 start;
	__u32 scale;
	__u32 nr_buckets;
};

/* Also keep a summary of which buckets have been hit; see <linux/papi_maps.h>. */
#define PAPI_HISTOGRAM_SUMMARY (1U << 0)

/**
 * struct papi_ioc_histogram - PAPI_IOC_HISTOGRAM: give the set its histogram
 * @size: sizeof(struct papi_ioc_histogram)
 * @flags: PAPI_HISTOGRAM_*
 * @nr_regions: at least 1
 * @map_size: out: bytes to map at PAPI_MAP_HISTOGRAM
 * @regions_ptr: an array of struct papi_histogram_region
 */
struct papi_ioc_histogram {
	__u32 size;
	__u32 flags;
	__u32 nr_regions;
	__u32 map_size;
	__aligned_u64 regions_ptr;
};

/**
 * struct papi_ioc_parking - PAPI_IOC_PARKING: give a stopped set its parking word
 * @size: sizeof(struct papi_ioc_parking)
 * @flags: none yet
 * @map_size: out: bytes to map at PAPI_MAP_PARKING
 * @reserved: must be 0
 *
 * Only for a set without flags. <linux/papi_maps.h> says how the word is used.
 */
struct papi_ioc_parking {
	__u32 size;
	__u32 flags;
	__u32 map_size;
	__u32 reserved;
};

/**
 * struct papi_ioc_children - PAPI_IOC_CHILDREN: who has inherited the set's counters
 * @size: sizeof(struct papi_ioc_children)
 * @flags: none yet
 * @nr_children: out: living threads, other than the target, that have a copy of the
 *	set's first counter. A counter that is added now does not count them.
 * @reserved: must be 0
 */
struct papi_ioc_children {
	__u32 size;
	__u32 flags;
	__u32 nr_children;
	__u32 reserved;
};

/*
 * A caller with CAP_PERFMON or CAP_SYS_ADMIN is told every holder's name. Anyone
 * else gets PAPI_HOLDER_HIDDEN for another user's sets and events, and
 * PAPI_HOLDER_KERNEL for a module's.
 */
#define PAPI_HOLDER_HIDDEN 0 /* another user */
#define PAPI_HOLDER_SET 1 /* sets that a process has made through this device */
#define PAPI_HOLDER_PERF 2 /* events that a process has made with perf_event_open() */
#define PAPI_HOLDER_MODULE 3 /* sets that the module @name has made through papi's kernel API */
#define PAPI_HOLDER_KERNEL 4 /* other kernel code, such as the NMI watchdog or KVM */

#define PAPI_HOLDER_CPU_WIDE (1U << 0) /* the events count the CPU, not the thread */
#define PAPI_HOLDER_PINNED (1U << 1) /* they do not take turns with other events */
#define PAPI_HOLDER_PARKED (1U << 2) /* the sets are parked */

#define PAPI_HOLDER_NAME_SIZE 16
#define PAPI_MAX_HOLDERS 32

/**
 * struct papi_holder - all the enabled hardware events that agree in the other fields
 * @kind: PAPI_HOLDER_HIDDEN and so on; treat an unknown kind as that one
 * @flags: PAPI_HOLDER_CPU_WIDE and so on
 * @pid: the process, in the caller's pid namespace; 0 if it is not known or not told
 * @nr_events: how many there are; each has a counter, or is waiting for its turn
 * @name: the process's command or the module's name, with a NUL; or empty
 */
struct papi_holder {
	__u32 kind;
	__u32 flags;
	__u32 pid;
	__u32 nr_events;
	char name[PAPI_HOLDER_NAME_SIZE];
};

#define PAPI_HOLDERS_OF_CPU (1U << 0) /* @target is a CPU; this needs PAPI_RIGHT_CPU */

/**
 * struct papi_ioc_holders - PAPI_IOC_HOLDERS: who uses the core PMU; needs no set
 * @size: sizeof(struct papi_ioc_holders)
 * @flags: PAPI_HOLDERS_*
 * @target: as in struct papi_ioc_create, and with the same checks
 * @nr_holders: room in the array; out: how many were written, at most PAPI_MAX_HOLDERS
 * @holder_size: sizeof(struct papi_holder), at most 4096; an unknown tail is zeroed
 * @reserved: must be 0
 * @holders_ptr: the array
 *
 * For a thread, the CPU-wide holders of the CPU on which it last ran come first,
 * and then its own. Those that find no room are left out, and so is the file's set.
 */
struct papi_ioc_holders {
	__u32 size;
	__u32 flags;
	__u32 target;
	__u32 nr_holders;
	__u32 holder_size;
	__u32 reserved;
	__aligned_u64 holders_ptr;
};

#endif
