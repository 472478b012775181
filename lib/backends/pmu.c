// SPDX-License-Identifier: BSD-3-Clause
/*
 * The PMUs that the kernel describes in sysfs: finding the core and uncore PMUs, listing their
 * events, and encoding names in perf's syntax, "pmu/term=value,term=value/". Each PMU's folder has
 * a file in format/ for each term, and a file in events/ for each named event.
 */
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "pmu.h"
#include "system/system.h"

#define DEVICES "/sys/bus/event_source/devices"
#define CPUS "/sys/devices/system/cpu"

/* Arm's architectural ("common") events are numbered 0x00 to 0x3f and 0x4000 to 0x403f. */
#define ARM_COMMON_MASK 0x3f
#define ARM_EXTENDED_BIT 0x4000

static struct core_pmu core_pmus[MAX_CORE_PMUS];
static int nr_core_pmus;
static bool core_pmus_known, may_gain_core_type;

/* The names of all PMUs, of which a server has hundreds. */
static struct named_pmu {
	long long type;
	char name[NAME_MAX + 1];
} * named_pmus;
static int nr_named_pmus;

/* For each core PMU, which of Arm's common events it implements: a bitmap for each range. */
static struct arm_events {
	bool known;
	uint64_t present[2];
} arm_events[MAX_CORE_PMUS];

/* Skips "." and "..", and the files such as NAME.unit that accompany an event. */
static int is_visible(const struct dirent *entry)
{
	return !strchr(entry->d_name, '.');
}

/*
 * Call @visit for each file in a PMU's @folder, in alphabetical order, and stop at the first error.
 * A missing folder counts as empty. With "." for both names, this lists the PMUs.
 */
static int for_each_file(const char *pmu, const char *folder,
			 int (*visit)(const char *pmu, const char *file, void *context),
			 void *context)
{
	struct dirent **entries = NULL;
	char path[PATH_MAX];
	int count, err = PAPI_OK;

	snprintf(path, sizeof(path), DEVICES "/%s/%s", pmu, folder);
	count = scandir(path, &entries, is_visible, alphasort);
	if (count < 0)
		return papi_fail_if_transient(errno);
	for (int i = 0; i < count; i++) {
		err = err ?: visit(pmu, entries[i]->d_name, context);
		free(entries[i]);
	}
	free(entries);
	return err;
}

static int add_core_pmu(const char *name, const char *cpus, int *count)
{
	struct core_pmu *pmu = &core_pmus[*count];
	long long type;
	int err = papi_read_number(&type, DEVICES "/%s/type", name);

	if (err || type < 0 || *count == MAX_CORE_PMUS)
		return err;
	snprintf(pmu->name, sizeof(pmu->name), "%.63s", name);
	snprintf(pmu->cpus, sizeof(pmu->cpus), "%s", cpus);
	pmu->type = (uint32_t)type;
	++*count;
	return PAPI_OK;
}

/* Where no PMU is called "cpu", as on Arm and hybrid x86, core PMUs have a file "cpus". */
static int add_if_core(const char *parent maybe_unused, const char *name, void *count)
{
	char cpus[sizeof(core_pmus[0].cpus)];
	int length = papi_read_text(cpus, sizeof(cpus), DEVICES "/%s/cpus", name);

	return length < 0 ? papi_transient_only(length) : add_core_pmu(name, cpus, count);
}

/* The file "offline" would also list the CPUs that the firmware has disabled. */
static int look_for_offline_type(int count)
{
	char present[sizeof(core_pmus[0].cpus)] = "", online[sizeof(present)] = "";
	bool has_empty_pmu = false;
	int err = PAPI_OK;

	for (int i = 0; count > 1 && i < count; i++)
		has_empty_pmu |= !*core_pmus[i].cpus;
	if (has_empty_pmu)
		err = papi_read_optional(present, sizeof(present), CPUS "/present") ?:
			      papi_read_optional(online, sizeof(online), CPUS "/online");
	may_gain_core_type = strcmp(present, online) != 0;
	return err;
}

