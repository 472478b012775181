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
 * EOPNOTSUPP   an unknown flag or value, or one that needs a feature that the module lacks
 * EINVAL       a wrong size, value or combination, or a nonzero reserved field
 * EBADF        a descriptor in the argument is not open, or not of the kind that is needed
 * EBADFD       the file has no set yet
 * EEXIST       the file already has a set, or the set already has that buffer or a connection
 * EBUSY        the set is running
 * EALREADY     the set is stopped
 * EACCES       the caller lacks a right
 * EPERM        the caller may not observe the target, or did not create the set
 * EKEYREVOKED  a right that the set needed was revoked; the set's counters are gone
 * ESRCH        no such thread
 * ENODEV       no such CPU online
 * ENXIO        no such PMU, or not one that counts
 * ENOENT       the PMU cannot count this encoding
 * ENOMEDIUM    the PMU cannot sample this event with the required precision
 * ERANGE       the period is below the minimum or above 2^63 - 1, the rate is too high, or
 *              the set wants more frames than kernel.perf_event_max_stack allows
 * ENOSPC       the counter does not fit on the PMU beside the others
 * EXDEV        the counter cannot join that group: it is of another PMU, or the leader has
 *              lost its target or has been inherited by a living child
 * EOVERFLOW    the set holds as many counters as it was created for
 * EDQUOT       the user is at a limit; see struct papi_ioc_info for which
 * EMSGSIZE     the array is too short for the set's values
 * ENODATA      counts were lost; the values were written, and their status says why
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
#define PAPI_IOC_STREAM _IO(PAPI_IOC_TYPE, 0x0c)
#define PAPI_IOC_CONNECT _IO(PAPI_IOC_TYPE, 0x0d)
#define PAPI_IOC_LOSSES _IO(PAPI_IOC_TYPE, 0x0e)
#define PAPI_IOC_MAKE_WAY _IO(PAPI_IOC_TYPE, 0x0f)

/*
 * Offsets for mmap(), which must be MAP_SHARED. Mappings are not inherited by
 * fork(). <linux/papi_maps.h> and <linux/papi_stream.h> have their layouts.
 */
#define PAPI_MAP_PAGE 0x00000000 /* read-only */
#define PAPI_MAP_RING 0x10000000
#define PAPI_MAP_HISTOGRAM 0x20000000
#define PAPI_MAP_PARKING 0x30000000
#define PAPI_MAP_STREAM 0x40000000

#define PAPI_RIGHT_SELF (1U << 0) /* user mode of threads that the caller could ptrace */
#define PAPI_RIGHT_KERNEL (1U << 1) /* kernel mode, and kernel addresses in records */
#define PAPI_RIGHT_CPU (1U << 2) /* everything that runs on a CPU */
#define PAPI_RIGHT_UNCORE (1U << 3) /* uncore and energy PMUs, and counting a CPU's clock */

/* What a module can do beyond the first release's calls. Later additions get bits here too. */
#define PAPI_FEATURE_PAGE (1ULL << 0) /* sets can have counter pages: the module's hook works */
#define PAPI_FEATURE_KPROBE (1ULL << 1) /* the hook is a kprobe, and not an ftrace callback */
#define PAPI_FEATURE_PARKING (1ULL << 2) /* PAPI_IOC_PARKING */
#define PAPI_FEATURE_CHILDREN (1ULL << 3) /* PAPI_IOC_CHILDREN */
#define PAPI_FEATURE_SUMMARY (1ULL << 4) /* PAPI_HISTOGRAM_SUMMARY */
#define PAPI_FEATURE_HOLDERS (1ULL << 5) /* PAPI_IOC_HOLDERS */
#define PAPI_FEATURE_GROUPS (1ULL << 6) /* counters can be grouped; see PAPI_ADD_MEMBER */
#define PAPI_FEATURE_STREAMS (1ULL << 7) /* PAPI_IOC_STREAM, _CONNECT and _LOSSES; PAPI_ADD_RATE */
#define PAPI_FEATURE_BACKGROUND (1ULL << 8) /* PAPI_SET_BACKGROUND works for core events too */

