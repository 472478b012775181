/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The part of rocprofiler-sdk 1.0, the HSA runtime and HIP that the rocp_sdk component uses. No
 * distribution packages the SDK's headers, so the component declares that part itself, and
 * check_declarations.c compares it with the real headers wherever they are installed.
 */
#ifndef PAPI_ROCP_DECLARATIONS_H
#define PAPI_ROCP_DECLARATIONS_H

#include <stddef.h>
#include <stdint.h>

/* The values of rocprofiler_status_t that have a meaning here. 0 is success. */
/* clang-format off */
#define ROCP_ERRORS(X)			\
	X(CONTEXT_NOT_FOUND, 2)		\
	X(AGENT_NOT_FOUND, 7)		\
	X(COUNTER_NOT_FOUND, 8)		\
	X(CONTEXT_ERROR, 9)		\
	X(CONTEXT_NOT_STARTED, 11)	\
	X(CONTEXT_CONFLICT, 12)		\
	X(CONTEXT_ID_NOT_ZERO, 13)	\
	X(CONFIGURATION_LOCKED, 16)	\
	X(INCOMPATIBLE_ABI, 18)		\
	X(METRIC_NOT_VALID_FOR_AGENT, 20) \
	X(FINALIZED, 21)		\
	X(HSA_NOT_LOADED, 22)		\
	X(OUT_OF_RESOURCES, 29)		\
	X(PROFILE_NOT_FOUND, 30)	\
	X(NO_PROFILE_QUEUE, 34)		\
	X(AGENT_MISMATCH, 36)		\
	X(EXCEEDS_HW_LIMIT, 38)		\
	X(AGENT_ARCH_NOT_SUPPORTED, 39)	\
	X(PERMISSION_DENIED, 40)
/* clang-format on */

#define ROCP_DEFINE_ERROR(name, value) ROCP_##name = (value),
enum {
	ROCP_ERRORS(ROCP_DEFINE_ERROR)
};

#define ROCP_AGENT_VERSION 1
#define ROCP_AGENT_IS_GPU 2
#define ROCP_COUNTER_INFO_VERSION 1
#define ROCP_VISIBLE_TO_HSA 0x1
#define ROCP_COUNTER_IS_CONSTANT 0x1
#define ROCP_TRACING_HIP_RUNTIME_API 5
#define ROCP_PHASE_EXIT 2

#define ROCP_HSA_NOT_INITIALIZED 0x100b
#define ROCP_HSA_INFO_VERSION_MAJOR 0
#define ROCP_HSA_INFO_NODE_ID 0xa004

/* The id of an agent, a context, a buffer, a counter or a configuration. */
struct rocp_id {
	uint64_t handle;
};

/* An agent is a CPU or a GPU. This is the beginning of the SDK's structure. */
struct rocp_agent {
	uint64_t size;
	struct rocp_id id;
	uint32_t type;
	uint32_t unused1[20];
	uint32_t gfx_target_version; /* in decimal: 110001 is gfx1101 */
	uint32_t unused2;
	uint32_t location_id,
		domain; /* of the PCI address; the former has bus, device and function */
	uint32_t drm_render_minor;
	uint32_t unused3[18];
	uint64_t gpu_id; /* the kernel driver's */
	uint32_t unused4[6];
	const void *unused5[3];
	const char *name;
	const char *unused6[3];
	uint32_t node_id;
	int32_t logical_node_id; /* HSA's number for the agent's node */
	int32_t unused7;
	uint32_t runtime_visibility;
};

struct rocp_counter_info {
	struct rocp_id id;
	const char *name, *description, *block;
	const char *expression; /* empty unless the counter is derived from others */
	uint8_t flags;
};

/* A counter has an instance for each combination of positions in its dimensions. */
struct rocp_dimension {
	const char *name;
	size_t instance_size;
	uint64_t id;
};

/* The value of one instance, since the start of the context. */
struct rocp_record {
	uint64_t id;
	double counter_value;
	uint64_t unused[3];
};

/* What a callback learns at the entry or the exit of a call. */
struct rocp_trace {
	uint64_t unused[5];
	int kind;
	int32_t operation;
	int phase;
	void *payload;
};

/*
 * The payload for a call of HIP. After @size come the arguments, whose room grows with the
 * releases, and last the result.
 */