int papi_cpu_pmus_load(void)
{
	int count = 0, err;

	if (core_pmus_known)
		return PAPI_OK;
	err = add_core_pmu("cpu", "", &count);
	if (!err && !count)
		err = for_each_file(".", ".", add_if_core, &count);
	err = err ?: look_for_offline_type(count);
	if (err)
		return err;
	nr_core_pmus = count;
	core_pmus_known = true;
	return PAPI_OK;
}

int papi_cpu_nr_core_pmus(void)
{
	return nr_core_pmus;
}

const struct core_pmu *papi_cpu_core_pmu(int index)
{
	return &core_pmus[index];
}

bool papi_cpu_may_gain_core_type(void)
{
	return may_gain_core_type;
}

int papi_cpu_core_pmu_of(uint32_t type)
{
	int index = papi_cpu_nr_core_pmus() - 1;

	while (index >= 0 && core_pmus[index].type != type)
		index--;
	return index;
}

void papi_cpu_pmus_forget(void)
{
	free(named_pmus);
	named_pmus = NULL;
	nr_named_pmus = 0;
	core_pmus_known = false;
	memset(arm_events, 0, sizeof(arm_events));
}

static bool parse_number(const char *text, int base, uint64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, base);
	return *text >= '0' && !errno && !*end;
}

/*
 * Store @value in the bits of @part's config words that @format lists, as in "config1:0-7,32-35".
 * The lowest bit of @value goes into the lowest bit listed, and so on.
 */
static int apply_format(struct cpu_part *part, const char *term, const char *format, uint64_t value)
{
	const char *bits = strchr(format, ':');
	int field = bits && bits - format > 6 ? format[6] - '0' : 0;

	if (!bits || strncmp(format, "config", 6) != 0 || field < 0 ||
	    field >= ARRAY_SIZE(part->config))
		return papi_failf(PAPI_ENOEVNT,
				  "the term \"%s\" needs a field that is not supported", term);
	for (int bit = -1; (bit = papi_cpu_list_next(bits + 1, bit)) >= 0 && bit < 64; value >>= 1)
		part->config[field] = (part->config[field] & ~(1ULL << bit)) | (value & 1) << bit;
	return value ? papi_failf(PAPI_ENOEVNT, "the value of \"%s\" is too large", term) : PAPI_OK;
}

static int apply_terms(struct cpu_part *part, const char *pmu, char *terms, bool allow_names);

/*
 * Apply one term to @part. A term is a field in the PMU's format/ folder, a whole config word, a
 * raw encoding such as r00c0, or, if @allow_names, an event in the PMU's events/ folder.
 */
static int apply_term(struct cpu_part *part, const char *pmu, char *term, bool allow_names)
{
	char *equals = strchr(term, '='), text[256];
	uint64_t value = 1;
	int length;

	if (equals) {
		*equals = '\0';
		if (!parse_number(equals + 1, 0, &value))
			return papi_failf(PAPI_ENOEVNT, "the value of \"%s\" is not a number",
					  term);
	}
	length = papi_read_text(text, sizeof(text), DEVICES "/%s/format/%s", pmu, term);
	if (papi_is_transient(length))
		return length;
	if (length > 0)
		return apply_format(part, term, text, value);
	if (equals && !strncmp(term, "config", 6) && strlen(term) <= 7) {
		snprintf(text, sizeof(text), "%s:0-63", term);
		return apply_format(part, term, text, value);
	}
	if (!equals && allow_names) {
		length = papi_read_text(text, sizeof(text), DEVICES "/%s/events/%s", pmu, term);
		if (papi_is_transient(length))
			return length;
		if (length > 0)
			return apply_terms(part, pmu, text, false);
	}
	/* Accepted and ignored, as :period and :freq are: the overflow calls set the period. */
	if (equals && (!strcmp(term, "period") || !strcmp(term, "freq")))
		return PAPI_OK;
	if (!equals && *term == 'r' && parse_number(term + 1, 16, &part->config[0]))
		return PAPI_OK;
	return papi_failf(PAPI_ENOEVNT,
			  "the PMU %s has no term or event \"%s\"; see " DEVICES "/%s", pmu, term,
			  pmu);
}

