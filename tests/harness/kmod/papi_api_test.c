// SPDX-License-Identifier: GPL-2.0-only
/* Tests of the exported API. They run at load, and print TAP lines to the kernel's log. */
#include <linux/cpu.h>
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/papi_kernel.h>
#include <linux/perf_event.h>

#define TURNS 100000

static int max_read_cost = 150;
module_param(max_read_cost, int, 0);

static const struct papi_kevent events[] = {
	{ "instructions", PERF_TYPE_HARDWARE, PAPI_ADD_KERNEL, PERF_COUNT_HW_INSTRUCTIONS },
	{ "cycles", PERF_TYPE_HARDWARE, PAPI_ADD_KERNEL, PERF_COUNT_HW_CPU_CYCLES },
};

static int nr_tests;

static void expect(bool holds, const char *what)
{
	pr_info("papi_api_test: %s - kernel API: %s\n", holds ? "ok" : "not ok", what);
	nr_tests++;
}

static noinline void spin(unsigned long turns)
{
#ifdef CONFIG_X86
	asm volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
#elif defined(CONFIG_PPC)
	asm volatile("1: addic. %0, %0, -1; bne 1b" : "+r"(turns) : : "cr0", "xer");
#else
	asm volatile("1: subs %0, %0, 1; b.ne 1b" : "+r"(turns) : : "cc");
#endif
}

/* Instructions from one local read to the next, with @turns between them; or an errno. */
static noinline s64 measure(struct papi_kset *kset, unsigned long turns)
{
	u64 before[ARRAY_SIZE(events)], after[ARRAY_SIZE(events)];
	int err;

	/* Or a pending reschedule would add an instruction to the read. */
	preempt_disable();
	local_irq_disable();
	err = papi_kset_read_local(kset, before);
	spin(turns);
	err = papi_kset_read_local(kset, after) ?: err;
	local_irq_enable();
	preempt_enable();
	return err ? (s64)err : (s64)(after[0] - before[0]);
}

static void test_counts(struct papi_kset *kset)
{
	u64 stopped[ARRAY_SIZE(events)], later[ARRAY_SIZE(events)];
	s64 cost;

	expect(measure(kset, 1) == -EAGAIN, "a stopped set has no local read");
	expect(!papi_kset_start(kset), "it starts");
	expect(papi_kset_start(kset) == -EBUSY, "it does not start twice");
	cost = measure(kset, 1);
	expect(measure(kset, 1 + 10 * TURNS) - cost == 20 * TURNS, "a known loop counts exactly");
	pr_info("papi_api_test: # a local read of two events takes %lld instructions\n", cost);
	if (!IS_ENABLED(CONFIG_KASAN))
		expect(cost > 0 && cost < max_read_cost, "a local read is cheap");

	expect(!papi_kset_stop(kset) && !papi_kset_read(kset, stopped) && stopped[0] > 20 * TURNS,
	       "the whole run can be read after the stop");
	spin(TURNS);
	expect(!papi_kset_read(kset, later) && later[0] == stopped[0],
	       "a stopped set stands still");
	expect(!papi_kset_start(kset) && !papi_kset_read_local(kset, later) &&
		       later[0] < stopped[0],
	       "a start counts from 0");
}

static struct {
	struct papi_kset *kset;
	u64 last;
	unsigned int good, wrong, in_nmi;
} interrupts;

static void read_in_interrupt(struct perf_event *event, struct perf_sample_data *data,
			      struct pt_regs *regs)
{
	u64 counts[ARRAY_SIZE(events)];
	int err = papi_kset_read_local(interrupts.kset, counts);

	if (err == -EAGAIN)
		return;
	/* A slot read while it was being moved would be off by about the counter's range. */
	if (err || counts[0] < interrupts.last || counts[0] - interrupts.last > 1 << 30)
		interrupts.wrong++;
	interrupts.last = counts[0];
	interrupts.good++;
	interrupts.in_nmi += !!in_nmi();
}

/* Sleeping makes the driver take the counters off and put them back, under the interrupts. */
static void test_interrupts(struct papi_kset *kset)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.sample_period = IS_ENABLED(CONFIG_KASAN) ? 200003 : 20011,
		.pinned = true,
	};
	struct perf_event *event;
	int i;

	interrupts.kset = kset;
	event = perf_event_create_kernel_counter(&attr, -1, current, read_in_interrupt, NULL);
	for (i = 0; !IS_ERR(event) && i < 200; i++) {
		spin(TURNS + 37 * i);
		usleep_range(50, 100);
	}
	if (!IS_ERR(event))
		perf_event_release_kernel(event);
	expect(interrupts.good && !interrupts.wrong, "reads from overflow interrupts are in order");
	if (IS_ENABLED(CONFIG_X86))
		expect(interrupts.in_nmi == interrupts.good, "those were NMIs");
}

