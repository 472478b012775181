/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Building an error message where papi_failf() is not allowed, because the call may be in a signal
 * handler. Nothing here allocates, locks or uses stdio. Files are opened and read through
 * syscall(), which, unlike libc's wrappers, is not a cancellation point.
 */
#ifndef PAPI_BACKENDS_MESSAGE_H
#define PAPI_BACKENDS_MESSAGE_H

#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"

#define LIST_SIZE 240

/* A string that is built in a fixed buffer. What does not fit is cut off. */
struct text {
	char *bytes;
	size_t size;
};

void papi_text_append(const struct text *text, const char *more);
void papi_text_append_number(const struct text *text, uint64_t number);

/*
 * An error message must stay valid until its thread's next failure. A signal handler cannot call
 * malloc(), and a library loaded by dlopen() gets little static thread-local storage. So each
 * thread that needs one claims a buffer from a pool.
 */
struct message_buffer {
	pid_t thread; /* the owner's id; 0 if the buffer has never been claimed */
	char message[ERROR_MESSAGE_SIZE];
	/*
	 * The result of holders.c's last search of /proc, and when it expires. It is cached because
	 * a search takes milliseconds, and a program's reads may fail in a tight loop.
	 */
	long long search_expires;
	char searched[LIST_SIZE];
};

/* The calling thread's buffer, or NULL if living threads have them all. May change errno. */
struct message_buffer *papi_message_buffer(void);

/* Copy @text to @buffer, without control characters, and record it as the error @code. */
int papi_fail_with_text(int code, struct message_buffer *buffer, const struct text *text);

/* Store the first line of a small file in @line, or an empty string if it cannot be read. */
void papi_read_line_safely(int folder, const char *path, char *line, size_t size);

#endif