static int apply_terms(struct cpu_part *part, const char *pmu, char *terms, bool allow_names)
{
	int err = PAPI_OK;

	while (terms && !err)
		err = apply_term(part, pmu, strsep(&terms, ","), allow_names);
	return err;
}

struct instance_search {
	const char *family;
	instance_fn *visit;
	void *context;
};

static int visit_if_instance(const char *parent maybe_unused, const char *pmu, void *context)
{
	const struct instance_search *search = context;
	size_t length = strlen(search->family);
	const char *number = pmu + length + 1;

	if (strncmp(pmu, search->family, length) != 0 || pmu[length] != '_' || !*number ||
	    number[strspn(number, "0123456789")])
		return PAPI_OK;
	return search->visit(search->context, pmu);
}

int papi_cpu_for_each_instance(const char *family, instance_fn *visit, void *context)
{
	return for_each_file(".", ".", visit_if_instance,
			     &(struct instance_search){ family, visit, context });
}

int papi_cpu_pmu_read_cpumask(const char *pmu, char *cpus, size_t size)
{
	return papi_read_optional(cpus, size, DEVICES "/%s/cpumask", pmu);
}

static int remember_pmu(const char *parent maybe_unused, const char *name,
			void *context maybe_unused)
{
	struct named_pmu *grown = reallocarray(named_pmus, nr_named_pmus + 1, sizeof(*grown));

	if (!grown)
		return papi_fail_nomem();
	named_pmus = grown;
	grown += nr_named_pmus++;
	papi_copy_text(grown->name, sizeof(grown->name), name);
	return papi_read_number(&grown->type, DEVICES "/%s/type", name);
}

static const char *remembered_name_of(uint32_t type)
{
	for (int i = 0; i < nr_named_pmus; i++) {
		if (named_pmus[i].type == type)
			return named_pmus[i].name;
	}
	return NULL;
}

int papi_cpu_pmu_name_of(uint32_t type, const char **name)
{
	int err;

	*name = remembered_name_of(type);
	if (*name)
		return PAPI_OK;
	nr_named_pmus = 0;
	err = for_each_file(".", ".", remember_pmu, NULL);
	if (err)
		nr_named_pmus = 0;
	*name = remembered_name_of(type);
	return err;
}

int papi_cpu_locate_uncore_pmu(const char *pmu, uint32_t *type, char *cpus, size_t size)
{
	long long number;
	int err = papi_read_number(&number, DEVICES "/%s/type", pmu) ?:
			  papi_cpu_pmu_read_cpumask(pmu, cpus, size);

	*type = (uint32_t)number;
	if (!err && (number < 0 || !*cpus))
		return papi_failf(PAPI_ENOEVNT, "the PMU %s has no CPU that is online", pmu);
	return err;
}

static int keep_first_instance(void *first, const char *pmu)
{
	if (!*(char *)first)
		papi_copy_text(first, NAME_MAX + 1, pmu);
	return PAPI_OK;
}

static int add_part(struct cpu_event *event, const char *pmu, const char *terms);

/* The instances of a PMU have the same terms, so the first one encodes the event for all. */
static int add_family(struct cpu_event *event, const char *family, const char *terms)
{
	char first[NAME_MAX + 1] = "";
	int err = papi_cpu_for_each_instance(family, keep_first_instance, first);

	if (!err && *first && !event->on_all_instances) {
		event->on_all_instances = true;
		err = add_part(event, first, terms);
		if (err || event->kind == KIND_UNCORE)
			return err;
	}
	return err   ?:
		       papi_failf(PAPI_ENOEVNT, "this machine has no PMU \"%s\"; see " DEVICES,
				  family);
}

