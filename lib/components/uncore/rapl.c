// SPDX-License-Identifier: BSD-3-Clause
/*
 * The rapl component. Energy comes from the kernel's PMUs "power" and, for the cores of AMD
 * processors, "power_core", which handle wraparound. The ratings, which are constants such as the
 * thermal design power, come from powercap's files in sysfs.
 */
#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "components/cpu/names.h"
#include "backends/pmu.h"
#include "base/error.h"
#include "events/native.h"
#include "system/system.h"
#include "uncore.h"
#include "sets/evaluate.h"
#include "components/encoding.h"

#define PMUS "/sys/bus/event_source/devices/"
#define PACKAGE_PMU "power"
#define CORE_PMU "power_core"
#define CORE_EVENT "energy-core"
#define ZONE "/sys/class/powercap/intel-rapl:%x"
#define MAX_PACKAGES 64
#define MAX_CORES 512 /* of one package */

/*
 * An energy has a @pmu_event. A rating has a @file in its package's powercap zone, which holds the
 * value in millionths of @units.
 */
static const struct quantity {
	const char *name, *pmu_event, *file, *units, *raw_units, *text;
} quantities[] = {
	{ "PACKAGE_ENERGY", "energy-pkg", NULL, "nJ", NULL, "Energy used by" },
	{ "PP0_ENERGY", "energy-cores", NULL, "nJ", NULL, "Energy used by the cores of" },
	{ "PP1_ENERGY", "energy-gpu", NULL, "nJ", NULL, "Energy used by the graphics of" },
	{ "DRAM_ENERGY", "energy-ram", NULL, "nJ", NULL, "Energy used by the memory of" },
	{ "PSYS_ENERGY", "energy-psys", NULL, "nJ", NULL,
	  "Energy used by the platform, as seen by" },
	{ "CORE_ENERGY", CORE_EVENT, NULL, "nJ", NULL, "Energy used by the core of" },
	{ "THERMAL_SPEC", NULL, "constraint_0_max_power_uw", "W", "uW", "Thermal design power of" },
	{ "MINIMUM_POWER", NULL, "constraint_0_min_power_uw", "W", "uW", "Lowest power limit of" },
	{ "MAXIMUM_POWER", NULL, "constraint_1_max_power_uw", "W", "uW", "Highest power limit of" },
	{ "MAXIMUM_TIME_WINDOW", NULL, "constraint_0_max_time_window_us", "s", "us",
	  "Longest window for a power limit of" },
};

struct rapl_event {
	const struct quantity *quantity;
	int number; /* of the package or, for the energy of one core, of the CPU */
	bool raw; /* the "_CNT" form of the event, which is not scaled */
	long long rating; /* a rating's value: an integer if @raw, otherwise the bits of a double */

	const char *pmu, *pmu_event;
	struct cpu_part part;
	double nanojoules; /* energy per count of the PMU */
	int nr_cpus, cpus[MAX_CORES]; /* one CPU of each die or core that has its own counter */
};

struct rapl_counters {
	struct uncore_counters uncore;
	const struct rapl_event *events[MAX_COUNTERS];
	bool is_level[MAX_COUNTERS];
};

static bool is_per_core(const struct quantity *quantity)
{
	return quantity->pmu_event && !strcmp(quantity->pmu_event, CORE_EVENT);
}

/* What comes between an event's quantity and its number. */
static const char *qualifier_of(const struct quantity *quantity)
{
	return is_per_core(quantity) ? ":CPU" : ":PACKAGE";
}

