// SPDX-License-Identifier: BSD-3-Clause
/*
 * The files of roofs. A home folder may be shared by thousands of nodes, so each type of node and
 * choice of CPUs has a file of its own, which is only ever replaced whole: no lock is needed. A file
 * is matched by the description in it, so people may copy and rename files.
 */
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>

#include "document.h"
#include "replace.h"
#include "store.h"
#include "table.h"

#define SITE_FOLDER SYSCONFDIR "/papi/roofs"
#define MAX_FILE_SIZE (1 << 20)
#define MAX_MODEL_IN_NAME 48

struct search {
	const json_t *node;
	int threads; /* 0 if only roofs for the same CPUs will do */
	json_t *best;
	bool is_ambiguous;
};

/* Returns a new string, or NULL if the user has no home folder. */
static char *users_folder(void)
{
	const char *cache = getenv("XDG_CACHE_HOME") ?: "", *home = getenv("HOME") ?: "";

	if (*cache)
		return format_text("%s/papi/roofs", cache);
	return *home ? format_text("%s/.cache/papi/roofs", home) : NULL;
}

/* The name has the model and the cores for people, and a hash (FNV-1a) of the whole description. */
static char *file_of_roofs(const char *folder, const json_t *node)
{
	char *description = json_dumps(node, JSON_COMPACT | JSON_SORT_KEYS);
	char model[MAX_MODEL_IN_NAME + 1] = "";
	uint64_t hash = 0xcbf29ce484222325;
	size_t length = 0;

	for (const char *c = description; c && *c; c++)
		hash = (hash ^ (unsigned char)*c) * 0x100000001b3;
	free(description);
	for (const char *c = text_in(node, "model") ?: ""; *c && length < MAX_MODEL_IN_NAME; c++) {
		if (isalnum((unsigned char)*c))
			model[length++] = *c;
		else if (length && model[length - 1] != '-')
			model[length++] = '-';
	}
	return format_text("%s/%s_%lldcores_%016llx.json", folder, model,
			   integer_in(json_object_get(node, "used"), "cores"),
			   (unsigned long long)hash);
}

static json_t *parse_roofs(const char *text, size_t size, char **fault)
{
	size_t skipped = byte_order_mark_length(text);
	json_error_t error;
	json_t *roofs = json_loadb(text + skipped, size - skipped, JSON_REJECT_DUPLICATES, &error);

	if (memchr(text, '\0', size))
		*fault = format_text("it is not text in UTF-8");
	else if (!roofs)
		*fault = format_text("line %d: %s", error.line, error.text);
	else
		*fault = find_fault_in_roofs(roofs);
	if (!*fault)
		return roofs;
	json_decref(roofs);
	return NULL;
}

/* On failure returns NULL, and sets *@fault to a new string, or to NULL if there is no such file. */
static json_t *read_roofs(const char *path, char **fault)
{
	char *text = allocate(MAX_FILE_SIZE + 2, 1);
	FILE *file = fopen(path, "re");
	size_t size = file ? fread(text, 1, MAX_FILE_SIZE + 1, file) : 0;
	json_t *roofs = NULL;

	if (!file || ferror(file))
		*fault = errno == ENOENT || errno == ENOTDIR ? NULL : format_text("%m");
	else if (size > MAX_FILE_SIZE)
		*fault = format_text("it is larger than 1 MiB");
	else
		roofs = parse_roofs(text, size, fault);
	if (roofs)
		json_object_set_new(roofs, "file", json_text(path));
	if (file)
		fclose(file);
	free(text);
	return roofs;
}

/* Does the node of @roofs have every property of the hardware that @node names? */
static bool has_hardware(const json_t *roofs, const json_t *node)
{
	const char *key;
	json_t *value;

	json_object_foreach((json_t *)node, key, value) {
		if (strcmp(key, "used") != 0 &&
		    !json_equal(value, json_object_get(json_object_get(roofs, "node"), key)))
			return false;
	}
	return true;
}

static bool has_same_cpus(const json_t *roofs, const struct search *search)
{
	const json_t *used = json_object_get(json_object_get(roofs, "node"), "used");

	return json_equal(used, json_object_get(search->node, "used")) &&
	       integer_in(used, "cpus") >= search->threads;
}

/* Sound roofs come first, unless they would have to be extrapolated and the others would not. */
static bool is_better(const json_t *roofs, const struct search *search)
{
	const json_t *rivals[] = { roofs, search->best };
	bool has_room[2];
	int order;

	if (!search->best)
		return true;
	for (int i = 0; i < 2; i++)
		has_room[i] = extent_of_threads(rivals[i], search->threads, 1).cores <=
			      measured_cores(rivals[i]);
	order = COMPARE(has_room[0], has_room[1]);
	order = order ?: COMPARE(!are_in_doubt(roofs), !are_in_doubt(search->best));
	order = order ?: COMPARE(has_same_cpus(roofs, search), has_same_cpus(search->best, search));
	order = order ?: COMPARE(measured_cores(roofs), measured_cores(search->best));
	return order > 0;
}

