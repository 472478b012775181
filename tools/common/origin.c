// SPDX-License-Identifier: BSD-3-Clause
/* Finding the origin of a JSON result without parsing the whole file. */
#include <fcntl.h>

#include "document.h"
#include "origin.h"
#include "tool.h"

/* The object's key must be this near the file's start. The object itself may be of any length. */
#define HEAD_SIZE 16384
#define KEY "\"kpapi\""
#define BLANKS " \t\r\n"

static void take_text(char *text, size_t size, const json_t *object, const char *key)
{
	snprintf(text, size, "%s", text_in(object, key) ?: "");
}

static void take_number(long long *number, const json_t *object, const char *key)
{
	const json_t *json = json_object_get(object, key);
	long long value = json_is_integer(json) ? json_integer_value(json) : -1;

	if (json_is_string(json)) {
		char *end;

		value = strtoll(json_string_value(json), &end, 10);
		if (*end || end == json_string_value(json))
			return;
	}
	if (value >= 0 && value < LLONG_MAX)
		*number = value;
}

/* Returns the offset of the object that KEY names, or -1. A mere value "kpapi" is passed over. */
static long find_object(const char *head)
{
	for (const char *at = head; (at = strstr(at, KEY));) {
		at += strlen(KEY);
		at += strspn(at, BLANKS);
		if (*at == ':' && at[1 + strspn(at + 1, BLANKS)] == '{')
			return at + 1 - head;
	}
	return -1;
}

static json_t *load_object(const char *path, long offset)
{
	FILE *stream = fopen(path, "re");
	json_t *object = NULL;

	if (!stream)
		return NULL;
	if (!fseek(stream, offset, SEEK_SET))
		object = json_loadf(stream, JSON_DISABLE_EOF_CHECK, NULL);
	fclose(stream);
	return object;
}

bool read_json_origin(const char *path, struct origin *origin)
{
	char head[HEAD_SIZE];
	json_t *object;
	long offset;

	papi_read_head(AT_FDCWD, path, head, sizeof(head));
	offset = find_object(head);
	/* If the results begin without the object before them, the file names no run. */
	if (offset < 0)
		return strstr(head, "\"threads\"") || strstr(head, "\"events\"");
	object = load_object(path, offset);
	if (!object)
		return false;
	take_text(origin->run, sizeof(origin->run), object, "run");
	take_text(origin->host, sizeof(origin->host), object, "host");
	take_text(origin->job, sizeof(origin->job), object, "job");
	take_number(&origin->rank, object, "rank");
	take_number(&origin->size, object, "size");
	take_number(&origin->start_nsec, object, "start_nsec");
	json_decref(object);
	return true;
}
