// SPDX-License-Identifier: GPL-2.0-only
/*
 * Stand-ins for a guest without a PMU: two types of core, "test_big" on CPU 0
 * and "test_little" on the others, with two counters each; "test_uncore"; and
 * "test_power", with the files of arch/x86/events/rapl.c and a die for each CPU.
 * Writing N to the parameter "work" makes N events happen on the writer's CPU,
 * or for the power PMU, N times the event's number. Writing to "migrate" moves
 * test_uncore's events from CPU 0 to CPU 1. Writing to "unplug" removes
 * test_uncore, which only a kernel with PERF_EVENT_STATE_REVOKED survives.
 */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/perf_event.h>

#define EVENT_ON_FIRST_CPU 10
#define NR_COUNTERS 2
#define NR_ENERGY_COUNTERS 8

enum bank {
	BANK_CORE,
	BANK_UNCORE,
	BANK_POWER,
	NR_BANKS
};

struct counters {
	struct perf_event *events[NR_BANKS][NR_ENERGY_COUNTERS];
};

static DEFINE_PER_CPU(struct counters, placed);

static struct pmu big, little, uncore, power;

static enum bank bank_of(const struct pmu *pmu)
{
	if (pmu == &power)
		return BANK_POWER;
	return pmu == &uncore ? BANK_UNCORE : BANK_CORE;
}

static bool test_filter(struct pmu *pmu, int cpu)
{
	return bank_of(pmu) == BANK_CORE && (pmu == &big) != (cpu == 0);
}

static int test_event_init(struct perf_event *event)
{
	bool is_generic = event->attr.type == PERF_TYPE_HARDWARE;
	bool is_core = bank_of(event->pmu) == BANK_CORE;

	if (event->attr.type != event->pmu->type && !(is_generic && is_core))
		return -ENOENT;
	if (is_generic && event->attr.config > PERF_COUNT_HW_INSTRUCTIONS)
		return -ENOENT;
	if (event->pmu == &power && (event->attr.config < 1 || event->attr.config > 3))
		return -EINVAL;
	/* As real drivers do, refuse a group that could never run. */
	if (is_core && event->group_leader != event &&
	    event->group_leader->nr_siblings + 1 >= NR_COUNTERS)
		return -EINVAL;
	if (!is_core && event->cpu < 0)
		return -EINVAL;
	/* A real uncore driver counts on a CPU of its own choice. Here, only this event does. */
	if (bank_of(event->pmu) == BANK_UNCORE && event->attr.config == EVENT_ON_FIRST_CPU)
		event->cpu = 0;
	return 0;
}

/* How often an uncore or energy event has been put on its PMU. */
static unsigned int nr_uncore_adds;
module_param(nr_uncore_adds, uint, 0444);

/* How often the perf core has paused test_uncore. Intel's and Arm's drivers count nothing meanwhile. */
static unsigned int nr_uncore_pauses;
module_param(nr_uncore_pauses, uint, 0444);

/* How long it takes to put a core event on its PMU, which makes a pause at least that long. */
static unsigned int add_delay_us;
module_param(add_delay_us, uint, 0644);

static void test_pause(struct pmu *pmu)
{
	nr_uncore_pauses += pmu == &uncore;
}

static void test_resume(struct pmu *pmu)
{
}

static int test_add(struct perf_event *event, int flags)
{
	struct perf_event **counters = this_cpu_ptr(&placed)->events[bank_of(event->pmu)];
	int i, count = event->pmu == &power ? NR_ENERGY_COUNTERS : NR_COUNTERS;

	nr_uncore_adds += bank_of(event->pmu) != BANK_CORE;
	if (bank_of(event->pmu) == BANK_CORE)
		udelay(add_delay_us);
	for (i = 0; i < count; i++) {
		if (!counters[i]) {
			counters[i] = event;
			event->hw.idx = i;
			perf_event_update_userpage(event);
			return 0;
		}
	}
	return -EAGAIN;
}

static void test_del(struct perf_event *event, int flags)
{
	this_cpu_ptr(&placed)->events[bank_of(event->pmu)][event->hw.idx] = NULL;
	perf_event_update_userpage(event);
}

static void test_switch(struct perf_event *event, int flags)
{
}

static void test_read(struct perf_event *event)
{
}

static int work_set(const char *text, const struct kernel_param *parameter)
{
	struct perf_event **counters;
	unsigned long amount;
	int i;

	if (kstrtoul(text, 0, &amount))
		return -EINVAL;
	local_irq_disable();
	counters = (struct perf_event **)this_cpu_ptr(&placed);
	for (i = 0; i < NR_BANKS * NR_ENERGY_COUNTERS; i++) {
		if (counters[i] && counters[i]->pmu == &power)
			local64_add(amount * counters[i]->attr.config, &counters[i]->count);
		else if (counters[i])
			local64_add(amount, &counters[i]->count);
	}
	local_irq_enable();
	return 0;
}

static const struct kernel_param_ops work_ops = { .set = work_set };
module_param_cb(work, &work_ops, NULL, 0200);

/* As a driver does when the serving CPU goes offline. */
static int migrate_set(const char *text, const struct kernel_param *parameter)
{
	perf_pmu_migrate_context(&uncore, 0, 1);
	return 0;
}