static long read_elsewhere(void *kset)
{
	u64 counts[ARRAY_SIZE(events)];

	return papi_kset_read_local(kset, counts);
}

static void test_refusals(void)
{
	struct papi_kevent many[PAPI_KSET_MAX_EVENTS], bad = events[0];
	int i;

	for (i = 0; i < ARRAY_SIZE(many); i++)
		many[i] = events[0];
	expect(papi_kset_create(current, many, ARRAY_SIZE(many)) == ERR_PTR(-ENOSPC),
	       "a set that does not fit is refused");
	expect(papi_kset_create(current, events, 0) == ERR_PTR(-EINVAL), "an empty set is refused");
	bad.reserved[2] = 1;
	expect(papi_kset_create(current, &bad, 1) == ERR_PTR(-EINVAL), "reserved fields must be 0");
	bad = events[0];
	bad.type = PERF_TYPE_TRACEPOINT;
	expect(papi_kset_create_percpu(&bad, 1) == ERR_PTR(-ENXIO), "tracepoints are refused");
}

static void test_late_cpu(void)
{
#ifdef CONFIG_HOTPLUG_CPU
	u64 counts[ARRAY_SIZE(events)];
	struct papi_kset *kset;

	if (num_online_cpus() < 2 || remove_cpu(1))
		return;
	kset = papi_kset_create_percpu(events, ARRAY_SIZE(events));
	expect(!IS_ERR(kset) && !papi_kset_start(kset) && !papi_kset_read(kset, counts),
	       "a set counts the CPUs that are online");
	expect(!add_cpu(1) && !IS_ERR(kset) && papi_kset_read(kset, counts) == -ENODATA,
	       "its sum is an error once another has come online");
	if (!IS_ERR(kset))
		papi_kset_destroy(kset);
#endif
}

/* They last until the unload, so that "papi kernel" can be asked for the totals. */
static struct papi_kset *regions_kset;
static struct papi_region *region;

/* Only the last of these five passes can be measured. */
static void test_passes(struct papi_kset *kset)
{
	struct papi_region_mark mark;

	expect(papi_region_create(kset, "") == ERR_PTR(-EINVAL), "a region needs a name");
	region = papi_region_create(kset, "test/passes");
	if (IS_ERR(region)) {
		region = NULL;
		return;
	}
	papi_region_begin(region, &mark);
	papi_region_end(region, &mark);

	papi_region_begin(region, &mark);
	papi_kset_start(kset);
	papi_region_end(region, &mark);

	papi_region_begin(region, &mark);
	papi_kset_stop(kset);
	papi_region_end(region, &mark);

	papi_kset_start(kset);
	papi_region_begin(region, &mark);
	papi_kset_stop(kset);
	papi_kset_start(kset);
	papi_region_end(region, &mark);

	preempt_disable();
	papi_region_begin(region, &mark);
	spin(TURNS);
	papi_region_end(region, &mark);
	preempt_enable();
}

static int __init api_test_init(void)
{
	struct papi_kset *kset = papi_kset_create(current, events, ARRAY_SIZE(events));

	if (IS_ERR(kset))
		return PTR_ERR(kset);
	test_counts(kset);
	test_interrupts(kset);
	expect(work_on_cpu(0, read_elsewhere, kset) == -ESRCH, "another task has no local read");
	papi_kset_destroy(kset);

	kset = papi_kset_create_percpu(events, ARRAY_SIZE(events));
	if (IS_ERR(kset))
		return PTR_ERR(kset);
	test_counts(kset);
	papi_kset_destroy(kset);

	test_refusals();
	test_late_cpu();

	regions_kset = papi_kset_create_percpu(events, ARRAY_SIZE(events));
	if (IS_ERR(regions_kset))
		return PTR_ERR(regions_kset);
	test_passes(regions_kset);
	pr_info("papi_api_test: 1..%d\n", nr_tests);
	return 0;
}

static void __exit api_test_exit(void)
{
	papi_region_destroy(region);
	papi_kset_destroy(regions_kset);
}

module_init(api_test_init);
module_exit(api_test_exit);

MODULE_DESCRIPTION("Tests of papi.ko's exported API");
MODULE_LICENSE("GPL");
