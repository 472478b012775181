// SPDX-License-Identifier: BSD-3-Clause
/* A set of process or thread IDs, kept as a sorted array. */
#include "id_list.h"
#include "tool.h"

/* The position of the first ID that is not below @id. */
static int find_position(const struct id_list *list, pid_t id)
{
	int low = 0, high = list->count;

	while (low < high) {
		int middle = low + (high - low) / 2;

		if (list->ids[middle] < id)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

bool id_list_has(const struct id_list *list, pid_t id)
{
	int position = find_position(list, id);

	return position < list->count && list->ids[position] == id;
}

/* /proc lists IDs in the order of their creation, so nearly every add is at the end. */
void id_list_add(struct id_list *list, pid_t id)
{
	int position = find_position(list, id);

	if (position < list->count && list->ids[position] == id)
		return;
	list->ids = grow_array(list->ids, list->count, sizeof(id));
	memmove(&list->ids[position + 1], &list->ids[position],
		(list->count - position) * sizeof(id));
	list->ids[position] = id;
	list->count++;
}
