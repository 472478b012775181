/* SPDX-License-Identifier: BSD-3-Clause */
/* The back end on perf_event_open(). */
#ifndef PAPI_CPU_PERF_H
#define PAPI_CPU_PERF_H

#include <errno.h>
#include <linux/perf_event.h>

#include "backend.h"

/* Newer than some of the headers that we build with. */
#define FORMAT_LOST (1U << 4)

struct ring_tally {
	uint64_t position; /* in the ring, of the first record that is not in it */
	uint64_t samples, lost, throttles;
};

/* One descriptor. */
struct perf_part {
	struct perf_event_attr attr;
	int fd;
	int counter;
	int leader; /* the position of its group's first part, which may be itself */
	int cpu;
	enum cpu_kind kind;
	int core_pmu;
	struct perf_event_mmap_page *page; /* for fast reads, or followed by the ring */
	size_t ring_size; /* 0 if it does not sample */
	/* The taker fills in the one that is not current, so that no reader has to wait. */
	struct ring_tally taken[2], at_start;
	unsigned int nr_taken; /* records; its lowest bit says which is current */
	uint64_t lost_before; /* by the kernel's own count, at the start */
};

/* See perf_sentinel.c. */
struct perf_sentinel {
	int fd; /* -1 unless the set is inherited */
	struct perf_event_mmap_page *page; /* followed by its ring buffer; or NULL */
};

struct perf_counters {
	struct cpu_counters cpu;
	struct perf_part *parts;
	int nr_parts;
	struct perf_sentinel sentinel;
	int epoll_fd; /* over the rings; -1 until asked for */
	int next_ring;
	bool all_on_pages;
	bool on;
	int (*loss)(void); /* what the last stop found, as the call that reports it */
};

static inline struct perf_counters *papi_perf_of(struct counters *counters)
{
	return container_of(counters, struct perf_counters, cpu.counters);
}

/* An event that counts nothing, and that whoever may count the target may open. */
static inline struct perf_event_attr papi_perf_dummy_attr(void)
{
	return (struct perf_event_attr){
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.exclude_kernel = true,
		.exclude_hv = true,
	};
}

/* Does this errno mean a lack of descriptors or memory, which says nothing about an event? */
static inline bool papi_perf_is_shortage(int error)
{
	return error == EMFILE || error == ENFILE || error == ENOMEM;
}

/* In perf.c. Would the kernel let this user count that target? Returns -1 with errno if not. */
int papi_perf_try_target(pid_t tid, int cpu, bool kernel_mode);

/* In perf_children.c. */
int papi_perf_has_children(struct counters *counters);

/* In perf_sentinel.c. */
bool papi_perf_is_own_thread(pid_t tid);
int papi_perf_sentinel_open(struct perf_sentinel *sentinel, const struct set_options *options);

/* In perf_open.c. */
int papi_perf_event_open(struct perf_event_attr *attr, pid_t tid, int cpu, int group_fd);
int papi_perf_fail_denied(const char *what, int paranoia_allowed);
int papi_perf_fail_target(const struct set_options *options);
int papi_perf_add(struct cpu_counters *counters, struct cpu_request *request);
size_t papi_perf_mapping_size(const struct perf_part *part);

/* In perf_read.c. All are safe in a handler. */
read_fn papi_perf_read, papi_perf_read_pages;
void papi_perf_latch_loss(struct perf_counters *perf);

/* Samples that the kernel has found no room for; false if it keeps no such count. */
bool papi_perf_read_lost(const struct perf_part *part, uint64_t *lost);

/* In perf_ring.c. The first and the third are safe in a handler. */
bool papi_perf_take_sample(struct counters *counters, PAPIX_sample_t *sample);
void papi_perf_ring_start(struct perf_part *part);
/* Since that call, and from any thread. */
struct ring_tally papi_perf_ring_tally(const struct perf_part *part);
int papi_perf_sample_fd(struct counters *counters);
int papi_perf_sample_totals(struct counters *counters, PAPIX_sample_totals_t *totals);

#define SAMPLE_FIELDS \
	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_CPU)
#define PRECISE_SAMPLE_FIELDS (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC)

/* A sample, with the last two fields only if it is precise. */
struct perf_sample {
	struct perf_event_header header;
	uint64_t address;
	uint32_t pid, tid;
	uint64_t time;
	uint64_t data_address;
	uint32_t cpu, reserved;
	uint64_t latency;
	uint64_t data_source;
};

#endif
