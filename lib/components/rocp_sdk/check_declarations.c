// SPDX-License-Identifier: BSD-3-Clause
/* Fails to compile if declarations.h disagrees with the real headers, where those are installed. */
#include "components/gpu/capture.h"
#include "declarations.h"

#ifdef WITH_ROCP_SDK_HEADERS
#include <hsa/hsa_ext_amd.h>
#include <rocprofiler-sdk/agent.h>
#include <rocprofiler-sdk/context.h>
#include <rocprofiler-sdk/counter_config.h>
#include <rocprofiler-sdk/counters.h>
#include <rocprofiler-sdk/device_counting_service.h>
#include <rocprofiler-sdk/registration.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#define CHECK(condition) \
	_Static_assert(condition, "this ROCm differs from lib/components/rocp_sdk/declarations.h")
#define SAME_ERROR(name, value) CHECK(ROCPROFILER_STATUS_ERROR_##name == (value));
#define SAME_SIZE(ours, theirs) CHECK(sizeof(ours) == sizeof(theirs))
#define SAME_FIELD(ours, theirs, field)                                  \
	CHECK(offsetof(struct ours, field) == offsetof(theirs, field) && \
	      sizeof(((struct ours *)0)->field) == sizeof(((theirs *)0)->field))
#define HAS_TYPE(pointer, result, ...) \
	CHECK(__builtin_types_compatible_p(__typeof__(pointer), result (*)(__VA_ARGS__)))
#define SDK_FUNCTION(name, ...) HAS_TYPE(&rocprofiler_##name, rocprofiler_status_t, __VA_ARGS__)

ROCP_ERRORS(SAME_ERROR)
CHECK(ROCP_AGENT_VERSION == ROCPROFILER_AGENT_INFO_VERSION_0);
CHECK(ROCP_AGENT_IS_GPU == ROCPROFILER_AGENT_TYPE_GPU);
CHECK(ROCP_COUNTER_INFO_VERSION == ROCPROFILER_COUNTER_INFO_VERSION_0);
CHECK(ROCP_TRACING_HIP_RUNTIME_API == ROCPROFILER_CALLBACK_TRACING_HIP_RUNTIME_API);
CHECK(ROCP_PHASE_EXIT == ROCPROFILER_CALLBACK_PHASE_EXIT);
CHECK(ROCPROFILER_COUNTER_FLAG_NONE == 0);
CHECK(ROCP_HSA_NOT_INITIALIZED == HSA_STATUS_ERROR_NOT_INITIALIZED);
CHECK(ROCP_HSA_INFO_VERSION_MAJOR == HSA_SYSTEM_INFO_VERSION_MAJOR);
CHECK(ROCP_HSA_INFO_NODE_ID == HSA_AMD_AGENT_INFO_DRIVER_NODE_ID);

SAME_SIZE(int, rocprofiler_status_t);
SAME_SIZE(int, hsa_status_t);
SAME_SIZE(struct rocp_id, rocprofiler_agent_id_t);
SAME_SIZE(struct rocp_id, rocprofiler_buffer_id_t);
SAME_SIZE(struct rocp_id, rocprofiler_context_id_t);
SAME_SIZE(struct rocp_id, rocprofiler_counter_config_id_t);
SAME_SIZE(struct rocp_id, rocprofiler_counter_id_t);
SAME_SIZE(struct rocp_id, rocprofiler_user_data_t);
SAME_SIZE(struct rocp_id, hsa_agent_t);

CHECK(sizeof(struct rocp_agent) <= sizeof(rocprofiler_agent_v0_t));
SAME_FIELD(rocp_agent, rocprofiler_agent_v0_t, id);
SAME_FIELD(rocp_agent, rocprofiler_agent_v0_t, type);
SAME_FIELD(rocp_agent, rocprofiler_agent_v0_t, gfx_target_version);
SAME_FIELD(rocp_agent, rocprofiler_agent_v0_t, location_id);
SAME_FIELD(rocp_agent, rocprofiler_agent_v0_t, domain);
SAME_FIELD(rocp_agent, rocprofiler_agent_v0_t, drm_render_minor);
SAME_FIELD(rocp_agent, rocprofiler_agent_v0_t, gpu_id);
SAME_FIELD(rocp_agent, rocprofiler_agent_v0_t, name);
SAME_FIELD(rocp_agent, rocprofiler_agent_v0_t, logical_node_id);
SAME_FIELD(rocp_agent, rocprofiler_agent_v0_t, runtime_visibility);

