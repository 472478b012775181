// SPDX-License-Identifier: BSD-3-Clause
/* Parsing the options for recordings, and applying their filters. */
#include <ctype.h>
#include <limits.h>

#include "event_spelling.h"
#include "options.h"

#define MAIN_THREADS "main"
#define MAX_SECONDS 1e9

/* Advance past a number and the blanks around it. Returns -1 if there is no number. */
static long long take_number(const char **text)
{
	long long number;
	char *end;

	*text += strspn(*text, " ");
	if (!isdigit((unsigned char)**text))
		return -1;
	number = strtoll(*text, &end, 10);
	*text = end + strspn(end, " ");
	return number;
}

/* Returns whether a @list such as "0-3,7" has @number, or -1 if it is no such list. */
static int search_list(const char *list, long long number)
{
	bool is_found = false;

	do {
		long long first = take_number(&list), last = first;

		if (*list == '-') {
			list++;
			last = take_number(&list);
		}
		if (first < 0 || last < first || (*list && *list != ','))
			return -1;
		is_found |= first <= number && number <= last;
	} while (*list++);
	return is_found;
}

/* Advance past a time such as "1.5" or "1.5s". Returns nanoseconds, or @otherwise if there is none. */
static long long take_time(const char **text, long long otherwise)
{
	double seconds;
	char *end;

	*text += strspn(*text, " ");
	if (!isdigit((unsigned char)**text) && **text != '.')
		return otherwise;
	seconds = strtod(*text, &end);
	end += *end == 's';
	*text = end + strspn(end, " ");
	return seconds < MAX_SECONDS ? (long long)(seconds * 1e9) : LLONG_MAX;
}

static void parse_time(struct profile_options *options, const char *text)
{
	bool has_dash;

	options->time = text;
	options->from = take_time(&text, 0);
	has_dash = *text == '-';
	text += has_dash;
	options->until = take_time(&text, LLONG_MAX);
	if (!has_dash || *text || options->from >= options->until)
		usage_error("--time needs a range of seconds, such as 1.5-4, 10- or -2, not '%s'",
			    options->time);
}

/* A second filter of one kind would silently replace the first. */
static void set_once(const char **option, const char *name)
{
	if (*option)
		usage_error("%s can be given only once", name);
	*option = optarg;
}

void take_profile_option(struct profile_options *options, int key)
{
	switch (key) {
	case OPTION_FUNCTION:
		set_once(&options->function, "--function");
		break;
	case OPTION_RANK:
		set_once(&options->ranks, "--rank");
		if (search_list(optarg, 0) < 0)
			usage_error("--rank needs a list such as 0-3,7, not '%s'", optarg);
		break;
	case OPTION_THREAD:
		set_once(&options->threads, "--thread");
		if (strcmp(optarg, MAIN_THREADS) != 0 && search_list(optarg, 0) < 0)
			usage_error("--thread needs \"" MAIN_THREADS
				    "\" or a list of thread IDs, such as 4711,4720-4723, not '%s'",
				    optarg);
		break;
	case OPTION_TIME:
		set_once(&options->time, "--time");
		parse_time(options, optarg);
		break;
	case OPTION_SAMPLED_EVENT:
		set_once(&options->event, "--event");
		break;
	case OPTION_NO_INLINE:
		options->omits_inlined = true;
		break;
	case OPTION_FOLDED:
		options->folded = true;
		break;
	case OPTION_PPROF:
		set_once(&options->pprof, "--pprof");
		break;
	default:
		return;
	}
	options->is_used = true;
}

bool selects_rank(const struct profile_options *options, long long rank)
{
	return !options->ranks || search_list(options->ranks, rank) > 0;
}

bool selects_sample(const struct profile_options *options, const struct recording *recording,
		    const struct recorded_sample *sample)
{
	if (options->time &&
	    (sample->nanoseconds < options->from || sample->nanoseconds >= options->until))
		return false;
	if (options->threads && !strcmp(options->threads, MAIN_THREADS))
		return sample->tid == recording->processes[sample->process].pid;
	return !options->threads || search_list(options->threads, sample->tid) > 0;
}

int select_event(const struct profile_options *options, const struct recording *recording)
{
	for (size_t i = 0; i < recording->nr_events; i++) {
		if (!options->event || is_same_event(options->event, recording->events[i].name))
			return (int)i;
	}
	return -1;
}

char *describe_filters(const struct profile_options *options)
{
	const char *const filters[][2] = { { "--rank", options->ranks },
					   { "--thread", options->threads },
					   { "--time", options->time } };
	char *text = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(filters); i++) {
		char *before = text;

		if (!filters[i][1])
			continue;
		text = format_text("%s%s%s %s", before ?: "", before ? " " : "", filters[i][0],
				   filters[i][1]);
		free(before);
	}
	return text;
}