/* Collect the CPUs through which the event's PMU counts the event's package or core. */
static int find_cpus(struct rapl_event *event)
{
	char cpus[4096];
	int err = papi_read_optional(cpus, sizeof(cpus), PMUS "%s/cpumask", event->pmu);

	for (int cpu = -1; !err && (cpu = papi_cpu_list_next(cpus, cpu)) >= 0;) {
		long long number = cpu;

		if (!is_per_core(event->quantity))
			err = papi_read_number(
				&number,
				"/sys/devices/system/cpu/cpu%d/topology/physical_package_id", cpu);
		if (number != event->number)
			continue;
		if (event->nr_cpus == MAX_CORES)
			return PAPI_ENOEVNT;
		event->cpus[event->nr_cpus++] = cpu;
	}
	/* Every die reports the same platform energy, so count it only once. */
	if (event->nr_cpus && !strcmp(event->pmu_event, "energy-psys"))
		event->nr_cpus = 1;
	return err;
}

/* @joules is the energy of one count, or 0 if the PMU has no such event. Fails only transiently. */
static int read_scale(const char *pmu, const char *pmu_event, double *joules)
{
	char text[64], *end;
	locale_t locale;
	int length, err = papi_read_optional(text, sizeof(text), PMUS "%s/events/%s.unit", pmu,
					     pmu_event);

	*joules = 0;
	if (err || strcmp(text, "Joules") != 0)
		return err;
	length = papi_read_text(text, sizeof(text), PMUS "%s/events/%s.scale", pmu, pmu_event);
	if (length <= 0)
		return papi_transient_only(length);

	/* Parse in the C locale, because the program's locale may have another decimal point. */
	locale = newlocale(LC_ALL_MASK, "C", NULL);
	if (!locale)
		return papi_fail_nomem();
	*joules = strtod_l(text, &end, locale);
	if (*end)
		*joules = 0;
	freelocale(locale);
	return PAPI_OK;
}

static int resolve_on(struct rapl_event *event, const char *pmu, const char *pmu_event)
{
	char name[PAPI_MIN_STR_LEN];
	struct cpu_event parsed;
	double joules;
	int err = read_scale(pmu, pmu_event, &joules);

	if (err || !(joules > 0))
		return err ?: PAPI_ENOEVNT;
	event->pmu = pmu;
	event->pmu_event = pmu_event;
	event->nanojoules = 1e9 * joules;
	err = find_cpus(event);
	if (err || !event->nr_cpus)
		return err ?: PAPI_ENOEVNT;
	snprintf(name, sizeof(name), "%s/%s/", pmu, pmu_event);
	err = papi_cpu_parse(name, &parsed);
	if (!err)
		event->part = parsed.parts[0];
	return err;
}

static int resolve_energy(struct rapl_event *event)
{
	const char *pmu_event = event->quantity->pmu_event;
	int err =
		resolve_on(event, is_per_core(event->quantity) ? CORE_PMU : PACKAGE_PMU, pmu_event);

	/* AMD has no counter for all the cores of a package, so add up those of each core. */
	if (err == PAPI_ENOEVNT && !event->nr_cpus && !strcmp(pmu_event, "energy-cores"))
		return resolve_on(event, CORE_PMU, CORE_EVENT);
	return err;
}

/*
 * Find the package's zone by name, because zone numbers are in order of discovery and need not
 * match package ids. A value of 0 means that the package has no such rating.
 */
static int resolve_rating(struct rapl_event *event)
{
	char name[64], wanted[64];
	long long value;

	snprintf(wanted, sizeof(wanted), "package-%d", event->number);
	for (int zone = 0;; zone++) {
		int err = papi_read_optional(name, sizeof(name), ZONE "/name", zone);

		if (err || !*name)
			return err ?: PAPI_ENOEVNT;
		if (strcmp(name, wanted) != 0)
			continue;
		err = papi_read_number(&value, ZONE "/%s", zone, event->quantity->file);
		if (err || value <= 0)
			return err ?: PAPI_ENOEVNT;
		event->rating = value;
		if (!event->raw)
			memcpy(&event->rating, &(double){ (double)value / 1e6 }, sizeof(double));
		return PAPI_OK;
	}
}

static void format_name(char *name, size_t size, const struct rapl_event *event)
{
	snprintf(name, size, "%s%s%s%d", event->quantity->name, event->raw ? "_CNT" : "",
		 qualifier_of(event->quantity), event->number);
}

