/* SPDX-License-Identifier: BSD-3-Clause */
/* The perf back end, which counts through perf_event_open() and needs no module. */
#ifndef PAPI_BACKENDS_PERF_PERF_H
#define PAPI_BACKENDS_PERF_PERF_H

#include <errno.h>
#include <linux/perf_event.h>

#include "backends/backend.h"

/* PERF_FORMAT_LOST, which the oldest supported kernel headers lack. */
#define FORMAT_LOST (1U << 4)

/* Only x86 samples precisely. The other drivers accept a precision and silently ignore it. */
#if defined(__x86_64__) || defined(__i386__)
#define HAVE_PRECISE_SAMPLING true
#else
#define HAVE_PRECISE_SAMPLING false
#endif

/* For an event that must have a period, but is not meant to overflow. IBS accepts it too. */
#define LONG_PERIOD (1 << 30)

/* Totals over a ring's records, up to some position. */
struct ring_tally {
	uint64_t position; /* ring offset of the first record that the totals do not include */
	uint64_t samples, lost, throttles;
	uint64_t nr_found_full; /* times that the ring had no room for another sample */
	uint64_t malformed; /* times that the rest of the ring had to be skipped */
};

/*
 * Totals that one caller at a time writes, and that any thread or signal handler reads. A reader
 * cannot wait for a writer that it may have interrupted, so there are two copies, as in the kernel's
 * seqcount latch. The writer fills the copy that is not current, and then increments @sequence,
 * which makes that copy current. A reader starts over if @sequence has changed.
 */
struct tally_latch {
	struct ring_tally copies[2];
	unsigned int sequence;
};

/* The current totals, for the writer. */
static inline const struct ring_tally *papi_perf_latch_peek(const struct tally_latch *latch)
{
	return &latch->copies[latch->sequence % 2];
}

/*
 * One part's count and running time. @lost is the number of records that the kernel has dropped
 * because the ring was full; it is 0 unless the part has FORMAT_LOST.
 */
struct part_reading {
	uint64_t count, running, lost;
};

/* One part of a native event: one perf event, with its own descriptor. */
struct perf_part {
	struct perf_event_attr attr;
	int fd;
	uint64_t id; /* the kernel's id of the event; detects that the program has reused @fd */
	int counter; /* index of the counter that the part adds to, or NO_COUNTER */
	int group; /* as in struct cpu_request */
	int leader; /* index of the part that leads its perf group, which may be this part */
	/*
	 * How many counts a read() of this part gives: those of the group that it leads, or without
	 * PERF_FORMAT_GROUP only its own. 0 if its leader's read() has its count.
	 */
	int nr_members;
	int cpu;
	enum cpu_kind kind;
	int core_pmu;
	/*
	 * The part only takes samples, in all modes, of which it keeps those in @domain. It follows
	 * the part that does the counting, or another such sampler for another CPU; see ibs.c.
	 */
	bool is_ibs;
	int domain;
	/* Mapped for rdpmc, or followed by the ring; else NULL. */
	struct perf_event_mmap_page *page;
	/*
	 * A sampling part has a ring of its own, or is a source of a stream's ring, or has neither if
	 * locked memory is short; see ring_size.h.
	 */
	size_t ring_size;
	struct perf_source *source;
	struct tally_latch taken; /* totals over the records consumed from its own ring */
	/* The ring's totals, unconsumed records included, at the last start of the set. */
	struct ring_tally at_start;
	uint64_t quiet_head; /* a cache for papi_perf_ring_is_quiet() */
	struct part_reading start_reading; /* at the last start; only for armed events */
};

static inline bool papi_perf_has_ring(const struct perf_part *part)
{
	return part->ring_size || part->source;
}

/* How many samples a sampling part owes for @count events, in @running nanoseconds. */
static inline uint64_t papi_perf_nr_due(const struct perf_part *part, uint64_t count,
					uint64_t running)
{
	if (part->attr.freq)
		return (uint64_t)((double)running / 1e9 * (double)part->attr.sample_freq);
	return count / part->attr.sample_period;
}

/* A dummy event on the set's target; sentinel.c explains its purposes. */
struct perf_sentinel {
	int fd; /* -1 if there is no sentinel, or if the mapping alone keeps the event alive */
	uint64_t id;
	struct perf_event_mmap_page *page; /* followed by its ring buffer; or NULL */
};

