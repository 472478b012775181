/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Metrics, and the meters that count them. A metric is a named formula over events and the elapsed
 * time. papi_metrics(3) has the details. Include <papi_ext.h>, and not this file.
 */
#ifndef _PAPI_METRICS_H
#define _PAPI_METRICS_H

/* The library owns these structs, and later releases may add fields at the end. */
typedef struct PAPIX_metric {
	const char *group, *name, *formula;
	const char *unit, *description; /* may be empty */

	/*
	 * Metrics that have @advice are the nodes of a tree, such as the top-down tree. Each is a
	 * percentage, and a part of its @parent. For other metrics these strings are empty.
	 */
	const char *advice; /* what it means if this node is the bottleneck */
	const char *parent; /* empty at the first level */
	const char
		*sample; /* an event whose samples show where the node's share arises, or empty */
	double threshold; /* a share above this one is a problem */
} PAPIX_metric_t;

/*
 * The definitions of metrics, in the user's files, the site's and then the library itself. A group
 * may have several definitions of one name, as alternatives. The first call reads the files, and
 * skips a bad one with a PAPIX_warning(). Both calls work before init.
 */
int PAPIX_num_metrics(void);
/* NULL if there is no such definition. Valid until shutdown. */
const PAPIX_metric_t *PAPIX_get_metric(int index);

/*
 * Returns the index of the first definition, among the definition @index and its alternatives, that
 * this user can count on this machine; or an error code, with the reason in PAPIX_last_error().
 */
int PAPIX_query_metric(int index);

/*
 * Returns the position, among @count @metrics and their @values, of the node of a tree that holds
 * the code back most; or -1 if the values do not tell. A missing value is NaN. Works before init.
 */
int PAPIX_find_bottleneck(const PAPIX_metric_t *const *metrics, const double *values, int count);

/*
 * A formula, ready to be evaluated for counts of the events in @names, such as stored ones. A name
 * may be NULL. These calls work before init. The create fails with PAPI_EINVAL for a syntax error,
 * and with PAPI_ENOEVNT if the formula needs an event that is not among @names.
 */
typedef struct PAPIX_formula PAPIX_formula_t;

int PAPIX_formula_create(PAPIX_formula_t **formula, const char *text, const char *const *names,
			 int nr_names);
void PAPIX_formula_destroy(PAPIX_formula_t *formula);

/* The position in @names of the formula's input number @index, or -1 after the last. */
int PAPIX_formula_input(const PAPIX_formula_t *formula, int index);
int PAPIX_formula_uses_time(const PAPIX_formula_t *formula);

/*
 * @counts is indexed like @names. Returns NaN after a division by 0, or if a count or the time that
 * the formula uses is NaN. Async-signal-safe.
 */
double PAPIX_formula_value(const PAPIX_formula_t *formula, const double *counts, double seconds);

/*
 * A meter counts events and metrics of any components, for any number of targets. It multiplexes
 * where it must, and keeps the events of a metric together. One thread at a time may use it.
 */
typedef struct PAPIX_meter PAPIX_meter_t;

#define PAPIX_METER_KERNEL 0x1 /* count in kernel mode too */
#define PAPIX_METER_PASSES 0x2 /* do not multiplex, but count one pass at a time */
#define PAPIX_METER_BACKGROUND 0x4 /* the counters of CPUs give way to all other sets */

int PAPIX_meter_create(PAPIX_meter_t **meter, unsigned int flags);
/* Accepts NULL, and a meter that was created before a shutdown or a fork. */
void PAPIX_meter_destroy(PAPIX_meter_t *meter);

/*
 * Say what to count, before the first target. @name is one event, or a group of them in braces; or
 * a metric, or a group of metrics. A metric that this machine cannot give stays in the meter with a
 * reason in place of a value, unless that holds for all of @name: then the call fails with
 * PAPI_ENOSUPP. After a failure the meter is unchanged.
 */
int PAPIX_meter_add_event(PAPIX_meter_t *meter, const char *name);
int PAPIX_meter_add_metric(PAPIX_meter_t *meter, const char *name);
/* Add each metric that needs only events that the meter has already. */
int PAPIX_meter_add_implied_metrics(PAPIX_meter_t *meter);

/* With PAPIX_METER_PASSES: the number of passes, and the one that later targets are counted for. */
int PAPIX_meter_num_passes(PAPIX_meter_t *meter);
int PAPIX_meter_select_pass(PAPIX_meter_t *meter, int pass);

