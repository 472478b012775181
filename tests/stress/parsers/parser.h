/* SPDX-License-Identifier: BSD-3-Clause */
/* Each parser's way in. The sanitizers and require() judge what happens. */
#ifndef PAPI_STRESS_PARSER_H
#define PAPI_STRESS_PARSER_H

#include <stdio.h>

#include "check.h"

/* Each has a folder of that name in corpus/. */
/* clang-format off */
#define FOR_EACH_PARSER(DO)	\
	DO(event_name)		\
	DO(event_list)		\
	DO(event_file)		\
	DO(formula)		\
	DO(node_files)		\
	DO(recording)		\
	DO(process_files)	\
	DO(region_journal)	\
	DO(region_report)	\
	DO(stat_result)		\
	DO(metric_file)		\
	DO(grant_file)		\
	DO(monitor_settings)	\
	DO(host_list)		\
	DO(cat_config)		\
	DO(cat_events)		\
	DO(cat_results)
/* clang-format on */

struct input {
	const char *text; /* with a NUL after it, and maybe others in it */
	size_t size;
};

#define DECLARE_PARSER(name) void parse_##name(struct input input);
FOR_EACH_PARSER(DECLARE_PARSER)

#define INPUT_FOLDER "/proc/self/fd/"

/* The path of a file in memory that holds @input until the next call. */
const char *as_file(struct input input);

/* The last stream that was opened on that file. */
extern FILE *last_opened;

/* Check that what was printed since the last call is one JSON document, or just drop it. */
void require_json_output(void);
void discard_output(void);

#endif
