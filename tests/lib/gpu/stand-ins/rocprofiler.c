// SPDX-License-Identifier: BSD-3-Clause
/* Stands in for rocprofiler-sdk's device counting and callback tracing, and for the HSA runtime. */
#include <string.h>
#include <unistd.h>

#include "components/rocp_sdk/declarations.h"
#include "kfd.h"
#include "tracing.h"

#define NR_NODES 5
#define HIDDEN_NODE 3
#define GFX1100_NODE 4
#define FIRST_AGENT 700
#define TRACING_CONTEXT NR_NODES
#define MAX_CONFIGS 16
#define SQ_COUNTERS 2 /* that the hardware has */

#define MAY_FAIL()                                                               \
	do {                                                                     \
		rule(!is_finalized && (!owner || owner == getpid()));            \
		if (rocp_state.failing && !strcmp(rocp_state.failing, __func__)) \
			return rocp_state.result;                                \
	} while (0)

struct rocp_state rocp_state;

enum counter {
	SIMD_COUNT = 1,
	CU_NUM,
	SQ_WAVES,
	SQ_INSTS_VALU,
	SQ_INSTS_SALU,
	TCC_HIT,
	TCC_MISS,
	TCC_HIT_SUM,
	TCC_HIT_MAX,
	L2_KB,
	L2_HIT,
	HITS_PER_MISS,
	NR_COUNTERS
};

/* A counter with @width has 8 XCCs, and that many positions in its @dimension. */
static const struct {
	const char *name, *expression, *dimension;
	size_t width;
} counters[NR_COUNTERS] = {
	[SIMD_COUNT] = { "simd_count", "" },
	[CU_NUM] = { "CU_NUM", "simd_count/4" },
	[SQ_WAVES] = { "SQ_WAVES", "", "DIMENSION_SHADER_ENGINE", 4 },
	[SQ_INSTS_VALU] = { "SQ_INSTS_VALU", "", "DIMENSION_SHADER_ENGINE", 4 },
	[SQ_INSTS_SALU] = { "SQ_INSTS_SALU", "", "DIMENSION_SHADER_ENGINE", 4 },
	[TCC_HIT] = { "TCC_HIT", "", "DIMENSION_INSTANCE", 16 },
	[TCC_MISS] = { "TCC_MISS", "", "DIMENSION_INSTANCE", 16 },
	[TCC_HIT_SUM] = { "TCC_HIT_sum", "reduce(TCC_HIT,sum)" },
	[TCC_HIT_MAX] = { "TCC_HIT_max", "reduce(TCC_HIT,max)" },
	[L2_KB] = { "L2_KB", "(TCC_HIT_sum*64 + 64*reduce(TCC_MISS, sum))/CU_NUM*304/1024" },
	[L2_HIT] = { "L2CacheHit", "100*TCC_HIT_sum/(TCC_HIT_sum+reduce(TCC_MISS,sum))" },
	[HITS_PER_MISS] = { "HITS_PER_MISS", "TCC_HIT/TCC_MISS", "DIMENSION_INSTANCE", 16 },
};

static struct config {
	int node; /* 0 if the slot is free */
	bool has[NR_COUNTERS], has_buffer;
} configs[MAX_CONFIGS + 1];

/* A context's handle is its node, since each has one GPU. */
static struct context {
	rocp_service_fn *on_start;
	void *data;
	bool is_active, is_starting, is_sampling;
	struct config config;
	double waves, hits, misses;
} contexts[NR_NODES];

static struct {
	rocp_trace_fn *on_call;
	bool is_active, is_traced[NR_HIP_OPERATIONS];
} tracing;

static struct rocp_tool *tool;
static bool is_initializing, hsa_runs, is_connected, is_finalized;
static pid_t owner;

const char *rocprofiler_get_status_string(int status)
{
	return status == ROCP_CONTEXT_ERROR ? "Generalized context error" : NULL;
}

static void finalize(void)
{
	tool->finalize(tool->tool_data);
	is_finalized = true;
}

int rocprofiler_force_configure(rocp_configure_fn *configure)
{
	MAY_FAIL();
	if (tool)
		return ROCP_CONFIGURATION_LOCKED;
	owner = getpid();
	rocp_state.nr_registrations++;
	atexit(finalize);
	tool = configure(10000, "1.0.0", 0, &(uint64_t[3]){ 0 });
	rule(tool->size == sizeof(*tool));
	is_initializing = true;
	tool->initialize(NULL, tool->tool_data);
	is_initializing = false;
	return 0;
}