/*
 * The limits on one user that are used up. If a call fails with EDQUOT and none of these explains
 * it, the limit was max_user_kib, or for PAPI_IOC_ADD that of the counters on one thread or CPU.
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
 * @max_regions: out: the most regions (address ranges) in a histogram
 * @min_period: out: the minimum period of a hardware event
 * @hook_misses: out: calls that the kprobe hook has missed, and that the module has made up for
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
 * A set without flags is exact: its counters are pinned, and losing one is an error. With any flag
 * the counters are flexible: the kernel multiplexes them with whatever else wants the PMU, and a
 * count is exact only if its running time equals its enabled time.
 *
 * With PAPI_SET_INHERIT or PAPI_SET_FROM_EXEC the counters are never disabled, so callers take
 * differences of readings. Start and stop then switch only the overflow actions on and off.
 */
#define PAPI_SET_CPU_WIDE (1U << 0) /* @target is a CPU */
#define PAPI_SET_MULTIPLEX (1U << 1) /* accept more counters than fit */
#define PAPI_SET_INHERIT (1U << 2) /* add in the threads and children created later */
#define PAPI_SET_FROM_EXEC (1U << 3) /* count from the target's next exec on */

/*
 * For a monitor; only with PAPI_SET_CPU_WIDE, and for counters without an action. The hardware
 * counters give way to every other set, and their enabled time runs on meanwhile. They give way to
 * the flexible events of perf_event_open() too. Such an event waits for a moment first, unless its
 * thread has a pinned event, which may be disabled, or PAPI_IOC_MAKE_WAY has announced it.
 *
 * The exception is the first core counters that are added on each CPU, up to the module parameter
 * reserved_counters: those are pinned, and a member that would take their group past that number
 * gets ENOSPC. Uncore counters are never multiplexed with each other, so they must all fit.
 */
#define PAPI_SET_BACKGROUND (1U << 4)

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

/* The modes to count, of which at least one is needed. Uncore PMUs count all modes regardless. */
#define PAPI_ADD_USER (1U << 0)
#define PAPI_ADD_KERNEL (1U << 1)
#define PAPI_ADD_HYPERVISOR (1U << 2)
/* Fail rather than settle for less than @precision. */
#define PAPI_ADD_REQUIRE_PRECISION (1U << 3)

/*
 * The counters of a group start and stop at one instant, and are multiplexed as a whole. A group
 * has either software events or the events of one core PMU, and all of it must fit on the PMU at
 * once, even in a multiplexed set. Both flags need PAPI_FEATURE_GROUPS.
 *
 * With neither flag, the module groups the counters of a set that has no flag but
 * PAPI_SET_CPU_WIDE: those of each core PMU that ask for no precision, and, unless the set is
 * CPU-wide, the software events without an action. Any other counter is a group of one, which later
 * counters can join with PAPI_ADD_MEMBER.
 */
#define PAPI_ADD_LEADER (1U << 4) /* begin a new group, which only PAPI_ADD_MEMBER extends */
#define PAPI_ADD_MEMBER (1U << 5) /* join the group whose first counter is @leader */

/*
 * With PAPI_ACTION_STREAM: @period is a number of overflows for each second that a thread runs, at
 * most PAPI_MAX_RATE. The kernel adjusts the period to keep that rate.
 */
#define PAPI_ADD_RATE (1U << 6)
#define PAPI_MAX_RATE 100000

/* What happens at each overflow. */
#define PAPI_ACTION_NONE 0
#define PAPI_ACTION_RECORD 1 /* append to the set's ring */
#define PAPI_ACTION_HISTOGRAM 2 /* increment a bucket of the set's histogram */
#define PAPI_ACTION_STREAM 3 /* append a sample to the stream that the set is connected to */

#define PAPI_PRECISION_MAX 3

/**
 * struct papi_ioc_add - PAPI_IOC_ADD: append a counter to a stopped set
 * @size: sizeof(struct papi_ioc_add)
 * @flags: PAPI_ADD_*
 * @type: the PMU, as in struct perf_event_attr
 * @index: out: the counter's position in the set
 * @config: the event, as in struct perf_event_attr
 * @config1: as in struct perf_event_attr
 * @config2: as in struct perf_event_attr
 * @period: events between overflows; 0 if and only if there is no @action
 * @action: PAPI_ACTION_*
 * @precision: as precise_ip in struct perf_event_attr; out: what was obtained
 * @first_region: with PAPI_ACTION_HISTOGRAM, this counter's first region
 * @nr_regions: the number of this counter's regions. With other actions, both fields are 0
 * @leader: with PAPI_ADD_MEMBER, the position of the group's first counter; otherwise 0
 * @reserved: must be 0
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
	__u32 leader;
	__u32 reserved;
};

/* Stop the set if it runs, and remove every counter. @index must be 0. */
#define PAPI_REMOVE_ALL (1U << 0)

