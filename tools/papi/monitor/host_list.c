// SPDX-License-Identifier: BSD-3-Clause
/* The list is never expanded, since each node of a large job would do that for thousands of names. */
#include <ctype.h>

#include "host_list.h"
#include "tool.h"

#define MAX_HOSTS 10000000

struct host_search {
	const char *list; /* what is left of it */
	const char *host; /* what is left to match in the present item; NULL after a mismatch */
	long count, position; /* the names of the present item so far, and the host's among them */
};

/* Take a part such as "[08-11,15]". Returns false if it is malformed. */
static bool take_ranges(struct host_search *search)
{
	const char *digits = search->host ?: "";
	long number = strtol(digits, NULL, 10), count = 0, position = -1;
	int length = (int)strspn(digits, "0123456789");
	char *end = (char *)search->list;

	do {
		const char *first_digits = end + 1;
		long first = strtol(first_digits, &end, 10), last = first;
		int width = (int)(end - first_digits);

		if (*end == '-')
			last = strtol(end + 1, &end, 10);
		if (!isdigit((unsigned char)*first_digits) || last < first ||
		    last - first > MAX_HOSTS)
			return false;
		if (number >= first && number <= last &&
		    snprintf(NULL, 0, "%0*ld", width, number) == length)
			position = count + number - first;
		count += last - first + 1;
	} while (*end == ',' && count <= MAX_HOSTS);
	if (*end != ']' || count > MAX_HOSTS / search->count)
		return false;
	search->list = end + 1;
	search->host = position < 0 ? NULL : digits + length;
	search->position = search->position * count + position;
	search->count *= count;
	return true;
}

long find_in_host_list(const char *list, const char *host, long *count)
{
	long position = -1;

	for (*count = 0; *list; list += *list == ',') {
		struct host_search item = { list, host, 1, 0 };

		while (*item.list && *item.list != ',') {
			if (*item.list != '[') {
				item.host = item.host && *item.host == *item.list ? item.host + 1 :
										    NULL;
				item.list++;
			} else if (!take_ranges(&item)) {
				return -1;
			}
		}
		if (item.host && !*item.host)
			position = *count + item.position;
		*count += item.count;
		list = item.list;
	}
	return position;
}
