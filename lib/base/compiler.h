/* SPDX-License-Identifier: BSD-3-Clause */
/* Small things that every file wants. */
#ifndef PAPI_BASE_COMPILER_H
#define PAPI_BASE_COMPILER_H

#include <papi_ext.h>
#include <pthread.h>
#include <stddef.h>

#define likely(x) __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)
#define assume(x) ((x) ? (void)0 : __builtin_unreachable())
#define barrier() __asm__ volatile("" ::: "memory")
#define force_inline inline __attribute__((__always_inline__))
#define out_of_line __attribute__((__noinline__))
#define maybe_unused __attribute__((__unused__))

/* On a variable's declaration, this spares a load through the GOT. */
#define library_local __attribute__((__visibility__("hidden")))

/* The default model may allocate on first use, which a signal handler must not. */
#define per_thread __thread __attribute__((__tls_model__("initial-exec")))

#define READ_ONCE(x) __atomic_load_n(&(x), __ATOMIC_RELAXED)
#define WRITE_ONCE(x, value) __atomic_store_n(&(x), value, __ATOMIC_RELAXED)
#define load_acquire(x) __atomic_load_n(&(x), __ATOMIC_ACQUIRE)
#define store_release(x, value) __atomic_store_n(&(x), value, __ATOMIC_RELEASE)

/* For sequence counts. ThreadSanitizer knows no fences. */
#ifdef __SANITIZE_THREAD__
#define order_stores() barrier()
#define order_loads() barrier()
#else
#define order_stores() __atomic_thread_fence(__ATOMIC_RELEASE)
#define order_loads() __atomic_thread_fence(__ATOMIC_ACQUIRE)
#endif

/* It copies what another thread may be writing, and its caller then drops the copy. */
#define speculative __attribute__((no_sanitize_thread))

#define ARRAY_SIZE(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define container_of(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

/* Tells the calling thread from every other living one, in one instruction. */
static force_inline const void *thread_pointer(void)
{
#if PAPIX_HAVE_RDPMC
	return papix_thread_pointer();
#else
	return (const void *)pthread_self();
#endif
}

#endif
