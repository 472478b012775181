// SPDX-License-Identifier: BSD-3-Clause
/*
 * The checks "library" and "reads": which back end is used, and whether reads need a system call.
 */
#include "doctor.h"

static const char *const hindering_variables[] = { "PAPI_BACKEND", "PAPI_DISABLE_COMPONENTS" };

static bool would_be_killed(const struct diagnosis *diagnosis)
{
	const char *forced = getenv("PAPI_BACKEND") ?: "";

	return diagnosis->perf_kills &&
	       (*forced ? !strcmp(forced, "perf") : !diagnosis->device_opens);
}

void diagnose_library(struct diagnosis *diagnosis)
{
	const char *backend = NULL, *why = "the seccomp filter would kill the program";

	if (!would_be_killed(diagnosis)) {
		if (PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT)
			backend = PAPIX_backend(&why);
		else
			why = PAPIX_last_error();
	}
	diagnosis->library_works = backend;
	if (backend) {
		add_finding(diagnosis, VERDICT_OK, "ok", "the library counts through %s%s",
			    strcmp(backend, "device") ? "perf_event_open" : "the module",
			    *(getenv("PAPI_BACKEND") ?: "") ? ", as PAPI_BACKEND asks" : "");
		return;
	}
	add_finding(diagnosis, VERDICT_FAIL, "no-backend", "the library cannot count: %s", why);
	for (size_t i = 0; i < ARRAY_SIZE(hindering_variables); i++) {
		if (*(getenv(hindering_variables[i]) ?: ""))
			add_fix(diagnosis, "unset %s", hindering_variables[i]);
	}
}

static void add_slow_reads(struct diagnosis *diagnosis, const char *cause, const char *why)
{
	add_finding(diagnosis, VERDICT_NOTE, cause, "each read is a system call: %s", why);
}

#if defined(__x86_64__) || defined(__i386__)
/* rdpmc is taken to be off without looking, since only root can read its sysfs switch. */
static void explain_slow_reads(struct diagnosis *diagnosis)
{
	const char *pmu = diagnosis->core_pmus.gl_pathv[0];

	if (diagnosis->core_pmus.gl_pathc > 1 && strcmp(PAPIX_backend(NULL), "device") != 0) {
		add_slow_reads(diagnosis, "hybrid",
			       "with several types of core, only the module has fast reads");
		return;
	}
	if (diagnosis->has_pmu_without_cpus &&
	    sysconf(_SC_NPROCESSORS_ONLN) < sysconf(_SC_NPROCESSORS_CONF)) {
		add_slow_reads(diagnosis, "hybrid",
			       "a type of core is offline, and reads must notice if it comes back");
		add_fix(diagnosis,
			"bring one such core online, or disable them all in the firmware");
		return;
	}
	add_slow_reads(diagnosis, "rdpmc-off", "the kernel does not allow rdpmc");
	add_fix(diagnosis, "echo 1 | sudo tee %s/rdpmc", pmu);
}
#else
static void explain_slow_reads(struct diagnosis *diagnosis)
{
	if (read_number_setting("/proc/sys/kernel/perf_user_access", 1) ||
	    diagnosis->core_pmus.gl_pathc > 1) {
		add_slow_reads(diagnosis, "no-fast-reads",
			       "this kernel and processor cannot read counters from user mode");
		return;
	}
	add_slow_reads(diagnosis, "user-access-off", "kernel.perf_user_access is 0");
	add_fix(diagnosis, "sudo sysctl kernel.perf_user_access=1");
}
#endif

void diagnose_reads(struct diagnosis *diagnosis)
{
	if (PAPI_get_component_info(0)->fast_counter_read) {
		add_finding(diagnosis, VERDICT_OK, "ok",
			    "a thread reads its counters without a system call");
	} else if (!strcmp(PAPIX_backend(NULL), "device") && !diagnosis->device_has_page) {
		add_slow_reads(diagnosis, "no-hook",
			       "the module has no working hook in the kernel");
		if (!read_number_setting("/proc/sys/kernel/ftrace_enabled", 1))
			add_fix(diagnosis, "sudo sysctl kernel.ftrace_enabled=1");
		add_fix(diagnosis, "sudo modprobe -r papi && sudo modprobe papi hook=auto");
	} else {
		explain_slow_reads(diagnosis);
	}
}
