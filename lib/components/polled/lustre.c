// SPDX-License-Identifier: BSD-3-Clause
/*
 * The lustre component: the client statistics of each Lustre mount. A line of a statistics file is
 * "NAME COUNT samples [UNIT]", in some cases followed by "MIN MAX SUM" and further fields.
 */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "polled.h"

#define OLD_ROOT "/proc/fs/lustre/llite"
#define NEW_ROOT "/sys/kernel/debug/lustre/llite"

#define COUNT_WORD 0
#define SUM_WORD 5

static const struct statistic {
	const char *suffix, *file, *key, *old_key;
	int word;
	bool in_pages;
	const char *text;
} statistics[] = {
	{ "llread", "stats", "read_bytes", NULL, SUM_WORD, false, "Bytes read from" },
	{ "llwrite", "stats", "write_bytes", NULL, SUM_WORD, false, "Bytes written to" },
	{ "wrong_readahead", "read_ahead_stats", "read_but_discarded", "read but discarded",
	  COUNT_WORD, true, "Bytes read ahead, and never used, from" },
};

static int lustre_parse(const struct polled_event *event, const struct snapshot *snapshot,
			long long *value)
{
	const struct statistic *statistic = event->detail;
	const char *line = papi_find_line(snapshot->data, statistic->key);
	int err;

	if (!line && statistic->old_key)
		line = papi_find_line(snapshot->data, statistic->old_key);
	if (!line) {
		/*
		 * Lustre omits a statistic that has no samples, so it is 0 if the file is intact.
		 */
		*value = 0;
		return strncmp(snapshot->data, "snapshot_time", strlen("snapshot_time")) != 0 ||
				       snapshot->data[snapshot->length - 1] != '\n' ?
			       papi_fail_garbled() :
			       PAPI_OK;
	}
	err = papi_parse_word(line, statistic->word, value);
	if (!err && __builtin_mul_overflow(*value, event->arguments[0], value))
		return papi_fail_garbled();
	return err;
}

static int offer_file(struct polled_component *polled, const char *path)
{
	const char *mount = strstr(path, "/llite/") + strlen("/llite/");
	int length = (int)strcspn(mount, "/"), err = PAPI_OK;
	char name[PAPI_MAX_STR_LEN], text[PAPI_2MAX_STR_LEN];

	for (int i = 0; i < ARRAY_SIZE(statistics) && !err; i++) {
		const struct statistic *statistic = &statistics[i];
		const struct polled_event event = {
			.name = name,
			.text = text,
			.units = "bytes",
			.source = path,
			.snapshot_size = 4096,
			.parse = lustre_parse,
			.detail = statistic,
			.arguments = { statistic->in_pages ? sysconf(_SC_PAGESIZE) : 1 },
		};

		if (strcmp(mount + length + 1, statistic->file) != 0)
			continue;
		snprintf(name, sizeof(name), "%.*s_%s", length, mount, statistic->suffix);
		snprintf(text, sizeof(text), "%s %.*s on this node", statistic->text, length,
			 mount);
		err = papi_polled_offer(polled, &event);
	}
	return err;
}

static int lustre_scan(struct polled_component *polled)
{
	return papi_polled_glob(polled, "{" OLD_ROOT "," NEW_ROOT "}/*/{stats,read_ahead_stats}",
				offer_file);
}

static struct polled_component lustre = {
	.scan = lustre_scan,
	.if_absent = "no Lustre mount shows in " OLD_ROOT " or " NEW_ROOT
		     "; the latter needs root, or debugfs mounted with a mode that lets users in",
	.changes = true,
};

DEFINE_POLLED_OPS(lustre_ops, lustre);

struct component papi_lustre_component = {
	.name = "lustre",
	.short_name = "lustre",
	.description = "This node's traffic with Lustre file systems",
	.ops = &lustre_ops,
	.prefixed = true,
};
