// SPDX-License-Identifier: BSD-3-Clause
/*
 * The checks of the GPU components. A component that does not work is mentioned only if the machine
 * has a GPU of that vendor.
 */
#include "doctor.h"
#include "events.h"
#include "text.h"

#define PCI_DEVICES "/sys/bus/pci/devices"
#define NVIDIA "0x10de"
#define AMD "0x1002"

/* For a component with hardware counters: an event that all its GPUs have. Otherwise NULL. */
static const char *trial_event_of(const char *component)
{
	if (!strcmp(component, "cuda"))
		return COMMON_CUDA_EVENT;
	return strcmp(component, "rocp_sdk") ? NULL : "rocp_sdk:::SQ_WAVES";
}

static const char *vendor_of(const char *component)
{
	return strcmp(component, "cuda") != 0 && strcmp(component, "nvml") != 0 ? AMD : NVIDIA;
}

/* A GPU has the PCI class of display controllers (0x03) or of accelerators (0x12). */
static bool is_gpu_of(const char *device, const char *vendor)
{
	char *vendor_path = format_text("%s/vendor", device);
	char *class_path = format_text("%s/class", device);
	bool found = !strcmp(read_setting(vendor_path), vendor);
	const char *class = read_setting(class_path);

	free(vendor_path);
	free(class_path);
	return found && (!strncmp(class, "0x03", 4) || !strncmp(class, "0x12", 4));
}

static bool has_gpu_of(const char *vendor)
{
	glob_t devices = { 0 };
	bool found = false;

	glob(PCI_DEVICES "/*", 0, NULL, &devices);
	for (size_t i = 0; i < devices.gl_pathc && !found; i++)
		found = is_gpu_of(devices.gl_pathv[i], vendor);
	globfree(&devices);
	return found;
}

/* The driver checks this user's permission only when counters are started, so start one. */
static bool can_start(struct diagnosis *diagnosis, const char *event)
{
	int set = create_set(NULL, 0);
	int err = PAPI_add_named_event(set, event) ?: PAPI_start(set) ?: PAPI_stop(set, NULL);

	if (err)
		add_finding(diagnosis, VERDICT_NOTE,
			    err == PAPI_EPERM ? "gpu-denied" : "gpu-cannot-count",
			    "device 0 cannot count: %s", PAPIX_last_error());
	destroy_set(set);
	return !err;
}

/* Checks the component that has the same name as the running check. */
void diagnose_gpu(struct diagnosis *diagnosis)
{
	const char *name = diagnosis->check;
	const PAPI_component_info_t *info;

	if (!PAPI_is_initialized())
		return;
	info = started_component(PAPI_get_component_index(name));
	if (is_usable(info)) {
		if (!trial_event_of(name) || can_start(diagnosis, trial_event_of(name)))
			add_finding(diagnosis, VERDICT_OK, "ok", "%d events; see papi list -c %s",
				    info->num_native_events, name);
	} else if (has_gpu_of(vendor_of(name))) {
		add_finding(diagnosis, VERDICT_NOTE, "gpu-disabled", "%s", info->disabled_reason);
	}
}
