// SPDX-License-Identifier: BSD-3-Clause
/* Printing one copy of the messages that many ranks have in common. */
#include <errno.h>
#include <inttypes.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "base/hash.h"
#include "destination.h"
#include "rank_messages.h"
#include "streams.h"
#include "text.h"
#include "tool.h"

/* How long a rank that has printed an error stays, for the slower ranks of its node to find it. */
#define LINGER_SECONDS 1
#define MAX_CLAIM_ATTEMPTS 100

static struct {
	FILE *real_stderr; /* NULL unless messages are being held */
	char *text;
	size_t length;
} held;

/* Returns "rank R on HOST: ", or nothing outside a parallel launch, as a new string. */
static char *name_rank(void)
{
	const struct launch *launch = this_launch();

	if (!papi_launch_is_parallel(launch))
		return format_text("%s", "");
	return format_text("rank %ld on %s: ", launch->rank, launch->host);
}

static bool has_own_user(int peer)
{
	struct ucred owner;

	return !getsockopt(peer, SOL_SOCKET, SO_PEERCRED, &owner, &(socklen_t){ sizeof(owner) }) &&
	       owner.uid == geteuid();
}

/*
 * Returns true if another rank on this node has printed @text. The rank that prints is the one that
 * binds an abstract socket, named after the launch and the text, which needs no file system and
 * vanishes with its owner. The others wait for that rank to exit, because the launcher may kill all
 * ranks once the first has failed. If anything goes wrong, the answer is false.
 */
static bool is_printed_by_other_rank(const char *text)
{
	struct sockaddr_un name = { .sun_family = AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	uint64_t hash = EMPTY_HASH;
	char byte;

	while (*text)
		hash = papi_hash_byte(hash, *text++);
	snprintf(name.sun_path + 1, sizeof(name.sun_path) - 1, "papi-%s-%" PRIx64,
		 this_launch()->id, hash);
	for (int attempt = 0; fd >= 0 && attempt < MAX_CLAIM_ATTEMPTS; attempt++) {
		if (!bind(fd, (struct sockaddr *)&name, sizeof(name))) {
			listen(fd, SOMAXCONN);
			return false;
		}
		if (!connect(fd, (struct sockaddr *)&name, sizeof(name)))
			return has_own_user(fd) && recv(fd, &byte, 1, 0) <= 0;
		/* The owner is between its bind() and its listen(). */
		usleep(1000);
	}
	return false;
}

/* Put the real stderr back. Returns true if there is text in @held, which the caller frees. */
static bool stop_holding(void)
{
	if (!held.real_stderr)
		return false;
	fclose(stderr);
	stderr = held.real_stderr;
	held.real_stderr = NULL;
	return held.text;
}

static void print_reason_for_exit(void)
{
	size_t name_length = strlen(program_invocation_short_name);
	char *rank, *text;
	bool has_name;

	if (!stop_holding() || !held.length || is_printed_by_other_rank(held.text))
		return;
	has_name = !strncmp(held.text, program_invocation_short_name, name_length) &&
		   !strncmp(held.text + name_length, ": ", 2);
	rank = name_rank();
	text = format_text("%s: %s%s", program_invocation_short_name, rank,
			   held.text + (has_name ? name_length + 2 : 0));
	print_at_once(stderr, text);
	free(text);
	free(rank);
	sleep(LINGER_SECONDS);
}

void hold_messages(void)
{
	FILE *collector;

	if (!papi_launch_is_parallel(this_launch()))
		return;
	collector = open_memstream(&held.text, &held.length);
	if (!collector)
		return;
	held.real_stderr = stderr;
	stderr = collector;
	atexit(print_reason_for_exit);
}

void release_messages(void)
{
	if (!stop_holding())
		return;
	if (papi_launch_speaks_for_all(this_launch()))
		print_at_once(stderr, held.text);
	free(held.text);
}

static void __attribute__((format(printf, 2, 0)))
warn_with_prefix(const char *prefix, const char *format, va_list args)
{
	char *text = vformat_text(format, args);

	warn_text("%s%s", prefix, text);
	free(text);
}

void warn_of_rank(const char *format, ...)
{
	/* Held messages get the rank's name when they are printed. */
	char *rank = held.real_stderr ? NULL : name_rank();
	va_list args;

	va_start(args, format);
	warn_with_prefix(rank ?: "", format, args);
	va_end(args);
	free(rank);
}

void warn_once(const char *format, ...)
{
	va_list args;

	if (!papi_launch_speaks_for_all(this_launch()))
		return;
	va_start(args, format);
	warn_with_prefix("", format, args);
	va_end(args);
}
