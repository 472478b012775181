/* SPDX-License-Identifier: BSD-3-Clause */
/* Every failure goes through here, so that PAPIX_last_error() can explain it. */
#ifndef PAPI_BASE_ERROR_H
#define PAPI_BASE_ERROR_H

#include <errno.h>
#include <papi.h>
#include <stdbool.h>

#define must_check __attribute__((__warn_unused_result__))

#define ERROR_MESSAGE_SIZE 512

/* Record a static message, the cause and its remedy, and return @code. Safe in a handler. */
int papi_fail(int code, const char *message) __attribute__((cold));

/* The same with a format, which may quote papi_last_message(). Not safe in a handler. */
int papi_failf(int code, const char *format, ...) __attribute__((cold, format(printf, 2, 3)));

/* "@what: text of errno", as PAPI_ENOMEM, PAPI_EPERM or PAPI_ESYS. Not safe in a handler. */
int papi_fail_errno(const char *what) __attribute__((cold));

int papi_fail_nomem(void) __attribute__((cold));

/* Inline, so that static checkers see that it is never PAPI_OK. */
static inline int papi_fail_null(void)
{
	papi_fail(PAPI_EINVAL, "a pointer argument is NULL");
	return PAPI_EINVAL;
}

/*
 * A transient error is a lack of memory, file descriptors or threads. It says nothing about the
 * file, event or component that was asked for, so the caller must pass it on. It must never be
 * taken for "does not exist", and no result that depends on the failed call may be cached.
 *
 * PAPI_ESYS has other causes too, such as a read of a garbled file or an attach to a thread that
 * has exited. Code that initialises a component, or finds, lists or probes an event, must give
 * such lasting failures another code; see papi_fail_errno_as().
 */
static inline bool papi_is_transient(int err)
{
	return err == PAPI_ENOMEM || err == PAPI_ESYS;
}

/* For a caller that can go on after any other failure: @err if it is transient, else PAPI_OK. */
static inline must_check int papi_transient_only(int err)
{
	return papi_is_transient(err) ? err : PAPI_OK;
}

static inline bool papi_errno_is_transient(int error)
{
	return error == ENOMEM || error == ENOBUFS || error == EMFILE || error == ENFILE;
}

/* Fail if the errno @error is transient, and else return PAPI_OK. Async-signal-safe. */
must_check int papi_fail_if_transient(int error);

/* Like papi_fail_errno(), but use @code in place of PAPI_ESYS unless errno is transient. */
int papi_fail_errno_as(int code, const char *what) __attribute__((cold));

int papi_last_code(void);
const char *papi_last_message(void);

/* Keep a line for PAPIX_warning(), and print it if the program or the user has asked for that. */
void papi_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The index that PAPIX_warning() will have for the next warning. The lock is held. */
int papi_next_warning_index(void);

/* What the thread's last failure was, for a caller that tries things which may fail. */
struct saved_error {
	int code;
	char message[ERROR_MESSAGE_SIZE];
};

void papi_error_save(struct saved_error *saved);
int papi_error_restore(const struct saved_error *saved);

/* The PAPI_DEBUG option. These need no init. */
int papi_debug_set(const PAPI_debug_option_t *debug);
void papi_debug_get(PAPI_debug_option_t *debug);

void papi_errors_init(void);
void papi_errors_shutdown(void);

#endif
