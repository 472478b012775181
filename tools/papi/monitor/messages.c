// SPDX-License-Identifier: BSD-3-Clause
#include <jansson.h>

#include "messages.h"
#include "text.h"
#include "tool.h"

#define MAX_REMEMBERED 1000

static json_t *said;

void say_once(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = vformat_text(format, args);
	va_end(args);
	said = said ?: json_object();
	if (json_object_size(said) > MAX_REMEMBERED)
		forget_messages();
	if (!json_object_get(said, text))
		warn_text("%s", text);
	json_object_set_new_nocheck(said, text, json_true());
	free(text);
}

void forget_messages(void)
{
	json_object_clear(said);
}
