// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counts a loop of kernel code. Writing N to /sys/module/papi_example/parameters/spin
 * runs N iterations of the loop in a kernel region. "papi kernel" prints the totals.
 */
#include <linux/module.h>
#include <linux/papi_kernel.h>
#include <linux/perf_event.h>

/* The loop runs with interrupts disabled, so its length must be limited. */
#define MAX_TURNS 10000000

static const struct papi_kevent events[] = {
	{ "instructions", PERF_TYPE_HARDWARE, PAPI_ADD_KERNEL, PERF_COUNT_HW_INSTRUCTIONS },
	{ "cycles", PERF_TYPE_HARDWARE, PAPI_ADD_KERNEL, PERF_COUNT_HW_CPU_CYCLES },
};

static struct papi_kset *kset;
static struct papi_region *region;

/* Each iteration is exactly two instructions. */
static void spin(unsigned long turns)
{
#if defined(CONFIG_X86)
	asm volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
#elif defined(CONFIG_ARM64)
	asm volatile("1: subs %0, %0, 1; b.ne 1b" : "+r"(turns) : : "cc");
#elif defined(CONFIG_PPC)
	asm volatile("1: addic. %0, %0, -1; bne 1b" : "+r"(turns) : : "cr0", "xer");
#else
#error "write the loop for this architecture"
#endif
}

static int spin_set(const char *text, const struct kernel_param *parameter)
{
	struct papi_region_mark mark;
	unsigned long turns, flags;

	if (kstrtoul(text, 0, &turns) || !turns || turns > MAX_TURNS)
		return -EINVAL;
	if (!region)
		return -EAGAIN;

	/* A per-CPU set would also count interrupt handlers and other tasks, so keep them out. */
	preempt_disable();
	local_irq_save(flags);
	papi_region_begin(region, &mark);
	spin(turns);
	papi_region_end(region, &mark);
	local_irq_restore(flags);
	preempt_enable();
	return 0;
}

static const struct kernel_param_ops spin_ops = { .set = spin_set };
module_param_cb(spin, &spin_ops, NULL, 0200);

/*
 * spin_set() can run before example_init() and after example_exit(), because the parameter's
 * sysfs file exists at those times. The kernel holds the parameter lock around spin_set().
 */
static struct papi_region *replace_region(struct papi_region *new)
{
	kernel_param_lock(THIS_MODULE);
	swap(region, new);
	kernel_param_unlock(THIS_MODULE);
	return new;
}

static int __init example_init(void)
{
	struct papi_region *created;
	int err;

	kset = papi_kset_create_percpu(events, ARRAY_SIZE(events));
	if (IS_ERR(kset))
		return PTR_ERR(kset);
	err = papi_kset_start(kset);
	created = err ? ERR_PTR(err) : papi_region_create(kset, "example/spin");
	if (IS_ERR(created)) {
		papi_kset_destroy(kset);
		return PTR_ERR(created);
	}
	replace_region(created);
	return 0;
}

static void __exit example_exit(void)
{
	papi_region_destroy(replace_region(NULL));
	papi_kset_destroy(kset);
}

module_init(example_init);
module_exit(example_exit);

MODULE_DESCRIPTION("Example of counting kernel code with papi.ko");
MODULE_LICENSE("GPL");
