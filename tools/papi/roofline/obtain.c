// SPDX-License-Identifier: BSD-3-Clause
/* Deciding whether this process has to measure the roofs. */
#include "document.h"
#include "measure.h"
#include "other_load.h"
#include "store.h"
#include "tool.h"

json_t *obtain_roofs(bool must_measure, int seconds)
{
	char start[DATE_SIZE];
	struct node node;
	bool has_waited;
	json_t *roofs;
	int lock;

	format_date(start);
	read_this_node(&node);
	roofs = must_measure ? NULL : load_own_roofs(node.type);
	if (roofs && !are_in_doubt(roofs)) {
		free_node(&node);
		return roofs;
	}
	json_decref(roofs);

	/* Of the ranks that start together on a node, the first measures and the rest use its file. */
	lock = take_turn(&has_waited);
	roofs = has_waited ? load_own_roofs(node.type) : NULL;
	if (!roofs || strcmp(text_in(roofs, "date"), start) < 0) {
		json_decref(roofs);
		roofs = measure_roofs(&node, seconds);
		store_roofs(roofs, must_measure);
	}
	close(lock);
	free_node(&node);
	return roofs;
}
