// SPDX-License-Identifier: BSD-3-Clause
/*
 * The checks "pmu" and "events": whether the kernel has a driver for the processor's counters, and
 * whether libpfm4 knows the processor's events.
 */
#include "doctor.h"
#include "events.h"

#define PMUS "/sys/bus/event_source/devices/"

static void explain_missing_pmu(struct diagnosis *diagnosis, const PAPI_hw_info_t *hardware)
{
	if (access("/sys/bus", F_OK)) {
		add_finding(diagnosis, VERDICT_FAIL, "no-sysfs",
			    "/sys is not mounted, so the processor's counters cannot be found");
		add_fix(diagnosis, "mount -t sysfs sysfs /sys");
	} else if (hardware && hardware->virtualized) {
		add_finding(
			diagnosis, VERDICT_FAIL, "vm-without-pmu",
			"this virtual machine (%s) has no PMU: its host does not pass the counters through",
			hardware->virtual_vendor_string);
		add_fix(diagnosis, "QEMU with KVM: -cpu host,pmu=on");
		add_fix(diagnosis,
			"libvirt: <cpu mode='host-passthrough'/>, and <pmu state='on'/> under <features>");
		add_fix(diagnosis, "VMware: turn on virtual CPU performance counters");
		add_fix(diagnosis,
			"a cloud: choose a bare-metal instance, or a type that offers a PMU");
	} else {
		add_finding(
			diagnosis, VERDICT_FAIL, "no-pmu",
			"the kernel has found no PMU: the driver is missing, or the firmware or a hypervisor hides the PMU");
		add_fix(diagnosis,
			"see the kernel's boot messages: sudo dmesg | grep -iE 'pmu|perf'");
		add_fix(diagnosis,
			"a processor that is newer than the kernel needs a newer kernel");
	}
}

void diagnose_pmu(struct diagnosis *diagnosis)
{
	glob_t *pmus = &diagnosis->core_pmus;
	const PAPI_hw_info_t *hardware = PAPI_is_initialized() ? PAPI_get_hardware_info() : NULL;

	/*
	 * The core PMU is called "cpu", except where there may be several types of core. There,
	 * each core PMU has a file "cpus".
	 */
	if (glob(PMUS "cpu/type", 0, NULL, pmus) && glob(PMUS "*/cpus", 0, NULL, pmus)) {
		explain_missing_pmu(diagnosis, hardware);
		return;
	}
	for (size_t i = 0; i < pmus->gl_pathc; i++) {
		bool is_empty = !*read_setting(pmus->gl_pathv[i]);

		diagnosis->has_pmu_without_cpus |= is_empty;
		*strrchr(pmus->gl_pathv[i], '/') = '\0';
		add_finding(diagnosis, VERDICT_OK, "ok", "the kernel drives the PMU \"%s\" of %s%s",
			    pmus->gl_pathv[i] + strlen(PMUS),
			    hardware && *hardware->model_string ? hardware->model_string :
								  "this processor",
			    is_empty ? ", but no core of that type is online" : "");
	}
}

/* Returns libpfm4's name for this processor model, or NULL. The generic PMUs are skipped. */
static const char *model_name(const PAPI_component_info_t *info)
{
	for (size_t i = 0; i < ARRAY_SIZE(info->pmu_names) && info->pmu_names[i]; i++) {
		const char *name = info->pmu_names[i];

		if (strcmp(name, "perf") != 0 && strcmp(name, "perf_raw") != 0 &&
		    strcmp(name, "ix86arch") != 0)
			return name;
	}
	return NULL;
}

void diagnose_events(struct diagnosis *diagnosis)
{
	const PAPI_component_info_t *info = started_component(0);
	const char *model = model_name(info);

	if (model) {
		add_finding(diagnosis, VERDICT_OK, "ok",
			    "libpfm4 knows the processor as %s: %d presets and %d native events",
			    model, info->num_preset_events, info->num_native_events);
		return;
	}
	add_finding(
		diagnosis, VERDICT_NOTE, "unknown-cpu",
		"libpfm4 does not know this processor, so its native events have no names; %d presets work",
		info->num_preset_events);
	if (getenv("LIBPFM_DISABLED_PMUS"))
		add_fix(diagnosis, "unset LIBPFM_DISABLED_PMUS");
	add_fix(diagnosis, "install a newer libpfm4; kpapi needs no rebuild for that");
	add_fix(diagnosis,
		"meanwhile, give events by their encoding, as in cpu/event=0xc4,umask=0x20/");
}