static void consider_file(struct search *search, const char *path)
{
	char *fault;
	json_t *roofs = read_roofs(path, &fault);

	if (fault)
		warn_text("warning: %s is skipped: %s", path, fault);
	if (roofs && has_hardware(roofs, search->node) &&
	    (search->threads || has_same_cpus(roofs, search))) {
		if (search->best && !has_hardware(roofs, json_object_get(search->best, "node")))
			search->is_ambiguous = true;
		if (is_better(roofs, search)) {
			json_decref(search->best);
			search->best = json_incref(roofs);
		}
	}
	json_decref(roofs);
	free(fault);
}

static int is_json_file(const struct dirent *entry)
{
	return !fnmatch("*.json", entry->d_name, FNM_CASEFOLD | FNM_PERIOD);
}

/* A folder that does not exist gets a warning only if it is @expected. */
static void search_folder(struct search *search, const char *folder, bool expected)
{
	struct dirent **entries = NULL;
	int count = scandir(folder, &entries, is_json_file, alphasort);

	if (count < 0 && (expected || (errno != ENOENT && errno != ENOTDIR)))
		warn_text("warning: %s is skipped: %m", folder);
	for (int i = 0; i < count; i++) {
		char *path = path_in(folder, entries[i]->d_name);

		consider_file(search, path);
		free(path);
		free(entries[i]);
	}
	free(entries);
}

/* The usual case is that the user's file for this very node is sound. That takes a single open(). */
static json_t *read_usual_file(const struct search *search, const char *folder)
{
	char *path = file_of_roofs(folder, search->node), *fault;
	json_t *roofs = read_roofs(path, &fault);

	free(fault);
	free(path);
	if (roofs && has_hardware(roofs, search->node) && has_same_cpus(roofs, search) &&
	    !are_in_doubt(roofs))
		return roofs;
	json_decref(roofs);
	return NULL;
}

static void search_folders(struct search *search)
{
	const char *chosen = getenv("PAPI_ROOF_DIR") ?: "";
	char *own = users_folder();

	search->best = own ? read_usual_file(search, own) : NULL;
	if (!search->best) {
		if (own)
			search_folder(search, own, false);
		if (*chosen)
			search_folder(search, chosen, true);
		search_folder(search, SITE_FOLDER, false);
	}
	free(own);
}

json_t *load_own_roofs(const json_t *node)
{
	struct search search = { .node = node };

	search_folders(&search);
	return search.best;
}

json_t *load_roofs(const json_t *node, int threads, char **why_not)
{
	struct search search = { .node = node, .threads = threads > 1 ? threads : 1 };
	const char *model = text_in(node, "model");

	if (!model) {
		*why_not =
			format_text("the result does not say on which type of node it was taken");
		return NULL;
	}
	search_folders(&search);
	if (search.best && !search.is_ambiguous)
		return search.best;
	if (search.best)
		*why_not =
			format_text("several types of node have the processor %s, and the result "
				    "does not say on which it was taken",
				    model);
	else
		*why_not = format_text("no roofs are stored for this type of node (%s); run "
				       "\"papi roofline\" once on an idle one",
				       model);
	json_decref(search.best);
	return NULL;
}

/* A failure shows when the file is opened. */
static void make_folders_for(char *path)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0777);
		*slash = '/';
	}
}

static bool write_roofs(char *path, json_t *roofs)
{
	struct replacement file;

	make_folders_for(path);
	if (!open_replacement(&file, AT_FDCWD, path))
		return false;
	print_json(file.stream, roofs);
	return finish_replacement(&file);
}

/* A file that cannot be read may have been edited, or be of a later version, so it is kept. */
static void keep_unreadable_file(const char *path)
{
	char *kept = set_aside(AT_FDCWD, path);

	if (kept)
		warn_text("the file that was skipped is kept as %s", kept);
	free(kept);
}

void store_roofs(json_t *roofs, bool replaces_sound_ones)
{
	char *folder = users_folder(), *path, *fault;
	json_t *stored;

	if (!folder) {
		warnx("warning: the roofs are not stored, because neither HOME nor XDG_CACHE_HOME is set");
		return;
	}
	path = file_of_roofs(folder, json_object_get(roofs, "node"));
	stored = read_roofs(path, &fault);
	if (fault)
		keep_unreadable_file(path);
	if (stored && !are_in_doubt(stored) && (are_in_doubt(roofs) || !replaces_sound_ones)) {
		if (replaces_sound_ones)
			warn_text("the undisturbed roofs in %s are kept", path);
	} else if (write_roofs(path, roofs)) {
		json_object_set_new(roofs, "file", json_text(path));
	} else {
		warn_text("warning: cannot store the roofs in %s: %m", path);
	}
	json_decref(stored);
	free(fault);
	free(path);
	free(folder);
}