/* The runtime looks for tools only at its first start. */
int hsa_init(void)
{
	if (!hsa_runs) {
		is_connected = tool;
		hsa_runs = true;
	}
	return 0;
}

int hsa_system_get_info(int attribute, void *value)
{
	rule(attribute == ROCP_HSA_INFO_VERSION_MAJOR);
	*(uint16_t *)value = 1;
	return hsa_runs ? 0 : ROCP_HSA_NOT_INITIALIZED;
}

int hsa_iterate_agents(rocp_hsa_agent_fn *visit, void *data)
{
	static const int nodes[] = { 0, 2, 1, 4 };
	int status = hsa_runs ? 0 : ROCP_HSA_NOT_INITIALIZED;

	for (int i = 0; i < 4 && !status; i++)
		status = visit((struct rocp_id){ 90 + nodes[i] }, data);
	return status;
}

int hsa_agent_get_info(struct rocp_id agent, int attribute, void *value)
{
	rule(attribute == ROCP_HSA_INFO_NODE_ID);
	*(uint32_t *)value = agent.handle - 90;
	return 0;
}

int rocprofiler_query_available_agents(int version, rocp_agents_fn *visit, size_t size, void *data)
{
	struct rocp_agent agents[NR_NODES];
	const void *pointers[NR_NODES];

	rule(version == ROCP_AGENT_VERSION);
	for (int node = 0; node < NR_NODES; node++) {
		agents[node] = (struct rocp_agent){
			.id = { FIRST_AGENT + node },
			.type = node ? ROCP_AGENT_IS_GPU : 1,
			.gfx_target_version = node == GFX1100_NODE ? 110000 : 90402,
			.location_id = (FIRST_BUS + node) << 8,
			.domain = PCI_DOMAIN,
			.drm_render_minor = 128,
			.gpu_id = FIRST_GPU_ID + node,
			.name = node == GFX1100_NODE ? "gfx1100" : "gfx942",
			.logical_node_id = node,
			.runtime_visibility = node == HIDDEN_NODE ? 0 : 0xf,
		};
		pointers[node] = &agents[node];
	}
	return size > 312 ? ROCP_INCOMPATIBLE_ABI : visit(version, pointers, NR_NODES, data);
}

static int node_of(struct rocp_id agent)
{
	rule(agent.handle > FIRST_AGENT && agent.handle < FIRST_AGENT + NR_NODES);
	return (int)agent.handle - FIRST_AGENT;
}

/* The contexts get their handles in the order of the visible GPUs. The last is for tracing. */
int rocprofiler_create_context(struct rocp_id *context)
{
	if (context->handle)
		return ROCP_CONTEXT_ID_NOT_ZERO;
	if (!is_initializing)
		return ROCP_CONFIGURATION_LOCKED;
	rocp_state.nr_contexts++;
	context->handle = rocp_state.nr_contexts + (rocp_state.nr_contexts >= HIDDEN_NODE);
	return 0;
}

/* The SDK only warns of a lock that it does not get. */
static void try_lock(int node)
{
	if (rocp_state.driver != DRIVER_WITHOUT_LOCKS && lock_node(node, true))
		rocp_state.nr_warnings++;
}

int rocprofiler_configure_device_counting_service(struct rocp_id context, struct rocp_id buffer,
						  struct rocp_id agent, rocp_service_fn *on_start,
						  void *data)
{
	rule(is_initializing && !buffer.handle && (int)context.handle == node_of(agent));
	contexts[context.handle] = (struct context){ .on_start = on_start, .data = data };
	if (rocp_state.locks_once)
		try_lock(node_of(agent));
	return 0;
}

int rocprofiler_iterate_callback_tracing_kind_operations(int kind, rocp_operation_fn *visit,
							 void *data)
{
	for (int i = 0; i < NR_HIP_OPERATIONS && !visit(kind, i, data); i++)
		continue;
	return 0;
}

int rocprofiler_query_callback_tracing_kind_operation_name(int kind, int32_t operation,
							   const char **name, uint64_t *length)
{
	static const char *const names[NR_HIP_OPERATIONS] = {
		[HIP_MALLOC] = "hipMalloc",
		[HIP_LAUNCH_KERNEL] = "hipLaunchKernel",
		[HIP_GRAPH_LAUNCH] = "hipGraphLaunch_spt",
		[HIP_BEGIN_CAPTURE] = "hipStreamBeginCapture",
		[HIP_END_CAPTURE] = "hipStreamEndCapture",
	};

	rule(kind == ROCP_TRACING_HIP_RUNTIME_API);
	*name = names[operation];
	return 0;
}

