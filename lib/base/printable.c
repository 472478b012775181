// SPDX-License-Identifier: BSD-3-Clause
/* Decoding UTF-8, and replacing the characters that a terminal would act on. */
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "printable.h"

/* mbrtowc() will not do, because its result depends on the program's locale. */
int papi_utf8_decode(const char *text, uint32_t *character)
{
	static const uint32_t least_of_length[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	const unsigned char *bytes = (const unsigned char *)text;
	int length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;

	*character = bytes[0];
	if (bytes[0] < 0x80)
		return 1;
	if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
		return 0;
	*character &= 0x7f >> length;
	for (int i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*character = *character << 6 | (bytes[i] & 0x3f);
	}
	/* RFC 3629 forbids overlong forms, surrogates, and what lies past U+10FFFF. */
	if (*character < least_of_length[length] || *character > 0x10ffff ||
	    (*character >= 0xd800 && *character <= 0xdfff))
		return 0;
	return length;
}

bool papi_is_control(uint32_t character)
{
	return character < ' ' || (character >= 0x7f && character <= 0x9f) ||
	       (character >= 0x2028 && character <= 0x202e) ||
	       (character >= 0x2066 && character <= 0x2069);
}

void papi_make_printable(char *text, const char *allowed)
{
	char *end;

	/* Nearly all text is plain ASCII, which needs no decoding. */
	while (*text >= ' ' && *text <= '~')
		text++;
	for (end = text; *text;) {
		uint32_t character;
		int length = papi_utf8_decode(text, &character);

		if (length && (!papi_is_control(character) || strchr(allowed, *text))) {
			memmove(end, text, length);
			end += length;
		} else {
			*end++ = '?';
		}
		text += length ?: 1;
	}
	*end = '\0';
}

void papi_print_line(FILE *stream, const char *format, ...)
{
	char line[PATH_MAX + 1024];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);
	papi_make_printable(line, "");
	if (stream != stderr) {
		fprintf(stream, "%s\n", line);
	} else if (!ftrylockfile(stream)) {
		fprintf(stream, "%s\n", line);
		funlockfile(stream);
	} else {
		/* The lock's holder may be in a signal handler that waits for this thread. */
		const struct iovec parts[] = { { line, strlen(line) }, { "\n", 1 } };

		while (writev(STDERR_FILENO, parts, 2) < 0 && errno == EINTR)
			;
	}
}
