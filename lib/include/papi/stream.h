/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Streams, for profilers: samples with call stacks, and the side-band records (mappings, forks,
 * execs, names and exits) that give their addresses a meaning. Any number of event sets can write
 * to one stream. papi_stream(3) has the rules on order, losses and rights.
 *
 * Include <papi_ext.h>, not this file.
 */
#ifndef _PAPI_STREAM_H
#define _PAPI_STREAM_H

typedef struct PAPIX_stream PAPIX_stream_t;

/* Record executable mappings, forks, execs, changes of name, and exits. */
#define PAPIX_STREAM_SIDE_BAND 0x1
/* With PAPIX_STREAM_SIDE_BAND: record the mappings that are not executable too. */
#define PAPIX_STREAM_DATA_MAPPINGS 0x2
/* Give each sample the user's call chain, which the kernel finds by frame pointers. */
#define PAPIX_STREAM_USER_FRAMES 0x4
/* Give each sample in the kernel its call chain there. The set's domain must include the kernel. */
#define PAPIX_STREAM_KERNEL_FRAMES 0x8

#define PAPIX_MAX_STACK_SIZE 65528

typedef struct PAPIX_stream_options {
	unsigned int flags; /* PAPIX_STREAM_* */
	/*
	 * If not 0, each sample gets the user's registers, and up to this many bytes of the user's
	 * stack. A multiple of 8. Only for 64-bit callers on x86 and arm64.
	 */
	unsigned int stack_size;
	/* The most frames in both call chains together. In: 0 for the kernel's limit. Out: obtained. */
	unsigned int max_frames;
	/*
	 * Bytes of records that can wait to be read, at most 1 GiB. 0 is replaced by a default, of
	 * which the perf back end takes as much as the user may lock.
	 */
	unsigned int capacity;
} PAPIX_stream_options_t;

/* The types of records. Later releases may add types, so skip those that you do not know. */
#define PAPIX_RECORD_SAMPLE 1
#define PAPIX_RECORD_MAPPING 2 /* a new or changed mapping, which replaces what was there */
#define PAPIX_RECORD_FORK 3 /* a new thread; it begins a new process if @pid is not @parent_pid */
#define PAPIX_RECORD_EXEC 4 /* the process has lost its mappings and its other threads */
#define PAPIX_RECORD_NAME 5 /* the thread has a new name */
#define PAPIX_RECORD_EXIT 6 /* the set has lost the thread */
#define PAPIX_RECORD_LOST 7 /* records found the stream full */
#define PAPIX_RECORD_THROTTLE 8 /* the kernel has paused the sampling of @event for a moment */

/* A record's flags. A sample can also have the PAPIX_SAMPLE_* flags. */
#define PAPIX_RECORD_STACK_CUT 0x100 /* the copy has reached its size; the stack may go on */
#define PAPIX_RECORD_FRAMES_CUT 0x200 /* the call chains have reached max_frames */
#define PAPIX_RECORD_32BIT 0x400 /* @registers and @stack are those of a 32-bit program */
/*
 * The caller could not ptrace the thread at that time, so this sample has nothing from user mode,
 * or this mapping has no address and no name.
 */
#define PAPIX_RECORD_WITHHELD 0x800
/* An exit: the thread lives on, but has run a privileged program, which ended its counters. */
#define PAPIX_RECORD_ESCAPED 0x1000
/* A loss: side-band records are, or may be, among those that were lost. */
#define PAPIX_RECORD_SIDE_BAND_LOST 0x2000

/*
 * Registers are in the order of their DWARF numbers in the 64-bit ABI, and then the program counter.
 * x86-64: rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp, r8 to r15, rip. arm64: x0 to x30, sp, pc.
 */
#if defined(__aarch64__)
#define PAPIX_NR_REGISTERS 33
#define PAPIX_REGISTER_SP 31
#else
#define PAPIX_NR_REGISTERS 17
#define PAPIX_REGISTER_SP 7
#endif
#define PAPIX_REGISTER_PC (PAPIX_NR_REGISTERS - 1)

/*
 * Fields that a type of record does not use are 0. The pointers lead into the stream's buffers, and
 * are valid until the next PAPIX_read_records() or PAPIX_close_stream() on that stream.
 */
typedef struct PAPIX_record {
	int type; /* PAPIX_RECORD_SAMPLE and so on */
	unsigned int flags;
	long long time; /* CLOCK_MONOTONIC, in nanoseconds */
	int pid, tid; /* 0 for a loss, and for a thread outside the caller's pid namespace */
	int cpu;
	int set; /* the event set that wrote the record; PAPI_NULL for a loss, or if the set is gone */
	unsigned long long address; /* a sample's instruction, or the start of a mapping */

	/* A sample. The fields up to @data_source are as in PAPIX_sample_t. */
	int event;
	unsigned int stack_size;
	long long period; /* the events that this sample stands for */
	unsigned long long data_address;
	unsigned long long latency;
	unsigned long long data_source;
	const unsigned long long *registers; /* PAPIX_NR_REGISTERS of them, or NULL */
	const void *stack; /* @stack_size bytes, from the stack pointer up */
	/* Each chain has the interrupted instruction, and then return addresses from the inside out. */
	const unsigned long long *kernel_frames, *user_frames;
	unsigned int nr_kernel_frames, nr_user_frames;

	/* A mapping. */
	unsigned long long length;
	unsigned long long offset; /* in the file */
	unsigned long long device, inode; /* as in /proc/PID/maps; @device is from makedev() */
	unsigned int protection; /* PROT_READ, PROT_WRITE and PROT_EXEC */
	unsigned int reserved;
	/*
	 * Of a mapping: the file's path, a name such as "[vdso]" or "[heap]", or "". Of an exec or a
	 * change of name: the thread's name.
	 */
	const char *name;

	int parent_pid, parent_tid; /* of a fork: the thread that made the new one */
	long long lost; /* of a loss: how many records */
} PAPIX_record_t;

/* Create a stream. Its buffers are allocated when PAPIX_sample() first arms one of its sets. */
int PAPIX_open_stream(PAPIX_stream_t **stream, PAPIX_stream_options_t *options, size_t size);

/* Free a stream that no set uses any more. PAPI_shutdown() frees all streams. */
int PAPIX_close_stream(PAPIX_stream_t *stream);

/*
 * Make @stream take the samples of a stopped set of the cpu component, in place of the set's own
 * queue. Call this before PAPIX_sample(). NULL, or PAPI_cleanup_eventset(), ends that.
 */
int PAPIX_set_stream(int set, PAPIX_stream_t *stream);

/*
 * Returns a descriptor that poll() reports as readable once a buffer of the stream is a quarter
 * full, or an error code. It stays the same, and the stream owns it.
 */
int PAPIX_stream_fd(PAPIX_stream_t *stream);

/*
 * Take up to @max waiting records, each of @size bytes, without blocking. Returns their number or an
 * error code. Their room in the stream is freed by the next call, so call until the result is 0.
 */
int PAPIX_read_records(PAPIX_stream_t *stream, PAPIX_record_t *records, size_t size, int max);

#endif
