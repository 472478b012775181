/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Errors and warnings. Every failure is recorded here, as the calling thread's last error, so that
 * PAPIX_last_error() can explain it. A message names the cause and, if there is one, the remedy.
 */
#ifndef PAPI_BASE_ERROR_H
#define PAPI_BASE_ERROR_H

#include <errno.h>
#include <papi.h>
#include <stdbool.h>

#define must_check __attribute__((__warn_unused_result__))

#define ERROR_MESSAGE_SIZE 512

/* Record @code and @message, which is not copied, and return @code. Async-signal-safe. */
int papi_fail(int code, const char *message) __attribute__((cold));

/* As papi_fail(), with a format. An argument may be papi_last_message(). Not async-signal-safe. */
int papi_failf(int code, const char *format, ...) __attribute__((cold, format(printf, 2, 3)));

/*
 * Fail with the message "@what: text of errno". The code is PAPI_ENOMEM, PAPI_EPERM or PAPI_ESYS,
 * according to errno. Not async-signal-safe.
 */
int papi_fail_errno(const char *what) __attribute__((cold));

int papi_fail_nomem(void) __attribute__((cold));

/* Inline, so that static checkers can see that the result is never PAPI_OK. */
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

/* The calling thread's last error. The message is "" if there has been none. */
int papi_last_code(void);
const char *papi_last_message(void);

/* Keep a warning for PAPIX_warning(), and print it if PAPI_set_debug() or PAPI_VERBOSE asks. */
void papi_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The index that the next warning will have in PAPIX_warning(). Needs the library lock. */
int papi_next_warning_index(void);

/*
 * A copy of the thread's last error, for a caller whose further attempts may overwrite it.
 * papi_error_restore() makes it the last error again, and returns its code.
 */
struct saved_error {
	int code;
	char message[ERROR_MESSAGE_SIZE];
};

void papi_error_save(struct saved_error *saved);
int papi_error_restore(const struct saved_error *saved);

/* Set and get the PAPI_DEBUG option. Both work before init. */
int papi_debug_set(const PAPI_debug_option_t *debug);
void papi_debug_get(PAPI_debug_option_t *debug);

void papi_errors_init(void);
void papi_errors_shutdown(void);

#endif
