/* SPDX-License-Identifier: BSD-3-Clause */
/* Software-defined events: how a library exports its own counters to PAPI. See papi_sde(3). */
#ifndef PAPI_SDE_LIB_H
#define PAPI_SDE_LIB_H

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define PAPI_SDE_VERSION_NUMBER(major, minor) ((major) << 16 | (minor))
#define PAPI_SDE_VERSION PAPI_SDE_VERSION_NUMBER(1, 0)

/* A mode is PAPI_SDE_RO or PAPI_SDE_RW, ORed with PAPI_SDE_DELTA or PAPI_SDE_INSTANT. */
#define PAPI_SDE_RO 0x00
#define PAPI_SDE_RW 0x01
#define PAPI_SDE_DELTA 0x00
#define PAPI_SDE_INSTANT 0x10

#define PAPI_SDE_long_long 0x0
#define PAPI_SDE_int 0x1
#define PAPI_SDE_double 0x2
#define PAPI_SDE_float 0x3

/* How a group combines the values of its members. */
#define PAPI_SDE_SUM 0x0
#define PAPI_SDE_MAX 0x1
#define PAPI_SDE_MIN 0x2

/* Result codes. Each has the value of the PAPI code of the same name, such as PAPI_EINVAL. */
#define SDE_OK 0
#define SDE_EINVAL (-1)
#define SDE_ENOMEM (-2)
#define SDE_ECMP (-4)
#define SDE_ENOEVNT (-7)
#define SDE_EMISC (-14)

/* Aliases of functions, and of their fields in papi_sde_fptr_struct_t. */
#define papi_sde_register_fp_counter papi_sde_register_counter_cb
#define papi_sde_destroy_counter papi_sde_unregister_counter
#define papi_sde_destroy_counting_set papi_sde_unregister_counter
#define register_fp_counter register_counter_cb
#define destroy_counter unregister_counter
#define destroy_counting_set unregister_counter

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* Convert a value from PAPI_read() to its real type. A float event is read as a double. */
#define GET_DOUBLE_SDE(value) (*(papi_sde_aliasing_double *)&(value))
#define GET_FLOAT_SDE(value) ((float)GET_DOUBLE_SDE(value))
#define GET_SDE_RECORDER_ADDRESS(value, type) ((type *)(uintptr_t)(value))

typedef double papi_sde_aliasing_double __attribute__((__may_alias__));

/*
 * _sde_be_verbose is set if the environment has PAPI_VERBOSE. _sde_debug is set if PAPI_DEBUG
 * contains "SDE".
 */
extern int _sde_be_verbose, _sde_debug;

#define SDEDBG(...) ((void)(_sde_debug && fprintf(stderr, __VA_ARGS__)))
#define SDE_ERROR(...)                                                 \
	((void)(_sde_be_verbose && fputs("libsde: ", stderr) != EOF && \
		fprintf(stderr, __VA_ARGS__) >= 0 && fputc('\n', stderr)))

/* Reading a counting set gives a list of these. The reader frees each node and its @ptr. */
typedef struct cset_list_object_s {
	uint32_t count;
	uint32_t type_id;
	size_t type_size;
	void *ptr;
	struct cset_list_object_s *next;
} cset_list_object_t;

typedef void *papi_handle_t;
typedef long long (*papi_sde_fptr_t)(void *argument);
typedef int (*papi_sde_cmpr_fptr_t)(void *argument);
typedef int (*papi_sde_compare_t)(const void *left, const void *right);

/* All functions are thread-safe. Given a NULL handle, they do nothing and succeed. */
papi_handle_t papi_sde_init(const char *library_name);
int papi_sde_shutdown(papi_handle_t library);

int papi_sde_register_counter(papi_handle_t library, const char *name, int mode, int type,
			      void *variable);
int papi_sde_register_counter_cb(papi_handle_t library, const char *name, int mode, int type,
				 papi_sde_fptr_t callback, void *argument);
