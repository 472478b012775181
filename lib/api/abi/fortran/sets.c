// SPDX-License-Identifier: BSD-3-Clause
/* Fortran: event sets, and counting with them. */
#include "base/state.h"
#include "base/compiler.h"
#include "base/error.h"
#include "fortran.h"

/* PAPIF_set_inherit takes no handle, and applies to the set that the thread created last. */
static per_thread int newest_set = PAPI_NULL;
static per_thread unsigned int newest_generation;

SUBROUTINE(create_eventset, CREATE_EVENTSET, int *set, int *check)
{
	*check = PAPI_create_eventset(set);
	if (*check)
		return;
	newest_set = *set;
	newest_generation = papi_generation();
}

SUBROUTINE(destroy_eventset, DESTROY_EVENTSET, int *set, int *check)
{
	int destroyed = *set;

	*check = PAPI_destroy_eventset(set);
	if (!*check && destroyed == newest_set)
		newest_set = PAPI_NULL;
}

SUBROUTINE(set_inherit, SET_INHERIT, const int *inherit, int *check)
{
	PAPI_option_t option = { .inherit = { newest_set, *inherit } };

	if (newest_set == PAPI_NULL || newest_generation != papi_generation())
		*check = papi_fail(
			PAPI_ENOEVST,
			"PAPIF_set_inherit applies to the set that this thread created last, and there is none");
	else
		*check = PAPI_set_opt(PAPI_INHERIT, &option);
}

SUBROUTINE(assign_eventset_component, ASSIGN_EVENTSET_COMPONENT, const int *set,
	   const int *component, int *check)
{
	*check = PAPI_assign_eventset_component(*set, *component);
}

SUBROUTINE(cleanup_eventset, CLEANUP_EVENTSET, const int *set, int *check)
{
	*check = PAPI_cleanup_eventset(*set);
}

SUBROUTINE(add_event, ADD_EVENT, const int *set, const int *code, int *check)
{
	*check = PAPI_add_event(*set, *code);
}

SUBROUTINE(add_events, ADD_EVENTS, const int *set, int *codes, const int *number, int *check)
{
	*check = PAPI_add_events(*set, codes, *number);
}

SUBROUTINE(add_named_event, ADD_NAMED_EVENT, const int *set, const char *name, int *check,
	   fortran_length length)
{
	struct c_string copy;

	*check = papi_from_fortran(&copy, name, length) ?: PAPI_add_named_event(*set, copy.text);
}

SUBROUTINE(remove_event, REMOVE_EVENT, const int *set, const int *code, int *check)
{
	*check = PAPI_remove_event(*set, *code);
}

SUBROUTINE(remove_events, REMOVE_EVENTS, const int *set, int *codes, const int *number, int *check)
{
	*check = PAPI_remove_events(*set, codes, *number);
}

SUBROUTINE(remove_named_event, REMOVE_NAMED_EVENT, const int *set, const char *name, int *check,
	   fortran_length length)
{
	struct c_string copy;

	*check = papi_from_fortran(&copy, name, length) ?: PAPI_remove_named_event(*set, copy.text);
}

SUBROUTINE(list_events, LIST_EVENTS, const int *set, int *codes, int *number, int *check)
{
	*check = PAPI_list_events(*set, codes, number);
}

SUBROUTINE(num_events, NUM_EVENTS, const int *set, int *count)
{
	*count = PAPI_num_events(*set);
}

SUBROUTINE(state, STATE, const int *set, int *state, int *check)
{
	*check = PAPI_state(*set, state);
}

SUBROUTINE(start, START, const int *set, int *check)
{
	*check = PAPI_start(*set);
}

SUBROUTINE(stop, STOP, const int *set, long long *values, int *check)
{
	*check = PAPI_stop(*set, values);
}

SUBROUTINE(read, READ, const int *set, long long *values, int *check)
{
	*check = PAPI_read(*set, values);
}

SUBROUTINE(read_ts, READ_TS, const int *set, long long *values, long long *cycles, int *check)
{
	*check = PAPI_read_ts(*set, values, cycles);
}

SUBROUTINE(accum, ACCUM, const int *set, long long *values, int *check)
{
	*check = PAPI_accum(*set, values);
}

SUBROUTINE(reset, RESET, const int *set, int *check)
{
	*check = PAPI_reset(*set);
}

SUBROUTINE(write, WRITE, const int *set, long long *values, int *check)
{
	*check = PAPI_write(*set, values);
}
