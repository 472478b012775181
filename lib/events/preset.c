// SPDX-License-Identifier: BSD-3-Clause
/*
 * Choosing each preset's definition. Tables offer candidate lines in several tiers, and the first
 * line whose native events this machine can count becomes the definition.
 */
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/typed_text.h"
#include "cuda_presets.h"
#include "preset.h"

/*
 * The sources of candidate lines, in the order in which they are tried. Each is read on first need.
 */
enum tier {
	TIER_USER,
	TIER_SITE,
	TIER_MODEL,
	TIER_ARCH,
	TIER_GENERIC,
	NR_TIERS
};

static const struct preset presets[NR_PRESETS] = {
#define PRESET(name, short_description, long_description, categories) \
	{ PRESET_PREFIX #name, short_description, long_description },
#include "preset_list.h"
#undef PRESET
};

static struct saved_line *candidates[NR_TIERS][NR_PRESETS];
static struct saved_line *last_candidates[NR_TIERS][NR_PRESETS]; /* the tail of each list */
static bool tier_is_read[NR_TIERS];

/*
 * Every definition that was ever chosen. Sets point to definitions, so one that a user's file has
 * overridden is freed only at shutdown.
 */
struct resolved {
	struct resolved *next;
	struct definition definition;
};

static struct resolved *all_resolved;
static const struct definition *definitions[NR_PRESETS];

/* What queries have found. Written under the library lock, and read without it. */
static enum availability {
	NOT_QUERIED,
	AVAILABLE,
	UNAVAILABLE
} availability[NR_PRESETS];

/*
 * How far the search for each preset's definition has come. A preset may be a term of many lines,
 * and without this record its failing candidates would be tried again for every one of them. The
 * record holds for one batch only, that is one look-up by the program or the loading of one file,
 * because a line of a user or a site that fails now may work later. The built-in lines do not.
 */
static struct search {
	unsigned int batch; /* the other fields are stale unless this is current_batch */
	bool is_running; /* while true, a term that names this preset is circular */
	struct saved_line *last_failed[NR_TIERS];
	struct saved_error first_failure;
	/*
	 * If only built-in lines were involved and all have failed: papi_component_defaults() at
	 * that time, and @first_failure is the result of the search. Else 0.
	 */
	int hopeless_with;
} searches[NR_PRESETS];

static bool has_other_lines; /* there are lines besides the built-in ones */
static unsigned int current_batch;
static int batch_depth;

void papi_presets_begin_batch(void)
{
	if (!batch_depth++)
		current_batch++;
}

void papi_presets_end_batch(void)
{
	batch_depth--;
}

const struct preset *papi_preset_at(int code)
{
	return papi_preset_is_of_cpu(code) ? &presets[code & PAPI_UE_AND_MASK] :
					     papi_cuda_preset_at(code);
}

static bool find_in_any_case(const char *name, int *code)
{
	const size_t skip = strlen(PRESET_PREFIX);

	if (strncasecmp(name, PRESET_PREFIX, skip) != 0)
		return false;
	for (int i = 0; i < NR_PRESETS; i++) {
		/* The first letter rules out most presets, and is cheaper to compare. */
		if (presets[i].name[skip] == to_upper(name[skip]) &&
		    !strcasecmp(presets[i].name, name)) {
			*code = PAPI_PRESET_MASK | i;
			return true;
		}
	}
	return false;
}

bool papi_preset_find(const char *name, int *code)
{
	return !strncmp(name, PRESET_PREFIX, strlen(PRESET_PREFIX)) &&
	       (find_in_any_case(name, code) || papi_cuda_preset_find(name, code));
}

/* @context points to the tier that the line belongs to. */
static int keep_line(void *context, const struct event_line *line)
{
	enum tier tier = *(enum tier *)context;
	struct saved_line *saved;
	int code, index;

	if (!line->is_preset) {
		papi_warn(
			"%s:%d: an EVENT line belongs in the file that PAPI_USER_EVENTS_FILE names",
			line->origin, line->number);
		return PAPI_OK;
	}
	if (!find_in_any_case(line->name, &code)) {
		papi_warn("%s:%d: %s is not a preset of the CPU", line->origin, line->number,
			  line->name);
		return PAPI_OK;
	}
	saved = papi_save_line(line);
	if (!saved)
		return PAPI_ENOMEM;

	index = code & PAPI_UE_AND_MASK;
	if (candidates[tier][index])
		last_candidates[tier][index]->next = saved;
	else
		candidates[tier][index] = saved;
	last_candidates[tier][index] = saved;
	has_other_lines |= tier <= TIER_SITE;
	if (tier == TIER_USER) {
		papi_components_note_change();
		definitions[index] = NULL;
		WRITE_ONCE(availability[index], NOT_QUERIED);
	}
	return PAPI_OK;
}

int papi_preset_override(const struct event_line *line)
{
	return keep_line(&(enum tier){ TIER_USER }, line);
}

static const char *replacement_table(void)
{
	const char *path = secure_getenv("PAPI_CSV_EVENT_FILE");

	return path && *path ? path : NULL;
}

/* An unreadable file of the site gives only a warning, so that the other tables still apply. */
static int read_site_file(const char *path)
{
	bool unreadable;
	int err = papi_read_event_file(path, keep_line, &(enum tier){ TIER_SITE }, &unreadable);

	if (!unreadable)
		return err;
	papi_warn("%s", papi_last_message());
	return PAPI_OK;
}

/* Hidden files and editors' backups are not meant to be read, so skipping them needs no warning. */
static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.' && fnmatch("*~", entry->d_name, 0);
}

