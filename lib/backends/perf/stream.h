/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Streams on the perf back end. The kernel lets only the events of one CPU share a ring, so a
 * stream has a ring for each CPU, and each sampled event has a part for each CPU. A ring belongs to
 * a dummy event on the caller, so that it outlasts the sets that write to it.
 *
 * The side-band records come from a set's first sampling part on each CPU. An event of their own
 * would tell their losses from those of samples, but each new thread would have to inherit it.
 */
#ifndef PAPI_BACKENDS_PERF_STREAM_H
#define PAPI_BACKENDS_PERF_STREAM_H

#include "perf.h"
#include "sets/stream.h"

/* The registers of PAPIX_record_t, as bits of perf's own numbers. */
#if defined(__aarch64__)
#define REGISTER_MASK ((1ULL << PAPIX_NR_REGISTERS) - 1)
#else
#define REGISTER_MASK 0xff01ffULL /* ax to ip, and r8 to r15 */
#endif

/* A record's size is a 16-bit field. */
#define MAX_RECORD_SIZE 65536

struct perf_ring {
	struct stream_ring ring;
	int cpu;
	struct perf_event_mmap_page *page;
	const char *data;
	size_t size; /* of @data */
	/*
	 * Totals over the records taken, of all sources. They only grow, and are read without the
	 * lock.
	 */
	uint64_t lost, nr_found_full, malformed;
	/* For the record that wraps around the ring's end. Between two releases there is only one. */
	uint64_t unwrapped[];
};

/* A record of an exec, a mapping or an exit. */
struct perf_step {
	uint32_t type; /* PERF_RECORD_COMM, _MMAP2 or _EXIT */
	pid_t tid;
	uint64_t time;
};

/* One sampling part. Its id is the kernel's id of the event. */
struct perf_source {
	struct stream_source source;
	struct perf_ring *ring;
	uint64_t sample_type;
	long long period; /* unless @sample_type has the period */
	int counter;
	bool is_ibs;
	int domain;
	/* The part's samples and throttles among the records taken; the ring has the other totals. */
	struct tally_latch taken;
};

/* stream.c. Add to the attributes of a sampling part what its set's stream asks for. */
void papi_perf_describe_stream(const struct perf_counters *perf, struct perf_part *part);
/* Give the stream of @options a ring on each of the online @cpus, unless it has its rings. */
int papi_perf_prepare_stream(const struct set_options *options, const char *cpus);
/* Make an open sampling part write to the ring of its CPU, if there is one. */
int papi_perf_join_stream(const struct perf_counters *perf, struct perf_part *part);
void papi_perf_leave_stream(struct perf_part *part);

/* stream_escapes.c; these are async-signal-safe. Has the set's target run a privileged program? */
bool papi_perf_stream_saw_privileged_exec(const struct perf_counters *perf);
/* If any of the set's threads has run one, or may have, the message for the counts; else NULL. */
const char *papi_perf_stream_why_inexact(const struct perf_counters *perf);

/* stream_ring.c; the functions are async-signal-safe. */
extern const struct stream_ring_ops papi_perf_ring_ops;
/* The totals since the source was added, unread records included. */
struct ring_tally papi_perf_source_tally(const struct perf_source *source);
/*
 * Find the source's next step from *@position on, and advance that; or return false. The result is
 * void if the ring's tail has passed the position meanwhile.
 */
bool papi_perf_next_step(const struct perf_source *source, uint64_t *position,
			 struct perf_step *step);

/* stream_record.c. Each decodes a whole record, and returns false if that is malformed. */
bool papi_perf_decode_sample(const struct perf_event_header *header,
			     const struct perf_source *source, struct stream_item *item);
bool papi_perf_decode_other(const struct perf_event_header *header, PAPIX_record_t *record);

/* What every record but a sample ends with. */
struct perf_trailer {
	uint32_t pid, tid;
	uint64_t time;
	uint32_t cpu, reserved;
	uint64_t id;
};

/* What every sample begins with. */
struct perf_stream_sample {
	struct perf_event_header header;
	uint64_t id;
	uint64_t address;
	uint32_t pid, tid;
	uint64_t time;
	uint64_t data_address;
	uint32_t cpu, reserved;
};

#endif