static bool parse_name(const char *name, struct rapl_event *event)
{
	const char *number = strpbrk(strchrnul(name, ':'), "0123456789");
	char candidate[PAPI_MAX_STR_LEN];

	for (int i = 0; number && i < 2 * ARRAY_SIZE(quantities); i++) {
		*event = (struct rapl_event){
			.quantity = &quantities[i / 2],
			.raw = i % 2,
			.number = (int)strtol(number, NULL, 10),
		};
		format_name(candidate, sizeof(candidate), event);
		if (!strcmp(candidate, name))
			return true;
	}
	return false;
}

static int rapl_find(const char *name, void **encoding)
{
	struct rapl_event event;
	int err = PAPI_ENOEVNT;

	if (parse_name(name, &event))
		err = event.quantity->file ? resolve_rating(&event) : resolve_energy(&event);
	if (papi_is_transient(err))
		return err;
	if (err)
		return papi_failf(
			PAPI_ENOEVNT,
			"this machine has no event \"%s\"; papi_native_avail lists those that it has",
			name);
	return papi_keep_encoding(encoding, &event, sizeof(event));
}

/* Visit the events of the package or, if @per_core, of the CPU that has this @number. */
static int list_quantities(int number, bool per_core, name_fn *visit, void *context)
{
	struct rapl_event event = { .number = number };
	char name[PAPI_MAX_STR_LEN];
	int err = PAPI_OK;

	for (int i = 0; i < 2 * ARRAY_SIZE(quantities) && !err; i++) {
		event.quantity = &quantities[i / 2];
		event.raw = i % 2;
		format_name(name, sizeof(name), &event);
		if (is_per_core(event.quantity) == per_core)
			err = visit(context, name);
	}
	return err;
}

static int rapl_list(name_fn *visit, void *context)
{
	char cores[4096];
	int err = papi_read_optional(cores, sizeof(cores), PMUS CORE_PMU "/cpumask");

	for (int package = 0; package < MAX_PACKAGES && !err; package++) {
		struct rapl_event event = {
			.quantity = quantities,
			.number = package,
			.pmu = PACKAGE_PMU,
			.pmu_event = quantities->pmu_event,
		};

		err = find_cpus(&event);
		if (!err && event.nr_cpus)
			err = list_quantities(package, false, visit, context);
	}
	for (int cpu = -1; !err && (cpu = papi_cpu_list_next(cores, cpu)) >= 0;)
		err = list_quantities(cpu, true, visit, context);
	return err;
}

static void rapl_describe(const struct native *native, struct event_description *description)
{
	const struct rapl_event *event = native->encoding;
	const struct quantity *quantity = event->quantity;
	const char *units = event->raw ? quantity->raw_units : quantity->units;

	snprintf(description->text, sizeof(description->text), "%s %s %d", quantity->text,
		 is_per_core(quantity) ? "CPU" : "package", event->number);
	snprintf(description->units, sizeof(description->units), "%s", units ?: "");
	description->location = is_per_core(quantity) ? PAPI_LOCATION_CORE : PAPI_LOCATION_PACKAGE;
	description->data_type =
		quantity->file && !event->raw ? PAPI_DATATYPE_FP64 : PAPI_DATATYPE_UINT64;
	if (quantity->file)
		description->value_type = PAPI_VALUETYPE_ABSOLUTE;
}

/* The unit of a raw energy count differs between processors, so read it from sysfs. */
static int rapl_read_units(const struct native *native, char *units, size_t size)
{
	const struct rapl_event *event = native->encoding;
	char name[PAPI_MIN_STR_LEN];

	if (!event->raw || !event->pmu)
		return PAPI_OK;
	snprintf(name, sizeof(name), "%s/%s/", event->pmu, event->pmu_event);
	return papi_cpu_pmu_units(name, units, size);
}

static struct rapl_counters *rapl_of(struct counters *counters)
{
	return container_of(counters, struct rapl_counters, uncore.counters);
}

