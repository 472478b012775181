// SPDX-License-Identifier: BSD-3-Clause
/* Checking the monitor's settings, and reading them from a file of lines "key = value". */
#include <errno.h>
#include <stddef.h>
#include <strings.h>

#include "base/typed_text.h"
#include "settings.h"
#include "spelling.h"
#include "text.h"
#include "tool.h"

#define FORMAT_VERSION "1"
#define BLANKS " \t\r\n"
#define MIN_INTERVAL 0.01
#define MAX_SECONDS 86400

/* Stores @text in @field. Returns NULL, or what the setting needs instead. */
typedef const char *parse_fn(void *field, const char *text);

static const char *parse_seconds(void *field, const char *text)
{
	char *end;
	double seconds = strtod(text, &end);
	bool is_number = end != text;

	end += strspn(end, BLANKS);
	if (!is_number || (*end && strcmp(end, "s") != 0) ||
	    !(seconds >= 0 && seconds <= MAX_SECONDS))
		return "a number of seconds up to 86400, such as 10 or 0.5";
	*(double *)field = seconds;
	return NULL;
}

static const char *parse_interval(void *field, const char *text)
{
	return parse_seconds(field, text)	       ?:
		       *(double *)field < MIN_INTERVAL ? "at least 0.01 seconds" :
							 NULL;
}

static const char *parse_switch(void *field, const char *text)
{
	static const char *const words[] = { "no", "yes", "false", "true", "off", "on", "0", "1" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (!strcasecmp(text, words[i])) {
			*(bool *)field = i % 2;
			return NULL;
		}
	}
	return "yes or no";
}

static const char *parse_names(void *field, const char *text)
{
	char *copy = format_text("%s", text), *rest = copy;
	const char *name;
	int count = 0;

	for (; (name = PAPIX_next_event_name(&rest)) && *name != '{'; count++)
		json_array_append_new(*(json_t **)field, json_string(name));
	free(copy);
	return name || !count ? "a list of names, without braces" : NULL;
}

static const char *parse_text(void *field, const char *text)
{
	*(const char **)field = text;
	return NULL;
}

static const char *parse_address(void *field, const char *text)
{
	const char *colon = strrchr(text, ':');
	char *end;

	if (!strcasecmp(text, SETTING_NONE))
		return parse_text(field, SETTING_NONE);
	if (!colon || colon == text || !colon[1] || strtoul(colon + 1, &end, 10) > 65535 || *end)
		return "an address and a port, such as 127.0.0.1:7274 or [::1]:7274, or none";
	return parse_text(field, text);
}

/* The epilog expands the pattern as root, in a directory that is not the job's. */
static const char *parse_pattern(void *field, const char *text)
{
	bool is_valid = *text == '/' || !strncmp(text, "%w", 2);

	if (!strcasecmp(text, SETTING_NONE))
		return parse_text(field, SETTING_NONE);
	for (const char *at = text; is_valid && (at = strchr(at, '%')); at += 2)
		is_valid = at[1] && strchr("uw%", at[1]);
	return is_valid ?
		       parse_text(field, text) :
		       "none, or a directory that begins with / or %w, and has no placeholder but %u, %w and %%";
}

#define FIELD(name) offsetof(struct monitor_settings, name)

static const struct setting {
	const char *key;
	parse_fn *parse;
	size_t offset;
} known[] = {
	{ "interval", parse_interval, FIELD(interval) },
	{ "events", parse_names, FIELD(events) },
	{ "metrics", parse_names, FIELD(metrics) },
	{ "give-way", parse_switch, FIELD(gives_way) },
	{ "listen", parse_address, FIELD(listen) },
	{ "token-file", parse_text, FIELD(token_file) },
	{ "prometheus-file", parse_text, FIELD(prometheus_file) },
	{ "influx-file", parse_text, FIELD(influx_file) },
	{ "cluster", parse_text, FIELD(cluster) },
	{ "keep-jobs", parse_seconds, FIELD(keep_jobs) },
	{ "summaries", parse_pattern, FIELD(summaries) },
	{ "cgroup-root", parse_text, FIELD(cgroup_root) },
	{ "run-directory", parse_text, FIELD(run_directory) },
};

void init_monitor_settings(struct monitor_settings *settings)
{
	*settings = (struct monitor_settings){
		.interval = 10,
		.keep_jobs = 120,
		.events = json_array(),
		.metrics = json_array(),
		.gives_way = true,
		.token_file = SYSCONFDIR "/papi/monitor.token",
		.cgroup_root = "/sys/fs/cgroup",
		.run_directory = "/run/papi-monitor",
		.summaries = "%w",
		.texts = json_object(),
	};
}

