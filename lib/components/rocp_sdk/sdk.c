// SPDX-License-Identifier: BSD-3-Clause
/*
 * Registering with rocprofiler-sdk; see sdk.h.
 *
 * The usual way for a tool is to export rocprofiler_configure(). But then HIP would load the SDK
 * into every program that is linked with libpapi, and abort where the SDK is not installed. So the
 * component calls rocprofiler_force_configure() when it is first used, or when the library is
 * loaded if the environment shows that the program will need it.
 */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/linkage.h"
#include "base/lock.h"
#include "components/gpu/gpu.h"
#include "components/gpu/vendor.h"
#include "hip.h"
#include "sdk.h"

#define HSA_FILE "libhsa-runtime64.so.1"
#define TOO_LATE \
	"the program has started HIP or HSA, or another tool has set rocprofiler-sdk up, and it takes no more tools after that; add the events before the first HIP call, or run with PAPI_ROCP_SDK_EARLY=1"

struct rocp_functions papi_rocp;

static struct {
	ROCP_HSA_FUNCTIONS(ROCP_POINTER)
} hsa;

#define OF_SDK(result, name, parameters) \
	{ "rocprofiler_" #name, offsetof(struct rocp_functions, name), false },
#define OF_HSA(result, name, parameters) { "hsa_" #name, offsetof(__typeof__(hsa), name), false },

static const struct vendor_function sdk_functions[] = { ROCP_FUNCTIONS(OF_SDK){ 0 } };
static const struct vendor_function hsa_functions[] = { ROCP_HSA_FUNCTIONS(OF_HSA){ 0 } };

static struct vendor_library sdk_library = {
	.override = "PAPI_ROCP_SDK_LIB",
	.roots = VENDOR_LIST("PAPI_ROCP_SDK_ROOT", "PAPI_ROCM_ROOT"),
	.default_roots = VENDOR_LIST("/opt/rocm"),
	.files = VENDOR_LIST("librocprofiler-sdk.so", "librocprofiler-sdk.so.1"),
	.if_absent = "it comes with ROCm",
	.if_too_old = "ROCm 7.0 or later is needed",
	.functions = sdk_functions,
	.table = &papi_rocp,
};

static struct vendor_library hsa_library = {
	.override = "PAPI_ROCP_SDK_HSA",
	.roots = VENDOR_LIST("PAPI_ROCM_ROOT", "PAPI_ROCP_SDK_ROOT"),
	.default_roots = VENDOR_LIST("/opt/rocm"),
	.files = VENDOR_LIST(HSA_FILE),
	.if_absent = "it comes with ROCm",
	.if_too_old = "ROCm 7.0 or later is needed",
	.functions = hsa_functions,
	.table = &hsa,
};

/* All but @is_finalized are guarded by the library lock. */
static pid_t registered_by;
static int setup_status; /* of the calls that initialize_tool() has made */
static struct rocp_gpu *registered; /* never freed, because the SDK keeps pointers to them */
static int nr_registered;
static bool has_started_hsa, is_finalized;

int papi_rocp_check(int status, const char *doing)
{
	static const struct vendor_cause causes[] = {
		{ ROCP_CONFIGURATION_LOCKED, PAPI_ENOSUPP, TOO_LATE },
		{ ROCP_HSA_NOT_LOADED, PAPI_ENOSUPP,
		  "the HSA runtime has not connected to rocprofiler-sdk; take both from one ROCm release, and do not set ROCPROFILER_REGISTER_ENABLED=0" },
		{ ROCP_NO_PROFILE_QUEUE, PAPI_ENOSUPP, TOO_LATE },
		{ ROCP_CONTEXT_CONFLICT, PAPI_ECNFLCT,
		  "another tool in this process uses the GPU's counters; run without that tool" },
		{ ROCP_EXCEEDS_HW_LIMIT, PAPI_ECNFLCT,
		  "the set would need more counters than one block of the GPU has; count this event in another run" },
		{ ROCP_AGENT_ARCH_NOT_SUPPORTED, PAPI_ENOSUPP,
		  "this release of rocprofiler-sdk has no counters for the GPU; try a newer one" },
		{ ROCP_INCOMPATIBLE_ABI, PAPI_ENOSUPP, "ROCm 7.0 or later is needed" },
		{ ROCP_PERMISSION_DENIED, PAPI_EPERM, "that needs the capability CAP_PERFMON" },
		{ 0 },
	};

	return status ? papi_vendor_fail(causes, status, doing,
					 papi_rocp.get_status_string(status)) :
			PAPI_OK;
}

int papi_rocp_check_usable(void)
{
	if (registered_by && registered_by != getpid())
		return papi_fail(
			PAPI_ENOSUPP,
			"ROCm does not work in the child of a process that has used it; fork earlier");
	if (READ_ONCE(is_finalized))
		return papi_fail(PAPI_ENOSUPP,
				 "rocprofiler-sdk has shut down, since the program is exiting");
	return PAPI_OK;
}

/* The SDK calls this inside rocprofiler_start_context(), and accepts a configuration only then. */
static void on_start(struct rocp_id context, struct rocp_id agent maybe_unused,
		     rocp_set_config_fn *set_config, void *data)
{
	struct rocp_gpu *gpu = data;

	gpu->config_status = set_config(context, gpu->config);
}

/*
 * Leave out the GPUs that ROCR_VISIBLE_DEVICES hides: the SDK may lock each GPU that gets a
 * context.
 */
static int take_agents(int version maybe_unused, const void **agents, size_t count,
		       void *data maybe_unused)
{
	for (size_t i = 0; i < count && nr_registered < MAX_ROCP_GPUS; i++) {
		const struct rocp_agent *agent = agents[i];

		if (agent->type == ROCP_AGENT_IS_GPU &&
		    agent->runtime_visibility & ROCP_VISIBLE_TO_HSA)
			registered[nr_registered++].agent = *agent;
	}
	return 0;
}

/* The SDK calls this inside rocprofiler_force_configure(), and creates contexts only then. */
static int initialize_tool(void *finalize_function maybe_unused, void *data maybe_unused)
{
	const struct rocp_id no_buffer = { 0 };

	setup_status = papi_rocp.query_available_agents(ROCP_AGENT_VERSION, take_agents,
							sizeof(struct rocp_agent), NULL);
	for (int i = 0; i < nr_registered && !setup_status; i++) {
		struct rocp_gpu *gpu = &registered[i];

		setup_status = papi_rocp.create_context(&gpu->context);
		if (!setup_status)
			setup_status = papi_rocp.configure_device_counting_service(
				gpu->context, no_buffer, gpu->agent.id, on_start, gpu);
	}
	setup_status = setup_status ?: papi_hip_follow();
	return 0;
}

static void finalize_tool(void *data maybe_unused)
{
	WRITE_ONCE(is_finalized, true);
}

static struct rocp_tool *configure_tool(uint32_t version maybe_unused,
					const char *version_text maybe_unused,
					uint32_t priority maybe_unused, void *client maybe_unused)
{
	static struct rocp_tool tool = { sizeof(tool), initialize_tool, finalize_tool, NULL };

	return &tool;
}

/* The runtimes look for the SDK in the global scope, and otherwise load a copy of their own. */
static void make_sdk_global(void)
{
	Dl_info sdk;

	if (dladdr(papi_rocp.force_configure, &sdk) &&
	    !dlopen(sdk.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL))
		dlerror();
}

static int register_tool(void)
{
	uint16_t version;
	int err;

	if (registered_by)
		return papi_rocp_check_usable();
	/* Check with the kernel driver first, because the SDK prints errors if there is no GPU. */
	err = papi_amd_gpus.count();
	err = err < 0 ? err : papi_vendor_load(&hsa_library);
	if (err)
		return err;
	/* The SDK itself would accept the tool now, but would never hear from the runtime. */
	if (hsa.system_get_info(ROCP_HSA_INFO_VERSION_MAJOR, &version) != ROCP_HSA_NOT_INITIALIZED)
		return papi_fail(PAPI_ENOSUPP, TOO_LATE);
	err = papi_vendor_load(&sdk_library);
	if (err)
		return err;
	registered = registered ?: calloc(MAX_ROCP_GPUS, sizeof(*registered));
	if (!registered)
		return papi_fail_nomem();
	make_sdk_global();
	err = papi_rocp_check(papi_rocp.force_configure(configure_tool), "PAPI cannot register");
	if (!err)
		registered_by = getpid();
	return err;
}

struct gpu_list {
	struct rocp_gpu **gpus;
	int count;
};

static int take_hsa_agent(struct rocp_id agent, void *data)
{
	struct gpu_list *list = data;
	uint32_t node;
	int status = hsa.agent_get_info(agent, ROCP_HSA_INFO_NODE_ID, &node);

	for (int i = 0; !status && i < nr_registered && list->count < MAX_ROCP_GPUS; i++) {
		if (registered[i].agent.logical_node_id == (int32_t)node)
			list->gpus[list->count++] = &registered[i];
	}
	return status;
}

/* The runtime is never shut down, because the SDK would not connect to it a second time. */
int papi_rocp_find_gpus(struct rocp_gpu *gpus[MAX_ROCP_GPUS])
{
	struct gpu_list list = { gpus, 0 };
	int status, err = register_tool();

	err = err ?: papi_rocp_check(setup_status, "rocprofiler-sdk cannot set the GPUs up");
	if (err)
		return err;
	status = has_started_hsa ? 0 : hsa.init();
	has_started_hsa = !status;
	status = status ?: hsa.iterate_agents(take_hsa_agent, &list);
	if (status)
		return papi_failf(
			PAPI_ENOSUPP,
			"the HSA runtime does not start (error %#x); check with rocminfo, and that the user is in the group render",
			status);
	return list.count ?:
			    papi_fail(PAPI_ENOSUPP,
				      "the HSA runtime shows no GPU; check ROCR_VISIBLE_DEVICES");
}

/* The first region comes after the first HIP call in nearly every program. */
static bool regions_will_count(void)
{
	const char *events = getenv("PAPI_EVENTS");

	if (!events || (!strstr(events, "rocp_sdk:::") && !strstr(events, "rocm:::")) ||
	    papi_program_is_static())
		return false;
	/* Other programs of the job, such as the papi tool, must not take the GPUs' locks. */
	if (dlopen(HSA_FILE, RTLD_LAZY | RTLD_NOLOAD))
		return true;
	dlerror();
	return false;
}

/* A failure is not kept, since the component's first use tries again and then reports it. */
static __attribute__((constructor)) void register_early(void)
{
	const char *wanted = secure_getenv("PAPI_ROCP_SDK_EARLY");

	if (wanted && *wanted ? !strcmp(wanted, "0") : !regions_will_count())
		return;
	papi_lock();
	register_tool();
	papi_unlock();
}
