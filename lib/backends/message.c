// SPDX-License-Identifier: BSD-3-Clause
/* Building error messages in signal handlers; see message.h. */
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/printable.h"
#include "base/text.h"
#include "message.h"

#define NR_BUFFERS 256

static struct message_buffer buffers[NR_BUFFERS];
static per_thread struct message_buffer *own_buffer;

void papi_text_append(const struct text *text, const char *more)
{
	size_t used = strlen(text->bytes);

	papi_copy_text(text->bytes + used, text->size - used, more);
}

void papi_text_append_number(const struct text *text, uint64_t number)
{
	char digits[sizeof("18446744073709551615")] = "", *first = digits + sizeof(digits) - 1;

	do {
		*--first = (char)('0' + number % 10);
		number /= 10;
	} while (number);
	papi_text_append(text, first);
}

/* A thread that has no buffer yet claims one that is unused, or whose owner has exited. */
struct message_buffer *papi_message_buffer(void)
{
	pid_t process = getpid(), self = (pid_t)syscall(SYS_gettid);

	/* Check the owner: after a fork, the buffer has the id of the parent's thread. */
	if (own_buffer && READ_ONCE(own_buffer->thread) == self)
		return own_buffer;
	for (struct message_buffer *buffer = buffers; buffer < buffers + NR_BUFFERS; buffer++) {
		pid_t owner = READ_ONCE(buffer->thread);

		/*
		 * Signal 0 only tests whether the owner is alive. The exchange pairs with the same
		 * one in other threads, so that only one of them gets the buffer.
		 */
		if ((!owner || syscall(SYS_tgkill, process, owner, 0)) &&
		    __atomic_compare_exchange_n(&buffer->thread, &owner, self, false,
						__ATOMIC_ACQ_REL, __ATOMIC_RELAXED)) {
			buffer->search_expires = 0;
			return own_buffer = buffer;
		}
	}
	return NULL;
}

int papi_fail_with_text(int code, struct message_buffer *buffer, const struct text *text)
{
	/* The text may have the name of a process, which that process chooses. */
	papi_make_printable(text->bytes, "");
	papi_copy_text(buffer->message, sizeof(buffer->message), text->bytes);
	return papi_fail(code, buffer->message);
}

void papi_read_line_safely(int folder, const char *path, char *line, size_t size)
{
	long fd = syscall(SYS_openat, folder, path, O_RDONLY | O_CLOEXEC);
	long length = fd < 0 ? 0 : syscall(SYS_read, fd, line, size - 1);

	line[length > 0 ? length : 0] = '\0';
	line[strcspn(line, "\n")] = '\0';
	if (fd >= 0)
		syscall(SYS_close, fd);
}