struct perf_counters {
	struct cpu_counters cpu;
	struct perf_part *parts;
	int nr_parts;
	struct perf_sentinel sentinel;
	int rescheduler_fd; /* see monitor.c; -1 if there is none */
	uint64_t rescheduler_id;
	unsigned int rescheduled_pmus; /* a bit for each core_pmu */
	int protection_fd; /* from PAPI_MAKE_WAY_UNCORE, while an uncore set runs; else -1 */
	int epoll_fd; /* polls all the rings; -1 until the program asks for a descriptor */
	int next_ring; /* the part whose ring was tried last */
	uint64_t online_stamp; /* of a CPU-wide set's CPU, from before the first part was opened */
	bool uses_pages; /* the set is one that page.c can read, and its part i is counter i */
	bool on; /* started, and not stopped since */
	/* The targets' time during all switches on and off, which a reading leaves out; see perf.c. */
	long long time_switching;
	/* If a stop or a pause found that counts were lost, the function that reports the cause. */
	int (*loss)(void);
};

static inline struct perf_counters *papi_perf_of(struct counters *counters)
{
	return container_of(counters, struct perf_counters, cpu.counters);
}

static inline bool papi_perf_is_pinned(const struct set_options *options)
{
	return papi_cpu_is_plain(options) || options->is_energy;
}

/* An event that counts nothing. Any user who may count the target may open it. */
static inline struct perf_event_attr papi_perf_dummy_attr(void)
{
	return (struct perf_event_attr){
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.exclude_kernel = true,
		.exclude_hv = true,
	};
}

/* perf.c. Returns 0 if the kernel lets this user count the target, or else -1 with errno set. */
int papi_perf_try_target(pid_t tid, int cpu, bool kernel_mode);

/* children.c */
int papi_perf_has_children(struct counters *counters);

/* debug_store.c */
void papi_perf_hold_debug_store(void);
bool papi_perf_holds_debug_store(void);
void papi_perf_release_debug_store(void);

/* event.c */
int papi_perf_event_open(struct perf_event_attr *attr, pid_t tid, int cpu, int group_fd);
/* The kernel's id of the perf event @fd, or 0 if @fd is something else. Async-signal-safe. */
uint64_t papi_perf_id_of(int fd);
/* Close @fd, unless the program has closed it already and may have reused the number. */
void papi_perf_close_event(int fd, uint64_t id);
int papi_perf_fail_denied(const char *what, int paranoia_allowed);
int papi_perf_fail_target(const struct set_options *options);

/* fit.c. Fails unless the newest part, which is @request's, fits on the PMU with the others. */
int papi_perf_check_fit(struct perf_counters *perf, const struct cpu_request *request);

/* ibs.c. If IBS is to take @request's samples, set *@uses_ibs and the request's precision. */
int papi_perf_choose_ibs(const struct perf_counters *perf, struct cpu_request *request,
			 bool *uses_ibs);
/* Turn the attributes of a sampling part into those of an IBS sampler. */
void papi_perf_describe_ibs(struct perf_event_attr *attr);
/* How many samples the samplers that follow @counting have missed since the start. */
uint64_t papi_perf_missed_samples(const struct perf_counters *perf,
				  const struct perf_part *counting);

static inline bool papi_perf_counts_for_ibs(const struct perf_counters *perf,
					    const struct perf_part *part)
{
	return !part->is_ibs && part + 1 < perf->parts + perf->nr_parts && part[1].is_ibs;
}

/* monitor.c. Call after all perf events for @request have been opened. */
int papi_perf_displace_monitor(struct perf_counters *perf, const struct cpu_request *request);
/* Call before a start. For an uncore set, keeps the module's reschedulers away until the stop. */
int papi_perf_protect_uncore(struct perf_counters *perf);
void papi_perf_end_protection(struct perf_counters *perf);

/* sentinel.c */
bool papi_perf_is_own_thread(pid_t tid);
/* @has_side_band says that the set will write side-band records to a stream. */
int papi_perf_sentinel_open(struct perf_sentinel *sentinel, const struct set_options *options,
			    bool has_side_band);