struct rocp_hip_call {
	uint64_t size;
};

#define ROCP_HIP_RESULT_SIZE 24

struct rocp_tool {
	size_t size;
	int (*initialize)(void *finalize_function, void *data);
	void (*finalize)(void *data);
	void *tool_data;
};

typedef struct rocp_tool *rocp_configure_fn(uint32_t version, const char *version_text,
					    uint32_t priority, void *client);
typedef int rocp_agents_fn(int version, const void **agents, size_t count, void *data);
typedef int rocp_counters_fn(struct rocp_id agent, struct rocp_id *counters, size_t count,
			     void *data);
typedef int rocp_dimensions_fn(struct rocp_id counter, const struct rocp_dimension *dimensions,
			       size_t count, void *data);
typedef int rocp_set_config_fn(struct rocp_id context, struct rocp_id config);
typedef void rocp_service_fn(struct rocp_id context, struct rocp_id agent,
			     rocp_set_config_fn *set_config, void *data);
typedef int rocp_operation_fn(int kind, int32_t operation, void *data);
typedef void rocp_trace_fn(struct rocp_trace trace, uint64_t *call_data, void *data);
typedef int rocp_hsa_agent_fn(struct rocp_id agent, void *data);

/* X(result, name, parameters). The SDK's functions have "rocprofiler_" before these names. */
/* clang-format off */
#define ROCP_FUNCTIONS(X)									\
	X(const char *, get_status_string, (int status))					\
	X(int, force_configure, (rocp_configure_fn *configure))					\
	X(int, query_available_agents,								\
	  (int version, rocp_agents_fn *visit, size_t agent_size, void *data))			\
	X(int, create_context, (struct rocp_id *context))					\
	X(int, configure_device_counting_service,						\
	  (struct rocp_id context, struct rocp_id buffer, struct rocp_id agent,			\
	   rocp_service_fn *on_start, void *data))						\
	X(int, iterate_callback_tracing_kind_operations,					\
	  (int kind, rocp_operation_fn *visit, void *data))					\
	X(int, query_callback_tracing_kind_operation_name,					\
	  (int kind, int32_t operation, const char **name, uint64_t *length))			\
	X(int, configure_callback_tracing_service,						\
	  (struct rocp_id context, int kind, const int32_t *operations, size_t count,		\
	   rocp_trace_fn *on_call, void *data))							\
	X(int, iterate_agent_supported_counters,						\
	  (struct rocp_id agent, rocp_counters_fn *visit, void *data))				\
	X(int, query_counter_info, (struct rocp_id counter, int version, void *info))		\
	X(int, iterate_counter_dimensions,							\
	  (struct rocp_id counter, rocp_dimensions_fn *visit, void *data))			\
	X(int, create_counter_config,								\
	  (struct rocp_id agent, struct rocp_id *counters, size_t count, struct rocp_id *config)) \
	X(int, destroy_counter_config, (struct rocp_id config))					\
	X(int, start_context, (struct rocp_id context))						\
	X(int, stop_context, (struct rocp_id context))						\
	X(int, sample_device_counting_service,							\
	  (struct rocp_id context, struct rocp_id user_data, int flags,				\
	   struct rocp_record *records, size_t *count))						\
	X(int, query_record_counter_id, (uint64_t record, struct rocp_id *counter))		\
	X(int, query_record_dimension_position, (uint64_t record, uint64_t dimension, size_t *position))

/* The same for the HSA runtime, with "hsa_". */
#define ROCP_HSA_FUNCTIONS(X)								\
	X(int, init, (void))								\
	X(int, system_get_info, (int attribute, void *value))				\
	X(int, iterate_agents, (rocp_hsa_agent_fn *visit, void *data))			\
	X(int, agent_get_info, (struct rocp_id agent, int attribute, void *value))

/* And for HIP, with "hip". */
#define ROCP_HIP_FUNCTIONS(X)							\
	X(const char *, GetErrorString, (int status))				\
	X(int, GetDeviceCount, (int *count))					\
	X(int, DeviceGetPCIBusId, (char *address, int size, int device))	\
	X(int, GetDevice, (int *device))					\
	X(int, SetDevice, (int device))						\
	X(int, DeviceSynchronize, (void))
/* clang-format on */

#endif
