/* SPDX-License-Identifier: BSD-3-Clause */
/* The structs of papi_ext.h, which come with their size and may be of another release. */
#ifndef PAPI_SETS_SIZED_STRUCT_H
#define PAPI_SETS_SIZED_STRUCT_H

#include <string.h>

#include "base/error.h"

/* A struct's size in the release that ended it with @field. */
#define SIZE_UP_TO(type, field) (offsetof(type, field) + sizeof(((type *)0)->field))

/* @first_size is the struct's size in its first release, which is the least that a caller may pass. */
static inline int papi_check_size(const void *pointer, size_t size, size_t first_size)
{
	if (!pointer)
		return papi_fail_null();
	return size < first_size ?
		       papi_fail(PAPI_EINVAL,
				 "the size argument is too small; pass the sizeof of the struct") :
		       PAPI_OK;
}

/* The same for a struct that the library reads: fields that it does not know must be 0. */
static inline int papi_check_input(const void *pointer, size_t size, size_t first_size,
				   size_t our_size)
{
	int err = papi_check_size(pointer, size, first_size);

	for (size_t i = our_size; !err && i < size; i++) {
		if (((const char *)pointer)[i])
			err = papi_fail(PAPI_ENOSUPP, "that option needs a newer library");
	}
	return err;
}

/* Zero the caller's extra fields, or leave out ours. */
static inline void papi_copy_out(void *to, size_t size, const void *from, size_t our_size)
{
	memcpy(to, from, size < our_size ? size : our_size);
	if (size > our_size)
		memset((char *)to + our_size, 0, size - our_size);
}

#endif