/**
 * struct papi_ioc_remove - PAPI_IOC_REMOVE: take a counter out of a stopped set
 * @size: sizeof(struct papi_ioc_remove)
 * @flags: PAPI_REMOVE_*
 * @index: the counter's position; the later counters move down
 * @reserved: must be 0
 *
 * Fails with EINVAL while a later counter is in the same group by PAPI_ADD_MEMBER, so remove such a
 * group from its end. If the module chose the group, removing its first counter makes each of the
 * others a group of one.
 */
struct papi_ioc_remove {
	__u32 size;
	__u32 flags;
	__u32 index;
	__u32 reserved;
};

/* Go on as if there had been no stop: keep the status, the overflow tallies and the period. */
#define PAPI_START_RESUME (1U << 0)

/**
 * struct papi_ioc_switch - PAPI_IOC_START, PAPI_IOC_STOP
 * @size: sizeof(struct papi_ioc_switch)
 * @flags: PAPI_START_* for a start; none yet for a stop
 *
 * Counts are never zeroed; a start goes on from the last stop. A start does clear
 * each counter's status and overflow tallies, and begins a whole period.
 */
struct papi_ioc_switch {
	__u32 size;
	__u32 flags;
};

/* Why a count is short. A bit stays set until the next start. */
#define PAPI_LOST_EVICTED (1U << 0) /* someone else took the hardware counter */
#define PAPI_LOST_THROTTLED (1U << 1) /* the kernel paused its group for interrupting too often */
#define PAPI_LOST_OFFLINE (1U << 2) /* the CPU went offline; remove its group and add that again */
#define PAPI_LOST_DETACHED (1U << 3) /* the target ran a privileged program */

/**
 * struct papi_value - one counter's reading
 * @count: events, not scaled
 * @time_enabled: nanoseconds for which the counter should have counted
 * @time_running: nanoseconds for which the counter was on the PMU
 * @overflows: the number of overflows since the last start
 * @dropped: how many of the overflows found the ring or stream full, or IBS taken by another event
 * @throttles: how many of the overflows made the kernel pause the counter. With IBS that
 *	pauses only the samples, and is no loss
 * @status: PAPI_LOST_*
 * @escaped_children: how many threads with an inherited copy have run a privileged
 *	program since the last start. The count lacks those threads from then on.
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
 * struct papi_histogram_region - an address range; see papi_histogram_bucket()
 * @start: the lowest address of the range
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
 * Only for a set with no flag but PAPI_SET_MULTIPLEX. <linux/papi_maps.h> says how the word is used.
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
 *	set's first counter. A counter that is added now would miss those threads.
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
#define PAPI_HOLDER_RESERVED 5 /* the reserved counters of background sets */

#define PAPI_HOLDER_CPU_WIDE (1U << 0) /* the events count the CPU, not the thread */
#define PAPI_HOLDER_PINNED (1U << 1) /* the events are pinned, and so never multiplexed */
#define PAPI_HOLDER_PARKED (1U << 2) /* the sets are parked */

#define PAPI_HOLDER_NAME_SIZE 16
#define PAPI_MAX_HOLDERS 32

/**
 * struct papi_holder - the enabled hardware events that have the same kind, flags, pid and name
 * @kind: PAPI_HOLDER_HIDDEN and so on; treat an unknown kind as PAPI_HOLDER_HIDDEN
 * @flags: PAPI_HOLDER_CPU_WIDE and so on
 * @pid: the process, in the caller's pid namespace; 0 if it is unknown or hidden
 * @nr_events: the number of such events, whether they are on the PMU or waiting for it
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
 * For a thread, the array first has the CPU-wide holders of the CPU on which the
 * thread last ran, and then the holders of events on the thread itself. Holders that
 * do not fit in the array are left out, and so are this file's own set and the
 * counters that give way; see PAPI_SET_BACKGROUND.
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

#define PAPI_MIN_STREAM_SIZE (1U << 14)
#define PAPI_MAX_STREAM_SIZE (1U << 30)

/**
 * struct papi_ioc_stream - PAPI_IOC_STREAM: give a stopped set a stream, for sets to connect to
 * @size: sizeof(struct papi_ioc_stream)
 * @flags: none yet
 * @data_size: the room for records, in bytes; a power of two within the limits above
 * @wakeup_size: poll() reports input from this many unread bytes on; at most a quarter of @data_size
 * @map_size: out: bytes to map at PAPI_MAP_STREAM
 * @reserved: must be 0
 *
 * The set need not write to the stream itself, and may stay empty.
 */
