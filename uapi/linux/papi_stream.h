/* SPDX-License-Identifier: (GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause */
/* The layout of a stream, which is mapped from /dev/papi at PAPI_MAP_STREAM. */
#ifndef _UAPI_LINUX_PAPI_STREAM_H
#define _UAPI_LINUX_PAPI_STREAM_H

#include <linux/papi_maps.h>

/*
 * A stream is a ring of records of varying sizes, with many writers and one reader. Positions count
 * bytes from 0, and never wrap. The record at a position lies in one piece at
 * data_offset + position % data_size, and is complete once its stamp is key + position:
 *
 *	while (load_acquire(&record(tail)->stamp) == header->key + tail) {
 *		use the record;
 *		store_release(&header->tail, tail += record(tail)->size);
 *	}
 *
 * The key is random, so that what is left of an older record, such as a copy of a stack, cannot
 * pass for a stamp. Records are in the order in which they were begun, so whatever led to a record
 * comes before it. Their times may be slightly out of order.
 *
 * Samples leave the last eighth of the room to the side-band records. A record that finds no room
 * is counted in the header before any later record is begun.
 */
struct papi_stream_header {
	__aligned_u64 tail; /* the only field that the reader writes and the kernel reads */
	__aligned_u64 key;
	__u32 data_offset;
	__u32 data_size;
	__aligned_u64 lost_samples; /* with the records of throttling */
	__aligned_u64 lost_side_band;
	__aligned_u64 lost_time; /* of the latest loss */
	__aligned_u64 reserved[2];
};

/* The types of records. Skip a record whose type you do not know. */
#define PAPI_STREAM_PADDING 0 /* fills the ring's end; it has only the first three fields */
#define PAPI_STREAM_SAMPLE 1 /* struct papi_stream_sample */
#define PAPI_STREAM_MAPPING 2 /* struct papi_stream_mapping */
#define PAPI_STREAM_FORK 3 /* struct papi_stream_task, like the next three */
#define PAPI_STREAM_EXEC 4 /* comes before the new program's mappings */
#define PAPI_STREAM_NAME 5 /* the thread has got a new name */
#define PAPI_STREAM_EXIT 6
#define PAPI_STREAM_THROTTLE 7 /* struct papi_stream_sample, with only its counter */

/* A record's flags. A sample can also have the PAPI_RECORD_* flags of <linux/papi_maps.h>. */
#define PAPI_RECORD_STACK_CUT (1U << 8) /* the copy has reached its size; the stack may go on */
#define PAPI_RECORD_FRAMES_CUT (1U << 9) /* the call chains have reached max_frames */
#define PAPI_RECORD_32BIT (1U << 10) /* the registers and the stack are a 32-bit program's */
/*
 * Whoever connected the set could not have ptraced the thread at that time. A sample then has
 * nothing from user mode, and all the fields of a mapping are 0.
 */
#define PAPI_RECORD_WITHHELD (1U << 11)
/* An exit: the thread lives on, but has run a privileged program, which ended its counters. */
#define PAPI_RECORD_ESCAPED (1U << 12)

#define PAPI_STREAM_ALIGNMENT 16

struct papi_stream_record {
	__aligned_u64 stamp;
	__u32 size; /* of the whole record; a multiple of PAPI_STREAM_ALIGNMENT */
	__u16 type;
	/* Where the arrays or the name begin. Later modules may add fields in front of them. */
	__u16 fixed_size;
	__aligned_u64 time; /* CLOCK_MONOTONIC, in nanoseconds */
	__aligned_u64 tag; /* from the set's PAPI_IOC_CONNECT */
	__u32 pid; /* in the pid namespace of the set's creator; 0 if outside that namespace */
	__u32 tid;
	__u32 cpu;
	__u32 flags;
};

/*
 * Fields are as in struct papi_record. From fixed_size on there are
 *
 *	__u64 registers[nr_registers];
 *	__u64 kernel_frames[nr_kernel_frames];
 *	__u64 user_frames[nr_user_frames];
 *	__u8 stack[stack_size];
 *
 * The registers are the user's, in the order of their DWARF numbers in the 64-bit ABI, and then the
 * program counter: 17 on x86-64, and 33 on arm64. The stack begins at their stack pointer, and ends
 * at the first page that is not resident. Each chain of frames has the interrupted instruction, and
 * then the return addresses from the inside out.
 */
struct papi_stream_sample {
	struct papi_stream_record record;
	__u32 counter;
	__u32 stack_size;
	__aligned_u64 address;
	__aligned_u64 period;
	__aligned_u64 data_address;
	__aligned_u64 latency;
	__aligned_u64 data_source;
	__u16 nr_registers;
	__u16 nr_kernel_frames;
	__u16 nr_user_frames;
	__u16 reserved;
};

/*
 * A new or changed mapping. From fixed_size on there is its name, with a NUL: a file's path, a name
 * such as "[vdso]" or "[heap]", or nothing.
 */
struct papi_stream_mapping {
	struct papi_stream_record record;
	__aligned_u64 address;
	__aligned_u64 length;
	__aligned_u64 offset; /* this and the next three are 0 without a file */
	__aligned_u64 inode;
	__u32 major;
	__u32 minor;
	__u32 protection; /* PROT_READ, PROT_WRITE and PROT_EXEC */
	__u32 reserved;
};

#define PAPI_STREAM_NAME_SIZE 16

struct papi_stream_task {
	struct papi_stream_record record;
	__u32 parent_pid; /* of a fork: the thread that made the new one; otherwise 0 */
	__u32 parent_tid;
	char name[PAPI_STREAM_NAME_SIZE]; /* the thread's, with a NUL */
};

#endif