static int add_part(struct cpu_event *event, const char *pmu, const char *terms)
{
	long long type;
	int err = papi_read_number(&type, DEVICES "/%s/type", pmu);
	int core_pmu = papi_cpu_core_pmu_of((uint32_t)type);
	enum cpu_kind kind = core_pmu < 0 ? KIND_UNCORE : KIND_CORE;
	char copy[PAPI_HUGE_STR_LEN];

	if (err)
		return err;
	if (type < 0)
		return add_family(event, pmu, terms);
	if (type == PERF_TYPE_SOFTWARE)
		kind = KIND_SOFTWARE;
	for (int i = 0; i < event->nr_parts; i++) {
		if (kind != KIND_CORE || event->kind != KIND_CORE ||
		    event->parts[i].core_pmu == core_pmu)
			return papi_fail(
				PAPI_ENOEVNT,
				"only events of different types of core can be joined by +");
	}

	event->kind = kind;
	event->parts[event->nr_parts] =
		(struct cpu_part){ .type = (uint32_t)type,
				   .core_pmu = core_pmu < 0 ? 0 : core_pmu };
	snprintf(copy, sizeof(copy), "%s", terms);
	return apply_terms(&event->parts[event->nr_parts++], pmu, copy, true);
}

int papi_cpu_pmu_parse(char *text, struct cpu_event *event)
{
	char *pmu = strsep(&text, "/"), *terms = strsep(&text, "/");
	int err = PAPI_OK;

	if (terms && !text && *pmu)
		return papi_fail(PAPI_ENOEVNT,
				 "the closing slash is missing; write pmu/term=value,term=value/");
	if (!terms || !text || *text || !*pmu || *pmu == '.' || !*terms || *terms == '.')
		return papi_fail(
			PAPI_ENOEVNT,
			"an event name with a slash must have the form pmu/term=value,term=value/");
	if (strcmp(pmu, "cpu") != 0)
		return add_part(event, pmu, terms);
	if (!papi_cpu_nr_core_pmus())
		return papi_cpu_fail_no_counters();
	for (int i = 0; i < nr_core_pmus && !err; i++)
		err = add_part(event, core_pmus[i].name, terms);
	return err;
}

struct listing {
	name_fn *visit;
	void *context;
};

static int list_event(const char *pmu, const char *file, void *context)
{
	const struct listing *listing = context;
	char name[PAPI_HUGE_STR_LEN];

	snprintf(name, sizeof(name), "%s/%s/", pmu, file);
	return listing->visit(listing->context, name);
}

int papi_cpu_pmu_list(name_fn *visit, void *context)
{
	struct listing listing = { visit, context };
	int err = papi_cpu_pmus_load();

	for (int i = 0; i < papi_cpu_nr_core_pmus() && !err; i++)
		err = for_each_file(core_pmus[i].name, "events", list_event, &listing);
	return err;
}

static bool has_file(const char *pmu, const char *file)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), DEVICES "/%s/%s", pmu, file);
	return !access(path, F_OK);
}

/*
 * Store the PMU's perf type if it is an uncore PMU, and otherwise -1. The test for the two files
 * excludes the PMUs of tracepoints, breakpoints and probes, which have neither.
 */
static int uncore_type(const char *pmu, long long *type)
{
	int err = papi_cpu_pmus_load() ?: papi_read_number(type, DEVICES "/%s/type", pmu);

	if (err || papi_cpu_core_pmu_of((uint32_t)*type) >= 0 ||
	    !(has_file(pmu, "cpumask") || has_file(pmu, "events")))
		*type = -1;
	return err;
}