struct papi_ioc_stream {
	__u32 size;
	__u32 flags;
	__u32 data_size;
	__u32 wakeup_size;
	__u32 map_size;
	__u32 reserved;
};

/*
 * Record the executable mappings, forks, execs, names and exits of the threads that a counter with
 * PAPI_ACTION_STREAM samples, while the set runs. Fails with EOPNOTSUPP unless the kernel has
 * working kprobes, and neither PREEMPT_RT nor link-time optimisation.
 */
#define PAPI_CONNECT_SIDE_BAND (1U << 0)
#define PAPI_CONNECT_DATA_MAPPINGS (1U << 1) /* with that flag: the other mappings too */
#define PAPI_CONNECT_USER_FRAMES (1U << 2) /* the user's call chain, by frame pointers */
#define PAPI_CONNECT_KERNEL_FRAMES (1U << 3) /* the kernel's, for counters with PAPI_ADD_KERNEL */

#define PAPI_MAX_STACK_SIZE 65528
#define PAPI_MAX_FRAMES 1024

/**
 * struct papi_ioc_connect - PAPI_IOC_CONNECT: let a stopped set on a thread write to a stream
 * @size: sizeof(struct papi_ioc_connect)
 * @flags: PAPI_CONNECT_*
 * @stream_fd: a file of this device that has a stream, which the same user has created
 * @proof_fd: the target's /proc/PID/mem. Without a @stack_size and PAPI_CONNECT_USER_FRAMES, its
 *	/proc/PID/auxv will do. Ignored if the target shares the caller's memory
 * @tag: any number; each of the set's records has it
 * @stack_size: if not 0, samples have the user's registers, and up to this many bytes of the user's
 *	stack. A multiple of 8, up to PAPI_MAX_STACK_SIZE. Only on x86-64 and arm64
 * @max_frames: the most frames of a sample, up to PAPI_MAX_FRAMES; 0 if and only if none are wanted
 *
 * The largest sample must fit in a quarter of the stream.
 *
 * The module opens the file of @proof_fd again, so that the security modules decide whether the
 * caller could ptrace the target. Each record is then checked against the caller's credentials of
 * this moment; see PAPI_RECORD_WITHHELD. If the target shares the caller's memory, the records of
 * all other processes are withheld.
 */
struct papi_ioc_connect {
	__u32 size;
	__u32 flags;
	__s32 stream_fd;
	__s32 proof_fd;
	__aligned_u64 tag;
	__u32 stack_size;
	__u32 max_frames;
};

/**
 * struct papi_ioc_losses - PAPI_IOC_LOSSES: what the set has lost since its last start
 * @size: sizeof(struct papi_ioc_losses)
 * @flags: none yet
 * @missed_samples: out: the part of all counters' dropped overflows that is due to IBS, as of the
 *	last PAPI_IOC_READ or stop
 * @side_band: out: side-band records that found the stream full; at least 1 while kprobes are
 *	switched off
 */
struct papi_ioc_losses {
	__u32 size;
	__u32 flags;
	__aligned_u64 missed_samples;
	__aligned_u64 side_band;
};

/*
 * The event is of an uncore PMU, and is about to count. The call then returns a new descriptor, with
 * O_CLOEXEC. While that is open, the module does nothing for the sake of background sets that would
 * make the kernel pause the uncore PMUs at context switches. Fails with EACCES unless
 * perf_event_open() lets the caller count a CPU, and with EOPNOTSUPP on a kernel without such pauses.
 */
#define PAPI_MAKE_WAY_UNCORE (1U << 0)

/**
 * struct papi_ioc_make_way - PAPI_IOC_MAKE_WAY: announce a CPU-wide event of perf_event_open()
 * @size: sizeof(struct papi_ioc_make_way)
 * @flags: PAPI_MAKE_WAY_UNCORE, or 0
 * @cpu: the event's CPU
 * @reserved: must be 0
 *
 * Background sets look for such events only when they are started or read. This call makes them
 * look now. It needs no set and no right, because they give way only to events that exist.
 */
struct papi_ioc_make_way {
	__u32 size;
	__u32 flags;
	__u32 cpu;
	__u32 reserved;
};

#endif
