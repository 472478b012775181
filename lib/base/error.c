// SPDX-License-Identifier: BSD-3-Clause
/* Each thread's last error, the list of warnings, and the calls that print them. */
#include <errno.h>
#include <papi_ext.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "thread_exit.h"
#include "compiler.h"
#include "error.h"
#include "lock.h"
#include "printable.h"
#include "text.h"

#define MAX_WARNINGS 64

static const char *const error_texts[] = {
	[-PAPI_OK] = "No error",
	[-PAPI_EINVAL] = "Invalid argument",
	[-PAPI_ENOMEM] = "Out of memory",
	[-PAPI_ESYS] = "A system call failed",
	[-PAPI_ECMP] = "The component cannot do that",
	[-PAPI_ECLOST] = "Counts were lost",
	[-PAPI_EBUG] = "Internal error",
	[-PAPI_ENOEVNT] = "No such event on this machine",
	[-PAPI_ECNFLCT] = "The event conflicts with others, or does not fit the counters",
	[-PAPI_ENOTRUN] = "The event set is not running",
	[-PAPI_EISRUN] = "An event set is running",
	[-PAPI_ENOEVST] = "No such event set",
	[-PAPI_ENOTPRESET] = "Not a preset event",
	[-PAPI_ENOCNTR] = "No hardware counters",
	[-PAPI_EMISC] = "Unspecified error",
	[-PAPI_EPERM] = "Permission denied",
	[-PAPI_ENOINIT] = "PAPI is not initialised",
	[-PAPI_ENOCMP] = "No such component, or the event set has none",
	[-PAPI_ENOSUPP] = "Not supported",
	[-PAPI_ENOIMPL] = "No implementation",
	[-PAPI_EBUF] = "The buffer is too small",
	[-PAPI_EINVAL_DOM] = "That domain cannot be counted",
	[-PAPI_EATTR] = "The event's qualifiers are wrong or missing",
	[-PAPI_ECOUNT] = "Too many events or qualifiers",
	[-PAPI_ECOMBO] = "Those features cannot be combined",
	[-PAPI_ECMP_DISABLED] = "The event's component is disabled",
	[-PAPI_EDELAY_INIT] = "The component is initialised on first use",
	[-PAPI_EMULPASS] = "The events need more than one pass",
	[-PAPI_PARTIAL] = "The component is partly disabled",
};

static per_thread int last_code;
static per_thread const char *last_message;

/*
 * The thread's buffer for formatted messages. It is on the heap, because a library that is loaded
 * with dlopen() gets very little static thread-local storage.
 */
static per_thread char *own_buffer;

static PAPI_debug_option_t debug_option;
static bool verbose_by_environment;

static char *warnings[MAX_WARNINGS];
static int nr_warnings;
static bool has_more_warnings; /* some warnings came after @warnings was full */

static void print_if_asked(const char *prefix, const char *text)
{
	struct iovec line[] = {
		{ (void *)prefix, strlen(prefix) },
		{ (void *)text, strlen(text) },
		{ "\n", 1 },
	};
	int saved_errno = errno;

	if (READ_ONCE(debug_option.level) == PAPI_QUIET && !READ_ONCE(verbose_by_environment))
		return;
	if (writev(STDERR_FILENO, line, ARRAY_SIZE(line)) < 0)
		errno = saved_errno;
}

int papi_fail(int code, const char *message)
{
	last_code = code;
	last_message = message;
	/* Other failures, such as a missing event, are routine for programs that probe. */
	if (code == PAPI_ESYS || code == PAPI_ENOMEM || code == PAPI_ECLOST || code == PAPI_EPERM)
		print_if_asked("PAPI Error: ", message);
	return code;
}

static void free_buffer(void)
{
	if (last_message == own_buffer)
		last_message = NULL;
	free(own_buffer);
	own_buffer = NULL;
}

/*
 * Copy @message to the thread's buffer, where it lasts until the next copy. Without memory for the
 * buffer, return the generic text of @code instead.
 */
static const char *keep(int code, const char *message)
{
	if (!own_buffer && papi_at_thread_exit(EXIT_ERROR_BUFFER, free_buffer))
		own_buffer = malloc(ERROR_MESSAGE_SIZE);
	if (!own_buffer)
		return PAPI_strerror(code);
	papi_copy_text(own_buffer, ERROR_MESSAGE_SIZE, message);
	return own_buffer;
}

int papi_failf(int code, const char *format, ...)
{
	char message[ERROR_MESSAGE_SIZE];
	int saved_errno = errno;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	/* Done here and not when printing, since programs print PAPIX_last_error() themselves. */
	papi_make_printable(message, "");
	papi_fail(code, keep(code, message));
	errno = saved_errno;
	return code;
}

