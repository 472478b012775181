// SPDX-License-Identifier: BSD-3-Clause
/*
 * The parser of event files. It also accepts files that a spreadsheet has saved or that were pasted
 * from a document: other separators, quotes, byte order marks and any kind of line end.
 */
#include "event_file.h"

#include <errno.h>
#include <fcntl.h>
#include <papi_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/typed_text.h"

#define MAX_LINE 4096
#define MAX_FILE (4 << 20)

enum line_kind {
	LINE_EMPTY,
	LINE_CPU,
	LINE_PRESET,
	LINE_EVENT,
	LINE_UNKNOWN,
};

struct parser {
	const struct event_file_reader *reader;
	const char *origin;
	int number;
	bool seen_cpu;
	bool in_cpu_list; /* the previous line was a CPU line too */
	bool block_applies;
	char message[256];
};

/* What follows a line's keyword, which next_field() cuts up in place. */
struct fields {
	char *next; /* NULL after the last field */
	char separator;
	const char *problem;
	char text[MAX_LINE + 1];
	char terms[MAX_LINE + 2]; /* the fields that hold terms, joined by commas */
};

static const struct derived_type {
	const char *name;
	const char *(*parse)(struct formula *formula, const char *text, int nr_terms);
	/* The next two fields give the formula of a type that has none in the file. */
	char op; /* the operator that joins the terms; 0 if only one term is used */
	bool per_second; /* term 0 is cycles, which turn the other terms into a rate */
} derived_types[] = {
	{ .name = "NOT_DERIVED" },
	{ .name = "DERIVED_CMPD" },
	{ .name = "DERIVED_ADD", .op = '+' },
	{ .name = "DERIVED_SUB", .op = '-' },
	{ .name = "DERIVED_PS", .per_second = true },
	{ .name = "DERIVED_ADD_PS", .op = '+', .per_second = true },
	{ .name = "DERIVED_POSTFIX", .parse = papi_formula_from_postfix },
	{ .name = "DERIVED_INFIX", .parse = papi_formula_from_infix },
	{ 0 },
};

static bool is_keyword(const char *text, size_t length, const char *keyword)
{
	if (length != strlen(keyword))
		return false;
	for (size_t i = 0; i < length; i++) {
		if (to_upper(text[i]) != keyword[i])
			return false;
	}
	return true;
}

static bool field_is(const char *field, const char *keyword)
{
	return is_keyword(field, strlen(field), keyword);
}

static bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static bool is_quote(char c)
{
	return c == '"' || c == '\'';
}

static bool starts_with(const char *text, const char *end, const char *prefix)
{
	size_t length = strlen(prefix);

	return (size_t)(end - text) >= length && !memcmp(text, prefix, length);
}

/*
 * The length of the blank, quote, separator or byte order mark at @text, or 0 if there is none.
 * These may surround a keyword. Concatenated files have byte order marks in the middle.
 */
static size_t filler_length(const char *text, const char *end)
{
	if (is_blank(*text) || is_quote(*text) || *text == ',' || *text == ';')
		return 1;
	if (starts_with(text, end, NO_BREAK_SPACE))
		return strlen(NO_BREAK_SPACE);
	return starts_with(text, end, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
}

/* Text pasted from a web page or a document brings no-break spaces with it. */
static void copy_line(char *to, const char *from, const char *end)
{
	const char *space;

	while ((space = memmem(from, end - from, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)))) {
		to = mempcpy(to, from, space - from);
		*to++ = ' ';
		from = space + strlen(NO_BREAK_SPACE);
	}
	*(char *)mempcpy(to, from, end - from) = '\0';
}

/*
 * Prepare to split the rest of a line into fields. Spreadsheets may separate fields by semicolons
 * or tabs instead of commas, so the character after the keyword decides the line's separator.
 */
static void open_fields(struct fields *fields, const char *start, const char *end)
{
	char *next = fields->text;
	size_t blanks;

	fields->next = NULL;
	fields->problem = NULL;
	if (end - start > MAX_LINE)
		fields->problem = "the line is longer than 4096 bytes";
	else if (memchr(start, '\0', end - start))
		fields->problem = "the line holds a NUL byte";
	if (fields->problem)
		return;

	copy_line(fields->text, start, end);
	next += is_quote(*next);
	blanks = strspn(next, " \t");
	if (next[blanks] == ',' || next[blanks] == ';') {
		fields->separator = next[blanks];
		fields->next = next + blanks + 1;
	} else {
		fields->separator = memchr(next, '\t', blanks) ? '\t' : ',';
		fields->next = next + blanks;
	}
}

