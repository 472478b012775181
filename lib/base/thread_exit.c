// SPDX-License-Identifier: BSD-3-Clause
/* The pthread key whose destructor runs a thread's cleanup steps. */
#include <stdint.h>

#include "compiler.h"
#include "thread_exit.h"

static void (*clean_ups[NR_EXIT_STEPS])(void);

/*
 * The key plus 1, or 0 until the key is created. Each thread's value for the key is a bit mask of
 * the steps that the thread has asked for.
 */
static uintptr_t key_plus_1;

/*
 * The key's destructor. If a step calls papi_at_thread_exit(), the key has a value again, and libc
 * calls the destructor once more.
 */
static void run_steps(void *steps)
{
	for (int step = 0; step < NR_EXIT_STEPS; step++) {
		if ((uintptr_t)steps & 1U << step)
			READ_ONCE(clean_ups[step])();
	}
}

/*
 * Create the key on first use. pthread_once() would make a failure permanent, and the library lock
 * is no help, since not every caller may take it. So threads race with a compare-and-swap, and the
 * losers delete their keys. The acquire loads pair with the winner's compare-and-swap.
 */
static bool get_key(pthread_key_t *key)
{
	uintptr_t known = load_acquire(key_plus_1);

	if (!known) {
		if (pthread_key_create(key, run_steps))
			return false;
		if (__atomic_compare_exchange_n(&key_plus_1, &known, (uintptr_t)*key + 1, false,
						__ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
			return true;
		pthread_key_delete(*key);
	}
	*key = (pthread_key_t)(known - 1);
	return true;
}

bool papi_at_thread_exit(enum exit_step step, void (*clean_up)(void))
{
	pthread_key_t key;

	if (!get_key(&key))
		return false;
	WRITE_ONCE(clean_ups[step], clean_up);
	return !pthread_setspecific(key,
				    (void *)((uintptr_t)pthread_getspecific(key) | 1U << step));
}
