// SPDX-License-Identifier: BSD-3-Clause
#include <fcntl.h>
#include <glob.h>
#include <jansson.h>
#include <pthread.h>
#include <sde_lib.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../parsers/tree.h"
#include "inject.h"
#include "scenario.h"

#define FAULTS "perf::PAGE-FAULTS"
#define NR_FAULTS 200
/* After a fork the test's own pages fault too, and the sanitizer's. */
#define STRAY_FAULTS 150

static int code_for(const char *name)
{
	int code;

	TRY(PAPI_event_name_to_code(name, &code));
	return code;
}

static int new_set(void)
{
	int set = PAPI_NULL;

	TRY(PAPI_create_eventset(&set));
	return set;
}

static int add(int set, const char *name)
{
	TRY_ON(set, PAPI_add_named_event(set, name));
	return set;
}

static void drop(int set)
{
	TRY_ON(set, PAPI_cleanup_eventset(set));
	TRY(PAPI_destroy_eventset(&set));
}

/* The set's first event counts each page fault @weight times. */
static void count_faults(int set, int weight)
{
	long long values[8];

	TRY_ON(set, PAPI_start(set));
	fault_pages(NR_FAULTS);
	TRY_ON(set, PAPI_read(set, values));
	TRY_ON(set, PAPI_stop(set, values));
	require(values[0] >= weight * NR_FAULTS && values[0] < weight * (NR_FAULTS + STRAY_FAULTS));
}

static void note_event(int code)
{
	PAPI_event_info_t info;

	TRY(PAPI_get_event_info(code, &info));
	note("%s: %s; %s; %u terms, %s %s", info.symbol, info.long_descr, info.units, info.count,
	     info.postfix, info.name[0]);
}

/* That there is no such event is an answer like any other. */
static int found(int result)
{
	return result == PAPI_ENOEVNT ? 0 : result ?: 1;
}

static void note_component(const char *name)
{
	int index = PAPI_get_component_index(name), code = PAPI_NATIVE_MASK;
	int step = PAPI_ENUM_FIRST;

	for (; TRY(found(PAPI_enum_cmp_event(&code, step, index))); step = PAPI_ENUM_EVENTS)
		note_event(code);
}

static void only_init(void)
{
	note("%s", PAPIX_backend(NULL));
}

static void look_up_names(void)
{
	static const char *const names[] = {
		FAULTS,	      "perf::TASK-CLOCK:u", "software/config=2/", "cpu/event=0xc0/",
		"io:::rchar", "NO_SUCH_EVENT"
	};
	int code;

	for (int i = 0; i < NR_OF(names); i++) {
		if (!TRY(found(PAPI_event_name_to_code(names[i], &code))))
			continue;
		note_event(code);
		note("%d", TRY(found(PAPI_query_event(code))));
	}
	code = code_for(FAULTS);
	for (int i = 0; i < 3 && TRY(found(PAPI_enum_event(&code, PAPI_NTV_ENUM_UMASKS))); i++)
		note_event(code);
}

static void describe_machine(void)
{
	const PAPI_hw_info_t *hw = TRY_POINTER(PAPI_get_hardware_info());
	const PAPI_component_info_t *io;
	PAPI_dmem_info_t memory;

	note("%d CPUs, %d threads, %d cores, %d sockets, %d nodes, %d levels, %d bytes, %s, %s",
	     hw->totalcpus, hw->threads, hw->cores, hw->sockets, hw->nnodes,
	     hw->mem_hierarchy.levels, hw->mem_hierarchy.level[0].cache[0].size, hw->model_string,
	     hw->virtual_vendor_string);
	note("%s", TRY_POINTER(PAPI_get_executable_info())->fullname);
	note("%d libraries", TRY_POINTER(PAPI_get_shared_lib_info())->count);
	TRY(PAPI_get_dmem_info(&memory));
	require(memory.resident > 0);
	note("%d counters", TRY(PAPI_num_hwctrs()));
	TRY((io = PAPI_get_component_info(PAPI_get_component_index("io")))->disabled);
	note("%d events of io", io->num_native_events);
	for (void *type; !PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__CPU, &type);) {
		unsigned int number;

		TRY(PAPI_get_dev_attr(type, 0, PAPI_DEV_ATTR__CPU_UINT_NUMA_MEM_SIZE, &number));
		note("%u MiB", number);
		TRY(PAPI_get_dev_attr(type, 0, PAPI_DEV_ATTR__CPU_UINT_L1D_CACHE_SIZE, &number));
		note("%u bytes", number);
	}
}

static void write_site_table(void)
{
	char path[PATH_MAX];
	FILE *file;

	snprintf(path, sizeof(path), "%s/site.csv", scratch);
	file = fopen(path, "we");
	fputs("CPU,*\nPRESET,PAPI_TLB_SD,DERIVED_ADD," FAULTS ",perf::MINOR-FAULTS\n", file);
	fclose(file);
	setenv("PAPI_PRESET_DIR", scratch, 1);
}