static char *skip_blanks(const struct fields *fields, char *text)
{
	while (is_blank(*text) && *text != fields->separator)
		text++;
	return text;
}

/*
 * Strip the quotes from @field in place. Returns the end of the unquoted text, or NULL with
 * fields->problem set. @rest gets the position of the next separator, or of the end of the line.
 */
static char *unquote(struct fields *fields, char *field, char **rest)
{
	char quote = *field, *to = field;

	for (char *from = field + 1; *from; from++) {
		if (*from == quote && from[1] == quote) {
			from++;
		} else if (*from == quote) {
			*rest = skip_blanks(fields, from + 1);
			if (!**rest || **rest == fields->separator)
				return to;
			/* A single quote in mid-text is an apostrophe. */
			if (quote == '"') {
				fields->problem = "a quote inside quotes must be doubled";
				return NULL;
			}
		}
		*to++ = *from;
	}
	fields->problem = "a quote is not closed on this line";
	return NULL;
}

/* Returns the next field; NULL at the end of the line, or after setting fields->problem. */
static char *next_field(struct fields *fields)
{
	char *field, *end, *rest;

	if (!fields->next)
		return NULL;
	field = skip_blanks(fields, fields->next);
	fields->next = NULL;
	if (is_quote(*field))
		end = unquote(fields, field, &rest);
	else
		end = rest = strchrnul(field, fields->separator);
	if (!end)
		return NULL;
	if (*rest)
		fields->next = rest + 1;
	while (end > field && is_blank(end[-1]))
		end--;
	*end = '\0';
	return field + strspn(field, " \t");
}

/* Skip empty fields, with which spreadsheets pad rows and people align columns. */
static char *next_filled_field(struct fields *fields)
{
	char *field;

	do
		field = next_field(fields);
	while (field && !*field);
	return field;
}

static const char *about(struct parser *parser, const char *field, const char *problem)
{
	snprintf(parser->message, sizeof(parser->message), "\"%.64s\" %s", field, problem);
	return parser->message;
}

static bool is_label(const char *field)
{
	return field_is(field, "SDESC") || field_is(field, "LDESC") || field_is(field, "NOTE");
}

static const char **description_slot(struct event_line *line, const char *field)
{
	if (field_is(field, "SDESC"))
		return &line->short_description;
	if (field_is(field, "LDESC"))
		return &line->long_description;
	return field_is(field, "NOTE") ? &line->note : NULL;
}

