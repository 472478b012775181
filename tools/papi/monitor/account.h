/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * An account has the counts of the node, of a socket or of a job. Readings are added to its open
 * interval. Only closed intervals are exported, so that all series of a scrape cover the same time.
 */
#ifndef PAPI_TOOL_MONITOR_ACCOUNT_H
#define PAPI_TOOL_MONITOR_ACCOUNT_H

#include <hwloc/bitmap.h>

#include "catalog.h"
#include "portion.h"

struct tally {
	struct portion open;
	double total, missed_seconds; /* of all closed intervals */
	double last_count, last_coverage; /* of the last closed interval */
};

struct account {
	hwloc_bitmap_t cpus;
	enum reach reach; /* REACH_SOCKET: @cpus are whole sockets. REACH_NODE: they are all CPUs */
	bool is_job;
	struct tally *tallies; /* use event_tally() */
	int nr_tallies;
	double seconds, last_seconds; /* of all closed intervals, and of the last */
	double open_seconds;
	double unseen_seconds; /* the part of @open_seconds that no portion accounts for */
};

struct monitored_socket {
	int id;
	struct account account; /* its CPUs are all that have ever been seen online */
};

/* The online CPUs are those of the node's account. */
struct monitored_node {
	struct account account;
	struct monitored_socket *sockets;
	int nr_sockets;
};

struct quantity_value {
	bool applies; /* see applies_to_account(); also false for a gauge of an ended job */
	double value; /* in the base unit; NaN if nothing has been measured */
	double coverage; /* in the last interval */
	double missed_seconds;
};

/* Returns an empty set of CPUs. */
hwloc_bitmap_t new_cpu_set(void);
void init_account(struct account *account, enum reach reach);
void free_account(struct account *account);

/* An event that is new to the account has missed all of the account's time so far. */
struct tally *event_tally(struct account *account, int event);
void add_portion(struct account *account, const struct catalog *catalog, int event,
		 struct portion portion);
void close_interval(const struct monitored_node *node, struct account *account,
		    const struct catalog *catalog);

/*
 * Is @coverage at least the share @least of what the monitor gets while no user counts? With a
 * multiplexed list, that is one turn in each round for the events of the cores.
 */
bool is_enough_coverage(const struct catalog *catalog, const struct monitored_event *event,
			double coverage, double least);

/* Does @account have no CPU of the socket with this ID? False for ANY_SOCKET. */
bool is_elsewhere(const struct monitored_node *node, const struct account *account, int socket);
/* False if, for example, a job has only a part of the socket of an event. */
bool applies_to_account(const struct monitored_node *node, const struct account *account,
			const struct catalog *catalog, const struct quantity *quantity);
struct quantity_value value_of_quantity(const struct monitored_node *node, struct account *account,
					const struct catalog *catalog,
					const struct quantity *quantity);

#endif
