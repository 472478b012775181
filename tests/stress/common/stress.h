/* SPDX-License-Identifier: BSD-3-Clause */
/* What the module's stress programs share. They start as root, in a guest, in /opt/papi. */
#ifndef PAPI_STRESS_H
#define PAPI_STRESS_H

#include "device.h"

#define PARAMETERS "/sys/module/papi/parameters/"
#define ALL_RIGHTS (PAPI_RIGHT_SELF | PAPI_RIGHT_KERNEL | PAPI_RIGHT_CPU | PAPI_RIGHT_UNCORE)

/* Call first in main(). Ends the program unless this is a guest. */
void stress_begin(void);

/* The number in the environment variable @name, which tests/stress/launch always sets. */
long setting(const char *name);

/* Each thread draws from its own stream, which STRESS_SEED and @stream fix. */
void seed_stream(uint64_t stream);
uint64_t draw(void);
uint32_t below(uint32_t bound);
bool one_in(uint32_t times);
#define pick(...) \
	((const uint64_t[]){ __VA_ARGS__ }[below(NR_OF(((const uint64_t[]){ __VA_ARGS__ })))])

/* Print a line of TAP. */
void verdict(bool holds, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Print the plan, and return the exit status: 1 if a verdict has failed. */
int stress_status(void);

/* Zeroed, and shared with the children that are forked later. */
void *shared_memory(size_t size);
#define tally(counter) __atomic_add_fetch(&(counter), 1, __ATOMIC_SEQ_CST)

double seconds_now(void);
long read_number(const char *path);
void write_text(const char *path, const char *text);

/* Instructions in every mode, counted by perf and not by the module. Opening needs root. */
int open_meter(pid_t thread, int cpu);
uint64_t read_meter(int meter);

/* Return 0 or an errno. After a load, anyone may open the device. */
int load_module(const char *name, const char *parameters);
int unload_module(const char *name);

/* Copy to or from memory that may be unmapped meanwhile. False if it was. */
void survive_faults(void);
bool try_copy(void *to, const void *from, size_t size);

/* Let the kernel's slab allocations be failed; needs root. */
void allow_failures(void);

/* The calling thread's switch. Writing n to it fails its nth allocation from then on. */
int open_fail_nth(void);
void arm_failure(int fail_nth, int n);
/* Returns whether the failure took place. */
bool disarm_failure(int fail_nth);

#endif