int papi_fail_errno_as(int code, const char *what)
{
	const char *remedy = errno == EMFILE ? "; raise ulimit -n" :
			     errno == ENFILE ? "; raise fs.file-max" :
					       "";

	if (papi_errno_is_transient(errno))
		code = errno == ENOMEM ? PAPI_ENOMEM : PAPI_ESYS;
	else if (errno == EPERM || errno == EACCES)
		code = PAPI_EPERM;
	return papi_failf(code, "%s: %m%s", what, remedy);
}

int papi_fail_errno(const char *what)
{
	return papi_fail_errno_as(PAPI_ESYS, what);
}

int papi_fail_nomem(void)
{
	return papi_fail(PAPI_ENOMEM, "there is not enough memory");
}

int papi_fail_if_transient(int error)
{
	if (error == EMFILE)
		return papi_fail(PAPI_ESYS, "the process has too many open files; raise ulimit -n");
	if (error == ENFILE)
		return papi_fail(PAPI_ESYS,
				 "the system has too many open files; raise fs.file-max");
	return papi_errno_is_transient(error) ? papi_fail_nomem() : PAPI_OK;
}

int papi_last_code(void)
{
	return last_code;
}

const char *papi_last_message(void)
{
	return last_message ? last_message : "";
}

void papi_error_save(struct saved_error *saved)
{
	saved->code = last_code;
	papi_copy_text(saved->message, sizeof(saved->message), papi_last_message());
}

int papi_error_restore(const struct saved_error *saved)
{
	last_code = saved->code;
	last_message = saved->code ? keep(saved->code, saved->message) : NULL;
	return saved->code;
}

void papi_warn(const char *format, ...)
{
	char line[ERROR_MESSAGE_SIZE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);
	papi_make_printable(line, "");
	print_if_asked("PAPI Warning: ", line);

	papi_lock();
	if (nr_warnings < MAX_WARNINGS) {
		warnings[nr_warnings] = strdup(line);
		nr_warnings += !!warnings[nr_warnings];
	} else {
		has_more_warnings = true;
	}
	papi_unlock();
}

int papi_next_warning_index(void)
{
	return nr_warnings;
}

int papi_debug_set(const PAPI_debug_option_t *debug)
{
	if (debug->level != PAPI_QUIET && debug->level != PAPI_VERB_ECONT &&
	    debug->level != PAPI_VERB_ESTOP)
		return papi_fail(
			PAPI_EINVAL,
			"the debug level must be PAPI_QUIET, PAPI_VERB_ECONT or PAPI_VERB_ESTOP");
	WRITE_ONCE(debug_option.level, debug->level);
	WRITE_ONCE(debug_option.handler, debug->handler);
	return PAPI_OK;
}

void papi_debug_get(PAPI_debug_option_t *debug)
{
	debug->level = READ_ONCE(debug_option.level);
	debug->handler = READ_ONCE(debug_option.handler);
}

void papi_errors_init(void)
{
	WRITE_ONCE(verbose_by_environment, getenv("PAPI_VERBOSE") != NULL);
}

void papi_errors_shutdown(void)
{
	while (nr_warnings)
		free(warnings[--nr_warnings]);
	has_more_warnings = false;
}

int PAPI_set_debug(int level)
{
	PAPI_debug_option_t debug = { level, READ_ONCE(debug_option.handler) };

	return papi_debug_set(&debug);
}

char *PAPI_strerror(int code)
{
	return code <= 0 && code > -ARRAY_SIZE(error_texts) ? (char *)error_texts[-code] : NULL;
}

void PAPI_perror(const char *message)
{
	char prefix[PAPI_HUGE_STR_LEN];

	/* Programs format their prefixes with newlines and tabs, which do no harm. */
	snprintf(prefix, sizeof(prefix), "%s", message ?: "");
	papi_make_printable(prefix, "\n\t");
	fprintf(stderr, "%s%s%s%s%s\n", prefix, *prefix ? ": " : "", PAPI_strerror(last_code),
		last_code ? ": " : "", papi_last_message());
}

const char *PAPIX_last_error(void)
{
	return papi_last_message();
}

const char *PAPIX_warning(int index)
{
	const char *warning;

	papi_lock();
	warning = index >= 0 && index < nr_warnings ? warnings[index] : NULL;
	if (index == nr_warnings && has_more_warnings)
		warning = "there are more warnings; set PAPI_VERBOSE=1 to see all of them";
	papi_unlock();
	return warning;
}
