/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A source is one meter: that of a CPU, or that of a component whose events belong to the node or
 * its sockets. Sources are read and reopened one by one, so that the start of a job interrupts only
 * that job's CPUs, and a failure costs only the counts of one source.
 */
#ifndef PAPI_TOOL_MONITOR_SOURCE_H
#define PAPI_TOOL_MONITOR_SOURCE_H

#include "account.h"
#include "nsec.h"

struct source_input {
	int event; /* in the catalog */
	int socket; /* the ID of the socket that this input counts, or ANY_SOCKET */
	char *spelling;
	int value; /* its position in the meter, or -1 if the meter lacks it */
	struct portion portion; /* since the reading before the latest */
};

struct source {
	struct source_input *inputs;
	int nr_inputs;
	int cpu; /* the meter's target, which the events of other components ignore */
	PAPIX_meter_t *meter; /* NULL while the source is closed */
	long long read_nsec; /* the time of the latest reading, also of a closed source */
	long long start_nsec; /* when the meter was started */
};

/* Returns the name of the uncore event @spelling for the socket of @cpu, as a new string. */
char *spell_for_socket(const char *spelling, int cpu);
/* Returns PAPI_OK if a meter with these @flags can count the event on @cpu. */
int try_event(const char *spelling, int cpu, unsigned int flags);

/* Takes over @spelling. */
void add_source_input(struct source *source, int event, int socket, char *spelling);
/* Close the source, and remove its inputs. */
void clear_source(struct source *source);

/* Returns false, after logging why, if the source has inputs and stays closed. */
bool open_source(struct source *source, unsigned int flags);
void close_source(struct source *source);

/* Set the portion of each input. A source whose counts are lost is closed. */
void read_source(struct source *source, long long now);

#endif
