// SPDX-License-Identifier: BSD-3-Clause
/* papi_hardware_avail: describes the CPUs and GPUs, from PAPI_get_dev_attr(). */
#include "banner.h"

#define LABEL "%-38s: "

static const struct tool tool = {
	.summary = "List the machine's processors and accelerators.",
	.init_failure_line = "Error!  PAPI_library_init",
};

static int type_number(void *type, PAPI_dev_type_attr_e attr)
{
	int value;

	check(PAPI_get_dev_type_attr(type, attr, &value), "cannot describe a type of device");
	return value;
}

static const char *type_text(void *type, PAPI_dev_type_attr_e attr)
{
	const char *value;

	check(PAPI_get_dev_type_attr(type, attr, &value), "cannot describe a type of device");
	return value;
}

static unsigned int device_number(void *type, unsigned int id, PAPI_dev_attr_e attr)
{
	unsigned int value;

	check(PAPI_get_dev_attr(type, (int)id, attr, &value), "cannot describe a device");
	return value;
}

static void print_identity(void *cpu)
{
	unsigned int family = device_number(cpu, 0, PAPI_DEV_ATTR__CPU_UINT_FAMILY);
	unsigned int model = device_number(cpu, 0, PAPI_DEV_ATTR__CPU_UINT_MODEL);
	unsigned int stepping = device_number(cpu, 0, PAPI_DEV_ATTR__CPU_UINT_STEPPING);
	int vendor = type_number(cpu, PAPI_DEV_TYPE_ATTR__INT_VENDOR_ID);

	printf(LABEL "%s (%d,0x%x)\n", "Vendor", type_text(cpu, PAPI_DEV_TYPE_ATTR__CHAR_NAME),
	       vendor, vendor);
	printf(LABEL "0\n", "Id");
	printf(LABEL "%s\n", "Name", hardware_info()->model_string);
	printf(LABEL "Family/Model/Stepping %u/%u/%u 0x%02x/0x%02x/0x%02x\n", "CPUID", family,
	       model, stepping, family, model, stepping);
}

static void print_topology(const PAPI_hw_info_t *hw)
{
	printf(LABEL "%d\n", "Sockets", hw->sockets);
	printf(LABEL "%d\n", "Numa regions", hw->nnodes);
	printf(LABEL "%d\n", "Cores per socket", hw->cores);
	printf(LABEL "%d\n", "Cores per NUMA region", hw->ncpu);
	printf(LABEL "%d\n", "SMT threads per core", hw->threads);
}

static void print_caches(void *cpu)
{
	/*
	 * In the order of the PAPI_DEV_ATTR__CPU_UINT_L*_CACHE_* constants, which are consecutive.
	 */
	static const char *const names[] = { "L1i Cache", "L1d Cache", "L2 Cache", "L3 Cache" };

	for (unsigned int i = 0; i < ARRAY_SIZE(names); i++) {
		unsigned int size =
			device_number(cpu, 0, PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_SIZE + i);

		if (!size)
			continue;
		printf(LABEL "Size/LineSize/Lines/Assoc %uKB/%uB/%u/%u\n", names[i], size / 1024,
		       device_number(cpu, 0, PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_LINE_SIZE + i),
		       device_number(cpu, 0, PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_LINE_COUNT + i),
		       device_number(cpu, 0, PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_ASSOC + i));
	}
}

static void print_node(void *cpu, unsigned int node)
{
	unsigned int threads = device_number(cpu, 0, PAPI_DEV_ATTR__CPU_UINT_THREAD_COUNT);
	char label[PAPI_MIN_STR_LEN];

	snprintf(label, sizeof(label), "Numa Node %u Memory", node);
	printf(LABEL "%uMB\n", label,
	       device_number(cpu, node, PAPI_DEV_ATTR__CPU_UINT_NUMA_MEM_SIZE));
	snprintf(label, sizeof(label), "Numa Node %u Threads", node);
	printf(LABEL, label);
	for (unsigned int thread = 0; thread < threads; thread++) {
		unsigned int home;

		/* The call fails for an offline hardware thread, which is in no NUMA node. */
		if (!PAPI_get_dev_attr(cpu, (int)thread, PAPI_DEV_ATTR__CPU_UINT_THR_NUMA_AFFINITY,
				       &home) &&
		    home == node)
			printf("%u ", thread);
	}
	putchar('\n');
}

static void print_cpu(void *cpu)
{
	print_identity(cpu);
	print_topology(hardware_info());
	print_caches(cpu);
	for (int node = 0; node < hardware_info()->nnodes; node++)
		print_node(cpu, node);
	putchar('\n');
}

struct gpu_line {
	const char *label;
	PAPI_dev_attr_e attr;
	enum {
		NUMBER,
		YES_OR_NO,
		VERSION /* attr is the major number, and attr + 1 the minor */
	} form;
};

#define CUDA(attr) PAPI_DEV_ATTR__CUDA_UINT_##attr
#define ROCM(attr) PAPI_DEV_ATTR__ROCM_UINT_##attr

