/* SPDX-License-Identifier: BSD-3-Clause */
/* cmocka, with assertions that say why a PAPI call failed, and known workloads. */
#ifndef PAPI_TEST_CHECK_H
#define PAPI_TEST_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include <cmocka.h>
#include <papi_ext.h>

#include "spin.h"

#define NR_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

#define assert_code(call, expected) check_code(call, expected, #call, __FILE__, __LINE__)
#define assert_ok(call) assert_code(call, PAPI_OK)
#define assert_reason(part) check_reason(part, __FILE__, __LINE__)
#define assert_between(value, low, high) check_between(value, low, high, #value, __FILE__, __LINE__)

void check_code(int result, int expected, const char *call, const char *file, int line);
void check_reason(const char *part, const char *file, int line);
void check_between(double value, double low, double high, const char *what, const char *file,
		   int line);

/* For a forked child or another thread, where cmocka cannot be used. Ends the process. */
#define require(condition) ((condition) ? (void)0 : fail_required(#condition, __FILE__, __LINE__))
void fail_required(const char *condition, const char *file, int line) __attribute__((noreturn));

/* A test between an init and a shutdown. */
#define papi_test(function) cmocka_unit_test_setup_teardown(function, init_papi, shut_papi_down)
int init_papi(void **state);
int shut_papi_down(void **state);

/* Fail unless this user can open the device or call perf_event_open(). */
void assert_can_count(void);

/* A new set with these events, given by name. */
#define set_of(...) add_named(empty_set(), (const char *const[]){ __VA_ARGS__, NULL })
#define add_all(set, ...) add_named(set, (const char *const[]){ __VA_ARGS__, NULL })
int empty_set(void);
int add_named(int set, const char *const *names);

/* Bound to the cpu component, so that it takes options. */
int bound_set(void);
int code_of(const char *name);
int set_domain(int set, int domain);
int set_inherit(int set);
int set_cpu(int set, int cpu);

/* Exactly that many page faults. */
void fault_pages(int count);

/* Use at least this much CPU time. */
void burn_ms(int milliseconds);

void run_on_cpu(int cpu);
void run_on_any_cpu(void);
/* Whether perf_event_open() lets the caller count all of @cpu. If not, errno says why. */
bool can_count_cpu(int cpu);

/* Fork, call @function there, and assert that the child came back from it. */
void in_child(void (*function)(void *argument), void *argument);
pid_t start_child(void (*function)(void *argument), void *argument);
void assert_child_succeeds(pid_t child);
void in_thread(void *(*function)(void *argument), void *argument);

/*
 * Exec the shell in a way that ends the counters, as each exec does that leaves the process
 * undumpable: with another effective user id, or from a file that the user cannot read.
 */
void exec_privileged(const char *script);

int count_descriptors(void);

/* A file that goes away with the process; the path lasts until the next call. */
const char *temporary_file(const char *text);

#endif
