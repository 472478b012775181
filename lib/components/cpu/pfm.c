// SPDX-License-Identifier: BSD-3-Clause
/*
 * Encodes, lists and describes native events with libpfm4. pfm_terminate() is never called, because
 * the program may be using libpfm4 too.
 */
#include <linux/perf_event.h>
#include <perfmon/pfmlib.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

/* Defining this include guard keeps out libpfm4's older copy of <linux/perf_event.h>. */
#define __PERFMON_PERF_EVENT_H__
#include <perfmon/pfmlib_perf_event.h>

#include "names.h"
#include "base/error.h"
#include "base/text.h"
#include "backends/pmu.h"

/* Larger than PFM_PMU_MAX, because the libpfm4 that is loaded may be newer than its header. */
#define PMU_ID_LIMIT 4096

static bool is_ready(void)
{
	static bool ready;

	if (!ready)
		ready = pfm_initialize() == PFM_SUCCESS;
	return ready;
}

static bool get_pmu(pfm_pmu_t pmu, pfm_pmu_info_t *info)
{
	*info = (pfm_pmu_info_t){ .size = sizeof(*info) };
	return is_ready() && pfm_get_pmu_info(pmu, info) == PFM_SUCCESS && info->is_present;
}

/*
 * Step to the next PMU of this machine. Start with info->pmu at PFM_PMU_NONE. libpfm4 knows many
 * hundreds of PMUs, so they are searched only once. It refuses the ids past its last as invalid.
 */
static bool next_pmu(pfm_pmu_info_t *info)
{
	static uint64_t present[PMU_ID_LIMIT / 64];
	static bool are_known;

	for (int id = PFM_PMU_NONE; !are_known && is_ready() && id < PMU_ID_LIMIT; id++) {
		pfm_pmu_info_t candidate = { .size = sizeof(candidate) };
		int result = pfm_get_pmu_info(id, &candidate);

		if (result == PFM_ERR_INVAL)
			break;
		if (result == PFM_SUCCESS && candidate.is_present)
			present[id / 64] |= 1ULL << id % 64;
	}
	are_known = true;
	for (int id = (int)info->pmu + 1; id < PMU_ID_LIMIT; id = (id | 63) + 1) {
		uint64_t later = present[id / 64] >> id % 64;

		if (later)
			return get_pmu(id + __builtin_ctzll(later), info);
	}
	return false;
}

#define for_each_pmu(info) for (pfm_pmu_info_t info = { .pmu = PFM_PMU_NONE }; next_pmu(&info);)

static pfm_pmu_type_t type_of(enum cpu_kind kind)
{
	return kind == KIND_UNCORE ? PFM_PMU_TYPE_UNCORE : PFM_PMU_TYPE_CORE;
}

static bool get_event(int index, pfm_event_info_t *info)
{
	*info = (pfm_event_info_t){ .size = sizeof(*info) };
	return pfm_get_event_info(index, PFM_OS_PERF_EVENT_EXT, info) == PFM_SUCCESS;
}

static bool get_attribute(int index, int position, pfm_event_attr_info_t *info)
{
	*info = (pfm_event_attr_info_t){ .size = sizeof(*info) };
	return pfm_get_event_attr_info(index, position, PFM_OS_PERF_EVENT_EXT, info) == PFM_SUCCESS;
}

static bool is_uncore(int index)
{
	pfm_event_info_t event;
	pfm_pmu_info_t pmu;

	return get_event(index, &event) && get_pmu(event.pmu, &pmu) &&
	       pmu.type == PFM_PMU_TYPE_UNCORE;
}

/* Fill in @event from the attributes that libpfm4 has encoded for @name. */
static int adopt(const char *name, const struct perf_event_attr *attr, struct cpu_event *event)
{
	struct cpu_part part = { attr->type,
				 { attr->config, attr->config1, attr->config2 },
				 papi_cpu_core_pmu_of(attr->type) };
	int err = papi_cpu_pfm_correct(name, event->pfm_index, part.config);

	if (err)
		return err;
	/* A modifier after a dot, as in "EVENT.u", is parsed by libpfm4 and not by name.c. */
	if (attr->exclude_user != attr->exclude_kernel)
		event->domain_on |= attr->exclude_user ? PAPI_DOM_KERNEL : PAPI_DOM_USER;

	if (part.type == PERF_TYPE_TRACEPOINT)
		return papi_fail(PAPI_ENOEVNT, "tracepoints are not counted; use perf for those");
	if (part.core_pmu < 0 && (part.type == PERF_TYPE_HARDWARE ||
				  part.type == PERF_TYPE_HW_CACHE || part.type == PERF_TYPE_RAW)) {
		papi_cpu_on_every_core(event, part.type, part.config);
		return PAPI_OK;
	}

	event->nr_parts = 1;
	event->parts[0] = part;
	event->kind = KIND_CORE;
	if (part.core_pmu < 0) {
		event->kind = part.type == PERF_TYPE_SOFTWARE ? KIND_SOFTWARE : KIND_UNCORE;
		event->parts[0].core_pmu = 0;
		return PAPI_OK;
	}
	return papi_cpu_check_has_cpus(part.core_pmu);
}

