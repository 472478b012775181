// SPDX-License-Identifier: BSD-3-Clause
/* Collecting the notices of all ranks, and wording them. */
#include "document.h"
#include "job.h"
#include "notices.h"
#include "rank_list.h"
#include "table.h"

#define for_each_notice(notice, notices, kind)                       \
	for (const struct notice *notice = (notices)->of_kind[kind]; \
	     notice <= (notices)->of_kind[kind] + MAX_NOTICES && notice->text; notice++)

static const char *const beyond_limit[NR_NOTICE_KINDS] = {
	[NOTICE_CUT_SHORT] = "for further reasons",
	[NOTICE_UNCOUNTED] = "for further reasons",
	[NOTICE_PROBLEM] = "the reports have further warnings, which are not shown",
	[NOTICE_PROGRAM] = "others",
};

static struct notice *note(struct notices *notices, enum notice_kind kind, const char *text,
			   long long rank, long long count)
{
	struct notice *notice = notices->of_kind[kind], *last = notice + MAX_NOTICES;

	while (notice < last && notice->text && strcmp(notice->text, text) != 0)
		notice++;
	if (!notice->text)
		notice->text = format_text("%s", notice == last ? beyond_limit[kind] : text);
	notice->count += count;
	if (!notice->nr_ranks || notice->ranks[notice->nr_ranks - 1] != rank) {
		notice->ranks = grow_array(notice->ranks, notice->nr_ranks, sizeof(*notice->ranks));
		notice->ranks[notice->nr_ranks++] = rank;
	}
	return notice;
}

static void note_uncounted(struct notices *notices, const struct rank *rank, const char *reason)
{
	struct rank_list threads = { 0 };
	struct notice *notice;
	char *numbers;

	for (int i = 0; i < rank->nr_threads; i++) {
		const struct thread *thread = &rank->threads[i];

		if (thread->uncounted && !strcmp(thread->uncounted, reason))
			list_ranks(&threads, thread->number, thread->number);
	}
	notice = note(notices, NOTICE_UNCOUNTED, reason, rank->number, threads.count);
	if (!notice->first_threads)
		notice->first_threads = name_members(&threads, "thread");
	numbers = format_rank_list(&threads);
	notices->uncounted = notices->uncounted ?: json_array();
	json_array_append_new(notices->uncounted, json_pack("{sI ss ss}", "rank", rank->number,
							    "threads", numbers, "reason", reason));
	free(numbers);
	free_rank_list(&threads);
}

void add_notices(struct notices *notices, const struct rank *rank)
{
	json_t *reasons = json_object(), *count;
	const char *text;

	if (rank->program && !rank->file->is_extra)
		note(notices, NOTICE_PROGRAM, rank->program, rank->number, 1);
	if (rank->cut_short)
		note(notices, NOTICE_CUT_SHORT, rank->cut_short, rank->number, 1);
	for (int i = 0; i < rank->nr_threads; i++) {
		text = rank->threads[i].uncounted;
		if (text && !json_object_get(reasons, text)) {
			json_object_set_new(reasons, text, json_true());
			note_uncounted(notices, rank, text);
		}
	}
	json_object_foreach(rank->problems, text, count)
		note(notices, NOTICE_PROBLEM, text, rank->number, json_integer_value(count));
	json_decref(reasons);
}

void free_notices(struct notices *notices)
{
	for (int kind = 0; kind < NR_NOTICE_KINDS; kind++) {
		for_each_notice(notice, notices, kind) {
			free(notice->text);
			free(notice->ranks);
			free(notice->first_threads);
		}
	}
	json_decref(notices->uncounted);
}

static int compare_ranks(const void *left, const void *right)
{
	return COMPARE(*(const long long *)left, *(const long long *)right);
}

/* Returns what @format makes of the list of the ranks of @notice. */
static char *format_ranks(const struct notice *notice, char *(*format)(const struct rank_list *))
{
	long long *sorted = allocate(notice->nr_ranks, sizeof(*sorted));
	struct rank_list list = { 0 };
	char *text;

	memcpy(sorted, notice->ranks, notice->nr_ranks * sizeof(*sorted));
	qsort(sorted, notice->nr_ranks, sizeof(*sorted), compare_ranks);
	for (size_t i = 0; i < notice->nr_ranks; i++)
		list_ranks(&list, sorted[i], sorted[i]);
	text = format(&list);
	free_rank_list(&list);
	free(sorted);
	return text;
}

/* @ranks is NULL if the run has only one process, whose number is of no interest. */
static json_t *word_cut_short(const struct notice *notice, const char *ranks)
{
	return json_sprintf("%s %s cut short: %s", ranks ?: "the run",
			    notice->nr_ranks == 1 ? "was" : "were", notice->text);
}

static json_t *word_uncounted(const struct notice *notice, const char *ranks)
{
	char count[COUNT_TEXT_SIZE];

	if (notice->nr_ranks == 1)
		return json_sprintf("%s%s%s could not be counted: %s", notice->first_threads,
				    ranks ? " of " : "", ranks ?: "", notice->text);
	return json_sprintf("%s threads of %s could not be counted, such as %s of rank %lld: %s",
			    format_count(count, notice->count), ranks, notice->first_threads,
			    notice->ranks[0], notice->text);
}

static json_t *word_problem(const struct notice *notice, const char *ranks)
{
	char count[COUNT_TEXT_SIZE];

	if (notice->count == (long long)notice->nr_ranks)
		return ranks ? json_sprintf("%s (%s)", notice->text, ranks) :
			       json_string(notice->text);
	return json_sprintf("%s (%s times%s%s)", notice->text, format_count(count, notice->count),
			    ranks ? ", in " : "", ranks ?: "");
}

static json_t *word_programs(const struct notices *notices)
{
	json_t *text = json_string("the ranks ran different programs, whose regions are merged");
	const char *separator = ":";

	for_each_notice(notice, notices, NOTICE_PROGRAM) {
		char *ranks = format_ranks(notice, name_ranks);
		json_t *longer = json_sprintf("%s%s %s in %s", json_string_value(text), separator,
					      notice->text, ranks);

		free(ranks);
		json_decref(text);
		text = longer;
		separator = ";";
	}
	return text;
}

void add_notice_warnings(const struct notices *notices, int nr_ranks, json_t *warnings)
{
	static json_t *(*const word[])(const struct notice *, const char *) = {
		[NOTICE_CUT_SHORT] = word_cut_short,
		[NOTICE_UNCOUNTED] = word_uncounted,
		[NOTICE_PROBLEM] = word_problem,
	};

	if (notices->of_kind[NOTICE_PROGRAM][1].text)
		json_array_append_new(warnings, word_programs(notices));
	for (size_t kind = 0; kind < ARRAY_SIZE(word); kind++) {
		for_each_notice(notice, notices, kind) {
			char *ranks = nr_ranks > 1 ? format_ranks(notice, name_ranks) : NULL;

			json_array_append_new(warnings, word[kind](notice, ranks));
			free(ranks);
		}
	}
}

void describe_notices(const struct notices *notices, json_t *document)
{
	json_t *cut_short = json_array();

	for_each_notice(notice, notices, NOTICE_CUT_SHORT) {
		char *ranks = format_ranks(notice, format_rank_list);

		json_array_append_new(cut_short,
				      json_pack("{ss ss}", "ranks", ranks, "reason", notice->text));
		free(ranks);
	}
	json_object_set_new(document, "cut_short", cut_short);
	json_object_set_new(document, "uncounted", json_incref(notices->uncounted) ?: json_array());
}