static bool is_plain(char c)
{
	return (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == ':' || c == '.';
}

/* PAPIX_next_event_name(), with a shortcut for the plain names that fill the built-in tables. */
static const char *next_term(char **list)
{
	char *term = *list, *end = term;

	while (end && is_plain(*end))
		end++;
	if (end == term || *end != ',')
		return PAPIX_next_event_name(list);
	*end = '\0';
	*list = end + 1;
	return term;
}

/*
 * Read the terms, up to the first label such as SDESC, which is left in @label. A term such as
 * cpu/event=0xc4,umask=0x1/ spans several fields, so the fields are joined into a list of events
 * and split again like any other.
 */
static const char *parse_terms(struct fields *fields, struct event_line *line, char **label)
{
	char *list = fields->terms, *end = list, *field;
	const char *term;

	*end = '\0';
	while ((field = next_filled_field(fields)) && !is_label(field)) {
		if (strchr(field, '#'))
			return "a term has a # in it; a comment needs a line of its own";
		end = stpcpy(stpcpy(end, field), ",");
	}
	*label = field;
	while ((term = next_term(&list))) {
		if (line->nr_terms == FORMULA_MAX_TERMS)
			return "the definition has more than 12 terms";
		line->terms[line->nr_terms++] = term;
	}
	return NULL;
}

static const char *parse_terms_and_descriptions(struct parser *parser, struct fields *fields,
						struct event_line *line)
{
	char *field = NULL;
	const char *problem = parse_terms(fields, line, &field);

	if (problem)
		return problem;
	for (; field; field = next_filled_field(fields)) {
		const char **slot = description_slot(line, field);
		const char *text;

		if (!slot)
			return about(
				parser, field,
				"is not SDESC, LDESC or NOTE; put quotes around a description that contains commas");
		if (*slot)
			return about(parser, field, "is given twice");
		text = next_field(fields);
		if (text && *text)
			*slot = text;
	}
	return line->nr_terms ? NULL : "the definition has no terms";
}

static const char *imply_formula(struct event_line *line, const struct derived_type *type)
{
	char text[sizeof("N11|+|") * FORMULA_MAX_TERMS + sizeof("#|*|N0|/")];
	int first = type->per_second;
	int used;

	if (line->nr_terms <= first)
		return "a rate needs two terms: cycles, then the event";
	used = snprintf(text, sizeof(text), "N%d|", first);
	for (int i = first + 1; type->op && i < line->nr_terms; i++)
		used += snprintf(text + used, sizeof(text) - used, "N%d|%c|", i, type->op);
	if (type->per_second)
		snprintf(text + used, sizeof(text) - used, "#|*|N0|/");
	return papi_formula_from_postfix(&line->formula, text, line->nr_terms);
}

static const struct derived_type *find_type(const char *field)
{
	for (const struct derived_type *type = derived_types; type->name; type++) {
		if (field_is(field, type->name))
			return type;
	}
	return NULL;
}

static const char *parse_definition(struct parser *parser, struct fields *fields,
				    struct event_line *line)
{
	const char *field, *formula, *problem;
	const struct derived_type *type;

	line->name = next_field(fields);
	if (!line->name || !*line->name)
		return "the definition has no name";
	if (strlen(line->name) >= PAPI_MAX_STR_LEN)
		return "the name is longer than 127 bytes";

	field = next_filled_field(fields);
	if (!field)
		return "the name must be followed by a comma and a type such as NOT_DERIVED";
	type = find_type(field);
	if (!type)
		return about(parser, field, "is not a type such as NOT_DERIVED or DERIVED_ADD");

	formula = type->parse ? next_filled_field(fields) : NULL;
	problem = parse_terms_and_descriptions(parser, fields, line);
	if (problem)
		return problem;
	if (!type->parse) {
		line->derived = type->name;
		return imply_formula(line, type);
	}
	line->derived = "DERIVED_POSTFIX";
	return type->parse(&line->formula, formula, line->nr_terms);
}

static void complain(const struct parser *parser, const char *problem)
{
	parser->reader->complain(parser->reader->context, parser->origin, parser->number, problem);
}

static int read_definition(struct parser *parser, bool is_preset, const char *start,
			   const char *end)
{
	struct event_line line = {
		.origin = parser->origin,
		.number = parser->number,
		.is_preset = is_preset,
	};
	struct fields fields;
	const char *problem;

	open_fields(&fields, start, end);
	problem = parse_definition(parser, &fields, &line);
	/*
	 * A malformed field ends the line early, so report it and not the parts that seem missing.
	 */
	problem = fields.problem ?: problem;
	if (!problem)
		return parser->reader->define(parser->reader->context, &line);
	complain(parser, problem);
	return PAPI_OK;
}

static void read_cpu_line(struct parser *parser, const char *start, const char *end)
{
	const struct event_file_reader *reader = parser->reader;
	struct fields fields;
	const char *pattern;

	if (!parser->in_cpu_list)
		parser->block_applies = false;
	parser->seen_cpu = true;

	open_fields(&fields, start, end);
	pattern = next_filled_field(&fields);
	if (!pattern && !fields.problem)
		complain(parser, "the CPU line names no CPU; \"CPU,*\" matches every CPU");
	for (; pattern; pattern = next_filled_field(&fields)) {
		if (!parser->block_applies)
			parser->block_applies = reader->is_this_cpu(reader->context, pattern);
	}
	if (fields.problem)
		complain(parser, fields.problem);
}

/*
 * Find the kind of a line, and move @start past its keyword. This must be fast: it is the only work
 * done on the lines for other CPUs, which are most of the built-in tables.
 */
static enum line_kind classify(const char **start, const char *end)
{
	const char *word = *start, *after;
	size_t length;

	if (starts_with(word, end, "PRESET,")) {
		*start += strlen("PRESET");
		return LINE_PRESET;
	}
	while (word < end && (length = filler_length(word, end)))
		word += length;
	/*
	 * Excel may add a first line such as "sep=;". Ignore it: each line shows its own separator.
	 */
	if (word == end || *word == '#' || starts_with(word, end, "sep="))
		return LINE_EMPTY;
	for (after = word; after < end && !filler_length(after, end);)
		after++;
	*start = after;
	if (is_keyword(word, after - word, "PRESET"))
		return LINE_PRESET;
	if (is_keyword(word, after - word, "EVENT"))
		return LINE_EVENT;
	return is_keyword(word, after - word, "CPU") ? LINE_CPU : LINE_UNKNOWN;
}

static int read_line(struct parser *parser, const char *start, const char *end)
{
	enum line_kind kind = classify(&start, end);
	int ret = PAPI_OK;

	if (kind == LINE_EMPTY)
		return PAPI_OK;
	if (kind == LINE_CPU)
		read_cpu_line(parser, start, end);
	else if (kind == LINE_UNKNOWN)
		complain(parser, "a line must start with CPU, PRESET, EVENT or #");
	else if (!parser->seen_cpu)
		complain(parser,
			 "a definition needs a CPU line before it; \"CPU,*\" matches every CPU");
	else if (parser->block_applies)
		ret = read_definition(parser, kind == LINE_PRESET, start, end);
	parser->in_cpu_list = kind == LINE_CPU;
	return ret;
}

static const char *find_byte(const char *start, const char *end, char byte)
{
	return memchr(start, byte, end - start) ?: end;
}

static bool is_wide_text(const char *text, size_t size)
{
	return size >= 2 && (!text[0] || !text[1] || !memcmp(text, "\xff\xfe", 2) ||
			     !memcmp(text, "\xfe\xff", 2));
}

int papi_event_file_parse(const struct event_file_reader *reader, const char *origin,
			  const char *text, size_t size)
{
	struct parser parser = { .reader = reader, .origin = origin };
	const char *end = text + size, *lf = NULL, *cr = NULL;
	int ret = PAPI_OK;

	if (is_wide_text(text, size))
		return papi_failf(PAPI_EINVAL, "%s is UTF-16 or binary; save it as UTF-8", origin);

	while (text < end && ret == PAPI_OK) {
		const char *line_end;

		/*
		 * @lf and @cr are kept from line to line. Otherwise a file that has only one kind
		 * of line end would be searched to its end for the other kind at every line.
		 */
		if (!lf || lf < text)
			lf = find_byte(text, end, '\n');
		if (!cr || cr < text)
			cr = find_byte(text, end, '\r');
		line_end = lf < cr ? lf : cr;
		parser.number++;
		ret = read_line(&parser, text, line_end);
		if (line_end == end)
			break;
		text = line_end + (cr + 1 == lf && lf < end ? 2 : 1);
	}
	return ret;
}

static int fail_to_read(const char *path, bool *unreadable)
{
	*unreadable = !papi_errno_is_transient(errno);
	return papi_fail_errno(path);
}

/* Read until the end of the file instead of using st_size, so that a pipe works too. */
static int read_file(int fd, const char *path, char **text, size_t *size, bool *unreadable)
{
	size_t capacity = 0;

	for (;;) {
		ssize_t got;

		if (*size > MAX_FILE) {
			*unreadable = true;
			return papi_failf(PAPI_EINVAL, "%s is larger than 4 MiB", path);
		}
		if (*size == capacity) {
			char *larger;

			capacity = 2 * capacity + 4096;
			larger = realloc(*text, capacity);
			if (!larger)
				return papi_fail_nomem();
			*text = larger;
		}
		got = read(fd, *text + *size, capacity - *size);
		if (got > 0)
			*size += got;
		else if (!got)
			return PAPI_OK;
		else if (errno != EINTR)
			return fail_to_read(path, unreadable);
	}
}

int papi_event_file_load(const struct event_file_reader *reader, const char *path, bool *unreadable)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	char *text = NULL;
	size_t size = 0;
	int ret;

	*unreadable = false;
	if (fd < 0)
		return fail_to_read(path, unreadable);
	ret = read_file(fd, path, &text, &size, unreadable);
	close(fd);
	if (ret == PAPI_OK)
		ret = papi_event_file_parse(reader, path, text, size);
	free(text);
	return ret;
}
