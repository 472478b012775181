/* SPDX-License-Identifier: BSD-3-Clause */
/* Compiler attributes, atomic accessors and small macros that the whole library uses. */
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

/* On the declaration of a global variable, this saves each access a load through the GOT. */
#define library_local __attribute__((__visibility__("hidden")))

/*
 * Thread-local storage that is safe to use in a signal handler. The default TLS model may call
 * malloc() at a thread's first access; initial-exec never does.
 */
#define per_thread __thread __attribute__((__tls_model__("initial-exec")))

#define READ_ONCE(x) __atomic_load_n(&(x), __ATOMIC_RELAXED)
#define WRITE_ONCE(x, value) __atomic_store_n(&(x), value, __ATOMIC_RELAXED)
#define load_acquire(x) __atomic_load_n(&(x), __ATOMIC_ACQUIRE)
#define store_release(x, value) __atomic_store_n(&(x), value, __ATOMIC_RELEASE)

/*
 * The barriers of a seqlock, like the kernel's smp_wmb() and smp_rmb(). ThreadSanitizer does not
 * support fences, so there they only restrain the compiler.
 */
#ifdef __SANITIZE_THREAD__
#define order_stores() barrier()
#define order_loads() barrier()
#else
#define order_stores() __atomic_thread_fence(__ATOMIC_RELEASE)
#define order_loads() __atomic_thread_fence(__ATOMIC_ACQUIRE)
#endif

/*
 * Marks a function on the read side of a seqlock. The function races with the writer on purpose,
 * and its caller discards the result if the sequence count has changed. ThreadSanitizer would
 * report the race.
 */
#define speculative __attribute__((no_sanitize_thread))

#define ARRAY_SIZE(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define container_of(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

/*
 * A value that is unique among living threads, and on x86 and arm64 costs one instruction. A new
 * thread may get the value of one that has exited.
 */
static force_inline const void *thread_pointer(void)
{
#if PAPIX_HAVE_RDPMC
	return papix_thread_pointer();
#else
	return (const void *)pthread_self();
#endif
}

#endif
