// SPDX-License-Identifier: BSD-3-Clause
/* papi doctor: run the checks, and print what they find. */
#include "doctor.h"
#include "command.h"
#include "document.h"
#include "table.h"
#include "terminal.h"

#define STATUS_WIDTH 6
#define CHECK_WIDTH 10

enum precondition {
	ALWAYS,
	WITH_LIBRARY,
	WITH_HARDWARE, /* a working library, and a PMU that counts cycles */
};

static const struct check {
	const char *name;
	void (*run)(struct diagnosis *diagnosis);
	enum precondition when;
} checks[] = {
	{ "module", diagnose_device, ALWAYS },
	{ "module", diagnose_module_version, ALWAYS },
	{ "perf", diagnose_perf, ALWAYS },
	{ "library", diagnose_library, ALWAYS },
	{ "pmu", diagnose_pmu, ALWAYS },
	{ "events", diagnose_events, WITH_HARDWARE },
	{ "counters", diagnose_counters, WITH_HARDWARE },
	{ "reads", diagnose_reads, WITH_HARDWARE },
	{ "sampling", diagnose_sampling, WITH_LIBRARY },
	{ "nvml", diagnose_gpu, ALWAYS },
	{ "cuda", diagnose_gpu, ALWAYS },
	{ "rocm_smi", diagnose_gpu, ALWAYS },
	{ "amd_smi", diagnose_gpu, ALWAYS },
	{ "rocp_sdk", diagnose_gpu, ALWAYS },
	{ "loop", diagnose_loop, WITH_LIBRARY },
};

static bool can_run(const struct diagnosis *diagnosis, enum precondition when)
{
	if (when == ALWAYS || !diagnosis->library_works)
		return when == ALWAYS;
	return when == WITH_LIBRARY ||
	       (diagnosis->core_pmus.gl_pathc && !PAPI_query_named_event("perf::CYCLES"));
}

static void print_finding(const json_t *finding)
{
	const char *status = text_in(finding, "status");
	const json_t *fix;
	size_t i;

	set_style(stdout, !strcmp(status, "ok")	  ? STYLE_GOOD :
			  !strcmp(status, "note") ? STYLE_DOUBTFUL :
						    STYLE_BAD);
	printf("%-*s", STATUS_WIDTH, status);
	set_style(stdout, STYLE_PLAIN);
	printf("%-*s", CHECK_WIDTH, text_in(finding, "check"));
	print_text(stdout, text_in(finding, "text"));
	putchar('\n');
	json_array_foreach(json_object_get(finding, "fix"), i, fix) {
		printf("%*s%s", STATUS_WIDTH + CHECK_WIDTH, "", i ? "     " : "fix: ");
		print_text(stdout, json_string_value(fix));
		putchar('\n');
	}
}

static void print_diagnosis(const struct diagnosis *diagnosis, const json_t *findings)
{
	for (size_t i = 0; i < json_array_size(findings); i++)
		print_finding(json_array_get(findings, i));
	set_style(stdout, STYLE_BOLD);
	printf("\nHardware counting %s.", diagnosis->hardware_works ? "works" : "does not work");
	set_style(stdout, STYLE_PLAIN);
	if (diagnosis->software_works)
		printf(" %s: papi stat COMMAND",
		       diagnosis->hardware_works ? "Try" : "Software events work; try");
	putchar('\n');
}

static int run_doctor(const struct command *command, int argc, char **argv)
{
	struct diagnosis diagnosis = { .findings = json_array() };
	json_t *findings, *document;
	bool as_json = false;

	while (next_option(&command->tool, argc, argv))
		as_json = true;
	for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
		diagnosis.check = checks[i].name;
		show_progress(i, ARRAY_SIZE(checks), checks[i].name);
		if (can_run(&diagnosis, checks[i].when))
			checks[i].run(&diagnosis);
	}
	clear_progress();
	diagnosis.check = "library";
	for (int i = 0; PAPIX_warning(i); i++)
		add_finding(&diagnosis, VERDICT_NOTE, "skipped", "%s", PAPIX_warning(i));

	findings = settle_findings(&diagnosis);
	document = json_pack("{sb sb so}", "hardware", diagnosis.hardware_works, "software",
			     diagnosis.software_works, "findings", findings);
	if (as_json)
		print_json(stdout, document);
	else
		print_diagnosis(&diagnosis, findings);
	json_decref(document);
	json_decref(diagnosis.findings);
	globfree(&diagnosis.core_pmus);
	return diagnosis.hardware_works ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* clang-format off */
const struct command doctor_command = {
	.run = run_doctor,
	.tool = {
		.subcommand = "doctor",
		.summary = "Find out whether hardware counters work here, and what to do if not.",
		.options = { JSON_OPTION },
		.details = "Run papi doctor as the user who will count, in the same job or container. It\n"
			   "changes nothing. The exit status is 0 only if a loop with a known number of\n"
			   "instructions is counted correctly.\n\n"
			   "Examples:\n"
			   "  papi doctor\n"
			   "  srun papi doctor --json\n",
	},
};
/* clang-format on */