int papi_cpu_pfm_find(const char *name, struct cpu_event *event)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	pfm_perf_encode_arg_t encoding = { .attr = &attr, .size = sizeof(encoding) };
	char buffer[PAPI_HUGE_STR_LEN + 2];
	const char *to_encode =
		is_ready() ? papi_cpu_pfm_name_to_encode(name, buffer, sizeof(buffer)) : name;
	int result = PFM_ERR_NOTFOUND;

	/* libpfm4 would stop at a comma, and encode only what comes before it. */
	if (is_ready() && !strchr(name, ','))
		result = pfm_get_os_event_encoding(to_encode, PFM_PLM0 | PFM_PLM3,
						   PFM_OS_PERF_EVENT, &encoding);
	if (result == PFM_SUCCESS) {
		event->pfm_index = encoding.idx;
		return adopt(name, &attr, event);
	}
	if (result == PFM_ERR_UMASK) {
		event->pfm_index = pfm_find_event(to_encode);
		if (event->pfm_index >= 0) {
			event->kind = is_uncore(event->pfm_index) ? KIND_UNCORE : KIND_CORE;
			return PAPI_OK;
		}
	}
	if (result == PFM_ERR_NOMEM)
		return papi_fail_nomem();
	/* libpfm4 returns PFM_ERR_INVAL for a name that contains a blank. */
	if (result == PFM_ERR_NOTFOUND || result == PFM_ERR_INVAL)
		return papi_failf(
			PAPI_ENOEVNT,
			"this machine has no event \"%s\"; papi_avail and papi_native_avail list those that it has",
			name);
	return papi_failf(PAPI_ENOEVNT, "\"%s\": %s; see papi_native_avail -e %.*s", name,
			  pfm_strerror(result), (int)papi_cpu_stem_length(name), name);
}

static bool names_attribute(const char *qualifiers, const char *attribute)
{
	while (*qualifiers++) {
		size_t length = strcspn(qualifiers, ":=");

		if (length == strlen(attribute) && !strncasecmp(qualifiers, attribute, length))
			return true;
		qualifiers += strcspn(qualifiers, ":");
	}
	return false;
}

void papi_cpu_pfm_describe(const char *name, int index, char *text, size_t size)
{
	const char *qualifiers = name + papi_cpu_stem_length(name), *separator = ", masks:";
	pfm_event_attr_info_t attribute;
	pfm_event_info_t event;

	if (!get_event(index, &event))
		return;
	papi_copy_text(text, size, event.desc);
	for (int i = 0; *qualifiers && i < event.nattrs; i++) {
		if (get_attribute(index, i, &attribute) &&
		    names_attribute(qualifiers, attribute.name)) {
			size_t used = strlen(text);

			snprintf(text + used, size - used, "%s%s", separator, attribute.desc);
			separator = ":";
		}
	}
}

static int list_pmu(const pfm_pmu_info_t *pmu, name_fn *visit, void *context)
{
	char name[PAPI_HUGE_STR_LEN];
	pfm_event_info_t event;
	int err = PAPI_OK;

	for (int i = pmu->first_event; i >= 0 && !err; i = pfm_get_event_next(i)) {
		if (!get_event(i, &event))
			continue;
		/*
		 * Scripts expect no PMU prefix, so omit it if the bare name resolves to this event.
		 */
		if (pmu->type == PFM_PMU_TYPE_CORE && pfm_find_event(event.name) == i)
			papi_copy_text(name, sizeof(name), event.name);
		else
			snprintf(name, sizeof(name), "%s::%s", pmu->name, event.name);
		err = visit(context, name);
	}
	return err;
}

int papi_cpu_pfm_list(enum cpu_kind kind, name_fn *visit, void *context)
{
	int err = PAPI_OK;

	for_each_pmu(pmu) {
		if (!err && pmu.type == type_of(kind))
			err = list_pmu(&pmu, visit, context);
	}
	return err;
}

int papi_cpu_pfm_count(enum cpu_kind kind)
{
	int count = 0;

	for_each_pmu(pmu) {
		if (pmu.type == type_of(kind))
			count += pmu.nevents;
	}
	return count;
}

int papi_cpu_pfm_list_qualifiers(const char *stem, int index, name_fn *visit, void *context)
{
	char name[PAPI_HUGE_STR_LEN];
	pfm_event_attr_info_t attribute;
	int err = PAPI_OK;

	for (int i = 0; !err && get_attribute(index, i, &attribute); i++) {
		snprintf(name, sizeof(name), "%s:%s%s", stem, attribute.name,
			 attribute.type == PFM_ATTR_UMASK ? "" : "=0");
		err = visit(context, name);
	}
	return err;
}

bool papi_cpu_pfm_has_pmu(const char *name)
{
	static const char *core_pmus[MAX_CORE_PMUS + 1];
	static int nr_core_pmus = -1;

	/* Cache the list, because this is called for every CPU line of every preset table. */
	if (nr_core_pmus < 0) {
		nr_core_pmus = 0;
		for_each_pmu(pmu) {
			if (pmu.type == PFM_PMU_TYPE_CORE && nr_core_pmus < ARRAY_SIZE(core_pmus))
				core_pmus[nr_core_pmus++] = pmu.name;
		}
	}
	for (int i = 0; i < nr_core_pmus; i++) {
		if (!strcasecmp(core_pmus[i], name))
			return true;
	}
	return false;
}

void papi_cpu_pfm_get_facts(enum cpu_kind kind, struct component_facts *facts)
{
	static char version[16];
	int count = 0;

	snprintf(version, sizeof(version), "%d.%d", PFM_MAJ_VERSION(pfm_get_version()),
		 PFM_MIN_VERSION(pfm_get_version()));
	facts->support_version = version;
	for_each_pmu(pmu) {
		if ((pmu.type == PFM_PMU_TYPE_UNCORE) == (kind == KIND_UNCORE) &&
		    count < ARRAY_SIZE(facts->pmu_names))
			facts->pmu_names[count++] = pmu.name;
	}
}
