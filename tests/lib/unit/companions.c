// SPDX-License-Identifier: BSD-3-Clause
/*
 * Intel's events that need a companion, on both back ends. The linker replaces sysfs and the kernel
 * with stand-ins that apply the rules of the kernel's intel_pmu_hw_config().
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/papi.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "check.h"
#include "backends/backend.h"
#include "components/cpu/add.h"
#include "events/native.h"
#include "sets/evaluate.h"

#define SLOTS 0x0400
#define RETIRING 0x8000
#define BACKEND_BOUND 0x8300
#define MEM_LOADS 0x01cd
#define MEM_LOADS_AUX 0x8203
#define ORDINARY 0x00c4
#define MAX_EVENTS 256
#define FIRST_FD 5000

/* The stand-in kernel's events. Each has counted as many as its config says. */
static struct {
	uint64_t config;
	int leader;
	bool is_open, reads_group, has_lost;
} events[MAX_EVENTS];
static int nr_events, nr_mapped_pages;
static bool lists_companions;
static int counted_cpu, nr_leader_flags;

int __wrap_papi_cpu_pmu_has_event(int index, const char *name, bool *has)
{
	*has = lists_companions;
	return PAPI_OK;
}

/* Returns the new event's number, or -1. @leader is -1 for none. */
static int create_event(uint64_t config, int leader, bool is_precise)
{
	uint64_t of_leader = leader < 0 ? 0 : events[leader].config;

	errno = EINVAL;
	if (lists_companions && (config == RETIRING || config == BACKEND_BOUND) &&
	    of_leader != SLOTS)
		return -1;
	if (lists_companions && config == MEM_LOADS && is_precise && of_leader != MEM_LOADS_AUX)
		return -1;
	assert_true(nr_events < MAX_EVENTS);
	events[nr_events].config = config;
	events[nr_events].leader = leader < 0 ? nr_events : leader;
	events[nr_events].is_open = true;
	return nr_events++;
}

static long open_event(const struct perf_event_attr *attr, int group_fd)
{
	int event = create_event(attr->config, group_fd < 0 ? -1 : group_fd - FIRST_FD,
				 attr->precise_ip);

	if (event < 0)
		return -1;
	events[event].reads_group = attr->read_format & PERF_FORMAT_GROUP;
	events[event].has_lost = attr->read_format & (1U << 4);
	return FIRST_FD + event;
}

static long read_event(int event, uint64_t *reply)
{
	uint64_t *end = reply + 3;

	reply[0] = events[event].reads_group ? 0 : events[event].config;
	reply[1] = reply[2] = 1;
	if (!events[event].reads_group)
		*end++ = 1 + event;
	for (int i = event; events[event].reads_group && i < nr_events; i++) {
		if (events[i].leader != event || !events[i].is_open)
			continue;
		reply[0]++;
		*end++ = events[i].config;
		*end++ = 1 + i;
	}
	if (events[event].has_lost)
		*end++ = 0;
	return (end - reply) * (long)sizeof(*reply);
}

long __real_syscall(long number, ...);
long __wrap_syscall(long number, long a, long b, long c, long d, long e)
{
	if (number == SYS_perf_event_open)
		return open_event((void *)a, (int)d);
	if (number == SYS_read && (int)a >= FIRST_FD)
		return read_event((int)a - FIRST_FD, (void *)b);
	return __real_syscall(number, a, b, c, d, e);
}

/* Only the test of whether the events fit uses read() itself. */
ssize_t __real_read(int fd, void *buffer, size_t size);
ssize_t __wrap_read(int fd, void *buffer, size_t size)
{
	return fd >= FIRST_FD ? (ssize_t)size : __real_read(fd, buffer, size);
}

int __real_close(int fd);
int __wrap_close(int fd)
{
	if (fd < FIRST_FD)
		return __real_close(fd);
	events[fd - FIRST_FD].is_open = false;
	return 0;
}

