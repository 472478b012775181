// SPDX-License-Identifier: BSD-3-Clause
/* The table of all components. A component's position in the table is its index. */
#include "events/component.h"

extern struct component papi_cpu_component;
extern struct component papi_uncore_component;
extern struct component papi_io_component;
extern struct component papi_net_component;
extern struct component papi_infiniband_component;
extern struct component papi_lustre_component;
extern struct component papi_powercap_component;
extern struct component papi_rapl_component;
extern struct component papi_powercap_ppc_component;
extern struct component papi_sensors_ppc_component;
extern struct component papi_coretemp_component;
extern struct component papi_stealtime_component;
extern struct component papi_sde_component;
extern struct component papi_nvml_component;
extern struct component papi_cuda_component;
extern struct component papi_rocm_smi_component;
extern struct component papi_topdown_component;
extern struct component papi_amd_smi_component;
extern struct component papi_rocp_sdk_component;
extern struct component papi_rocm_component;

/* sysdetect has no events. It exists because programs look for it before they query devices. */
static const struct component_ops no_ops;
static struct component sysdetect_component = {
	.name = "sysdetect",
	.short_name = "sysdetect",
	.description = "Finds the machine's processors and accelerators",
	.ops = &no_ops,
};

/* Programs hard-code component indexes, so add a new component at the end. */
/* clang-format off */
struct component *const papi_components[] = {
	&papi_cpu_component,
	&papi_uncore_component,
	&papi_io_component,
	&papi_net_component,
	&papi_infiniband_component,
	&papi_lustre_component,
	&papi_powercap_component,
	&papi_rapl_component,
	&papi_powercap_ppc_component,
	&papi_sensors_ppc_component,
	&papi_coretemp_component,
	&papi_stealtime_component,
	&papi_sde_component,
	&sysdetect_component,
	&papi_nvml_component,
	&papi_cuda_component,
	&papi_rocm_smi_component,
	&papi_topdown_component,
	&papi_amd_smi_component,
	&papi_rocp_sdk_component,
	&papi_rocm_component,
};
/* clang-format on */

const int papi_nr_components = ARRAY_SIZE(papi_components);

_Static_assert(ARRAY_SIZE(papi_components) <= MAX_COMPONENTS, "raise MAX_COMPONENTS");