static void resolve_presets(void)
{
	note("%d", TRY(found(PAPI_query_event(PAPI_TOT_INS))));
	count_faults(add(new_set(), "PAPI_TLB_SD"), 2);
	note_event(PAPI_TLB_SD);
}

/* The tables have hundreds of lines, and each is a request. */
static void read_model_tables(void)
{
	int code = PAPI_BR_PRC;

	if (TRY(found(PAPI_query_event(PAPI_BR_INS))))
		note_event(PAPI_BR_INS);
	if (TRY(found(PAPI_query_event(PAPI_TOT_INS))))
		note("%d", TRY(PAPI_enum_event(&code, PAPI_PRESET_ENUM_AVAIL)) ?: code);
}

#define EVENT_FILE "tests/fixtures/software_events.csv"

static void use_user_events(void)
{
	note_event(code_for("FAULT_SUMS"));
	note_event(code_for("FAULTS_LESS"));
	count_faults(add(new_set(), "FAULTS_TWICE"), 2);
}

static void load_user_events(void)
{
	TRY(PAPI_set_opt(PAPI_USER_EVENTS_FILE, &(PAPI_option_t){ .events_file = EVENT_FILE }));
	use_user_events();
}

static void name_event_file(void)
{
	setenv("PAPI_USER_EVENTS_FILE", EVENT_FILE, 1);
}

static void build_and_change(void)
{
	int set = add(add(add(new_set(), "perf::TASK-CLOCK"), FAULTS), "perf::MAJOR-FAULTS");
	int other = add(new_set(), "perf::MINOR-FAULTS");

	if (TRY(found(PAPI_query_event(PAPI_TOT_INS))))
		add(set, "PAPI_TOT_INS");
	TRY_ON(set, PAPI_remove_named_event(set, "perf::TASK-CLOCK"));
	count_faults(set, 1);
	count_faults(other, 1);
	TRY_ON(set, set_domain(set, PAPI_DOM_USER));
	count_faults(add(set, "perf::TASK-CLOCK"), 1);
	TRY_ON(other, set_inherit(other));
	count_faults(other, 1);
	TRY_ON(set, PAPI_attach(set, gettid()));
	count_faults(set, 1);
	TRY_ON(set, PAPI_detach(set));
	count_faults(set, 1);
	drop(set);
}

static void *count_in_thread(void *unused)
{
	TRY(PAPI_register_thread());
	count_faults(add(new_set(), FAULTS), 1);
	TRY(PAPI_set_thr_specific(PAPI_USR1_TLS, &injection));
	return NULL;
}

static void use_thread(void)
{
	TRY(PAPI_thread_init(pthread_self));
	in_thread(count_in_thread, NULL);
}

static void multiplex(void)
{
	int set = add(new_set(), FAULTS);

	TRY(PAPI_multiplex_init());
	TRY_ON(set, PAPI_set_multiplex(set));
	count_faults(add(add(set, "perf::TASK-CLOCK"), "perf::MAJOR-FAULTS"), 1);
	drop(set);
}

static volatile int nr_overflows;

static void count_overflow(int set, void *address, long long vector, void *context)
{
	nr_overflows++;
}

static void overflow(void)
{
	int set = add(add(new_set(), FAULTS), "perf::MINOR-FAULTS"), code = code_for(FAULTS);

	nr_overflows = 0;
	TRY_ON(set, PAPI_overflow(set, code, 10, 0, count_overflow));
	count_faults(set, 1);
	require(nr_overflows >= NR_FAULTS / 10);
	TRY_ON(set, PAPI_overflow(set, code, 0, 0, NULL));
	TRY_ON(set, PAPI_overflow(set, code, 10, PAPI_OVERFLOW_FORCE_SW, count_overflow));
	count_faults(set, 1);
}

static void profile(void)
{
	int set = add(new_set(), FAULTS), code = code_for(FAULTS), hits = 0;
	unsigned short buckets[256] = { 0 };

	TRY_ON(set, PAPI_profil(buckets, sizeof(buckets), (void *)fault_pages, 65536, set, code, 10,
				PAPI_PROFIL_POSIX));
	count_faults(set, 1);
	for (int i = 0; i < NR_OF(buckets); i++)
		hits += buckets[i];
	require(hits > NR_FAULTS / 20);
	TRY_ON(set, PAPI_profil(buckets, sizeof(buckets), (void *)fault_pages, 65536, set, code, 0,
				PAPI_PROFIL_POSIX));
	count_faults(set, 1);
}