static int rapl_read(struct counters *counters, long long *out, const long long *base)
{
	int err = papi_uncore_read(counters, out, papi_zero_base);

	if (err)
		return err;
	for (int i = 0; i < counters->nr_counters; i++) {
		const struct rapl_event *event = rapl_of(counters)->events[i];

		if (event->quantity->file)
			out[i] = event->rating;
		else if (!event->raw)
			out[i] = (long long)((double)(uint64_t)out[i] * event->nanojoules);
	}
	for (int i = 0; i < papi_nr_readings(counters); i++)
		out[i] -= base[i];
	return PAPI_OK;
}

static int rapl_add(struct counters *counters, const struct native *native,
		    bool sibling_runs maybe_unused)
{
	struct rapl_counters *rapl = rapl_of(counters);
	const struct rapl_event *event = native->encoding;
	int index = counters->nr_counters++, err = PAPI_OK;

	rapl->events[index] = event;
	rapl->is_level[index] = event->quantity->file;
	for (int i = 0; i < event->nr_cpus && !err; i++)
		err = papi_uncore_add_part(&rapl->uncore, native->name, &event->part,
					   event->cpus[i]);
	return err;
}

static int open_on(const struct backend *backend, const struct open_request *request,
		   struct counters **opened)
{
	struct rapl_counters *rapl = calloc(1, sizeof(*rapl));
	struct counters *counters;
	int err = PAPI_OK;

	if (!rapl)
		return papi_fail_nomem();
	counters = &rapl->uncore.counters;
	papi_uncore_counters_init(&rapl->uncore, backend, request->options);
	/* Any number of sets can read the energy at once, so none has to give way. */
	rapl->uncore.options.background = false;
	rapl->uncore.options.is_energy = true;
	counters->read = counters->read_own = rapl_read;
	counters->is_level = rapl->is_level;
	for (int i = 0; i < request->nr_specs && !err; i++)
		err = rapl_add(counters, request->specs[i].native, false);
	if (err)
		counters->ops->close(counters);
	else
		*opened = counters;
	return err;
}

static int rapl_open(const struct set_options *options, const struct counter_spec *specs,
		     int nr_specs, bool sibling_runs, struct counters **opened)
{
	const struct open_request request = { options, specs, nr_specs, sibling_runs };

	return papi_cpu_open_on_any(open_on, &request, opened);
}

static int check_has_energy(void)
{
	for (int i = 0; i < ARRAY_SIZE(quantities); i++) {
		double joules = 0;
		int err = quantities[i].pmu_event ?
				  read_scale(PACKAGE_PMU, quantities[i].pmu_event, &joules) :
				  PAPI_OK;

		if (err || joules > 0)
			return err;
	}
	return papi_fail(
		PAPI_ENOSUPP,
		"the processor shows the kernel no energy counters, as is usual in a virtual machine");
}

static int rapl_init(void)
{
	long long type;
	int err = papi_read_number(&type, PMUS PACKAGE_PMU "/type");

	if (err)
		return err;
	if (type < 0)
		return papi_fail(
			PAPI_ENOSUPP,
			"there is no " PMUS PACKAGE_PMU
			"; on an x86 machine, modprobe rapl, or on a Xeon 6 or later, intel_rapl_tpmi");
	return check_has_energy() ?: papi_uncore_check_access((uint32_t)type);
}

static int rapl_count_counters(void)
{
	return PLAIN_CAPACITY;
}

static const struct component_ops rapl_ops = {
	.init = rapl_init,
	.shutdown = papi_cpu_put_backend,
	.count_counters = rapl_count_counters,
	.find = rapl_find,
	.describe = rapl_describe,
	.read_units = rapl_read_units,
	.list = rapl_list,
	.open = rapl_open,
	.add = rapl_add,
};

struct component papi_rapl_component = {
	.name = "rapl",
	.short_name = "rapl",
	.description = "Energy used by x86 processors and their memory",
	.ops = &rapl_ops,
	.prefixed = true,
};
