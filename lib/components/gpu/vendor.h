/* SPDX-License-Identifier: BSD-3-Clause */
/* Loading a GPU vendor's library, and its functions, at run time. */
#ifndef PAPI_GPU_VENDOR_H
#define PAPI_GPU_VENDOR_H

#include <stdbool.h>
#include <stddef.h>

struct vendor_function {
	const char *name;
	size_t offset; /* of the function's pointer in the library's @table */
	bool optional; /* the pointer may stay NULL */
};

/* How to find one library. Each list ends with NULL. */
struct vendor_library {
	const char *override; /* environment variable with the path of the library's file */
	const char *const *roots; /* environment variables that name an installation prefix */
	const char *const *default_roots; /* prefixes to try after the loader's search path */
	const char *const *files; /* file names, in order of preference */
	const char *if_absent; /* for the error message: where to get the library */
	const char *if_too_old; /* for the error message: which release is needed */
	const struct vendor_function *functions;
	void *table; /* the struct of function pointers to fill in */

	void *handle; /* never closed, because such libraries leave threads and exit handlers */
};

/*
 * Load the library and fill in its table. After one success further calls do nothing; after a
 * failure the next call tries again. Needs the library lock.
 */
int papi_vendor_load(struct vendor_library *library);

/* Fill in the library's table from a copy that is loaded, whose @handle is from dlopen(). */
int papi_vendor_bind(const struct vendor_library *library, void *handle);

/* Maps a vendor's @result to a PAPI error @code and a message. A list ends with a @result of 0. */
struct vendor_cause {
	int result, code;
	const char *text;
};

/*
 * Fail with the message "@doing: cause" and the code that @causes lists for @result. An unlisted
 * result gives PAPI_EMISC, with the vendor's description @own_text, which may be NULL.
 */
int papi_vendor_fail(const struct vendor_cause *causes, int result, const char *doing,
		     const char *own_text);

/*
 * X macros for a list of functions, such as "#define FUNCTIONS(X) X(cuInit)". The types come from
 * the vendor's header. If that header redefines a name to a versioned one, such as name_v2, then
 * the versioned symbol is loaded.
 */
#define VENDOR_POINTER(name) __typeof__(name) *name;
#define VENDOR_FUNCTION(table, name, is_optional) \
	{ VENDOR_QUOTE(name), offsetof(__typeof__(table), name), is_optional },
#define VENDOR_QUOTE(name) #name

#define VENDOR_LIST(...) ((const char *const[]){ __VA_ARGS__, NULL })

#endif
