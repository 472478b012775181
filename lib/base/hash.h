/* SPDX-License-Identifier: BSD-3-Clause */
/* The 64-bit FNV-1a hash. Run ids and the names of some stored files depend on its values. */
#ifndef PAPI_BASE_HASH_H
#define PAPI_BASE_HASH_H

#include <stdint.h>

/* The hash of no bytes, from which every hash starts. */
#define EMPTY_HASH 14695981039346656037ULL

static inline uint64_t papi_hash_byte(uint64_t hash, unsigned char byte)
{
	return (hash ^ byte) * 1099511628211ULL;
}

#endif
