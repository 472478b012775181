// SPDX-License-Identifier: BSD-3-Clause
/*
 * The rings of the perf back end. Each sampling part has its own, in which the kernel queues
 * samples, and also records that report dropped samples and throttling.
 *
 * One caller at a time consumes records, and keeps totals of them. But any thread or signal handler
 * that reads the set needs those totals, so they are kept in a struct tally_latch.
 */
#include <string.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.h"
#include "stream.h"

/* The value of PERF_SAMPLE_DATA_SRC if the hardware has reported no data source. */
#define NO_DATA_SOURCE                                                                             \
	(PERF_MEM_S(OP, NA) | PERF_MEM_S(LVL, NA) | PERF_MEM_S(SNOOP, NA) | PERF_MEM_S(LOCK, NA) | \
	 PERF_MEM_S(TLB, NA))
#define LEVEL_NUMBER_MASK (0xfULL << PERF_MEM_LVLNUM_SHIFT)

/* Records are aligned, so none is at this position. */
#define NO_POSITION 1

union record {
	struct perf_event_header header;
	struct perf_sample sample;
	struct {
		struct perf_event_header header;
		uint64_t id, count;
	} lost;
};

/*
 * The free space that guarantees that a sample is not dropped. After dropping records, the kernel
 * writes the next one only if a PERF_RECORD_LOST fits in front of it.
 */
#define ROOM_FOR_ANY_RECORD (sizeof(struct perf_sample) + sizeof(((union record *)0)->lost))

/* Copy word by word, because a record may wrap around the ring's end. Long records are cut. */
static void copy_record(const struct perf_part *part, uint64_t position, union record *record)
{
	const char *ring = (const char *)part->page + getpagesize();
	uint64_t word_mask = part->ring_size - sizeof(uint64_t);

	memset(record, 0, sizeof(*record));
	for (size_t done = 0; !done || (done < record->header.size && done < sizeof(*record));
	     done += sizeof(uint64_t))
		memcpy((char *)record + done, ring + ((position + done) & word_mask),
		       sizeof(uint64_t));
}

/* @unread is the number of bytes from the record's start to the ring's head. */
static bool is_well_formed(const struct perf_part *part, const union record *record,
			   uint64_t unread)
{
	size_t size = record->header.size;

	if (unread > part->ring_size || size > unread || !size || size % sizeof(uint64_t))
		return false;
	switch (record->header.type) {
	case PERF_RECORD_SAMPLE:
		return size == (part->attr.sample_type & PRECISE_SAMPLE_FIELDS ?
					sizeof(struct perf_sample) :
					offsetof(struct perf_sample, latency));
	case PERF_RECORD_LOST:
		return size == sizeof(record->lost);
	default:
		return true;
	}
}