#define PAPIX_TARGET_THREAD 0 /* the id is a thread's, or 0 for the caller */
#define PAPIX_TARGET_PROCESS 1 /* all present threads of the process; 0 is the caller's */
#define PAPIX_TARGET_CPU 2
#define PAPIX_TARGET_NODE 3 /* only as the kind of a part: events such as energy */

#define PAPIX_TARGET_INHERIT 0x1 /* also count the threads and children that it starts */
#define PAPIX_TARGET_FROM_EXEC 0x2 /* count nothing until its next exec */

/*
 * Count this target too, at once if the meter runs. Fails with PAPI_ENOTRUN if the target has
 * exited or is offline. A meter that is started without a target counts the calling thread.
 */
int PAPIX_meter_add_target(PAPIX_meter_t *meter, int kind, int id, unsigned int flags);
/* Stop the meter, and forget all targets and values. */
int PAPIX_meter_clear_targets(PAPIX_meter_t *meter);

#define PAPIX_METER_RESET 0x1 /* the next reading covers only the time after this one */

/*
 * A read and a stop take a reading, from which the values below come. If they return an error
 * because some counts are lost, the reading has all others.
 */
int PAPIX_meter_start(PAPIX_meter_t *meter);
int PAPIX_meter_read(PAPIX_meter_t *meter, unsigned int flags);
int PAPIX_meter_stop(PAPIX_meter_t *meter);

#define PAPIX_VALUE_INTEGER 0x1 /* @count has the value, with all its digits */
#define PAPIX_VALUE_LEVEL 0x2 /* a reading at the end, such as a temperature */
#define PAPIX_VALUE_PARTIAL 0x4 /* some of the work is missing from the value */
#define PAPIX_VALUE_LEFT_OUT 0x8 /* a metric that this machine or user cannot have at all */

/* The strings are valid until the meter's next reading or change. */
typedef struct PAPIX_value {
	const char *name, *unit;
	const PAPIX_metric_t *metric; /* NULL for an event. Its formula is the one for this CPU */
	const char *reason; /* why there is no value; NULL if there is one */
	double value; /* NaN if there is none */
	long long count;
	double coverage; /* the lowest of any input and part; below 1 the value is an estimate */
	double seconds; /* the time that the reading covers */
	unsigned int flags; /* PAPIX_VALUE_* */
	int scope; /* PAPIX_SCOPE_*; the widest of a metric's inputs */
	int pass; /* for a metric, the last of its inputs' */
	int worst_part; /* the part with the lowest coverage, if there are several; else -1 */
	const char *spelling; /* of a meter's event: unlike a label in @name, any set takes it */
} PAPIX_value_t;

/* The values are those of the events in the order of their adding, and then those of the metrics. */
int PAPIX_meter_num_values(const PAPIX_meter_t *meter);
/* The total over all targets. Before the first reading, @reason says that there is none. */
int PAPIX_meter_value(const PAPIX_meter_t *meter, int index, PAPIX_value_t *value, size_t size);

/*
 * A part is one thread or CPU, or the events of one component for a process or the node. Parts are
 * numbered from 0 as they are added, and keep their numbers.
 */
#define PAPIX_PART_WAS_READ 0x1 /* the latest reading has counts of this part */
#define PAPIX_PART_HAS_ENDED 0x2
#define PAPIX_PART_LACKS_THREADS 0x4 /* its process kept starting threads while it was added */

typedef struct PAPIX_part {
	int kind, id; /* as for a target; an id of 0 is replaced by the real one */
	unsigned int flags; /* PAPIX_PART_* */
} PAPIX_part_t;

int PAPIX_meter_num_parts(const PAPIX_meter_t *meter);
int PAPIX_meter_part(const PAPIX_meter_t *meter, int index, PAPIX_part_t *part, size_t size);
/* As PAPIX_meter_value(), but for the sum of only these parts, such as the CPUs of a socket. */
int PAPIX_meter_value_of_parts(const PAPIX_meter_t *meter, const int *parts, int nr_parts,
			       int index, PAPIX_value_t *value, size_t size);
/* Take the last counts of a part for the next reading, and free its counters. */
int PAPIX_meter_end_part(PAPIX_meter_t *meter, int index);

#endif
