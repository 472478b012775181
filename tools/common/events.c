// SPDX-License-Identifier: BSD-3-Clause
/* Enumerating events, building event sets, and testing which events can be counted. */
#include "events.h"
#include "text.h"

static bool describe(int enumerated, const int *code, PAPI_event_info_t *info)
{
	if (enumerated != PAPI_OK)
		return false;
	check(PAPI_get_event_info(*code, info), "cannot describe an event");
	return true;
}

static bool next_of_class(PAPI_event_info_t *info, int mask)
{
	int modifier = info->event_code ? PAPI_ENUM_EVENTS : PAPI_ENUM_FIRST;
	int code = (int)info->event_code ?: mask;

	return describe(PAPI_enum_event(&code, modifier), &code, info);
}

bool next_preset(PAPI_event_info_t *info)
{
	return next_of_class(info, PAPI_PRESET_MASK);
}

bool next_user_event(PAPI_event_info_t *info)
{
	return next_of_class(info, PAPI_UE_MASK);
}

bool next_native(PAPI_event_info_t *info, int component)
{
	int modifier = info->event_code ? PAPI_ENUM_EVENTS : PAPI_ENUM_FIRST;
	int code = (int)info->event_code ?: PAPI_NATIVE_MASK;

	return describe(PAPI_enum_cmp_event(&code, modifier, component), &code, info);
}

bool next_qualifier(PAPI_event_info_t *info, const PAPI_event_info_t *event)
{
	int code = (int)(info->event_code ?: event->event_code);

	return describe(PAPI_enum_cmp_event(&code, PAPI_NTV_ENUM_UMASKS, event->component_index),
			&code, info);
}

const char *qualifier_name(const PAPI_event_info_t *qualifier, const PAPI_event_info_t *event)
{
	size_t length = strlen(event->symbol);

	if (!strncmp(qualifier->symbol, event->symbol, length))
		return qualifier->symbol + length;
	return strrchr(qualifier->symbol, ':') ?: qualifier->symbol;
}

const char *qualifier_description(const PAPI_event_info_t *qualifier)
{
	const char *masks = strstr(qualifier->long_descr, "masks:");

	return masks ? masks + strlen("masks:") : qualifier->long_descr;
}

void look_up_event(const char *name, PAPI_event_info_t *info)
{
	int code;

	if (PAPI_event_name_to_code(name, &code) || PAPI_get_event_info(code, info))
		exit_with_text("the event '%s' could not be found: %s", name, PAPIX_last_error());
}

bool is_derived(const PAPI_event_info_t *info)
{
	return info->derived[0] && strcmp(info->derived, "NOT_DERIVED") != 0 &&
	       strcmp(info->derived, "DERIVED_CMPD") != 0;
}

const PAPI_component_info_t *started_component(int index)
{
	PAPI_event_info_t event = { 0 };

	next_native(&event, index);
	/* The description of a preset tries it, after which it is counted only if it works. */
	event = (PAPI_event_info_t){ 0 };
	while (!index && next_preset(&event))
		;
	return PAPI_get_component_info(index);
}

/* The library asks a GPU for its counters only at the first add, because that needs a context. */
static void ask_nvidia_gpus(void)
{
	int count = 0;
	void *type;

	if (PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__CUDA, &type) ||
	    PAPI_get_dev_type_attr(type, PAPI_DEV_TYPE_ATTR__INT_COUNT, &count))
		return;
	for (int device = 0; device < count; device++) {
		char name[PAPI_MAX_STR_LEN];
		int set = create_set(NULL, 0);

		snprintf(name, sizeof(name), COMMON_CUDA_EVENT ":device=%d", device);
		PAPI_add_named_event(set, name);
		destroy_set(set);
	}
}

const PAPI_component_info_t *component_to_list(int index)
{
	if (index == PAPI_get_component_index("cuda"))
		ask_nvidia_gpus();
	return started_component(index);
}

bool is_usable(const PAPI_component_info_t *component)
{
	return !component->disabled || component->disabled == PAPI_EDELAY_INIT;
}

int create_set_reporting(char *const *names, int number,
			 void (*print_refusal)(const char *name, bool is_known, int error))
{
	int set = PAPI_NULL;

	check(PAPI_create_eventset(&set), "cannot create an event set");
	for (int i = 0; i < number; i++) {
		int code, lookup_error = PAPI_event_name_to_code(names[i], &code);
		int error = lookup_error ?: PAPI_add_event(set, code);

		if (!error)
			continue;
		if (print_refusal)
			print_refusal(names[i], !lookup_error, error);
		exit_with_text("cannot count %s: %s", names[i], PAPIX_last_error());
	}
	return set;
}

int create_set(char *const *names, int number)
{
	return create_set_reporting(names, number, NULL);
}

void destroy_set(int set)
{
	check(PAPI_cleanup_eventset(set), "cannot empty an event set");
	check(PAPI_destroy_eventset(&set), "cannot destroy an event set");
}

/* Returns a copy of PAPIX_last_error(), which the end of any enumeration would overwrite. */
static const char *keep_reason(void)
{
	static char reason[PAPI_HUGE_STR_LEN];

	snprintf(reason, sizeof(reason), "%s", PAPIX_last_error());
	return reason;
}

const char *why_not_available(const PAPI_event_info_t *info)
{
	return PAPI_query_event((int)info->event_code) ? keep_reason() : NULL;
}

static bool can_add(int set, const PAPI_event_info_t *info)
{
	if (PAPI_add_event(set, (int)info->event_code))
		return false;
	/* Unlike a removal, a cleanup frees the set to take an event of another component. */
	if (PAPI_num_events(set) == 1)
		check(PAPI_cleanup_eventset(set), info->symbol);
	else
		check(PAPI_remove_event(set, (int)info->event_code), info->symbol);
	return true;
}

const char *why_not_addable(int set, const PAPI_event_info_t *info)
{
	return can_add(set, info) ? NULL : keep_reason();
}

static bool is_member(int set, const PAPI_event_info_t *info)
{
	int number = check(PAPI_num_events(set), "cannot list an event set");
	int *codes = allocate(number, sizeof(*codes));
	bool found = false;

	check(PAPI_list_events(set, codes, &number), "cannot list an event set");
	for (int i = 0; i < number; i++)
		found |= codes[i] == (int)info->event_code;
	free(codes);
	return found;
}

const char *why_no_form_addable(int set, const PAPI_event_info_t *event)
{
	const char *reason = why_not_addable(set, event);
	PAPI_event_info_t qualifier = { 0 };

	if (!reason || is_member(set, event))
		return reason;
	while (next_qualifier(&qualifier, event))
		if (can_add(set, &qualifier))
			return NULL;
	return reason;
}