static void sample(void)
{
	int set = add(new_set(), FAULTS), code = code_for(FAULTS);
	PAPIX_sampling_t sampling = { .period = 10, .capacity = 64 };
	PAPIX_sample_t samples[64];

	TRY_ON(set, PAPIX_sample(set, code, &sampling, sizeof(sampling)));
	count_faults(set, 1);
	TRY_ON(set, PAPIX_sample_fd(set));
	require(TRY_ON(set, PAPIX_read_samples(set, samples, sizeof(*samples), NR_OF(samples))) >=
		NR_FAULTS / 10);
}

static void use_stream(void)
{
	PAPIX_stream_options_t options = { .flags = PAPIX_STREAM_SIDE_BAND, .capacity = 65536 };
	int set = add(new_set(), FAULTS), code = code_for(FAULTS);
	PAPIX_sampling_t sampling = { .period = 10 };
	PAPIX_record_t records[64];
	PAPIX_stream_t *stream;

	TRY(PAPIX_open_stream(&stream, &options, sizeof(options)));
	TRY_ON(set, PAPIX_set_stream(set, stream));
	TRY_ON(set, PAPIX_sample(set, code, &sampling, sizeof(sampling)));
	count_faults(set, 1);
	/* Each CPU's event may leave a period unfinished. */
	require(TRY(PAPIX_read_records(stream, records, sizeof(*records), NR_OF(records))) >=
		NR_FAULTS / 20);
}

static void use_counter_calls(void)
{
	int code = code_for(FAULTS);
	long long value;

	TRY(PAPI_start_counters(&code, 1));
	fault_pages(NR_FAULTS);
	TRY(PAPI_stop_counters(&value, 1));
	require(value >= NR_FAULTS);
}

static char complaint[4096];

static void set_up_regions(void)
{
	setenv("PAPI_EVENTS", FAULTS ",perf::minor-faults,io:::rchar,NO_SUCH_EVENT", 1);
	setenv("PAPI_OUTPUT_DIRECTORY", scratch, 1);
	/* For the library's complaint when it cannot write the report. */
	stderr = fmemopen(complaint, sizeof(complaint) - 1, "w");
	setvbuf(stderr, NULL, _IONBF, 0);
}

/* A region whose counters could not be opened is recorded all the same, as having lost them. */
static int unless_lost(int result)
{
	return result == PAPI_ECLOST && injection.function ? PAPI_OK : result;
}

static void mark_regions(void)
{
	/* Not constant, so that every run has the memory in which the log keeps names and causes. */
	char outer[] = "outer";

	TRY(PAPI_hl_region_begin(outer));
	for (int i = 0; i < 3; i++) {
		TRY(PAPI_hl_region_begin("inner"));
		fault_pages(NR_FAULTS);
		TRY(unless_lost(PAPI_hl_read("inner")));
		TRY(unless_lost(PAPI_hl_region_end("inner")));
	}
	TRY(unless_lost(PAPI_hl_region_end("outer")));
}

static void check_report(const char *path)
{
	json_t *report = json_load_file(path, 0, NULL), *regions, *incomplete, *events;
	const char *faults;

	require(!json_unpack(report, "{so s{s{so so}}}", "event_definitions", &events, "threads",
			     "0", "regions", &regions, "incomplete_regions", &incomplete));
	require(json_object_size(events) == 3);
	require(json_object_size(regions) + json_object_size(incomplete) == 4);
	if (json_unpack(regions, "{s{ss}}", "0", FAULTS, &faults))
		require(injection.function && json_object_get(incomplete, "0"));
	else
		require(atoi(faults) >= 3 * NR_FAULTS);
	require(!json_unpack(regions, "{s{s{ss}}}", "3", FAULTS, "region_value", &faults) ||
		!json_unpack(incomplete, "{s{s{ss}}}", "3", FAULTS, "region_value", &faults));
	require(atoi(faults) >= NR_FAULTS);
	json_decref(report);
}

/* The report is whole, or else it is absent and the user has been told. */
static void find_report(void)
{
	char pattern[PATH_MAX];
	glob_t files = { 0 };

	snprintf(pattern, sizeof(pattern), "%s/papi_hl_output/{*.json,.r*}", scratch);
	glob(pattern, GLOB_BRACE, NULL, &files);
	if (files.gl_pathc)
		check_report(files.gl_pathv[0]);
	require(files.gl_pathc == !strstr(complaint, "no report was written"));
	require(files.gl_pathc || injection.struck);
	globfree(&files);
}

static void poll_process(void)
{
	static const char *const names[] = { "io:::wchar", "net:::lo:rx:bytes",
					     "stealtime:::TOTAL" };
	long long value;

	for (int i = 0; i < NR_OF(names); i++) {
		int set = add(new_set(), names[i]);

		TRY_ON(set, PAPI_start(set));
		TRY_ON(set, PAPI_stop(set, &value));
	}
	note_component("io");
}