static const struct setting *find_setting(const char *key)
{
	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		if (!strcmp(known[i].key, key))
			return &known[i];
	}
	return NULL;
}

static char *describe_unknown_key(const char *key)
{
	struct guesses guesses = { .typed = key };
	char *problem;

	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		offer_guess(&guesses, known[i].key, known[i].key);
	problem =
		guesses.count ?
			format_text("there is no setting \"%s\"; did you mean %s?", key,
				    guesses.names[0]) :
			format_text("there is no setting \"%s\"; papi-monitor(1) lists them", key);
	forget_guesses(&guesses);
	return problem;
}

char *change_monitor_setting(struct monitor_settings *settings, const char *key, const char *value)
{
	const struct setting *setting = find_setting(key);
	const char *needed;
	json_t *text;

	if (!setting)
		return describe_unknown_key(key);
	if (!*value)
		return format_text("%s needs a value", key);
	text = json_string(value);
	if (!text)
		return format_text("the value of %s is not text in UTF-8", key);
	json_object_set_new(settings->texts, key, text);
	needed = setting->parse((char *)settings + setting->offset, json_string_value(text));
	return needed ? format_text("%s needs %s, not \"%s\"", key, needed, value) : NULL;
}

/* Remove the blanks around @text, and then a pair of quotes. */
static char *trim(char *text)
{
	char *end;

	text += strspn(text, BLANKS);
	for (end = strchr(text, '\0'); end > text && strchr(BLANKS, end[-1]);)
		*--end = '\0';
	if (end - text < 2 || !strchr("\"'", *text) || strchr(text + 1, *text) != end - 1)
		return text;
	end[-1] = '\0';
	return text + 1;
}

/* Make blanks of the no-break spaces that web pages put into pasted text, and cut off a comment. */
static void clean_line(char *line)
{
	bool is_quoted = false;

	for (char *at = line; (at = strstr(at, NO_BREAK_SPACE));)
		memset(at, ' ', strlen(NO_BREAK_SPACE));
	for (char *at = line; *at; at++) {
		is_quoted ^= *at == '"';
		if (*at == '#' && !is_quoted && (at == line || strchr(BLANKS, at[-1]))) {
			*at = '\0';
			return;
		}
	}
}

static char *parse_line(struct monitor_settings *settings, char *line)
{
	const struct setting *setting;
	char *value, *key;

	clean_line(line);
	value = strchr(line, '=');
	if (!value)
		return *trim(line) ? format_text("write a setting as in: interval = 10") : NULL;
	*value = '\0';
	value = trim(value + 1);
	key = trim(line);
	for (char *letter = key; *letter; letter++)
		*letter = *letter == '_' ? '-' : to_lower(*letter);
	if (!strcmp(key, "version") && strcmp(value, FORMAT_VERSION) != 0)
		return format_text("this papi reads version " FORMAT_VERSION ", not \"%s\"", value);
	if (!strcmp(key, "version"))
		return NULL;
	setting = find_setting(key);
	if (setting && setting->parse != parse_names && json_object_get(settings->texts, key))
		return format_text("an earlier line has set %s already", key);
	return change_monitor_setting(settings, key, value);
}

bool read_monitor_settings(struct monitor_settings *settings, const char *path, bool may_lack)
{
	FILE *file = fopen(path, "re");
	bool is_text = true, has_failed = false;
	char *line = NULL;
	ssize_t length;
	size_t size;

	if (!file && may_lack && errno == ENOENT)
		return true;
	for (int number = 1; file && is_text && (length = getline(&line, &size, file)) >= 0;
	     number++) {
		char *problem;

		is_text = strlen(line) == (size_t)length;
		if (!is_text)
			problem = format_text("this is not text in UTF-8");
		else if (line[strcspn(line, "\r") + strspn(line + strcspn(line, "\r"), "\r\n")])
			problem = format_text(
				"lines must end with a line feed, not a carriage return alone");
		else
			problem = parse_line(settings, line + byte_order_mark_length(line));
		if (problem)
			warn_text("%s:%d: %s", path, number, problem);
		has_failed |= problem != NULL;
		free(problem);
	}
	if (!file || ferror(file))
		err(EXIT_FAILURE, "cannot read %s", path);
	fclose(file);
	free(line);
	return !has_failed;
}