int rocprofiler_configure_callback_tracing_service(struct rocp_id context, int kind,
						   const int32_t *operations, size_t count,
						   rocp_trace_fn *on_call, void *data)
{
	rule(is_initializing && context.handle == TRACING_CONTEXT && count);
	while (count--)
		tracing.is_traced[operations[count]] = true;
	/* Each traced function costs the program time. */
	rule(!tracing.is_traced[HIP_MALLOC]);
	tracing.on_call = on_call;
	return 0;
}

static void trace(struct traced_call *call, int phase)
{
	const struct rocp_trace record = { .kind = ROCP_TRACING_HIP_RUNTIME_API,
					   .operation = call->operation,
					   .phase = phase,
					   .payload = &call->payload };

	if (tracing.is_active && tracing.is_traced[call->operation] && is_connected &&
	    !is_finalized)
		tracing.on_call(record, &call->tools_data, NULL);
}

void trace_entry(struct traced_call *call, enum hip_operation operation)
{
	*call = (struct traced_call){ .operation = operation,
				      .payload.size = sizeof(call->payload) };
	trace(call, 1);
}

int trace_exit(struct traced_call *call, int result)
{
	call->payload.result.error = result;
	trace(call, 2);
	return result;
}

int rocprofiler_iterate_agent_supported_counters(struct rocp_id agent, rocp_counters_fn *visit,
						 void *data)
{
	struct rocp_id ids[NR_COUNTERS];

	MAY_FAIL();
	for (int i = 0; i < NR_COUNTERS; i++)
		ids[i].handle = i;
	/* The gfx1100 lacks the last counter. */
	return visit(agent, ids + 1, NR_COUNTERS - 1 - (node_of(agent) == GFX1100_NODE), data);
}

int rocprofiler_query_counter_info(struct rocp_id id, int version, void *info)
{
	MAY_FAIL();
	rule(version == ROCP_COUNTER_INFO_VERSION && id.handle && id.handle < NR_COUNTERS);
	*(struct rocp_counter_info *)info = (struct rocp_counter_info){
		.id = id,
		.name = counters[id.handle].name,
		.description = "What the SDK says of it",
		.expression = counters[id.handle].expression,
		.flags = id.handle == SIMD_COUNT	 ? 1 :
			 *counters[id.handle].expression ? 2 :
							   0,
	};
	return 0;
}

int rocprofiler_iterate_counter_dimensions(struct rocp_id id, rocp_dimensions_fn *visit, void *data)
{
	const struct rocp_dimension single = { "DIMENSION_INSTANCE", 1, 0 };
	const struct rocp_dimension two[] = {
		{ "DIMENSION_XCC", 8, 1 },
		{ counters[id.handle].dimension, counters[id.handle].width, 0 },
	};

	MAY_FAIL();
	return counters[id.handle].width ? visit(id, two, 2, data) : visit(id, &single, 1, data);
}

int rocprofiler_create_counter_config(struct rocp_id agent, struct rocp_id *ids, size_t count,
				      struct rocp_id *id)
{
	struct config config = { .node = node_of(agent) };

	MAY_FAIL();
	rule(!id->handle);
	for (size_t i = 0; i < count; i++)
		config.has[ids[i].handle] = true;
	if (config.has[SQ_WAVES] + config.has[SQ_INSTS_VALU] + config.has[SQ_INSTS_SALU] >
	    SQ_COUNTERS)
		return ROCP_EXCEEDS_HW_LIMIT;
	for (id->handle = 1; configs[id->handle].node; id->handle++)
		rule(id->handle < MAX_CONFIGS);
	configs[id->handle] = config;
	rocp_state.nr_configs++;
	return 0;
}

int rocprofiler_destroy_counter_config(struct rocp_id id)
{
	MAY_FAIL();
	rule(configs[id.handle].node);
	configs[id.handle].node = 0;
	rocp_state.nr_configs--;
	return 0;
}

static int set_config(struct rocp_id context, struct rocp_id id)
{
	MAY_FAIL();
	if (!configs[id.handle].node)
		return ROCP_PROFILE_NOT_FOUND;
	if (!contexts[context.handle].is_starting)
		return ROCP_CONFIGURATION_LOCKED;
	if (configs[id.handle].node != (int)context.handle)
		return ROCP_AGENT_MISMATCH;
	rocp_state.nr_buffers += !configs[id.handle].has_buffer;
	configs[id.handle].has_buffer = true;
	contexts[context.handle].config = configs[id.handle];
	return 0;
}