static void make_up_node(void)
{
	static char archive[4096];
	int fd = open("tests/stress/parsers/corpus/node_files/devices", O_RDONLY);
	ssize_t size = read(fd, archive, sizeof(archive));

	require(size > 0 && (size_t)size < sizeof(archive) && !close(fd));
	enter_private_tree();
	lay_out_tree(archive, size);
}

static void poll_devices(void)
{
	static const char *const names[] = { "coretemp", "infiniband", "lustre", "powercap",
					     "powercap_ppc" };
	long long values[2];
	int set;

	for (int i = 0; i < NR_OF(names); i++)
		note_component(names[i]);
	set = add(add(new_set(), "coretemp:::hwmon0:temp1_input"), "coretemp:::hwmon1:fan1_input");
	TRY_ON(set, PAPI_start(set));
	TRY_ON(set, PAPI_stop(set, values));
	require(values[0] == 45000 && values[1] == 900);
}

static void use_sde(void)
{
	papi_handle_t library;
	void *counter, *recorder, *bag;
	long long values[3], variable = 0;
	int set;

	TRY_SDE((library = papi_sde_init("demo")) ? SDE_OK : SDE_ENOMEM);
	TRY_SDE(papi_sde_create_counter(library, "steps", PAPI_SDE_DELTA, &counter));
	TRY_SDE(papi_sde_describe_counter(library, "steps", "Steps taken"));
	TRY_SDE(papi_sde_register_counter(library, "level", PAPI_SDE_DELTA, PAPI_SDE_long_long,
					  &variable));
	TRY_SDE(papi_sde_add_counter_to_group(library, "steps", "all", PAPI_SDE_SUM));
	TRY_SDE(papi_sde_add_counter_to_group(library, "level", "all", PAPI_SDE_SUM));
	TRY_SDE(papi_sde_create_recorder(library, "sizes", sizeof(long long),
					 papi_sde_compare_long_long, &recorder));
	TRY_SDE(papi_sde_create_counting_set(library, "bag", &bag));
	note_component("sde");

	set = add(add(add(new_set(), "sde:::demo::all"), "sde:::demo::sizes:CNT"),
		  "sde:::demo::sizes:MAX");
	TRY_ON(set, PAPI_start(set));
	for (long long i = 0; i < 20; i++) {
		variable++;
		TRY_SDE(papi_sde_inc_counter(counter, 2));
		TRY_SDE(papi_sde_record(recorder, sizeof(i), &i));
		TRY_SDE(papi_sde_counting_set_insert(bag, sizeof(i), sizeof(i), &i, 0));
	}
	TRY_ON(set, PAPI_read(set, values));
	require(values[0] == 60 && values[1] == 20 && *(long long *)(uintptr_t)values[2] == 19);
	free((void *)(uintptr_t)values[2]);
	TRY_SDE(papi_sde_shutdown(library));
}

static void use_meter(void)
{
	PAPIX_meter_t *meter;
	PAPIX_value_t value;

	TRY(PAPIX_meter_create(&meter, 0));
	TRY(PAPIX_meter_add_event(meter, "{" FAULTS ",perf::MINOR-FAULTS}"));
	TRY(PAPIX_meter_add_event(meter, "io:::wchar"));
	TRY(PAPIX_meter_add_metric(meter, "cpu"));
	TRY(PAPIX_meter_add_target(meter, PAPIX_TARGET_PROCESS, 0, 0));
	TRY(PAPIX_meter_start(meter));
	fault_pages(NR_FAULTS);
	TRY(PAPIX_meter_read(meter, 0));
	for (int i = 0; i < PAPIX_meter_num_values(meter); i++) {
		TRY(PAPIX_meter_value(meter, i, &value, sizeof(value)));
		note("%s: %s", value.name, value.reason ?: "counted");
		require(i || value.count >= NR_FAULTS);
	}
	PAPIX_meter_destroy(meter);
}

const struct scenario scenarios[] = {
	{ "init", only_init },
	{ "names", look_up_names },
	{ "machine", describe_machine },
	{ "presets", resolve_presets, write_site_table },
	{ "tables", read_model_tables },
	{ "event_file", load_user_events },
	{ "event_file_at_init", use_user_events, name_event_file },
	{ "sets", build_and_change },
	{ "thread", use_thread },
	{ "multiplex", multiplex },
	{ "overflow", overflow },
	{ "profile", profile },
	{ "sampling", sample },
	{ "stream", use_stream },
	{ "counter_calls", use_counter_calls },
	{ "regions", mark_regions, set_up_regions, find_report, .keeps_memory = true },
	{ "meter", use_meter },
	{ "process", poll_process },
	{ "devices", poll_devices, make_up_node },
	{ "sde", use_sde },
	{ 0 },
};
