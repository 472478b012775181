/* SPDX-License-Identifier: BSD-3-Clause */
/* The back end on perf_event_open(). */
#ifndef PAPI_BACKENDS_PERF_PERF_H
#define PAPI_BACKENDS_PERF_PERF_H

#include <errno.h>
#include <linux/perf_event.h>

#include "backends/backend.h"

/* Newer than some of the headers that we build with. */
#define FORMAT_LOST (1U << 4)

struct ring_tally {
	uint64_t position; /* in the ring, of the first record that is not in it */
	uint64_t samples, lost, throttles;
	uint64_t nr_found_full; /* times that the ring had no room for another sample */
	uint64_t malformed; /* times that the rest of the ring had to be skipped */
};

/* One event's values. @lost is the number of records that found no room, with FORMAT_LOST. */
struct part_reading {
	uint64_t count, running, lost;
};

/* One descriptor. */
struct perf_part {
	struct perf_event_attr attr;
	int fd;
	uint64_t id; /* the kernel's, which tells the event from a file that has reused @fd */
	int counter;
	int leader; /* the position of its group's first part, which may be itself */
	int nr_members; /* of the group that it leads, itself included */
	int cpu;
	enum cpu_kind kind;
	int core_pmu;
	struct perf_event_mmap_page *page; /* for fast reads, or followed by the ring */
	size_t ring_size; /* 0 if it does not sample */
	/* The taker fills in the one that is not current, so that no reader has to wait. */
	struct ring_tally taken[2], at_start;
	unsigned int nr_taken; /* records; its lowest bit says which is current */
	struct part_reading start_reading; /* only if it samples */
};

/* See perf_sentinel.c. */
struct perf_sentinel {
	int fd; /* -1 if there is no sentinel, or if @page keeps it alive */
	uint64_t id;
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

/* In perf.c. Would the kernel let this user count that target? Returns -1 with errno if not. */
int papi_perf_try_target(pid_t tid, int cpu, bool kernel_mode);

/* In perf_children.c. */
int papi_perf_has_children(struct counters *counters);

/* In perf_sentinel.c. */
bool papi_perf_is_own_thread(pid_t tid);
int papi_perf_sentinel_open(struct perf_sentinel *sentinel, const struct set_options *options);
void papi_perf_sentinel_unmap(const struct perf_sentinel *sentinel);
/* Release everything but the mapping, which a forked child does not have. */
void papi_perf_sentinel_forget(const struct perf_sentinel *sentinel, bool close_descriptor);
/* Safe in a handler, and makes no system call. */
bool papi_perf_sentinel_saw_privileged_exec(const struct perf_sentinel *sentinel);

/*
 * In perf_throttle.c. Like papi_perf_ring_tally(), but with the losses and the throttling that
 * the ring had no room to report. @reading is a fresh one of the part. Safe in a handler.
 */
struct ring_tally papi_perf_tally_run(const struct perf_part *part,
				      const struct part_reading *reading);

/* In perf_open.c. */
int papi_perf_event_open(struct perf_event_attr *attr, pid_t tid, int cpu, int group_fd);
/* The kernel's id of the event that @fd is, or 0 if it is no event. Safe in a handler. */
uint64_t papi_perf_id_of(int fd);
/* Close @fd, unless the program has closed it already and may have reused the number. */
void papi_perf_close_event(int fd, uint64_t id);
int papi_perf_fail_denied(const char *what, int paranoia_allowed);
int papi_perf_fail_target(const struct set_options *options);
int papi_perf_add(struct cpu_counters *counters, struct cpu_request *request);
size_t papi_perf_mapping_size(const struct perf_part *part);

/* In perf_read.c. All are safe in a handler. */
read_fn papi_perf_read, papi_perf_read_pages;
void papi_perf_latch_loss(struct perf_counters *perf);

/* For a part that is alone in its group, as all sampling parts are. False if the read fails. */
bool papi_perf_read_part(const struct perf_part *part, struct part_reading *reading);

/* In perf_ring.c. All but the last two are safe in a handler. */
bool papi_perf_take_sample(struct counters *counters, PAPIX_sample_t *sample);
void papi_perf_ring_start(struct perf_part *part);
/* Since that call, and from any thread. */
struct ring_tally papi_perf_ring_tally(const struct perf_part *part);
int papi_perf_fail_malformed_ring(void);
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
