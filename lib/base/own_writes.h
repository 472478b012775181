/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A tally of what the library itself writes to files while the program runs. The kernel adds those
 * writes to the process's I/O statistics, so the io component subtracts them again.
 */
#ifndef PAPI_BASE_OWN_WRITES_H
#define PAPI_BASE_OWN_WRITES_H

#include <stdbool.h>
#include <sys/types.h>

struct own_writes {
	long long bytes, calls;
	long long stored_bytes; /* what the kernel has queued for storage, in whole pages */
};

/* write(), tallied. Only one thread at a time may call it, and with its signals blocked. */
ssize_t papi_own_write(int fd, const void *data, size_t size);

/* fdatasync(), likewise. Some file systems charge the caller for the metadata that they write. */
int papi_own_flush(int fd);

/*
 * The read side of a seqlock, to be put around a read of the kernel's statistics. The first
 * function waits for a write in progress, and copies the tally. The second returns true if a write
 * has begun since, so that the statistics may not match the copy. Both are async-signal-safe.
 */
unsigned int papi_own_writes_begin(struct own_writes *copy);
bool papi_own_writes_retry(unsigned int sequence);

#endif
