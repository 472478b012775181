// SPDX-License-Identifier: BSD-3-Clause
/* Fortran: the life cycle, threads, locks and timers. */
#include "fortran.h"

SUBROUTINE(library_init, LIBRARY_INIT, int *check)
{
	*check = PAPI_library_init(*check);
}

SUBROUTINE(is_initialized, IS_INITIALIZED, int *level)
{
	*level = PAPI_is_initialized();
}

SUBROUTINE(shutdown, SHUTDOWN, void)
{
	PAPI_shutdown();
}

SUBROUTINE(set_debug, SET_DEBUG, const int *level, int *check)
{
	*check = PAPI_set_debug(*level);
}

SUBROUTINE(perror, PERROR, const char *prefix, fortran_length length)
{
	struct c_string copy;

	/* Cut a long prefix first: a failed conversion would replace the error to be printed. */
	if (length >= (int)sizeof(copy.text))
		length = sizeof(copy.text) - 1;
	papi_from_fortran(&copy, prefix, length);
	PAPI_perror(copy.text);
}

SUBROUTINE(thread_init, THREAD_INIT, unsigned long (*id_function)(void), int *check)
{
	*check = PAPI_thread_init(id_function);
}

SUBROUTINE(thread_id, THREAD_ID, unsigned long *id)
{
	*id = PAPI_thread_id();
}

SUBROUTINE(register_thread, REGISTER_THREAD, int *check)
{
	*check = PAPI_register_thread();
}

SUBROUTINE(unregister_thread, UNREGISTER_THREAD, int *check)
{
	*check = PAPI_unregister_thread();
}

/* Upstream exports this misspelling too. */
SUBROUTINE(unregster_thread, UNREGSTER_THREAD, int *check)
{
	*check = PAPI_unregister_thread();
}

SUBROUTINE(lock, LOCK, const int *lock, int *check)
{
	*check = PAPI_lock(*lock);
}

SUBROUTINE(unlock, UNLOCK, const int *lock, int *check)
{
	*check = PAPI_unlock(*lock);
}
SPELLING(PAPIF_unlock, unlock);

SUBROUTINE(get_real_cyc, GET_REAL_CYC, long long *time)
{
	*time = PAPI_get_real_cyc();
}

SUBROUTINE(get_real_nsec, GET_REAL_NSEC, long long *time)
{
	*time = PAPI_get_real_nsec();
}

SUBROUTINE(get_real_usec, GET_REAL_USEC, long long *time)
{
	*time = PAPI_get_real_usec();
}

SUBROUTINE(get_virt_cyc, GET_VIRT_CYC, long long *time)
{
	*time = PAPI_get_virt_cyc();
}

SUBROUTINE(get_virt_usec, GET_VIRT_USEC, long long *time)
{
	*time = PAPI_get_virt_usec();
}