static int read_site_tables(void)
{
	const char *chosen = secure_getenv("PAPI_PRESET_DIR") ?: "";
	const char *folder = *chosen ? chosen : SITE_PRESET_DIR;
	int count, err = replacement_table() ? read_site_file(replacement_table()) : PAPI_OK;
	struct dirent **entries = NULL;
	char path[PATH_MAX];

	if (err)
		return err;
	count = scandir(folder, &entries, is_visible, alphasort);
	if (count < 0 && papi_errno_is_transient(errno))
		return papi_fail_errno(folder);
	/* Most sites have no folder of presets. */
	if (count < 0 && (*chosen || errno != ENOENT))
		papi_warn("%s%s: %m", *chosen ? "PAPI_PRESET_DIR: " : "", folder);
	for (int i = 0; i < count; i++) {
		snprintf(path, sizeof(path), "%s/%s", folder, entries[i]->d_name);
		if (fnmatch("*.[Cc][Ss][Vv]", entries[i]->d_name, 0))
			papi_warn("%s is skipped: its name does not end in .csv", path);
		else
			err = err ?: read_site_file(path);
		free(entries[i]);
	}
	free(entries);
	return err;
}

static int read_tables(enum tier tier, const struct preset_table *table)
{
	int err = PAPI_OK;

	for (; table->path && !err; table++)
		err = papi_read_builtin_table(table->path, table->text, keep_line, &tier);
	return err;
}

static void forget_tier(enum tier tier)
{
	for (int i = 0; i < NR_PRESETS; i++) {
		while (candidates[tier][i]) {
			struct saved_line *saved = candidates[tier][i];

			candidates[tier][i] = saved->next;
			free(saved);
		}
	}
	tier_is_read[tier] = false;
}

static int read_tier(enum tier tier)
{
	int err = PAPI_OK;

	if (tier_is_read[tier])
		return PAPI_OK;
	if (tier == TIER_SITE)
		err = read_site_tables();
	else if (tier == TIER_MODEL && !replacement_table())
		err = read_tables(tier, papi_model_tables);
	else if (tier == TIER_ARCH)
		err = read_tables(tier, papi_arch_tables);
	else if (tier == TIER_GENERIC)
		err = read_tables(tier, papi_generic_tables);

	if (err)
		forget_tier(tier);
	tier_is_read[tier] = !err;
	return err;
}

static int try_candidate(int index, const struct saved_line *saved)
{
	struct resolved *resolved = malloc(sizeof(*resolved));
	struct definition *definition;
	int err;

	if (!resolved)
		return papi_fail_nomem();
	definition = &resolved->definition;
	err = papi_definition_build(definition, saved) ?:
		      papi_natives_probe(definition->natives, definition->nr_natives, false);
	if (err) {
		free(resolved);
		return err;
	}
	resolved->next = all_resolved;
	all_resolved = resolved;
	definitions[index] = definition;
	return PAPI_OK;
}

/*
 * Should the next candidate be tried after @err? Not after a transient error, or the choice of
 * definition would depend on luck; and not after PAPI_EPERM, which the next candidate would get
 * too.
 */
static bool is_fault_of_line(int err)
{
	return !papi_is_transient(err) && err != PAPI_EPERM;
}

/*
 * The kernel has generic events for these two presets on every PMU. So they skip the tables for
 * models and architectures, which would need the slow start of libpfm4.
 */
static bool is_universal(int index)
{
	return index == PAPI_TOT_INS_idx || index == PAPI_TOT_CYC_idx;
}

