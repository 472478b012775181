// SPDX-License-Identifier: BSD-3-Clause
/* PAPIX_name_encoding(), which finds an event's name by encoding every name that is listed. */
#include <papi_ext.h>
#include <string.h>

#include "base/lock.h"
#include "base/state.h"
#include "base/text.h"
#include "components/cpu/names.h"

/* The flags with which arm64 asks for a wide counter and for user reads. They select no event. */
#if defined(__aarch64__) || defined(__arm__)
#define CONFIG1_FLAGS 0x3ULL
#else
#define CONFIG1_FLAGS 0ULL
#endif

struct search {
	struct cpu_part wanted;
	const struct component *component;
	char best[PAPI_HUGE_STR_LEN];
};

static bool has_part(const struct cpu_event *event, const struct cpu_part *wanted)
{
	for (const struct cpu_part *part = event->parts; part < event->parts + event->nr_parts;
	     part++) {
		if (part->type == wanted->type && part->config[0] == wanted->config[0] &&
		    !((part->config[1] ^ wanted->config[1]) & ~CONFIG1_FLAGS))
			return true;
	}
	return false;
}

/* The shortest name is the one that people use, such as perf::CYCLES. */
static int try_name(void *context, const char *name)
{
	struct search *search = context;
	struct cpu_event event;
	int err;

	if (strchr(name, '=') || (*search->best && strlen(name) >= strlen(search->best)))
		return PAPI_OK;
	err = papi_cpu_parse(name, &event);
	if (!err && has_part(&event, &search->wanted))
		papi_copy_text(search->best, sizeof(search->best), name);
	return papi_transient_only(err);
}

static int try_name_and_masks(void *context, const char *name)
{
	const struct search *search = context;

	return try_name(context, name) ?:
					 papi_transient_only(
						 search->component->ops->list_qualifiers(name, try_name, context));
}

static int search_in(struct search *search, const char *component_name)
{
	search->component = papi_component_named(component_name, strlen(component_name));
	return papi_transient_only(search->component->ops->list(try_name_and_masks, search));
}

int PAPIX_name_encoding(unsigned int type, unsigned long long config, unsigned long long config1,
			char *name, size_t size)
{
	struct search search = { .wanted = { .type = type, .config = { config, config1 } } };
	int err = name && size ? papi_enter() : papi_fail_null();

	if (err)
		return err;
	err = search_in(&search, "perf_event");
	if (!err && !*search.best)
		err = search_in(&search, "perf_event_uncore");
	papi_unlock();
	if (err)
		return err;
	if (!*search.best)
		return papi_failf(PAPI_ENOEVNT, "no listed event has type %u and config %#llx",
				  type, config);
	papi_copy_text(name, size, search.best);
	return PAPI_OK;
}