/* After this call has returned, libsde no longer uses the variable or the callback. */
int papi_sde_unregister_counter(papi_handle_t library, const char *name);
int papi_sde_describe_counter(papi_handle_t library, const char *name, const char *description);
int papi_sde_add_counter_to_group(papi_handle_t library, const char *name, const char *group_name,
				  uint32_t operation);
void *papi_sde_get_counter_handle(papi_handle_t library, const char *name);

int papi_sde_create_counter(papi_handle_t library, const char *name, int mode, void **counter);
int papi_sde_inc_counter(void *counter, long long increment);
int papi_sde_reset_counter(void *counter);

int papi_sde_create_recorder(papi_handle_t library, const char *name, size_t size,
			     papi_sde_compare_t compare, void **recorder);
int papi_sde_record(void *recorder, size_t size, const void *value);
int papi_sde_reset_recorder(void *recorder);

int papi_sde_compare_long_long(const void *left, const void *right);
int papi_sde_compare_int(const void *left, const void *right);
int papi_sde_compare_double(const void *left, const void *right);
int papi_sde_compare_float(const void *left, const void *right);

/* Two elements are equal if they have the same @type_id and the same first @key_size bytes. */
int papi_sde_create_counting_set(papi_handle_t library, const char *name, void **set);
int papi_sde_counting_set_insert(void *set, size_t size, size_t key_size, const void *element,
				 uint32_t type_id);
int papi_sde_counting_set_remove(void *set, size_t key_size, const void *element, uint32_t type_id);

/* Pointers to the functions above, for a library that does not link with libsde. */
typedef struct papi_sde_fptr_struct_s {
	__typeof__(papi_sde_init) *init;
	__typeof__(papi_sde_shutdown) *shutdown;
	__typeof__(papi_sde_register_counter) *register_counter;
	__typeof__(papi_sde_register_counter_cb) *register_counter_cb;
	__typeof__(papi_sde_unregister_counter) *unregister_counter;
	__typeof__(papi_sde_describe_counter) *describe_counter;
	__typeof__(papi_sde_add_counter_to_group) *add_counter_to_group;
	__typeof__(papi_sde_create_counter) *create_counter;
	__typeof__(papi_sde_inc_counter) *inc_counter;
	__typeof__(papi_sde_create_recorder) *create_recorder;
	__typeof__(papi_sde_create_counting_set) *create_counting_set;
	__typeof__(papi_sde_counting_set_insert) *counting_set_insert;
	__typeof__(papi_sde_counting_set_remove) *counting_set_remove;
	__typeof__(papi_sde_record) *record;
	__typeof__(papi_sde_reset_recorder) *reset_recorder;
	__typeof__(papi_sde_reset_counter) *reset_counter;
	__typeof__(papi_sde_get_counter_handle) *get_counter_handle;
} papi_sde_fptr_struct_t;

#define PAPI_SDE_FILL(table, call) ((table).call = papi_sde_##call)
#define POPULATE_SDE_FPTR_STRUCT(table)                                                            \
	((void)(PAPI_SDE_FILL(table, init), PAPI_SDE_FILL(table, shutdown),                        \
		PAPI_SDE_FILL(table, register_counter), PAPI_SDE_FILL(table, register_counter_cb), \
		PAPI_SDE_FILL(table, unregister_counter), PAPI_SDE_FILL(table, describe_counter),  \
		PAPI_SDE_FILL(table, add_counter_to_group), PAPI_SDE_FILL(table, create_counter),  \
		PAPI_SDE_FILL(table, inc_counter), PAPI_SDE_FILL(table, create_recorder),          \
		PAPI_SDE_FILL(table, create_counting_set),                                         \
		PAPI_SDE_FILL(table, counting_set_insert),                                         \
		PAPI_SDE_FILL(table, counting_set_remove), PAPI_SDE_FILL(table, record),           \
		PAPI_SDE_FILL(table, reset_recorder), PAPI_SDE_FILL(table, reset_counter),         \
		PAPI_SDE_FILL(table, get_counter_handle)))

/* A library defines this to register its events for "papi_native_avail -sde". */
papi_handle_t papi_sde_hook_list_events(papi_sde_fptr_struct_t *table);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
