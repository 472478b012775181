// SPDX-License-Identifier: BSD-3-Clause
/* Reading and writing files of grants. */
#include <fcntl.h>
#include <stdarg.h>
#include <strings.h>

#include "grant_file.h"
#include "names.h"
#include "text.h"
#include "tool.h"

#define FORMAT_VERSION "1"
#define BLANKS " \t\r\n"

struct reader {
	const char *path;
	unsigned int line;
	char *rest;
	int status;
	bool gave_up;
};

static void __attribute__((format(printf, 2, 3)))
reject(struct reader *reader, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = vformat_text(format, args);
	va_end(args);
	warn_text("%s:%u: %s", reader->path, reader->line, text);
	free(text);
	reader->status = EXIT_FAILURE;
}

/* Returns the next word, or NULL at the line's end or a comment. Quoted words may hold spaces. */
static char *next_word(struct reader *reader, const char *separators)
{
	char *word = reader->rest + strspn(reader->rest, separators), *end;

	if (!*word || *word == '#')
		return NULL;
	if (*word == '"' && strchr(word + 1, '"'))
		end = strchr(++word, '"');
	else
		end = word + strcspn(word, separators);
	reader->rest = *end ? end + 1 : end;
	*end = '\0';
	return word;
}

static bool parse_rights(struct reader *reader, struct grant *grant)
{
	const char *name = next_word(reader, BLANKS ",");

	if (!name) {
		reject(reader, "say which rights, as in: user alice kernel,cpu");
		return false;
	}
	for (; name; name = next_word(reader, BLANKS ",")) {
		if (!right_named(name) && strcasecmp(name, "none") != 0) {
			reject(reader, "\"%s\" is not a right; the rights are %s", name,
			       names_of_bits(ALL_RIGHTS, right_names, ""));
			return false;
		}
		grant->rights |= right_named(name);
	}
	return true;
}

static void parse_line(struct reader *reader, struct grant_list *list)
{
	const char *kind = next_word(reader, BLANKS), *name;
	struct grant grant = { 0 };

	if (!kind)
		return;
	name = next_word(reader, BLANKS) ?: "";
	if (!strcasecmp(kind, "version")) {
		reader->gave_up = strcmp(name, FORMAT_VERSION) != 0;
		if (reader->gave_up)
			reject(reader, "this papi reads version " FORMAT_VERSION ", not \"%s\"",
			       name);
		else if (next_word(reader, BLANKS))
			reject(reader, "the version needs a line of its own");
		return;
	}
	grant.is_group = !strcasecmp(kind, "group");
	if (!grant.is_group && strcasecmp(kind, "user") != 0) {
		reject(reader, "a line starts with user or group, not \"%s\"", kind);
		return;
	}
	if (!parse_rights(reader, &grant))
		return;
	if (!find_grantee(&grant, name)) {
		reject(reader, "there is no %s \"%s\"", grant.is_group ? "group" : "user", name);
		return;
	}
	list->grants = reallocate(list->grants, list->count + 1, sizeof(grant));
	list->grants[list->count++] = grant;
}

int read_grants(const char *path, struct grant_list *list)
{
	struct reader reader = { .path = path };
	FILE *file = fopen(path, "re");
	char *line = NULL;
	ssize_t length;
	size_t size;

	while (file && !reader.gave_up && (length = getline(&line, &size, file)) >= 0) {
		reader.rest = line;
		if (!reader.line++)
			reader.rest += byte_order_mark_length(line);
		reader.gave_up = strlen(line) != (size_t)length;
		if (reader.gave_up)
			reject(&reader, "this is not text in UTF-8");
		else if (strcspn(line, "\r") + strlen("\r\n") < (size_t)length)
			reject(&reader,
			       "lines must end with a line feed, not a carriage return alone");
		else
			parse_line(&reader, list);
	}
	if (!file || ferror(file)) {
		warn("cannot read %s", path);
		reader.status = EXIT_FAILURE;
	}
	if (file)
		fclose(file);
	free(line);
	return reader.status;
}

int write_grant(const char *path, struct grant grant)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	off_t size = fd < 0 ? -1 : lseek(fd, 0, SEEK_END);
	bool is_written =
		size >= 0 && dprintf(fd, "%s%s %u %s\n", size ? "" : "version " FORMAT_VERSION "\n",
				     grant.is_group ? "group" : "user", grant.id,
				     names_of_bits(grant.rights, right_names, "none")) > 0;

	if (!is_written)
		warn("cannot write %s", path);
	/* Half a line, as a full disk leaves it, would keep the job's grants from being revoked. */
	if (!is_written && size >= 0 && ftruncate(fd, size))
		warn("cannot restore %s", path);
	if (fd >= 0)
		close(fd);
	return is_written ? EXIT_SUCCESS : EXIT_FAILURE;
}

int give_all(const struct grant_list *list)
{
	for (size_t i = 0; i < list->count; i++) {
		if (give_rights(list->grants[i]))
			return EXIT_FAILURE;
	}
	return EXIT_SUCCESS;
}
