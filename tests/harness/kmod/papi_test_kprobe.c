// SPDX-License-Identifier: GPL-2.0-only
/*
 * Plays a monitoring agent whose kprobe handler is interrupted. A write to the
 * parameter "enter" sits in such a handler, with interrupts on, until "inside"
 * is cleared. Meanwhile every other kprobe on that CPU misses its calls.
 */
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/papi_kernel.h>
#include <linux/perf_event.h>

#define PATIENCE_NS (10 * NSEC_PER_SEC)
/* Instructions between a local read and the perf core's read that follows it. */
#define MAX_DISTANCE 1000000

static bool inside;
module_param(inside, bool, 0644);

static int wait_in_handler(struct kprobe *probe, struct pt_regs *regs)
{
	u64 deadline = ktime_get_ns() + PATIENCE_NS;

	WRITE_ONCE(inside, true);
	while (READ_ONCE(inside) && ktime_get_ns() < deadline)
		cpu_relax();
	return 0;
}

static noinline void papi_test_probed(void)
{
	barrier();
}

/* Through a pointer, so that the compiler calls the very function that is probed. */
static void (*probed)(void) = papi_test_probed;
static struct kprobe probe = { .symbol_name = "papi_test_probed", .pre_handler = wait_in_handler };

/* Fails with EILSEQ if a kernel set's local read is wrong after the handler. */
static int enter_with_kernel_set(void)
{
	static const struct papi_kevent event = { "instructions", PERF_TYPE_HARDWARE,
						  PAPI_ADD_KERNEL, PERF_COUNT_HW_INSTRUCTIONS };
	struct papi_kset *kset = papi_kset_create(current, &event, 1);
	u64 local = 0, truth = 0;
	int err;

	if (IS_ERR(kset))
		return PTR_ERR(kset);
	err = papi_kset_start(kset);
	if (!err) {
		/* A context switch would publish the slot again. */
		preempt_disable();
		READ_ONCE(probed)();
		err = papi_kset_read_local(kset, &local);
		preempt_enable();
	}
	err = err ?: papi_kset_read(kset, &truth);
	papi_kset_destroy(kset);
	return err ?: truth - local > MAX_DISTANCE ? -EILSEQ : 0;
}

static int enter(const char *value, const struct kernel_param *parameter)
{
	int err = 0;

	/* Or the write to "inside" would wait for this one. */
	kernel_param_unlock(THIS_MODULE);
	if (sysfs_streq(value, "kernel_set"))
		err = enter_with_kernel_set();
	else
		READ_ONCE(probed)();
	kernel_param_lock(THIS_MODULE);
	return err ?: READ_ONCE(inside) ? -ETIMEDOUT : 0;
}

static const struct kernel_param_ops enter_ops = { .set = enter };
module_param_cb(enter, &enter_ops, NULL, 0200);

static int __init test_kprobe_init(void)
{
	return register_kprobe(&probe);
}

static void __exit test_kprobe_exit(void)
{
	unregister_kprobe(&probe);
}

module_init(test_kprobe_init);
module_exit(test_kprobe_exit);

MODULE_DESCRIPTION("Makes papi's kprobe miss calls");
MODULE_LICENSE("GPL");
