// SPDX-License-Identifier: BSD-3-Clause
#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <linux/papi.h>
#include <sys/ioctl.h>

#include "base/run_directory.h"
#include "node.h"
#include "stat/cpus.h"

/* Enough for every second one of 8,192 CPUs. */
#define CPU_LIST_SIZE 24576

bool read_cpu_list(const char *directory, const char *name, hwloc_bitmap_t cpus)
{
	char *path = path_in(directory, name), text[CPU_LIST_SIZE];

	papi_read_head(AT_FDCWD, path, text, sizeof(text));
	free(path);
	text[strcspn(text, "\n")] = '\0';
	/* hwloc takes "4-" for all numbers from 4 on, and gives such a set the weight -1. */
	if (*text && !hwloc_bitmap_list_sscanf(cpus, text) && hwloc_bitmap_weight(cpus) > 0)
		return true;
	hwloc_bitmap_zero(cpus);
	return false;
}

struct monitored_socket *socket_with_id(struct monitored_node *node, int id)
{
	struct monitored_socket *socket;

	for (int i = 0; i < node->nr_sockets; i++) {
		if (node->sockets[i].id == id)
			return &node->sockets[i];
	}
	node->sockets = grow_array(node->sockets, node->nr_sockets, sizeof(*socket));
	socket = &node->sockets[node->nr_sockets++];
	socket->id = id;
	init_account(&socket->account, REACH_SOCKET);
	return socket;
}

static bool has_socket_for(const struct monitored_node *node, int cpu)
{
	for (int i = 0; i < node->nr_sockets; i++) {
		if (hwloc_bitmap_isset(node->sockets[i].account.cpus, cpu))
			return true;
	}
	return false;
}

void update_node(struct monitored_node *node)
{
	if (!read_cpu_list("/sys/devices/system/cpu", "online", node->account.cpus))
		errx(EXIT_FAILURE, "cannot read /sys/devices/system/cpu/online");
	for (int cpu = -1; (cpu = hwloc_bitmap_next(node->account.cpus, cpu)) >= 0;) {
		if (!has_socket_for(node, cpu))
			hwloc_bitmap_set(socket_with_id(node, socket_of_cpu(cpu))->account.cpus,
					 cpu);
	}
}

int first_cpu_of(const struct monitored_node *node, const struct monitored_socket *socket)
{
	int cpu = hwloc_bitmap_first(socket->account.cpus);

	while (cpu >= 0 && !hwloc_bitmap_isset(node->account.cpus, cpu))
		cpu = hwloc_bitmap_next(socket->account.cpus, cpu);
	return cpu;
}

enum reach reach_of_cpus(const struct monitored_node *node, hwloc_const_bitmap_t cpus)
{
	hwloc_bitmap_t others = new_cpu_set();
	enum reach reach;

	hwloc_bitmap_andnot(others, node->account.cpus, cpus);
	reach = hwloc_bitmap_iszero(others) ? REACH_NODE : REACH_SOCKET;
	for (int i = 0; i < node->nr_sockets; i++) {
		hwloc_const_bitmap_t socket = node->sockets[i].account.cpus;

		if (hwloc_bitmap_intersects(socket, cpus) &&
		    hwloc_bitmap_intersects(socket, others))
			reach = REACH_CPU;
	}
	hwloc_bitmap_free(others);
	return reach;
}

/* The lines of the CPUs come first, and each begins "cpuN USER NICE", in clock ticks. */
void read_user_seconds(double *seconds, int nr_cpus)
{
	FILE *file = fopen("/proc/stat", "re");
	double tick = 1.0 / (double)sysconf(_SC_CLK_TCK);
	char line[512];

	while (file && fgets(line, sizeof(line), file) && !strncmp(line, "cpu", 3)) {
		char *next;
		long cpu = strtol(line + 3, &next, 10);
		long long user = strtoll(next, &next, 10);

		if (isdigit((unsigned char)line[3]) && cpu < nr_cpus)
			seconds[cpu] = (double)(user + strtoll(next, NULL, 10)) * tick;
	}
	if (file)
		fclose(file);
}

/* This does not open the device, because that could make an rmmod fail. */
unsigned long long loaded_module(void)
{
	struct stat status;

	return stat(PAPI_DEVICE_PATH, &status) ? 0 : status.st_ino;
}

struct conditions present_conditions(void)
{
	struct conditions conditions = { .module = loaded_module(), .rights = -1 };
	struct papi_ioc_info info = { .size = sizeof(info) };
	int device = open(PAPI_DEVICE_PATH, O_RDWR | O_CLOEXEC);
	DIR *pmus = opendir("/sys/bus/event_source/devices");
	char watchdog[2];

	if (device >= 0 && !ioctl(device, PAPI_IOC_INFO, &info))
		conditions.rights = info.rights;
	if (device >= 0)
		close(device);
	while (pmus && readdir(pmus))
		conditions.nr_pmus++;
	if (pmus)
		closedir(pmus);
	papi_read_head(AT_FDCWD, "/proc/sys/kernel/nmi_watchdog", watchdog, sizeof(watchdog));
	conditions.has_nmi_watchdog = *watchdog == '1';
	return conditions;
}

bool are_same_conditions(const struct conditions *a, const struct conditions *b)
{
	return a->module == b->module && a->rights == b->rights && a->nr_pmus == b->nr_pmus &&
	       a->has_nmi_watchdog == b->has_nmi_watchdog;
}