int __real_open(const char *path, int flags, ...);
int __wrap_open(const char *path, int flags, int mode)
{
	return __real_open(strcmp(path, PAPI_DEVICE_PATH) ? path : "/dev/null", flags, mode);
}

/* A page that allows rdpmc, although no event is on the PMU. */
void *__real_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset);
void *__wrap_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
	struct perf_event_mmap_page *page;

	if (fd < 0)
		return __real_mmap(address, size, protection, flags, fd, offset);
	page = __real_mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	page->cap_user_rdpmc = true;
	nr_mapped_pages += protection == PROT_READ;
	return page;
}

int __wrap_ioctl(int fd, unsigned long command, void *argument)
{
	struct papi_ioc_add *add = argument;
	struct papi_ioc_read *read = argument;

	if (command == PERF_EVENT_IOC_ID)
		*(uint64_t *)argument = 1 + fd - FIRST_FD;
	if (command == PAPI_IOC_CREATE)
		((struct papi_ioc_create *)argument)->page_size = 4096;
	if (command == PAPI_IOC_RING)
		((struct papi_ioc_ring *)argument)->map_size = 4096;
	for (int i = 0; command == PAPI_IOC_READ && i < nr_events; i++)
		((struct papi_value *)(uintptr_t)read->values_ptr)[i] =
			(struct papi_value){ .count = events[i].config };
	if (command != PAPI_IOC_ADD)
		return 0;
	nr_leader_flags += !!(add->flags & PAPI_ADD_LEADER);
	return create_event(add->config, add->flags & PAPI_ADD_MEMBER ? (int)add->leader : -1,
			    add->precision) < 0 ?
		       -1 :
		       0;
}

static struct cpu_counters *counters;
static struct counter_spec specs[8];
static int nr_specs;

static struct counter_spec *want(uint64_t config)
{
	struct native *native = calloc(1, sizeof(*native) + 1);
	struct cpu_event *event = malloc(sizeof(*event));

	*event = (struct cpu_event){ .kind = KIND_CORE, .nr_parts = 1, .cpu = -1 };
	event->parts[0] = (struct cpu_part){ .type = PERF_TYPE_RAW, .config = { config } };
	native->encoding = event;
	specs[nr_specs] = (struct counter_spec){ .native = native };
	return &specs[nr_specs++];
}

static int open_wanted(void **state, bool multiplex)
{
	const struct set_options options = {
		.tid = gettid(), .cpu = counted_cpu, .domain = PAPI_DOM_USER, .multiplex = multiplex
	};
	const struct backend *backend = *state;

	assert_ok(backend->open(&options, specs, nr_specs, &counters));
	counters->backend = backend;
	return papi_cpu_add_specs(counters, specs, nr_specs, false);
}

/* Each counter must have its own event's count, and nothing of a companion's. */
static void assert_counts(void)
{
	long long values[3 * NR_OF(specs)];

	assert_ok(counters->counters.read_own(&counters->counters, values, papi_zero_base));
	for (int i = 0; i < nr_specs; i++)
		assert_int_equal(
			values[i],
			((struct cpu_event *)specs[i].native->encoding)->parts[0].config[0]);
}

static int count_open(uint64_t config)
{
	int count = 0;

	for (int i = 0; i < nr_events; i++)
		count += events[i].is_open && events[i].config == config;
	return count;
}

static int set_up(void **state)
{
	nr_events = nr_mapped_pages = nr_leader_flags = 0;
	counted_cpu = -1;
	lists_companions = true;
	return 0;
}

static int tear_down(void **state)
{
	counters->counters.ops->close(&counters->counters);
	while (nr_specs) {
		free(specs[--nr_specs].native->encoding);
		free((void *)specs[nr_specs].native);
	}
	return 0;
}

