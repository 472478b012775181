// SPDX-License-Identifier: GPL-2.0-only
/*
 * The perf core writes its own side-band records only to a mapped perf event, which a kernel
 * counter cannot be. So the module puts kprobes on the functions by which the rest of the kernel
 * tells the perf core. These are called in process context only, where a kprobe misses no call.
 *
 * The kprobes slow down every mmap() and fork() of the machine a little, so they are there only
 * while some set wants the records.
 */
#include <linux/kprobes.h>

#include "arch.h"
#include "side_band.h"
#include "side_band_hooks.h"
#include "workqueue.h"

/*
 * Removing a kprobe waits for RCU, and changing the kernel's code interrupts every CPU. The delay
 * spares a closing program the wait, and limits how often users can cause the interrupts.
 */
#define REMOVAL_DELAY (5 * HZ)

static atomic_t canary_calls;

static int canary_called(struct kprobe *probe, struct pt_regs *regs)
{
	atomic_inc(&canary_calls);
	return 0;
}

/* Guards the installation and removal. It ranks above the locks of kprobes and CPU hotplug. */
static DEFINE_MUTEX(hooks_lock);
static bool is_installed;
/* Rises only under the lock, and only while the hooks are installed. */
static atomic_t nr_users;
/* For the mapping hook. It runs with preemption off, and never interrupts another hook. */
static char __percpu *path_buffers;

static int mapping_called(struct kprobe *probe, struct pt_regs *regs)
{
	papi_side_band_mapping((struct vm_area_struct *)papi_arch_first_argument(regs),
			       this_cpu_ptr(path_buffers));
	return 0;
}

static int fork_called(struct kprobe *probe, struct pt_regs *regs)
{
	papi_side_band_task(PAPI_STREAM_FORK, (struct task_struct *)papi_arch_first_argument(regs));
	return 0;
}

static int name_called(struct kprobe *probe, struct pt_regs *regs)
{
	papi_side_band_task(current->in_execve ? PAPI_STREAM_EXEC : PAPI_STREAM_NAME,
			    (struct task_struct *)papi_arch_first_argument(regs));
	return 0;
}

static int exit_called(struct kprobe *probe, struct pt_regs *regs)
{
	papi_side_band_task(PAPI_STREAM_EXIT, current);
	return 0;
}

static const struct kprobe templates[] = {
	{ .symbol_name = PAPI_PERF_MAPPING_SYMBOL, .pre_handler = mapping_called },
	{ .symbol_name = PAPI_PERF_FORK_SYMBOL, .pre_handler = fork_called },
	{ .symbol_name = PAPI_PERF_NAME_SYMBOL, .pre_handler = name_called },
	{ .symbol_name = PAPI_PERF_EXIT_SYMBOL, .pre_handler = exit_called },
	{ .symbol_name = PAPI_PERF_CANARY_SYMBOL, .pre_handler = canary_called },
};

static struct kprobe probes[ARRAY_SIZE(templates)];
static struct kprobe *probe_list[ARRAY_SIZE(templates)];

static int install_hooks(void)
{
	size_t i;
	int err;

	/*
	 * Link-time optimisation may have inlined the functions. On a real-time kernel, finding a
	 * file's path can sleep, which a kprobe may not.
	 */
	if (IS_ENABLED(CONFIG_LTO_CLANG) || IS_ENABLED(CONFIG_PREEMPT_RT) ||
	    !PAPI_ARCH_HAS_FIRST_ARGUMENT)
		return -EOPNOTSUPP;
	path_buffers = __alloc_percpu(PATH_MAX, 1);
	if (!path_buffers)
		return -ENOMEM;
	/* A kprobe that has been registered before cannot be registered again as it is. */
	for (i = 0; i < ARRAY_SIZE(probes); i++) {
		probes[i] = templates[i];
		probe_list[i] = &probes[i];
	}
	err = register_kprobes(probe_list, ARRAY_SIZE(probes));
	if (err)
		free_percpu(path_buffers);
	is_installed = !err;
	return err;
}

static void remove_unused_hooks(struct work_struct *work)
{
	mutex_lock(&hooks_lock);
	if (is_installed && !atomic_read(&nr_users)) {
		/* Returns only when no CPU is in a hook any more. */
		unregister_kprobes(probe_list, ARRAY_SIZE(probes));
		free_percpu(path_buffers);
		is_installed = false;
	}
	mutex_unlock(&hooks_lock);
}

static DECLARE_DELAYED_WORK(removal, remove_unused_hooks);

bool papi_side_band_works(void)
{
	int calls = atomic_read(&canary_calls);

	papi_perf_call_canary();
	return atomic_read(&canary_calls) != calls;
}

int papi_side_band_get(void)
{
	int err;

	if (mutex_lock_killable(&hooks_lock))
		return -EINTR;
	err = is_installed ? 0 : install_hooks();
	if (!err)
		atomic_inc(&nr_users);
	mutex_unlock(&hooks_lock);

	if (!err && !papi_side_band_works()) {
		papi_side_band_put();
		err = -EOPNOTSUPP;
	}
	if (!err || err == -ENOMEM)
		return err;
	pr_notice_once(
		"cannot hook mappings, forks and exits (error %d): streams get no side-band records\n",
		err);
	return -EOPNOTSUPP;
}

void papi_side_band_put(void)
{
	if (atomic_dec_and_test(&nr_users))
		mod_delayed_work(papi_workqueue, &removal, REMOVAL_DELAY);
}

void papi_side_band_exit(void)
{
	cancel_delayed_work_sync(&removal);
	remove_unused_hooks(NULL);
}
