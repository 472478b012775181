/* SPDX-License-Identifier: BSD-3-Clause */
/* The frame of a command that fetches a list from the module, and prints it as text or JSON. */
#ifndef PAPI_TOOL_LISTING_H
#define PAPI_TOOL_LISTING_H

#include "command.h"
#include "netlink.h"

struct listing {
	uint8_t request;
	const char *key; /* of the rows in the document */
	message_fn *describe;
	/* Adds to the document what follows from its rows. May be NULL. */
	void (*complete)(json_t *document);
	/* Prints the document as text, and may change it for that. */
	void (*print)(json_t *document);
};

/* Run @command, whose only option is --json. Returns an exit status. */
int run_listing(const struct listing *listing, const struct command *command, int argc,
		char **argv);

#endif
