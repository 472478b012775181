// SPDX-License-Identifier: BSD-3-Clause
/* What papi grants, papi kernel and papi sets have in common. */
#include "listing.h"
#include "table.h"

int run_listing(const struct listing *listing, const struct command *command, int argc, char **argv)
{
	json_t *rows = json_array(), *document = json_pack("{so}", listing->key, rows);
	bool as_json = false;
	int status;

	while (next_option(&command->tool, argc, argv))
		as_json = true;
	status = netlink_dump(listing->request, listing->describe, rows);
	if (!status && listing->complete)
		listing->complete(document);
	if (!status && as_json)
		print_json(stdout, document);
	else if (!status)
		listing->print(document);
	json_decref(document);
	return status;
}