static void metrics_share_one_leader_and_never_use_rdpmc(void **state)
{
	want(ORDINARY);
	want(RETIRING);
	want(BACKEND_BOUND);
	assert_ok(open_wanted(state, false));
	assert_int_equal(count_open(SLOTS), 1);
	assert_false(counters->backend->reads_fast(counters));
	assert_int_equal(nr_mapped_pages, 0);
	assert_counts();
}

static void the_programs_own_slots_event_is_the_leader(void **state)
{
	want(RETIRING);
	want(SLOTS);
	assert_ok(open_wanted(state, false));
	assert_int_equal(count_open(SLOTS), 1);
	assert_counts();
}

static void what_is_grouped_with_a_metric_joins_the_metrics(void **state)
{
	want(ORDINARY)->group = papi_group_from(0);
	want(RETIRING)->group = papi_group_from(0);
	want(BACKEND_BOUND);
	assert_ok(open_wanted(state, true));
	for (int i = 0; i < nr_events; i++)
		assert_true(!events[i].is_open || events[events[i].leader].config == SLOTS);
	assert_counts();
}

static void a_metric_that_comes_later_needs_new_counters(void **state)
{
	want(SLOTS);
	assert_ok(open_wanted(state, false));
	assert_true(counters->backend->reads_fast(counters) || !PAPIX_HAVE_RDPMC);
	assert_int_equal(papi_cpu_add_specs(counters, want(RETIRING), 1, false), MUST_REOPEN);
	assert_int_equal(counters->counters.nr_counters, 1);
}

static void metrics_must_count_in_the_same_modes(void **state)
{
	want(RETIRING);
	((struct cpu_event *)want(BACKEND_BOUND)->native->encoding)->domain_on = PAPI_DOM_KERNEL;
	assert_code(open_wanted(state, false), PAPI_ECOMBO);
	assert_reason("same modes");
}

static void other_cores_get_no_companion(void **state)
{
	lists_companions = false;
	want(RETIRING);
	assert_ok(open_wanted(state, false));
	assert_int_equal(count_open(SLOTS), 0);
	assert_counts();
}

#if defined(__x86_64__) || defined(__i386__)
static void precise_loads_get_their_companion(void **state)
{
	struct trigger trigger = {
		.kind = TRIGGER_SAMPLE, .period = 1000, .precision = 2, .capacity = 1, .wakeup = 1
	};

	want(MEM_LOADS)->trigger = &trigger;
	want(ORDINARY);
	assert_ok(open_wanted(state, false));
	assert_int_equal(trigger.precision_obtained, 2);
	assert_int_equal(count_open(MEM_LOADS_AUX), 1);
	assert_counts();
}
#endif

/* Without the flag, the module would put the companion in the group of the set's other events. */
static void a_companion_leads_in_a_cpu_wide_set_too(void **state)
{
	counted_cpu = 0;
	want(ORDINARY);
	want(RETIRING);
	assert_ok(open_wanted(state, false));
	assert_int_equal(nr_leader_flags, 1);
}

static void counted_loads_need_none(void **state)
{
	want(MEM_LOADS);
	assert_ok(open_wanted(state, false));
	assert_int_equal(count_open(MEM_LOADS_AUX), 0);
}

#define on(backend, test)                                                                         \
	{                                                                                         \
#test " on " #backend, test, set_up, tear_down, (void *)&papi_##backend##_backend \
	}
#define on_both(test) on(device, test), on(perf, test)

int main(void)
{
	const struct CMUnitTest tests[] = {
		on_both(metrics_share_one_leader_and_never_use_rdpmc),
		on_both(the_programs_own_slots_event_is_the_leader),
		on_both(what_is_grouped_with_a_metric_joins_the_metrics),
		on_both(a_metric_that_comes_later_needs_new_counters),
		on_both(metrics_must_count_in_the_same_modes),
		on_both(other_cores_get_no_companion),
#if defined(__x86_64__) || defined(__i386__)
		on_both(precise_loads_get_their_companion),
#endif
		on_both(counted_loads_need_none),
		on(device, a_companion_leads_in_a_cpu_wide_set_too),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