static const struct gpu_line cuda_lines[] = {
	{ "Warp size", CUDA(WARP_SIZE), NUMBER },
	{ "Max threads per block", CUDA(THR_PER_BLK), NUMBER },
	{ "Max blocks per multiprocessor", CUDA(BLK_PER_SM), NUMBER },
	{ "Max shared memory per block", CUDA(SHM_PER_BLK), NUMBER },
	{ "Max shared memory per multiprocessor", CUDA(SHM_PER_SM), NUMBER },
	{ "Max block dim x", CUDA(BLK_DIM_X), NUMBER },
	{ "Max block dim y", CUDA(BLK_DIM_Y), NUMBER },
	{ "Max block dim z", CUDA(BLK_DIM_Z), NUMBER },
	{ "Max grid dim x", CUDA(GRD_DIM_X), NUMBER },
	{ "Max grid dim y", CUDA(GRD_DIM_Y), NUMBER },
	{ "Max grid dim z", CUDA(GRD_DIM_Z), NUMBER },
	{ "Multiprocessor count", CUDA(SM_COUNT), NUMBER },
	{ "Multiple kernels per context", CUDA(MULTI_KERNEL), YES_OR_NO },
	{ "Can map host memory", CUDA(MAP_HOST_MEM), YES_OR_NO },
	{ "Can overlap compute and data transfer", CUDA(MEMCPY_OVERLAP), YES_OR_NO },
	{ "Has unified addressing", CUDA(UNIFIED_ADDR), YES_OR_NO },
	{ "Has managed memory", CUDA(MANAGED_MEM), YES_OR_NO },
	{ "Compute capability", CUDA(COMP_CAP_MAJOR), VERSION },
	{ 0 },
};

static const struct gpu_line rocm_lines[] = {
	{ "Wavefront size", ROCM(WAVEFRONT_SIZE), NUMBER },
	{ "SIMD per compute unit", ROCM(SIMD_PER_CU), NUMBER },
	{ "Max waves per compute unit", ROCM(WAVE_PER_CU), NUMBER },
	{ "Max shared memory per workgroup", ROCM(SHM_PER_WG), NUMBER },
	{ "Compute unit count", ROCM(CU_COUNT), NUMBER },
	{ "Compute capability", ROCM(COMP_CAP_MAJOR), VERSION },
	{ 0 },
};

/* Attributes that the GPU's driver does not report are left out. */
static void print_gpu(void *type, int id)
{
	bool is_cuda = type_number(type, PAPI_DEV_TYPE_ATTR__INT_PAPI_ID) == PAPI_DEV_TYPE_ID__CUDA;
	unsigned long uid;
	unsigned int value;
	const char *name;

	printf(LABEL "%s\n", "Vendor", type_text(type, PAPI_DEV_TYPE_ATTR__CHAR_NAME));
	printf(LABEL "%d\n", "Id", id);
	if (!PAPI_get_dev_attr(
		    type, id,
		    is_cuda ? PAPI_DEV_ATTR__CUDA_ULONG_UID : PAPI_DEV_ATTR__ROCM_ULONG_UID, &uid))
		printf(LABEL "%lu\n", "UID", uid);
	if (!PAPI_get_dev_attr(type, id,
			       is_cuda ? PAPI_DEV_ATTR__CUDA_CHAR_DEVICE_NAME :
					 PAPI_DEV_ATTR__ROCM_CHAR_DEVICE_NAME,
			       &name))
		printf(LABEL "%s\n", "Name", name);
	for (const struct gpu_line *line = is_cuda ? cuda_lines : rocm_lines; line->label; line++) {
		if (PAPI_get_dev_attr(type, id, line->attr, &value))
			continue;
		if (line->form == YES_OR_NO)
			printf(LABEL "%s\n", line->label, value ? "yes" : "no");
		else if (line->form == VERSION)
			printf(LABEL "%u.%u\n", line->label, value,
			       device_number(type, id, line->attr + 1));
		else
			printf(LABEL "%u\n", line->label, value);
	}
	putchar('\n');
}

static void print_heading(const char *title)
{
	printf("\n%s ", title);
	print_rule('-', PAGE_WIDTH - (int)strlen(title) - 1);
}

int main(int argc, char **argv)
{
	void *type;

	next_option(&tool, argc, argv);
	init_library();

	print_heading("Device Summary");
	puts("Vendor           DevCount ");
	while (!PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__ALL, &type))
		printf("%-18s (%d)\n \\-> Status: %s\n\n",
		       type_text(type, PAPI_DEV_TYPE_ATTR__CHAR_NAME),
		       type_number(type, PAPI_DEV_TYPE_ATTR__INT_COUNT),
		       type_text(type, PAPI_DEV_TYPE_ATTR__CHAR_STATUS));

	print_heading("Device Information");
	while (!PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__CPU, &type))
		print_cpu(type);
	while (!PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__CUDA | PAPI_DEV_TYPE_ENUM__ROCM, &type)) {
		for (int id = 0; id < type_number(type, PAPI_DEV_TYPE_ATTR__INT_COUNT); id++)
			print_gpu(type, id);
	}
	print_rule('-', PAGE_WIDTH);
	return EXIT_SUCCESS;
}
