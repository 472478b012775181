// SPDX-License-Identifier: BSD-3-Clause
/* Finding the files that define metrics, and listing their definitions and the built-in ones. */
#include "catalog.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/lock.h"
#include "metric_file.h"

#define SUFFIX ".json"

static struct metric_file *files; /* in the order of their priority */
static struct catalog_entry *catalog;
static int nr_entries;
static int first_warning, nr_warnings;

/* Hidden files and editors' backups are not meant to be read, so skipping them needs no warning. */
static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.' && fnmatch("*~", entry->d_name, 0);
}

static bool has_suffix(const char *file_name)
{
	return !fnmatch("*.[Jj][Ss][Oo][Nn]", file_name, 0);
}

static bool is_defined(const char *group)
{
	const struct metric_file *file = files;

	while (file && strcmp(file->group.name, group) != 0)
		file = file->next;
	return file;
}

/* A file is checked but not used if an earlier one has defined its group. */
static int load_file(const char *path, const char *file_name)
{
	char *group = strndup(file_name, strlen(file_name) - strlen(SUFFIX));
	struct metric_file *file = NULL, **end = &files;
	int err = group ? papi_metric_file_read(path, group, &file) : papi_fail_nomem();

	free(group);
	if (!file) {
		if (!papi_is_transient(err))
			papi_warn("%s is skipped: %s", path, papi_last_message());
		return papi_transient_only(err);
	}
	if (is_defined(file->group.name)) {
		papi_metric_file_free(file);
		return PAPI_OK;
	}
	while (*end)
		end = &(*end)->next;
	*end = file;
	return PAPI_OK;
}

/* Returns an earlier entry whose name differs only in the letter case of the suffix, or NULL. */
static const char *find_twin(struct dirent *const *entries, int index)
{
	const char *name = entries[index]->d_name;

	for (int i = 0; i < index; i++) {
		const char *other = entries[i]->d_name;

		if (has_suffix(other) && strlen(other) == strlen(name) &&
		    !strncmp(other, name, strlen(name) - strlen(SUFFIX)))
			return other;
	}
	return NULL;
}

static int load_entry(const char *folder, struct dirent *const *entries, int index)
{
	const char *name = entries[index]->d_name;
	const char *twin = has_suffix(name) ? find_twin(entries, index) : NULL;
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", folder, name);
	if (!has_suffix(name))
		papi_warn("%s is skipped: its name does not end in " SUFFIX, path);
	else if (twin)
		papi_warn("%s is skipped: %s/%s is a file of the same group", path, folder, twin);
	else
		return load_file(path, name);
	return PAPI_OK;
}

/* A folder that does not exist gets a warning only if it @is_expected. */
static int load_folder(const char *folder, bool is_expected)
{
	struct dirent **entries = NULL;
	int count = scandir(folder, &entries, is_visible, alphasort), error = errno, err = PAPI_OK;

	if (count < 0 && papi_errno_is_transient(error))
		return papi_fail_if_transient(error);
	if (count < 0 && (is_expected || !access(folder, F_OK))) {
		errno = error;
		papi_warn("%s is skipped: %m", folder);
	}
	for (int i = 0; i < count && !err; i++)
		err = load_entry(folder, entries, i);
	for (int i = 0; i < count; i++)
		free(entries[i]);
	free(entries);
	return err;
}

static int load_files(void)
{
	const char *chosen = secure_getenv("PAPI_METRIC_DIR") ?: "";
	const char *config = secure_getenv("XDG_CONFIG_HOME") ?: "";
	const char *home = secure_getenv("HOME") ?: "";
	int err = *chosen ? load_folder(chosen, true) : PAPI_OK;
	char own[PATH_MAX];

	snprintf(own, sizeof(own), "%s%s/papi/metrics", *config ? config : home,
		 *config ? "" : "/.config");
	return err ?: load_folder(own, false) ?: load_folder(SITE_METRIC_DIR, false);
}

static int list_group(const struct metric_group *group)
{
	struct catalog_entry *entries;
	int count = 0;

	while (group->metrics[count].metric.name)
		count++;
	entries = reallocarray(catalog, nr_entries + count + 1, sizeof(*entries));
	if (!entries)
		return papi_fail_nomem();
	catalog = entries;
	for (int i = 0; i < count; i++) {
		int first = 0;

		while (strcmp(group->metrics[first].metric.name, group->metrics[i].metric.name) !=
		       0)
			first++;
		catalog[nr_entries++] =
			(struct catalog_entry){ group, &group->metrics[i], first < i };
	}
	return PAPI_OK;
}

int papi_metric_catalog(const struct catalog_entry **entries)
{
	int err = PAPI_OK;

	if (!catalog) {
		first_warning = papi_next_warning_index();
		err = load_files();
		nr_warnings = papi_next_warning_index() - first_warning;
		for (const struct metric_file *file = files; file && !err; file = file->next)
			err = list_group(&file->group);
		for (const struct metric_group *group = papi_built_in_metrics; group->name && !err;
		     group++)
			err = is_defined(group->name) ? PAPI_OK : list_group(group);
	}
	if (err)
		papi_metrics_shutdown();
	*entries = catalog;
	return err ?: nr_entries;
}

int papi_metric_file_warnings(int *first)
{
	*first = first_warning;
	return nr_warnings;
}

void papi_metrics_shutdown(void)
{
	nr_warnings = 0;
	while (files) {
		struct metric_file *file = files;

		files = file->next;
		papi_metric_file_free(file);
	}
	free(catalog);
	catalog = NULL;
	nr_entries = 0;
}

int PAPIX_num_metrics(void)
{
	const struct catalog_entry *entries;
	int count;

	papi_lock();
	count = papi_metric_catalog(&entries);
	papi_unlock();
	return count;
}

const PAPIX_metric_t *PAPIX_get_metric(int index)
{
	const PAPIX_metric_t *metric = NULL;
	const struct catalog_entry *entries;

	papi_lock();
	if (index >= 0 && index < papi_metric_catalog(&entries) && entries)
		metric = &entries[index].definition->metric;
	papi_unlock();
	return metric;
}
