// SPDX-License-Identifier: BSD-3-Clause
#include <poll.h>
#include <stdio.h>
#include <sys/mman.h>

#include "fuzz.h"

#define PAGE 4096UL
#define PLACE_PAGES 8
/* Far below what the kernel hands out, so that the holes are never filled by anything else. */
#define ARENA ((char *)0x10000000000)

static const off_t offsets[NR_MAPPINGS] = { PAPI_MAP_PAGE, PAPI_MAP_RING, PAPI_MAP_HISTOGRAM,
					    PAPI_MAP_PARKING, PAPI_MAP_STREAM };

/* Counter pages have places of their own, where nothing may ever be writable. */
static char *place_of(int slot, int kind)
{
	return ARENA + (slot * NR_OF(offsets) + kind) * PLACE_PAGES * PAGE;
}

static size_t some_length(void)
{
	return PAGE * (one_in(2) ? 1 : 1 + below(PLACE_PAGES / 2));
}

static void map(int slot, int kind)
{
	int protection = one_in(4) ? (int)below(8) : PROT_READ | (kind ? PROT_WRITE : 0);
	int flags = one_in(8) ? MAP_PRIVATE : MAP_SHARED | (int)pick(0, MAP_POPULATE, MAP_LOCKED);
	off_t offset = offsets[kind] + (one_in(8) ? (off_t)(pick(1, 1 << 20, 1L << 50) * PAGE) : 0);
	size_t length = some_length();
	void *address;

	call_begins();
	address = mmap(place_of(slot, kind), length, protection, flags | MAP_FIXED, slot_fd(slot),
		       offset);
	call_ends();
	if (address == MAP_FAILED)
		return;
	expect(offset == offsets[kind] && flags != MAP_PRIVATE && self.user != CAROL);
	tally(findings->mapped[kind]);
}

static void reshape(int slot, int kind)
{
	char *address = place_of(slot, kind) + (one_in(2) ? below(PLACE_PAGES / 2) * PAGE : 0);
	size_t length = some_length();

	call_begins();
	switch (below(5)) {
	case 0:
		munmap(address, length);
		break;
	case 1:
		mprotect(address, length, (int)pick(PROT_NONE, PROT_READ, PROT_READ | PROT_WRITE));
		break;
	case 2:
		mremap(address, length, one_in(2) ? length : some_length(),
		       MREMAP_MAYMOVE | MREMAP_FIXED | (one_in(8) ? MREMAP_DONTUNMAP : 0),
		       place_of((int)below(NR_SLOTS), kind));
		break;
	case 3:
		msync(address, length, MS_SYNC);
		break;
	default:
		madvise(address, length,
			(int)pick(MADV_DOFORK, MADV_DONTFORK, MADV_DONTNEED, MADV_WILLNEED,
				  MADV_REMOVE, MADV_DODUMP, MADV_PAGEOUT));
	}
	call_ends();
}

/* The two tails and the parking word come first in their mappings, and the kernel reads them. */
static void scribble(int slot, int kind)
{
	char *address = place_of(slot, kind) + (one_in(2) ? 0 : below(PLACE_PAGES * PAGE / 8) * 8);
	uint64_t word = pick(below(300), below(8), below(4 * PAPI_MIN_STREAM_SIZE),
			     PAPI_PARKING_PARKED, draw(), UINT64_MAX, PAPI_BUCKET_FULL - 1);

	expect(!try_copy(address, &word, sizeof(word)) || offsets[kind] != PAPI_MAP_PAGE);
}

static void poll_ring(int slot)
{
	struct pollfd ring = { slot_fd(slot), (short)pick(POLLIN, POLLIN | POLLOUT, 0), 0 };

	call_begins();
	poll(&ring, 1, one_in(64));
	call_ends();
	expect(!(ring.revents & (POLLOUT | POLLNVAL)));
}

void fuzz_mapping(int slot)
{
	int kind = (int)below(NR_OF(offsets));
	uint32_t choice = below(8);

	if (choice < 3)
		map(slot, kind);
	else if (choice < 5)
		reshape(slot, kind);
	else if (choice < 7)
		scribble(slot, kind);
	else
		poll_ring(slot);
}

bool all_mappings_were_made(void)
{
	for (int i = 0; i < NR_MAPPINGS; i++) {
		if (!findings->mapped[i])
			return false;
	}
	return true;
}

void report_mappings(void)
{
	const long *mapped = findings->mapped;

	printf("# mapped: %ld pages, %ld rings, %ld histograms, %ld parking words, %ld streams\n",
	       mapped[0], mapped[1], mapped[2], mapped[3], mapped[4]);
	verdict(all_mappings_were_made(), "every kind of mapping is made at some time");
}
