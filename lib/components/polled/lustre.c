// SPDX-License-Identifier: BSD-3-Clause
/*
 * The lustre component: the client statistics of each Lustre mount. A line of a statistics file is
 * "NAME COUNT samples [UNIT]", in some cases followed by "MIN MAX SUM" and further fields.
 */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "polled.h"
#include "system/system.h"

#define OLD_ROOT "/proc/fs/lustre/llite"
#define DEBUGFS "/sys/kernel/debug"
#define NEW_ROOT DEBUGFS "/lustre/llite"
/* Has a folder for each mount in every release that uses NEW_ROOT, and anyone may list it. */
#define MOUNTS "/sys/fs/lustre/llite"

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

/* Ends the search at the first mount. */
static int note_mount(struct polled_component *polled maybe_unused, const char *path maybe_unused)
{
	return PAPI_EPERM;
}

/*
 * Lustre is mounted, but its files in debugfs cannot be read. A kernel in lockdown opens no debugfs
 * file that has a write bit, as Lustre's do, and refuses chmod there too. Those files are readable
 * by all, so one that @is_visible shows the lockdown even where securityfs is not mounted.
 *
 * Lustre 2.17 also gives these statistics over netlink, to any user. That is no way out: at each
 * request lustre_stats_dump() writes past the end of its table of keys, and it dereferences NULL if
 * the values outgrow its estimate of the reply's size.
 */
static int fail_denied(bool is_visible)
{
	char modes[80];
	int err = papi_read_optional(modes, sizeof(modes), "/sys/kernel/security/lockdown");

	if (err)
		return err;
	if (*modes ? !strstr(modes, "[none]") : is_visible)
		return papi_fail(
			PAPI_EPERM,
			"the kernel is in lockdown, as it is under Secure Boot, and lets not even root read Lustre's statistics in debugfs; boot without lockdown, or count the process's traffic with io:::rchar and io:::wchar");
	if (access(NEW_ROOT, F_OK) && errno == ENOENT)
		return papi_fail(
			PAPI_ENOSUPP,
			"Lustre's statistics are in debugfs, which is not mounted here; root can run \"mount -t debugfs -o mode=755 none " DEBUGFS
			"\", or bind that folder into the container");
	return papi_fail(PAPI_EPERM,
			 "this user may not read Lustre's statistics in " NEW_ROOT
			 "; root can allow that with \"mount -o remount,mode=755 " DEBUGFS "\"");
}

static int lustre_scan(struct polled_component *polled)
{
	int err = papi_polled_glob(polled, "{" OLD_ROOT "," NEW_ROOT "}/*/{stats,read_ahead_stats}",
				   offer_file);

	if (err)
		return err;
	err = polled->nr_events ? papi_polled_try(polled, polled->events[0]) :
				  papi_polled_glob(polled, MOUNTS "/*", note_mount);
	return err == PAPI_EPERM ? fail_denied(polled->nr_events) : papi_transient_only(err);
}

static struct polled_component lustre = {
	.scan = lustre_scan,
	.if_absent = "no Lustre file system is mounted: there is none in " MOUNTS ", " OLD_ROOT
		     " or debugfs",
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