/* A context that is active already stays as it is. One whose start fails is active all the same. */
int rocprofiler_start_context(struct rocp_id id)
{
	struct context *context = &contexts[id.handle];

	if (id.handle == TRACING_CONTEXT) {
		tracing.is_active = true;
		return 0;
	}
	if (context->is_active)
		return 0;
	*context = (struct context){ context->on_start, context->data, .is_active = true };
	rocp_state.nr_active++;
	MAY_FAIL();
	if (!is_connected)
		return ROCP_HSA_NOT_LOADED;
	if (!rocp_state.locks_once)
		try_lock((int)id.handle);
	context->is_starting = true;
	context->on_start(id, (struct rocp_id){ FIRST_AGENT + id.handle }, set_config,
			  context->data);
	context->is_starting = false;
	return 0;
}

int rocprofiler_stop_context(struct rocp_id id)
{
	MAY_FAIL();
	if (!contexts[id.handle].is_active)
		return ROCP_CONTEXT_NOT_FOUND;
	contexts[id.handle].is_active = false;
	rocp_state.nr_active--;
	if (!rocp_state.locks_once)
		lock_node((int)id.handle, false);
	if (rocp_state.after_stop)
		rocp_state.after_stop();
	return 0;
}

/* Without the lock, the counters miss the work of some queues. */
void rocp_work(int node, double waves, double hits, double misses)
{
	bool is_exact =
		rocp_state.locks[node] == LOCK_OURS || rocp_state.driver == DRIVER_WITHOUT_LOCKS;

	contexts[node].waves += is_exact ? waves : waves / 2;
	contexts[node].hits += hits;
	contexts[node].misses += misses;
}

static double value_of(const struct context *context, enum counter counter, double instance)
{
	double all = NR_TCC_INSTANCES * (NR_TCC_INSTANCES + 1) / 2;
	const double values[NR_COUNTERS] = {
		[SIMD_COUNT] = 1216,
		[CU_NUM] = 304,
		[SQ_WAVES] = context->waves * (instance + 1),
		[SQ_INSTS_VALU] = 10 * context->waves * (instance + 1),
		[TCC_HIT] = context->hits * (instance + 1),
		[TCC_MISS] = context->misses * (instance + 1),
		[TCC_HIT_SUM] = context->hits * all,
		[TCC_HIT_MAX] = context->hits * NR_TCC_INSTANCES,
		[L2_KB] = (context->hits + context->misses) * all / 16,
		[L2_HIT] = 100 * context->hits / (context->hits + context->misses),
		[HITS_PER_MISS] = context->hits / context->misses,
	};
	bool saturates = context == &contexts[GFX1100_NODE] && !*counters[counter].expression;

	return saturates && values[counter] > UINT32_MAX ? UINT32_MAX : values[counter];
}

/* A record's id has the counter, the XCC and the other position in a byte each. */
int rocprofiler_sample_device_counting_service(struct rocp_id id, struct rocp_id user_data,
					       int flags, struct rocp_record *records,
					       size_t *count)
{
	struct context *context = &contexts[id.handle];
	size_t room = *count;

	MAY_FAIL();
	rule(!flags && records);
	if (!context->is_active)
		return ROCP_CONTEXT_NOT_STARTED;
	if (__atomic_exchange_n(&context->is_sampling, true, __ATOMIC_ACQUIRE))
		return ROCP_CONTEXT_ERROR;
	usleep(100);
	*count = 0;
	for (size_t counter = 1; counter < NR_COUNTERS && !rocp_state.gives_no_records; counter++) {
		size_t width = counters[counter].width;

		for (size_t i = 0; context->config.has[counter] && i < (8 * width ?: 1); i++) {
			if ((*count)++ < room)
				records[*count - 1] = (struct rocp_record){
					counter << 16 | (width ? i / width << 8 | i % width : 0),
					value_of(context, counter, i),
				};
		}
	}
	__atomic_store_n(&context->is_sampling, false, __ATOMIC_RELEASE);
	return *count > room ? ROCP_OUT_OF_RESOURCES : 0;
}

int rocprofiler_query_record_counter_id(uint64_t record, struct rocp_id *counter)
{
	counter->handle = record >> 16;
	return 0;
}

int rocprofiler_query_record_dimension_position(uint64_t record, uint64_t dimension,
						size_t *position)
{
	*position = record >> 8 * dimension & 0xff;
	return 0;
}