static void note_failure(struct search *search, enum tier tier, struct saved_line *saved)
{
	const struct event_line *line = &saved->line;

	/*
	 * Warn only of users' and sites' lines: built-in ones often name events that this CPU
	 * lacks.
	 */
	if (tier <= TIER_SITE && !saved->was_reported)
		papi_warn("%s:%d: %s", line->origin, line->number, papi_last_message());
	saved->was_reported = true;
	search->last_failed[tier] = saved;
	if (!search->first_failure.code)
		papi_error_save(&search->first_failure);
}

static int try_tiers(int index, struct search *search)
{
	const struct definition *instructions;
	int err;

	for (enum tier tier = 0; tier < NR_TIERS; tier++) {
		struct saved_line *saved = search->last_failed[tier];

		if (is_universal(index) && (tier == TIER_MODEL || tier == TIER_ARCH))
			continue;
		err = read_tier(tier);
		if (err)
			return err;
		for (saved = saved ? saved->next : candidates[tier][index]; saved;
		     saved = saved->next) {
			err = try_candidate(index, saved);
			if (!err || !is_fault_of_line(err))
				return err;
			note_failure(search, tier, saved);
		}
	}

	if (search->first_failure.code)
		return papi_failf(PAPI_ENOEVNT, "%s", search->first_failure.message);
	/*
	 * No table has a line for this preset. If even PAPI_TOT_INS is unavailable, the machine
	 * probably has no counters at all, and that is the more useful error message.
	 */
	err = is_universal(index) ? PAPI_OK : papi_preset_resolve(PAPI_TOT_INS, &instructions);
	return err   ?:
		       papi_failf(
			       PAPI_ENOEVNT,
			       "no table defines %s for this processor; use a native event from papi_native_avail, or add a table to " SITE_PRESET_DIR,
			       presets[index].name);
}

static int resolve(int index)
{
	int err, defaults = papi_component_defaults(papi_components[CPU_COMPONENT]);
	struct search *search = &searches[index];

	if (search->hopeless_with == defaults && !has_other_lines)
		return papi_error_restore(&search->first_failure);
	if (search->is_running)
		return papi_failf(PAPI_ENOEVNT, "%s is defined in terms of itself",
				  presets[index].name);
	papi_presets_begin_batch();
	if (search->batch != current_batch)
		*search = (struct search){ .batch = current_batch };
	search->is_running = true;
	err = try_tiers(index, search);
	search->is_running = false;
	papi_presets_end_batch();
	/*
	 * Inside another search, this one may have failed only because it leads back to that one.
	 */
	if (err == PAPI_ENOEVNT && !batch_depth) {
		papi_error_save(&search->first_failure);
		search->hopeless_with = defaults;
	}
	return err;
}

int papi_preset_resolve(int code, const struct definition **definition)
{
	int index = code & PAPI_UE_AND_MASK;
	int err = PAPI_OK;

	if (!papi_preset_is_of_cpu(code))
		return papi_cuda_preset_resolve(code, definition);
	if (!definitions[index])
		err = papi_component_use(papi_components[CPU_COMPONENT], PAPI_ENOEVNT) ?:
			      resolve(index);
	*definition = definitions[index];
	return err;
}

void papi_preset_note_query(int code, bool is_available)
{
	enum availability *noted = &availability[code & PAPI_UE_AND_MASK];

	if ((*noted == UNAVAILABLE) == is_available)
		papi_components_note_change();
	WRITE_ONCE(*noted, is_available ? AVAILABLE : UNAVAILABLE);
}

bool papi_preset_is_known_available(int code)
{
	return papi_preset_is_of_cpu(code) &&
	       READ_ONCE(availability[code & PAPI_UE_AND_MASK]) == AVAILABLE;
}

int papi_presets_bound(void)
{
	int count = 0;

	for (enum tier tier = 0; tier < NR_TIERS; tier++) {
		int err = read_tier(tier);

		if (err)
			return err;
	}
	for (int i = 0; i < NR_PRESETS; i++) {
		bool has_line = false;

		for (enum tier tier = 0; tier < NR_TIERS; tier++)
			has_line |= candidates[tier][i] != NULL;
		count += has_line && availability[i] != UNAVAILABLE;
	}
	return count;
}

void papi_presets_shutdown(void)
{
	while (all_resolved) {
		struct resolved *resolved = all_resolved;

		all_resolved = resolved->next;
		free(resolved);
	}
	for (int i = 0; i < NR_PRESETS; i++) {
		definitions[i] = NULL;
		WRITE_ONCE(availability[i], NOT_QUERIED);
		/*
		 * Only if set, since a write to each of these large records would fault them all
		 * in.
		 */
		if (searches[i].hopeless_with)
			searches[i].hopeless_with = 0;
	}
	has_other_lines = false;
	papi_cuda_presets_shutdown();
	for (enum tier tier = 0; tier < NR_TIERS; tier++)
		forget_tier(tier);
}
