// SPDX-License-Identifier: BSD-3-Clause
/* An existing program: built with a release's own papi.h, and run with software-presets.csv. */
#include <papi.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAJOR PAPI_VERSION_MAJOR(PAPI_VERSION)
#define MINOR PAPI_VERSION_MINOR(PAPI_VERSION)
#define CHECK(test) report(test(), #test)

static int nr_tests, nr_failures;

static void report(bool passed, const char *name)
{
	printf("%sok - %d.%d client: %s\n", passed ? "" : "not ", MAJOR, MINOR, name);
	nr_tests++;
	nr_failures += !passed;
}

static void fault_pages(int count)
{
	size_t page = sysconf(_SC_PAGESIZE), size = count * page;
	char *memory = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(memory, size, MADV_NOHUGEPAGE);
	for (int i = 0; i < count; i++)
		((volatile char *)memory)[i * page] = 1;
	munmap(memory, size);
}

static bool init_takes_only_its_own_version(void)
{
	for (int major = 5; major <= 7; major++) {
		for (int minor = 0; minor <= 7; minor++) {
			int version = PAPI_VERSION_NUMBER(major, minor, 0, 0);
			bool own = version == (int)PAPI_VER_CURRENT;

			if (PAPI_library_init(version) != (own ? version : PAPI_EINVAL))
				return false;
		}
	}
	return PAPI_get_opt(PAPI_LIB_VERSION, NULL) == PAPI_VERSION;
}

static bool event_info_stays_in_its_buffer(void)
{
	static struct {
		PAPI_event_info_t info;
		char beyond[32768];
	} buffer;

	memset(&buffer, 1, sizeof(buffer));
	return !PAPI_get_event_info(PAPI_TOT_INS, &buffer.info) &&
	       !strcmp(buffer.info.symbol, "PAPI_TOT_INS") && buffer.info.count == 1 &&
	       !memchr(buffer.beyond, 0, sizeof(buffer.beyond));
}

static bool categories_have_the_releases_bits(void)
{
	PAPI_event_info_t info;

	return !PAPI_get_event_info(PAPI_L2_DCM, &info) &&
	       info.event_type == (PAPI_PRESET_BIT_CACH | PAPI_PRESET_BIT_L2);
}

static bool component_info_is_right_to_its_last_field(void)
{
	const PAPI_component_info_t *cpu = PAPI_get_component_info(0);

	return cpu && !strcmp(cpu->name, "perf_event") && !cpu->disabled &&
	       cpu->num_preset_events == 5 && cpu->default_domain == PAPI_DOM_USER &&
	       cpu->pmu_names[0] && cpu->cntr_umasks && cpu->inherit && !cpu->reserved_bits;
}

/* To a release without PAPI_EDELAY_INIT or PAPI_PARTIAL, they would mean "disabled". */
static bool components_report_only_the_releases_codes(void)
{
	for (int i = 0; i < PAPI_num_components(); i++) {
		const PAPI_component_info_t *info = PAPI_get_component_info(i);

		if (info->CmpIdx != i || info->disabled <= -PAPI_NUM_ERRORS)
			return false;
	}
	return PAPI_num_components() > 0;
}

static bool available_presets_are_enumerated(void)
{
	int code = PAPI_PRESET_MASK, count = 0;

	if (PAPI_enum_event(&code, PAPI_ENUM_FIRST))
		return false;
	while (!PAPI_enum_event(&code, PAPI_PRESET_ENUM_AVAIL))
		count++;
	return count == 5;
}

static bool masks_are_enumerated(void)
{
	char name[PAPI_MAX_STR_LEN];
	int code;

	return !PAPI_event_name_to_code("perf::PAGE-FAULTS", &code) &&
	       !PAPI_enum_event(&code, PAPI_NTV_ENUM_UMASKS) &&
	       !PAPI_event_code_to_name(code, name) && strstr(name, "PAGE-FAULTS:");
}

static bool page_faults_are_exact(void)
{
	int set = PAPI_NULL;
	long long faults = 0;

	if (PAPI_create_eventset(&set) || PAPI_add_named_event(set, "perf::PAGE-FAULTS"))
		return false;
	/* The first round brings the code in. */
	for (int round = 0; round < 2; round++) {
		PAPI_start(set);
		fault_pages(100);
		PAPI_stop(set, &faults);
	}
	return faults == 100;
}

/* PAPI 5 counts from the first call, and later releases from the call before. */
static bool ipc_has_the_releases_meaning(void)
{
	long long instructions = 0, pages = MAJOR == 5 ? 2000 : 1000;
	float rtime, ptime, ipc;

	for (int call = 0; call < 3; call++) {
		fault_pages(1000);
		if (PAPI_ipc(&rtime, &ptime, &instructions, &ipc))
			return false;
	}
	return instructions / 2 >= pages && instructions / 2 < pages + 50;
}

int main(void)
{
	CHECK(init_takes_only_its_own_version);
	CHECK(event_info_stays_in_its_buffer);
	CHECK(categories_have_the_releases_bits);
	CHECK(component_info_is_right_to_its_last_field);
	CHECK(components_report_only_the_releases_codes);
	CHECK(available_presets_are_enumerated);
	CHECK(masks_are_enumerated);
	CHECK(page_faults_are_exact);
	CHECK(ipc_has_the_releases_meaning);
	printf("1..%d\n", nr_tests);
	return nr_failures != 0;
}
