/* SPDX-License-Identifier: BSD-3-Clause */
/* For tests of streams: a child to record, and copies of its records. */
#ifndef PAPI_TEST_RECORDS_H
#define PAPI_TEST_RECORDS_H

#include "check.h"

#define FAULTS "perf::PAGE-FAULTS"

#if defined(__x86_64__) || defined(__aarch64__)
#define HAS_STACK_COPIES 1
#else
#define HAS_STACK_COPIES 0
#endif

#define stream_with(...) open_stream((PAPIX_stream_options_t){ __VA_ARGS__ })
PAPIX_stream_t *open_stream(PAPIX_stream_options_t options);

/* Add the event to the set, and sample it. Returns the result of PAPIX_sample(). */
int add_sampled(int set, const char *event, long long period, unsigned int flags);

/* An empty, inherited set on @tid that writes to @stream. */
int set_on(pid_t tid, PAPIX_stream_t *stream);

/* A forked child that calls @function once it is released. */
struct target {
	pid_t pid;
	int gate;
};

struct target target_start(void (*function)(void *argument), void *argument);
void target_release(struct target *target);
/* Release the child, and assert that it succeeds. */
void target_run(struct target *target);

/* Stop the set. Its count may be an estimate, if its target ran while the CPUs' events started. */
void stop_sampling(int set);
/* Stop and empty the stream's only set, and close the stream, since locked memory can be scarce. */
void end_recording(int set, PAPIX_stream_t *stream);

/* Sample each page fault of such a child and its children, collect the records, and end @stream. */
pid_t record_faults(PAPIX_stream_t *stream, void (*function)(void *argument), void *argument);

/* What collect() has read since the test began, with copies of all that the records point to. */
extern PAPIX_record_t *records;
extern int nr_records;
void collect(PAPIX_stream_t *stream);
void forget_records(void);

#define for_each_record(record) \
	for (const PAPIX_record_t *record = records; record < records + nr_records; record++)

int count_records(int type);
/* The first record of this type and thread after @after, which may be NULL; or NULL. */
const PAPIX_record_t *next_record(const PAPIX_record_t *after, int type, pid_t tid);
/* The first sample of an access to @address, and the first mapping that starts there; or NULL. */
const PAPIX_record_t *sample_at(const void *address);
const PAPIX_record_t *mapping_at(const void *address);

PAPIX_sample_totals_t totals_of(int set);

/* Pages that nobody has touched, so that the first write to each one faults. */
char *fresh_pages(int count);
#define page_in(pages, index) ((pages) + (size_t)(index)*getpagesize())
void touch(void *address);

int end_stream_test(void **state);
#define stream_test(function) cmocka_unit_test_setup_teardown(function, init_papi, end_stream_test)

#endif
