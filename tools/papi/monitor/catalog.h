/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The events that the monitor counts, and the quantities that it exports. Both lists only grow, so
 * positions stay valid, and a quantity that can no longer be counted shows a coverage of 0.
 */
#ifndef PAPI_TOOL_MONITOR_CATALOG_H
#define PAPI_TOOL_MONITOR_CATALOG_H

#include <jansson.h>

#include "tool.h"
#include "units.h"

/* The smallest part of the node for which an event has a count of its own. */
enum reach {
	REACH_CPU,
	REACH_SOCKET,
	REACH_NODE
};

#define ANY_SOCKET (-1)

struct monitored_event {
	char *key; /* its name in formulas and results */
	char *spelling,
		*unit; /* NULL for a metric's total, and if only a saved state has the event */
	int component;
	enum reach reach;
	int socket; /* the ID of the one socket that has the event, or ANY_SOCKET */
	bool serves_all_sockets; /* as a memory controller does, so its socket's job is not its only user */
	bool is_level;
	bool is_counted; /* by the present plan */
};

/* An event or a metric that the settings ask for. */
struct quantity {
	char *name;
	PAPIX_formula_t *formula; /* over the catalog's events; NULL for an event */
	json_t *definition; /* of a metric, as describe_metric() gives it */
	int *inputs, nr_inputs;
	/*
	 * The catalog's event whose tallies have the quantity's total. A metric that is a counter gets one
	 * that no source counts, so that its total does not fall when its formula loses a socket.
	 */
	int total;
	bool is_counter; /* its values for two intervals add up; otherwise it is a gauge */
	struct base_unit unit;
};

struct catalog {
	struct monitored_event *events;
	struct quantity *quantities;
	int nr_events, nr_quantities;
	json_t *left_out; /* the reason for each name that the present plan lacks */
	bool lacks_named; /* one of those names is from the settings, and not from the defaults */
	int nr_turns; /* how many turns the events of the cores need; 1 unless they are multiplexed */
};

/* Returns the position of the event @key, which is appended if it is new. */
int find_or_add_event(struct catalog *catalog, const char *key);

/* The catalog must have the event, or the events of the metric. Free the result, or store it. */
struct quantity quantity_of_event(const struct catalog *catalog, int event);
struct quantity quantity_of_metric(struct catalog *catalog, const PAPIX_metric_t *metric);
void free_quantity(struct quantity *quantity);

/* Returns NULL if the catalog has no such quantity. */
struct quantity *quantity_named(const struct catalog *catalog, const char *name);
/* Takes over @quantity, which replaces an earlier one of the same name. */
void store_quantity(struct catalog *catalog, struct quantity quantity);

#endif
