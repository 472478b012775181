// SPDX-License-Identifier: BSD-3-Clause
/* Interned strings for the device queries, whose callers keep the pointers and never free them. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "gpu.h"

static struct kept_text {
	struct kept_text *next;
	char text[];
} * all;

int papi_keep_text(const char *text, const char **kept)
{
	struct kept_text *each = all;

	while (each && strcmp(each->text, text) != 0)
		each = each->next;
	if (!each) {
		each = malloc(sizeof(*each) + strlen(text) + 1);
		if (!each)
			return papi_fail_nomem();
		strcpy(each->text, text);
		each->next = all;
		all = each;
	}
	*kept = each->text;
	return PAPI_OK;
}