static const struct kernel_param_ops migrate_ops = { .set = migrate_set };
module_param_cb(migrate, &migrate_ops, NULL, 0200);

static bool unplugged;

static int unplug_set(const char *text, const struct kernel_param *parameter)
{
	if (!unplugged)
		perf_pmu_unregister(&uncore);
	unplugged = true;
	return 0;
}

static const struct kernel_param_ops unplug_ops = { .set = unplug_set };
module_param_cb(unplug, &unplug_ops, NULL, 0200);

static ssize_t cpus_show(struct device *dev, struct device_attribute *attribute, char *text)
{
	if (dev_get_drvdata(dev) == &little)
		return sysfs_emit(text, "1-%u\n", nr_cpu_ids - 1);
	if (dev_get_drvdata(dev) == &power)
		return sysfs_emit(text, "%*pbl\n", cpumask_pr_args(cpu_online_mask));
	return sysfs_emit(text, "0\n");
}

static DEVICE_ATTR_RO(cpus);
static struct device_attribute dev_attr_cpumask = __ATTR(cpumask, 0444, cpus_show, NULL);
PMU_FORMAT_ATTR(event, "config:0-7,32-35");

static struct attribute *format_attrs[] = { &format_attr_event.attr, NULL };
static struct attribute *core_attrs[] = { &dev_attr_cpus.attr, NULL };
static struct attribute *uncore_attrs[] = { &dev_attr_cpumask.attr, NULL };
static const struct attribute_group format_group = { .name = "format", .attrs = format_attrs };
static const struct attribute_group core_group = { .attrs = core_attrs };
static const struct attribute_group uncore_group = { .attrs = uncore_attrs };
static const struct attribute_group *core_groups[] = { &format_group, &core_group, NULL };
static const struct attribute_group *uncore_groups[] = { &format_group, &uncore_group, NULL };

static ssize_t text_show(struct device *dev, struct device_attribute *attribute, char *text)
{
	return sysfs_emit(text, "%s\n",
			  container_of(attribute, struct perf_pmu_events_attr, attr)->event_str);
}

#define TEXT_ATTR(file, text)                                                             \
	(&(&(struct perf_pmu_events_attr){ .attr = { { file, 0444 }, .show = text_show }, \
					   .event_str = text })                           \
		  ->attr.attr)
#define ENERGY_SCALE "2.3283064365386962890625e-10"

static struct attribute *power_format_attrs[] = { TEXT_ATTR("event", "config:0-7"), NULL };
static struct attribute *energy_attrs[] = {
	TEXT_ATTR("energy-cores", "event=0x01"),       TEXT_ATTR("energy-cores.unit", "Joules"),
	TEXT_ATTR("energy-cores.scale", ENERGY_SCALE), TEXT_ATTR("energy-pkg", "event=0x02"),
	TEXT_ATTR("energy-pkg.unit", "Joules"),	       TEXT_ATTR("energy-pkg.scale", ENERGY_SCALE),
	TEXT_ATTR("energy-ram", "event=0x03"),	       TEXT_ATTR("energy-ram.unit", "Joules"),
	TEXT_ATTR("energy-ram.scale", ENERGY_SCALE),   NULL,
};

static const struct attribute_group power_format = { .name = "format",
						     .attrs = power_format_attrs };
static const struct attribute_group energy_group = { .name = "events", .attrs = energy_attrs };
static const struct attribute_group *power_groups[] = { &power_format, &energy_group, &uncore_group,
							NULL };

static const struct attribute_group **const groups_of[NR_BANKS] = { core_groups, uncore_groups,
								    power_groups };

static int test_register(struct pmu *test, const char *name)
{
	bool is_core = bank_of(test) == BANK_CORE;

	*test = (struct pmu){
		.module = THIS_MODULE,
		.task_ctx_nr = is_core ? perf_hw_context : perf_invalid_context,
		.capabilities = PERF_PMU_CAP_NO_INTERRUPT |
				(is_core ? PERF_PMU_CAP_EXTENDED_HW_TYPE : PERF_PMU_CAP_NO_EXCLUDE),
		.attr_groups = groups_of[bank_of(test)],
		.filter = test_filter,
		.event_init = test_event_init,
		.pmu_disable = test_pause,
		.pmu_enable = test_resume,
		.add = test_add,
		.del = test_del,
		.start = test_switch,
		.stop = test_switch,
		.read = test_read,
	};
	return perf_pmu_register(test, name, -1);
}

static int __init test_init(void)
{
	int err = test_register(&big, "test_big");

	if (err)
		return err;
	err = test_register(&little, "test_little");
	if (err)
		goto err_big;
	err = test_register(&uncore, "test_uncore");
	if (err)
		goto err_little;
	err = test_register(&power, "test_power");
	if (!err)
		return 0;

	perf_pmu_unregister(&uncore);
err_little:
	perf_pmu_unregister(&little);
err_big:
	perf_pmu_unregister(&big);
	return err;
}

static void __exit test_exit(void)
{
	perf_pmu_unregister(&power);
	if (!unplugged)
		perf_pmu_unregister(&uncore);
	perf_pmu_unregister(&little);
	perf_pmu_unregister(&big);
}

module_init(test_init);
module_exit(test_exit);

MODULE_DESCRIPTION("Stand-in PMUs for the tests of papi.ko");
MODULE_LICENSE("GPL");
