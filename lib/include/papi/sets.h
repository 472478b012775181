/* SPDX-License-Identifier: BSD-3-Clause */
/* Part of <papi.h>: event sets, and counting with them. */
#ifndef KPAPI_SETS_H
#define KPAPI_SETS_H

#define PAPI_NULL (-1) /* no event set */

/* Bits of PAPI_state() */
#define PAPI_STOPPED 0x01
#define PAPI_RUNNING 0x02
#define PAPI_PAUSED 0x04
#define PAPI_NOT_INIT 0x08
#define PAPI_OVERFLOWING 0x10
#define PAPI_PROFILING 0x20
#define PAPI_MULTIPLEXING 0x40
#define PAPI_ATTACHED 0x80
#define PAPI_CPU_ATTACHED 0x100

/* *@set must be PAPI_NULL. By default the new set counts whichever thread starts it. */
int PAPI_create_eventset(int *set);
/* Bind an empty set to a component, as adding its first event would. */
int PAPI_assign_eventset_component(int set, int component);
/* Remove all events from a stopped set, and clear its options and its component. */
int PAPI_cleanup_eventset(int set);
/* Free an empty set and store PAPI_NULL. */
int PAPI_destroy_eventset(int *set);

/* The set must be stopped. A failure leaves it as it was. */
int PAPI_add_event(int set, int code);
int PAPI_add_named_event(int set, const char *name);
int PAPI_remove_event(int set, int code);
int PAPI_remove_named_event(int set, const char *name);

/* If an event other than the first fails, these return the number of events that succeeded. */
int PAPI_add_events(int set, int *codes, int number);
int PAPI_remove_events(int set, int *codes, int number);

/*
 * *@number is the length of @codes on entry, and the number stored on return. If it is 0 on entry,
 * it gets the number of events in the set.
 */
int PAPI_list_events(int set, int *codes, int *number);
int PAPI_state(int set, int *state);
/* These return the number of events and the component's index, or an error code. */
int PAPI_num_events(int set);
int PAPI_get_eventset_component(int set);

/* @values has one element per event, in the order in which they were added. */

/* Start counting from zero. A thread can run one set of each component, plus attached sets. */
int PAPI_start(int set);
/* @values may be NULL. */
int PAPI_stop(int set, long long *values);
/* A stopped set gives the values of its last stop. May be called in an overflow handler. */
int PAPI_read(int set, long long *values);
/* PAPI_read(), which also stores PAPI_get_real_cyc() in *@cycles. */
int PAPI_read_ts(int set, long long *values, long long *cycles);
/* Add the counts to @values, then reset the counts to zero. */
int PAPI_accum(int set, long long *values);
int PAPI_reset(int set);
/* Write @values to the counters of a running set, if its component allows that. */
int PAPI_write(int set, long long *values);

#endif
