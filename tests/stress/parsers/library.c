// SPDX-License-Identifier: BSD-3-Clause
/* What the library parses. */
#include <stdlib.h>
#include <string.h>

#include "events/formula.h"
#include "api/high_level/event_list.h"
#include "parser.h"
#include "system/probe.h"
#include "tree.h"

#define MAX_LISTED 40

static void init(void)
{
	require(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
}

/* A name leads back to its event, and a refusal has a reason. */
static void look_up(const char *name)
{
	PAPI_event_info_t info;
	int code, again;

	if (PAPI_event_name_to_code(name, &code)) {
		require(*PAPIX_last_error());
		return;
	}
	require(!PAPI_get_event_info(code, &info));
	require(!PAPI_event_name_to_code(info.symbol, &again) && again == code);
}

void parse_event_name(struct input input)
{
	init();
	look_up(input.text);
	PAPI_shutdown();
}

void parse_event_list(struct input input)
{
	char *copy = strdup(input.text), *rest = copy, *name;
	int code;

	init();
	while ((name = PAPIX_next_event_name(&rest))) {
		char *members;

		require(*name);
		require(PAPIX_group_members(name, &members) || *members);
		free(members);
		papi_event_list_cut_kind(name);
		papi_event_list_find(name, &code);
	}
	require(!rest);
	PAPI_shutdown();
	free(copy);
}

void parse_event_file(struct input input)
{
	PAPI_event_info_t info;

	init();
	PAPI_set_opt(PAPI_USER_EVENTS_FILE,
		     &(PAPI_option_t){ .events_file = (char *)as_file(input) });
	for (int code = PAPI_UE_MASK; !PAPI_get_event_info(code, &info); code++)
		require(info.count > 0);
	PAPI_shutdown();
}

/* Printed and parsed again, a formula has the same value. */
static void exercise_formula(const struct formula *formula)
{
	static const long long terms[FORMULA_MAX_TERMS] = {
		7, 0, -1, LLONG_MAX, LLONG_MIN, 1 << 30
	};
	struct formula again, parts[FORMULA_MAX_TERMS];
	char text[FORMULA_MAX_STEPS * 24], short_text[8];

	papi_formula_print(formula, short_text, sizeof(short_text));
	papi_formula_print(formula, text, sizeof(text));
	require(!papi_formula_from_postfix(&again, text, FORMULA_MAX_TERMS));
	require(papi_formula_evaluate(formula, terms, 3000000000) ==
		papi_formula_evaluate(&again, terms, 3000000000));
	for (int i = 0; i < FORMULA_MAX_TERMS; i++)
		parts[i] = *formula;
	if (!papi_formula_compose(&again, formula, parts))
		papi_formula_evaluate(&again, terms, 1);
}

void parse_formula(struct input input)
{
	struct formula formula;

	if (!papi_formula_from_infix(&formula, input.text, FORMULA_MAX_TERMS))
		exercise_formula(&formula);
	if (!papi_formula_from_postfix(&formula, input.text, FORMULA_MAX_TERMS))
		exercise_formula(&formula);
}

static void count_event(int code)
{
	int set = PAPI_NULL;
	long long value;

	require(!PAPI_create_eventset(&set));
	if (!PAPI_add_event(set, code) && !PAPI_start(set)) {
		PAPI_read(set, &value);
		PAPI_stop(set, &value);
	}
	require(!PAPI_cleanup_eventset(set) && !PAPI_destroy_eventset(&set));
}

static void count_events_of(const char *name)
{
	int component = PAPI_get_component_index(name), code = PAPI_NATIVE_MASK;
	PAPI_event_info_t info;

	for (int i = 0; i < MAX_LISTED; i++) {
		if (PAPI_enum_cmp_event(&code, i ? PAPI_ENUM_EVENTS : PAPI_ENUM_FIRST, component))
			break;
		require(!PAPI_get_event_info(code, &info));
		count_event(code);
	}
}

static void describe_processor(void)
{
	PAPI_hw_info_t hardware = { 0 };
	char id[CPU_ID_SIZE];
	unsigned int value;
	void *type;

	require(!papi_cpuinfo_identify(PROC_CPUINFO, &hardware, id));
	require(papi_cpuinfo_mhz(PROC_CPUINFO) >= 0);
	require(PAPI_get_hardware_info());
	require(!PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__CPU, &type));
	for (int attr = PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_SIZE;
	     attr <= PAPI_DEV_ATTR__CPU_UINT_THR_PER_NUMA; attr++) {
		if (attr != PAPI_DEV_ATTR__CPU_CHAR_NAME)
			PAPI_get_dev_attr(type, 0, attr, &value);
	}
	PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__CPU, &type);
}

void parse_node_files(struct input input)
{
	static const char *const components[] = {
		"coretemp", "infiniband",   "lustre",	   "powercap",
		"rapl",	    "powercap_ppc", "sensors_ppc", "stealtime",
	};

	lay_out_tree(input.text, input.size);
	init();
	describe_processor();
	for (int i = 0; i < NR_OF(components); i++)
		count_events_of(components[i]);
	look_up("cpu/named/");
	look_up("cpu/event=0xc0,umask=3/");
	look_up("imc/reads/");
	PAPI_shutdown();
}