static bool is_in_kernel(const struct perf_event_header *header)
{
	return (header->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;
}

bool papi_perf_is_in_domain(const struct perf_event_header *sample, int domain)
{
	return domain & (is_in_kernel(sample) ? PAPI_DOM_KERNEL : PAPI_DOM_USER);
}

/* An IBS sampler runs in every mode, and only some were asked for. */
static bool is_wanted_sample(const struct perf_part *part, const union record *record)
{
	return record->header.type == PERF_RECORD_SAMPLE &&
	       (!part->is_ibs || papi_perf_is_in_domain(&record->header, part->domain));
}

/*
 * Copy the record at @tally's position, add it to @tally, and advance the position. If the record
 * is malformed, the start of the next one is unknown, so skip to @head and return false.
 */
static bool next_record(const struct perf_part *part, uint64_t head, struct ring_tally *tally,
			union record *record)
{
	copy_record(part, tally->position, record);
	if (!is_well_formed(part, record, head - tally->position)) {
		tally->position = head;
		tally->malformed++;
		return false;
	}
	tally->nr_found_full += head - tally->position + ROOM_FOR_ANY_RECORD >= part->ring_size;
	tally->position += record->header.size;
	tally->samples += is_wanted_sample(part, record);
	tally->throttles += record->header.type == PERF_RECORD_THROTTLE;
	if (record->header.type == PERF_RECORD_LOST)
		tally->lost += record->lost.count;
	return true;
}

int papi_perf_fail_malformed_ring(void)
{
	return papi_fail(
		PAPI_ECLOST,
		"the sample buffer held a malformed record, so samples are lost; has the program written over the buffer?");
}

/*
 * The release stores, when a latch's writer calls this, pair with the acquire loads, when a reader
 * does: a reader that sees any field of a copy being rewritten also sees the earlier increment of
 * the sequence count, and starts over.
 */
static void copy_tally(struct ring_tally *to, const struct ring_tally *from)
{
	store_release(to->position, load_acquire(from->position));
	store_release(to->samples, load_acquire(from->samples));
	store_release(to->lost, load_acquire(from->lost));
	store_release(to->throttles, load_acquire(from->throttles));
	store_release(to->nr_found_full, load_acquire(from->nr_found_full));
	store_release(to->malformed, load_acquire(from->malformed));
}

void papi_perf_latch_write(struct tally_latch *latch, const struct ring_tally *tally)
{
	copy_tally(&latch->copies[(latch->sequence + 1) % 2], tally);
	/* Makes the new totals current. Pairs with the acquires in papi_perf_latch_read(). */
	store_release(latch->sequence, latch->sequence + 1);
}

unsigned int papi_perf_latch_read(const struct tally_latch *latch, struct ring_tally *tally)
{
	unsigned int sequence;

	do {
		sequence = load_acquire(latch->sequence);
		copy_tally(tally, &latch->copies[sequence % 2]);
	} while (load_acquire(latch->sequence) != sequence);
	return sequence;
}

/* The totals since the ring was mapped: the records consumed, and those still in the ring. */
static struct ring_tally tally_ever(const struct perf_part *part)
{
	struct ring_tally tally;
	union record record;
	unsigned int sequence;

	if (part->source)
		return papi_perf_source_tally(part->source);
	do {
		uint64_t head;

		sequence = papi_perf_latch_read(&part->taken, &tally);
		/* Pairs with the kernel's write barrier in perf_output_put_handle(). */
		head = load_acquire(part->page->data_head);
		while (tally.position != head)
			next_record(part, head, &tally, &record);
		/*
		 * Pairs with the releases in take_from(), after which the kernel reuses the space.
		 */
		order_loads();
	} while (load_acquire(part->taken.sequence) != sequence);
	return tally;
}

void papi_perf_ring_start(struct perf_part *part)
{
	struct ring_tally tally = tally_ever(part);

	copy_tally(&part->at_start, &tally);
	WRITE_ONCE(part->quiet_head, NO_POSITION);
}

struct ring_tally papi_perf_ring_tally(const struct perf_part *part)
{
	struct ring_tally before, tally;

	copy_tally(&before, &part->at_start);
	tally = tally_ever(part);
	tally.samples -= before.samples;
	tally.lost -= before.lost;
	tally.throttles -= before.throttles;
	tally.nr_found_full -= before.nr_found_full;
	tally.malformed -= before.malformed;
	return tally;
}

static out_of_line bool is_quiet_now(struct perf_part *part)
{
	struct ring_tally tally = papi_perf_ring_tally(part);

	if (tally.throttles || tally.lost || tally.nr_found_full || tally.malformed)
		return false;
	WRITE_ONCE(part->quiet_head, tally.position);
	return true;
}

/* A ring that was quiet and had room stays quiet until the kernel writes another record. */
bool papi_perf_ring_is_quiet(struct perf_part *part)
{
	return READ_ONCE(part->page->data_head) == READ_ONCE(part->quiet_head) ||
	       is_quiet_now(part);
}

uint64_t papi_perf_data_source(uint64_t reported)
{
	return (reported & ~LEVEL_NUMBER_MASK) == NO_DATA_SOURCE ? 0 : reported;
}

unsigned int papi_perf_sample_flags(const struct perf_event_header *header, uint64_t data_address,
				    uint64_t latency, uint64_t data_source)
{
	return (header->misc & PERF_RECORD_MISC_EXACT_IP ? PAPIX_SAMPLE_EXACT : 0) |
	       (is_in_kernel(header) ? PAPIX_SAMPLE_KERNEL : 0) |
	       (data_address ? PAPIX_SAMPLE_DATA_ADDRESS : 0) |
	       (latency ? PAPIX_SAMPLE_LATENCY : 0) | (data_source ? PAPIX_SAMPLE_DATA_SOURCE : 0);
}

static void decode(const struct perf_part *part, const struct perf_sample *from,
		   PAPIX_sample_t *sample)
{
	uint64_t data_source = papi_perf_data_source(from->data_source);

	*sample = (PAPIX_sample_t){
		.event = part->counter,
		.flags = papi_perf_sample_flags(&from->header, from->data_address, from->latency,
						data_source),
		.address = from->address,
		.pid = (int)from->pid,
		.tid = (int)from->tid,
		.cpu = (int)from->cpu,
		.time = (long long)from->time,
		.period = (long long)part->attr.sample_period,
		.data_address = from->data_address,
		.latency = from->latency,
		.data_source = data_source,
	};
}

/* Consume the records of @part's ring up to its next sample. Returns false if there is none. */
static bool take_from(struct perf_part *part, PAPIX_sample_t *sample)
{
	struct perf_event_mmap_page *page = part->page;
	union record record;

	while (part->ring_size) {
		struct ring_tally tally = *papi_perf_latch_peek(&part->taken);
		/* Pairs with the kernel's write barrier in perf_output_put_handle(). */
		uint64_t head = load_acquire(page->data_head);
		bool is_valid;

		if (tally.position == head)
			break;
		is_valid = next_record(part, head, &tally, &record);
		papi_perf_latch_write(&part->taken, &tally);
		/*
		 * Frees the record's space. Pairs with the kernel's load of data_tail, and the
		 * control dependency on it, in __perf_output_begin().
		 */
		store_release(page->data_tail, tally.position);
		if (is_valid && is_wanted_sample(part, &record)) {
			decode(part, &record.sample, sample);
			return true;
		}
	}
	return false;
}

/* Takes from the rings round-robin, so that a busy ring does not starve the others. */
static bool take_from_any(struct perf_counters *perf, PAPIX_sample_t *sample)
{
	for (int tried = 0; tried < perf->nr_parts; tried++) {
		perf->next_ring = (perf->next_ring + 1) % perf->nr_parts;
		if (take_from(&perf->parts[perf->next_ring], sample))
			return true;
	}
	return false;
}

bool papi_perf_take_sample(struct counters *counters, PAPIX_sample_t *sample)
{
	struct perf_counters *perf = papi_perf_of(counters);
	struct epoll_event events[16];

	if (take_from_any(perf, sample))
		return true;
	if (perf->epoll_fd < 0)
		return false;
	/*
	 * The rings are empty. Drain the epoll descriptor, so that the program's poll() blocks
	 * again. Then look once more, because that may have swallowed a new sample's wakeup.
	 */
	while (syscall(SYS_epoll_pwait, perf->epoll_fd, events, ARRAY_SIZE(events), 0, NULL, 0) ==
	       ARRAY_SIZE(events))
		;
	return take_from_any(perf, sample);
}

int papi_perf_sample_fd(struct counters *counters)
{
	struct perf_counters *perf = papi_perf_of(counters);
	struct epoll_event wanted = { .events = EPOLLIN | EPOLLET };
	int fd;

	if (perf->epoll_fd >= 0)
		return perf->epoll_fd;
	fd = epoll_create1(EPOLL_CLOEXEC);
	if (fd < 0)
		return papi_fail_errno("epoll_create1");
	for (int i = 0; i < perf->nr_parts; i++) {
		if (perf->parts[i].ring_size &&
		    epoll_ctl(fd, EPOLL_CTL_ADD, perf->parts[i].fd, &wanted)) {
			int err = papi_fail_errno("epoll_ctl");

			close(fd);
			return err;
		}
	}
	perf->epoll_fd = fd;
	return fd;
}