SAME_SIZE(struct rocp_counter_info, rocprofiler_counter_info_v0_t);
SAME_FIELD(rocp_counter_info, rocprofiler_counter_info_v0_t, id);
SAME_FIELD(rocp_counter_info, rocprofiler_counter_info_v0_t, name);
SAME_FIELD(rocp_counter_info, rocprofiler_counter_info_v0_t, description);
SAME_FIELD(rocp_counter_info, rocprofiler_counter_info_v0_t, expression);

SAME_SIZE(struct rocp_dimension, rocprofiler_counter_record_dimension_info_t);
SAME_FIELD(rocp_dimension, rocprofiler_counter_record_dimension_info_t, name);
SAME_FIELD(rocp_dimension, rocprofiler_counter_record_dimension_info_t, instance_size);
SAME_FIELD(rocp_dimension, rocprofiler_counter_record_dimension_info_t, id);

SAME_SIZE(struct rocp_record, rocprofiler_counter_record_t);
SAME_FIELD(rocp_record, rocprofiler_counter_record_t, id);
SAME_FIELD(rocp_record, rocprofiler_counter_record_t, counter_value);

SAME_SIZE(struct rocp_trace, rocprofiler_callback_tracing_record_t);
SAME_FIELD(rocp_trace, rocprofiler_callback_tracing_record_t, operation);
SAME_FIELD(rocp_trace, rocprofiler_callback_tracing_record_t, phase);
SAME_FIELD(rocp_trace, rocprofiler_callback_tracing_record_t, payload);

SAME_SIZE(struct rocp_tool, rocprofiler_tool_configure_result_t);
SAME_FIELD(rocp_tool, rocprofiler_tool_configure_result_t, initialize);
SAME_FIELD(rocp_tool, rocprofiler_tool_configure_result_t, finalize);
SAME_FIELD(rocp_tool, rocprofiler_tool_configure_result_t, tool_data);

/* The parameters of each function and callback, in the order that declarations.h assumes. */
SDK_FUNCTION(force_configure, rocprofiler_configure_func_t);
SDK_FUNCTION(query_available_agents, rocprofiler_agent_version_t,
	     rocprofiler_query_available_agents_cb_t, size_t, void *);
SDK_FUNCTION(create_context, rocprofiler_context_id_t *);
SDK_FUNCTION(configure_device_counting_service, rocprofiler_context_id_t, rocprofiler_buffer_id_t,
	     rocprofiler_agent_id_t, rocprofiler_device_counting_service_cb_t, void *);
SDK_FUNCTION(iterate_agent_supported_counters, rocprofiler_agent_id_t,
	     rocprofiler_available_counters_cb_t, void *);
SDK_FUNCTION(query_counter_info, rocprofiler_counter_id_t, rocprofiler_counter_info_version_id_t,
	     void *);
SDK_FUNCTION(iterate_counter_dimensions, rocprofiler_counter_id_t,
	     rocprofiler_available_dimensions_cb_t, void *);
SDK_FUNCTION(create_counter_config, rocprofiler_agent_id_t, rocprofiler_counter_id_t *, size_t,
	     rocprofiler_counter_config_id_t *);
SDK_FUNCTION(destroy_counter_config, rocprofiler_counter_config_id_t);
SDK_FUNCTION(start_context, rocprofiler_context_id_t);
SDK_FUNCTION(stop_context, rocprofiler_context_id_t);
SDK_FUNCTION(sample_device_counting_service, rocprofiler_context_id_t, rocprofiler_user_data_t,
	     rocprofiler_counter_flag_t, rocprofiler_counter_record_t *, size_t *);
SDK_FUNCTION(query_record_counter_id, uint64_t, rocprofiler_counter_id_t *);
SDK_FUNCTION(query_record_dimension_position, uint64_t, uint64_t, size_t *);