void papi_perf_sentinel_unmap(const struct perf_sentinel *sentinel);
/* Release everything but the mapping, which a forked child does not have. */
void papi_perf_sentinel_forget(const struct perf_sentinel *sentinel, bool close_descriptor);
/* Async-signal-safe, and makes no system call. */
bool papi_perf_sentinel_saw_privileged_exec(const struct perf_sentinel *sentinel);

/*
 * throttle.c. The totals of papi_perf_ring_tally(), corrected for the dropped records and the
 * throttling that a full ring could not report. @reading is a fresh reading of @part.
 * Async-signal-safe.
 */
struct ring_tally papi_perf_tally_run(const struct perf_part *part,
				      const struct part_reading *reading);

/* open.c */
int papi_perf_add(struct cpu_counters *counters, struct cpu_request *request);
/*
 * Call before each add and start. Fails with PAPI_ECLOST, which makes the caller reopen the set, if a
 * CPU-wide set's CPU has been offline since the set's first part was opened.
 */
int papi_perf_check_cpu_stayed_online(struct perf_counters *perf);
size_t papi_perf_mapping_size(const struct perf_part *part);
/* Unmap the part's page and ring, if it has them, and take it out of its stream. */
void papi_perf_unmap(struct perf_part *part);

/* page.c. Choose the fastest reader that suits the counted thread. Call after each add. */
void papi_perf_choose_reader(struct perf_counters *perf);
/* Can the event's present times be computed from its page? */
bool papi_perf_page_tells_time(const struct perf_event_mmap_page *page);

/* read.c; all of these are async-signal-safe. */
read_fn papi_perf_read, papi_perf_read_one_group;
/* Read the group that the part at @leader leads, and add it to @out. Returns false on failure. */
bool papi_perf_add_group(const struct perf_counters *perf, int leader, long long *out,
			 const long long *base);
/* Check for lost counts now, and keep the cause in perf->loss until the next start. */
void papi_perf_latch_loss(struct perf_counters *perf);

/* Read a part whose read() has only its own count, as for all sampling parts. False on failure. */
bool papi_perf_read_part(const struct perf_part *part, struct part_reading *reading);
/* The enabled time of the group that @leader leads, or -1 on failure. */
long long papi_perf_time_enabled(const struct perf_part *leader);

/* ring.c; these are async-signal-safe, unless a comment says otherwise. */
void papi_perf_latch_write(struct tally_latch *latch, const struct ring_tally *tally);
/* Returns the sequence count that goes with @tally. */
unsigned int papi_perf_latch_read(const struct tally_latch *latch, struct ring_tally *tally);
/* Was the sample taken in one of the PAPI_DOM_* modes of @domain? */
bool papi_perf_is_in_domain(const struct perf_event_header *sample, int domain);
/* A sample's data source, or 0 if the hardware has reported none. */
uint64_t papi_perf_data_source(uint64_t reported);
/* A sample's PAPIX_SAMPLE_* flags. */
unsigned int papi_perf_sample_flags(const struct perf_event_header *header, uint64_t data_address,
				    uint64_t latency, uint64_t data_source);
bool papi_perf_take_sample(struct counters *counters, PAPIX_sample_t *sample);
/* Note the ring's totals at a start of the set. */
void papi_perf_ring_start(struct perf_part *part);
/* The ring's totals since papi_perf_ring_start(). Any thread may call this. */
struct ring_tally papi_perf_ring_tally(const struct perf_part *part);
/*
 * Does the ring prove that the part has not been throttled since papi_perf_ring_start()? It does if
 * it has no record of that, and has always had room for one. Only the counted thread may call this.
 */
bool papi_perf_ring_is_quiet(struct perf_part *part);
int papi_perf_fail_malformed_ring(void);
/* Not async-signal-safe. */
int papi_perf_sample_fd(struct counters *counters);

/* totals.c */
int papi_perf_sample_totals(struct counters *counters, PAPIX_sample_totals_t *totals);

#define SAMPLE_FIELDS \
	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_CPU)
#define PRECISE_SAMPLE_FIELDS (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC)

/* A PERF_RECORD_SAMPLE. @latency and @data_source are present only in precise samples. */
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