static int list_if_uncore(const char *parent maybe_unused, const char *pmu, void *listing)
{
	long long type;
	int err = uncore_type(pmu, &type);

	return type < 0 ? err : for_each_file(pmu, "events", list_event, listing);
}

int papi_cpu_pmu_list_uncore(name_fn *visit, void *context)
{
	return for_each_file(".", ".", list_if_uncore, &(struct listing){ visit, context });
}

static int note_if_uncore(const char *parent maybe_unused, const char *pmu, void *context)
{
	long long *type = context;

	return *type < 0 ? uncore_type(pmu, type) : PAPI_OK;
}

int papi_cpu_any_uncore_pmu(long long *type)
{
	*type = -1;
	return for_each_file(".", ".", note_if_uncore, type);
}

int papi_cpu_pmu_units(const char *name, char *units, size_t size)
{
	char pmu[64], event[128], scale[40], unit[20];
	int length, err;

	*units = '\0';
	if (sscanf(name, "%63[^/]/%127[^/]", pmu, event) != 2)
		return PAPI_OK;
	length = papi_read_text(unit, sizeof(unit), DEVICES "/%s/events/%s.unit", pmu, event);
	if (length <= 0)
		return papi_transient_only(length);
	err = papi_read_optional(scale, sizeof(scale), DEVICES "/%s/events/%s.scale", pmu, event);
	snprintf(units, size, "%s%s%s", scale, *scale ? " " : "", unit);
	return err;
}

static bool is_arm_common(uint64_t config)
{
	return !(config & ~(uint64_t)(ARM_COMMON_MASK | ARM_EXTENDED_BIT));
}

static int note_arm_event(const char *pmu, const char *file, void *context)
{
	struct arm_events *events = context;
	uint64_t config;
	char text[64];
	int length = papi_read_text(text, sizeof(text), DEVICES "/%s/events/%s", pmu, file);

	if (length > 6 && parse_number(text + strlen("event="), 0, &config) &&
	    is_arm_common(config))
		events->present[config > ARM_COMMON_MASK] |= 1ULL << (config & ARM_COMMON_MASK);
	return papi_transient_only(length);
}

int papi_cpu_pmu_lacks(const struct cpu_part *part, bool *lacks)
{
	struct arm_events *events = &arm_events[part->core_pmu];
	const char *pmu = core_pmus[part->core_pmu].name;
	uint64_t config = part->config[0];
	int err;

	*lacks = false;
	if (part->type == PERF_TYPE_HARDWARE || part->type == PERF_TYPE_HW_CACHE ||
	    !papi_cpu_nr_core_pmus() || !is_arm_common(config) ||
	    (strncmp(pmu, "armv8", 5) != 0 && strncmp(pmu, "armv9", 5) != 0))
		return PAPI_OK;
	err = events->known ? PAPI_OK : for_each_file(pmu, "events", note_arm_event, events);
	if (err)
		return err;
	events->known = true;
	*lacks = !(events->present[config > ARM_COMMON_MASK] >> (config & ARM_COMMON_MASK) & 1);
	return PAPI_OK;
}

int papi_cpu_pmu_has_event(int index, const char *name, bool *has)
{
	char terms[128] = "";
	int err = PAPI_OK;

	if (index < nr_core_pmus)
		err = papi_read_optional(terms, sizeof(terms), DEVICES "/%s/events/%s",
					 core_pmus[index].name, name);
	*has = *terms;
	return err;
}

int papi_cpu_fail_no_counters(void)
{
	return papi_fail(
		PAPI_ENOEVNT,
		"this machine has no hardware counters (in a virtual machine, the host must pass its PMU through); software events such as perf::TASK-CLOCK work");
}

/* Only arm64 has this sysctl. On x86, each event's page says whether rdpmc is allowed. */
int papi_cpu_user_reads_are_off(bool *off)
{
	long long allowed;
	int err = papi_read_number(&allowed, "/proc/sys/kernel/perf_user_access");

	*off = allowed == 0;
	return err;
}