HAS_TYPE(rocprofiler_configure_func_t, rocprofiler_tool_configure_result_t *, uint32_t,
	 const char *, uint32_t, rocprofiler_client_id_t *);
HAS_TYPE(rocprofiler_tool_initialize_t, int, rocprofiler_client_finalize_t, void *);
HAS_TYPE(rocprofiler_tool_finalize_t, void, void *);
HAS_TYPE(rocprofiler_query_available_agents_cb_t, rocprofiler_status_t, rocprofiler_agent_version_t,
	 const void **, size_t, void *);
HAS_TYPE(rocprofiler_available_counters_cb_t, rocprofiler_status_t, rocprofiler_agent_id_t,
	 rocprofiler_counter_id_t *, size_t, void *);
HAS_TYPE(rocprofiler_available_dimensions_cb_t, rocprofiler_status_t, rocprofiler_counter_id_t,
	 const rocprofiler_counter_record_dimension_info_t *, size_t, void *);
HAS_TYPE(rocprofiler_device_counting_service_cb_t, void, rocprofiler_context_id_t,
	 rocprofiler_agent_id_t, rocprofiler_device_counting_agent_cb_t, void *);
HAS_TYPE(rocprofiler_device_counting_agent_cb_t, rocprofiler_status_t, rocprofiler_context_id_t,
	 rocprofiler_counter_config_id_t);

HAS_TYPE(&hsa_init, hsa_status_t, void);
HAS_TYPE(&hsa_system_get_info, hsa_status_t, hsa_system_info_t, void *);
HAS_TYPE(&hsa_iterate_agents, hsa_status_t, hsa_status_t (*)(hsa_agent_t, void *), void *);
HAS_TYPE(&hsa_agent_get_info, hsa_status_t, hsa_agent_t, hsa_agent_info_t, void *);

/* The SDK's header for callbacks includes those of other packages, or its own copies of some. */
#if __has_include(<hip/hip_runtime.h>) && __has_include(<rocprofiler-sdk-roctx/api_trace.h>)
#define ROCPROFILER_SDK_USE_SYSTEM_RCCL 0
#define ROCPROFILER_SDK_USE_SYSTEM_ROCDECODE 0
#define ROCPROFILER_SDK_USE_SYSTEM_ROCJPEG 0
#define __HIP_PLATFORM_AMD__
#include <rocprofiler-sdk/callback_tracing.h>

typedef rocprofiler_callback_tracing_kind_t kind_t;
typedef rocprofiler_callback_tracing_hip_api_data_t hip_call_t;

CHECK(CAPTURE_INVALIDATED == hipErrorStreamCaptureInvalidated);
CHECK(CAPTURE_UNJOINED == hipErrorStreamCaptureUnjoined);
SAME_SIZE(int, hipError_t);
SAME_FIELD(rocp_hip_call, hip_call_t, size);
CHECK(offsetof(hip_call_t, retval) + ROCP_HIP_RESULT_SIZE == sizeof(hip_call_t));

SDK_FUNCTION(iterate_callback_tracing_kind_operations, kind_t,
	     rocprofiler_callback_tracing_kind_operation_cb_t, void *);
SDK_FUNCTION(query_callback_tracing_kind_operation_name, kind_t, int32_t, const char **,
	     uint64_t *);
SDK_FUNCTION(configure_callback_tracing_service, rocprofiler_context_id_t, kind_t, const int32_t *,
	     size_t, rocprofiler_callback_tracing_cb_t, void *);
HAS_TYPE(rocprofiler_callback_tracing_kind_operation_cb_t, int, kind_t, int32_t, void *);
HAS_TYPE(rocprofiler_callback_tracing_cb_t, void, rocprofiler_callback_tracing_record_t,
	 rocprofiler_user_data_t *, void *);

HAS_TYPE(&hipGetErrorString, const char *, hipError_t);
HAS_TYPE(&hipGetDeviceCount, hipError_t, int *);
HAS_TYPE(&hipDeviceGetPCIBusId, hipError_t, char *, int, int);
HAS_TYPE(&hipGetDevice, hipError_t, int *);
HAS_TYPE(&hipSetDevice, hipError_t, int);
HAS_TYPE(&hipDeviceSynchronize, hipError_t, void);
#endif
#endif
