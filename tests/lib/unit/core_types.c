// SPDX-License-Identifier: BSD-3-Clause
/*
 * An Alder Lake without efficient cores, on the perf back end. The linker redirects the PMUs' folder
 * in sysfs to a made-up one, and puts a stand-in before perf_event_open(). In the stand-in, every
 * event of the performance cores counts page faults, and the other PMU fails as the kernel's does.
 */
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>

#include "check.h"
#include "scratch_dir.h"

#define DEVICES "/sys/bus/event_source/"
#define CORE_TYPE PERF_TYPE_RAW
#define ATOM_TYPE 10
#define PAGES 100
#define SLACK 20

static bool has_atoms;
static uint64_t last_config;

static const char *redirect(const char *path)
{
	return strncmp(path, DEVICES, strlen(DEVICES)) ? path : path + strlen(DEVICES);
}

int __real_open(const char *path, int flags, ...);
int __wrap_open(const char *path, int flags, int mode)
{
	return __real_open(redirect(path), flags, mode);
}

int __real_scandir(const char *path, struct dirent ***entries, void *filter, void *compare);
int __wrap_scandir(const char *path, struct dirent ***entries, void *filter, void *compare)
{
	return __real_scandir(redirect(path), entries, filter, compare);
}

int __wrap_papi_cpu_id(const char **id)
{
	*id = "GenuineIntel-6-97";
	return PAPI_OK;
}

long __real_syscall(long number, ...);

static long open_event(struct perf_event_attr attr, long tid, long cpu, long group, long flags)
{
	bool is_generic = attr.type == PERF_TYPE_HARDWARE || attr.type == PERF_TYPE_HW_CACHE;
	uint32_t type = is_generic ? attr.config >> 32 ?: CORE_TYPE : attr.type;

	if (type == ATOM_TYPE && !has_atoms) {
		errno = ENOMEM;
		return -1;
	}
	if (type == CORE_TYPE)
		last_config = attr.config;
	if (type != PERF_TYPE_SOFTWARE) {
		attr.type = PERF_TYPE_SOFTWARE;
		attr.config = PERF_COUNT_SW_PAGE_FAULTS;
	}
	return __real_syscall(SYS_perf_event_open, &attr, tid, cpu, group, flags);
}

long __wrap_syscall(long number, long a, long b, long c, long d, long e, long f)
{
	if (number == SYS_perf_event_open)
		return open_event(*(struct perf_event_attr *)a, b, c, d, e);
	return __real_syscall(number, a, b, c, d, e, f);
}

static void start_machine(const char *atom_cpus)
{
	has_atoms = *atom_cpus != '\n';
	write_file("4\n", "devices/cpu_core/type");
	write_file("0-11\n", "devices/cpu_core/cpus");
	write_file("config:0-7\n", "devices/cpu_core/format/event");
	write_file("event=0xc0\n", "devices/cpu_core/events/instructions");
	write_file("event=0x3c\n", "devices/cpu_core/events/only-on-big");
	write_file("10\n", "devices/cpu_atom/type");
	write_file(atom_cpus, "devices/cpu_atom/cpus");
	write_file("config:0-7\n", "devices/cpu_atom/format/event");
	write_file("event=0xc0\n", "devices/cpu_atom/events/instructions");
	setenv("PAPI_BACKEND", "perf", 1);
	PAPI_shutdown();
	assert_int_equal(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
}

static long long count_faults(int set)
{
	long long value;

	assert_ok(PAPI_start(set));
	fault_pages(PAGES);
	assert_ok(PAPI_stop(set, &value));
	assert_ok(PAPI_cleanup_eventset(set));
	return value;
}

static void every_kind_of_name_counts_on_the_cores_that_exist(void **state)
{
	static const struct {
		const char *name;
		uint64_t config;
	} events[] = {
		{ "PAPI_TOT_INS", (uint64_t)CORE_TYPE << 32 | PERF_COUNT_HW_INSTRUCTIONS },
		{ "PAPI_BR_CN", 0x11c4 },
		{ "r00c4", 0xc4 },
		{ "cpu/event=0xc5/", 0xc5 },
		{ "cpu/only-on-big/", 0x3c },
		{ "cpu_core/instructions/", 0xc0 },
		{ "cpu_atom/r7ec4/+cpu_core/r01c4/", 0x01c4 },
	};

	start_machine("\n");
	for (int i = 0; i < NR_OF(events); i++) {
		int set = set_of(events[i].name);

		assert_int_equal(last_config, events[i].config);
		assert_between(count_faults(set), PAGES, PAGES + SLACK);
	}
}

static void a_multiplexed_set_takes_the_events(void **state)
{
	int set;

	start_machine("\n");
	set = bound_set();
	assert_ok(PAPI_set_multiplex(set));
	assert_between(count_faults(add_all(set, "PAPI_BR_CN")), PAGES, PAGES + SLACK);
}

static int count_presets(void)
{
	int code = PAPI_PRESET_MASK, count = 0;

	for (int err = PAPI_enum_event(&code, PAPI_ENUM_FIRST); !err;
	     err = PAPI_enum_event(&code, PAPI_ENUM_EVENTS))
		count += PAPI_query_event(code) == PAPI_OK;
	return count;
}

static void no_preset_is_lost(void **state)
{
	int with_atoms;

	start_machine("12-19\n");
	with_atoms = count_presets();
	assert_true(with_atoms >= 32);
	start_machine("\n");
	assert_int_equal(count_presets(), with_atoms);
}

static void an_event_of_the_absent_cores_is_refused_and_not_listed(void **state)
{
	int code = PAPI_NATIVE_MASK, nr_of_core = 0, err;
	char name[PAPI_MAX_STR_LEN];

	start_machine("\n");
	assert_code(PAPI_add_named_event(empty_set(), "cpu_atom/instructions/"), PAPI_ENOEVNT);
	assert_reason("cpu_atom has no CPU");
	for (err = PAPI_enum_cmp_event(&code, PAPI_ENUM_FIRST, 0); !err;
	     err = PAPI_enum_cmp_event(&code, PAPI_ENUM_EVENTS, 0)) {
		assert_ok(PAPI_event_code_to_name(code, name));
		assert_null(strstr(name, "cpu_atom"));
		nr_of_core += strstr(name, "cpu_core") != NULL;
	}
	assert_code(err, PAPI_ENOEVNT);
	assert_int_equal(nr_of_core, 2);
}

/* Each of the stand-in's two parts counts all faults. */
static void with_both_types_an_event_has_two_parts(void **state)
{
	start_machine("12-19\n");
	assert_between(count_faults(set_of("PAPI_BR_CN")), 2 * PAGES, 2 * (PAGES + SLACK));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_dir_test(every_kind_of_name_counts_on_the_cores_that_exist),
		scratch_dir_test(a_multiplexed_set_takes_the_events),
		scratch_dir_test(no_preset_is_lost),
		scratch_dir_test(an_event_of_the_absent_cores_is_refused_and_not_listed),
		scratch_dir_test(with_both_types_an_event_has_two_parts),
	};
	int failed = cmocka_run_group_tests(tests, NULL, NULL);

	PAPI_shutdown();
	return failed;
}
