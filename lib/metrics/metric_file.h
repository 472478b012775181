/* SPDX-License-Identifier: BSD-3-Clause */
/* Reading and validating a user's or a site's metric file. */
#ifndef PAPI_METRICS_METRIC_FILE_H
#define PAPI_METRICS_METRIC_FILE_H

#include "catalog.h"

struct metric_file {
	struct metric_file *next; /* for the caller's list; NULL at first */
	struct metric_group group;
	struct allocation *allocations; /* all that @group points to */
};

/*
 * An error that is not transient is the file's fault, or means that jansson is missing. The message
 * does not name the file. After an error *@file is NULL.
 */
must_check int papi_metric_file_read(const char *path, const char *group,
				     struct metric_file **file);
/* The same for a file's content. A NUL follows the @size bytes of @text. */
must_check int papi_metric_file_parse(const char *text, size_t size, const char *group,
				      struct metric_file **file);

void papi_metric_file_free(struct metric_file *file);

#endif
