// SPDX-License-Identifier: GPL-2.0-only
/*
 * The hook, by which the module learns that a counter has moved. A PMU driver calls
 * perf_event_update_userpage() whenever it starts, reloads or removes a counter. For a kernel
 * counter that function does nothing, and the perf core has no other notification. So the module
 * hooks the function, with ftrace if possible and otherwise with a kprobe, and rewrites the
 * counter's slot.
 */
#include <linux/ftrace.h>
#include <linux/kprobes.h>
#include <linux/module.h>

#include "arch.h"
#include "counter.h"
#include "hook.h"
#include "overflow.h"
#include "page_guard.h"
#include "perf_internals.h"
#include "set.h"

enum hook_kind {
	HOOK_AUTO,
	HOOK_FTRACE,
	HOOK_KPROBE,
	HOOK_NONE
};

static const char *const hook_names[] = { "auto", "ftrace", "kprobe", "none" };

static char *hook = "auto";
module_param(hook, charp, 0444);
MODULE_PARM_DESC(hook, "How counter pages are kept up to date: auto, ftrace, kprobe or none");

static enum hook_kind installed = HOOK_NONE;

/* A zeroed event, with which papi_hook_works() calls the hooked function to test the hook. */
static struct perf_event canary;
static atomic_t canary_calls;

/* Runs for the events of every perf user, in NMI, interrupt and scheduler context. */
static __always_inline void event_moved(struct perf_event *event, enum hook_kind kind)
{
	struct papi_counter *counter;

	if (!papi_event_has_handler(event, papi_overflow_handler)) {
		if (unlikely(event == &canary))
			atomic_inc(&canary_calls);
		return;
	}
	/* Inherited copies and separate samplers have the handler too, but no slot. */
	counter = papi_event_handler_data(event);
	if (!counter->set->page.shared || event != counter->event)
		return;
	if (counter->class == PAPI_PMU_CORE && papi_event_is_stopped(event))
		papi_arch_wipe_counter(event);
	if (kind == HOOK_KPROBE)
		papi_page_publish_guarded(counter, event);
	else
		papi_page_publish(counter, event);
}

#ifdef PAPI_FTRACE_FLAGS
static void ftrace_called(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
			  struct ftrace_regs *fregs)
{
	event_moved((struct perf_event *)papi_ftrace_first_argument(fregs), HOOK_FTRACE);
}

static struct ftrace_ops ftrace_hook = { .func = ftrace_called, .flags = PAPI_FTRACE_FLAGS };

/*
 * The filter is set by address. ftrace_set_filter(), which takes a name, reports success when it
 * runs out of memory, and the empty filter that it leaves behind matches every function.
 */
static int ftrace_choose_function(void)
{
	unsigned long entry = PAPI_PERF_UPDATE_ADDRESS, offset;
	int err = -EINVAL;

	/*
	 * Before 5.18 the address must be exactly that of the ftrace site, which is one of the
	 * function's first few instructions.
	 */
	for (offset = 0; err == -EINVAL && offset <= 16; offset += 4)
		err = ftrace_set_filter_ip(&ftrace_hook, entry + offset, 0, 1);
	return err;
}

static int ftrace_install(void)
{
	int err = ftrace_choose_function();

	if (!err)
		err = register_ftrace_function(&ftrace_hook);
	if (err)
		ftrace_free_filter(&ftrace_hook);
	return err;
}

static void ftrace_remove(void)
{
	unregister_ftrace_function(&ftrace_hook);
	ftrace_free_filter(&ftrace_hook);
}
#else
static int ftrace_install(void)
{
	return -EOPNOTSUPP;
}

static void ftrace_remove(void)
{
}
#endif

static int kprobe_called(struct kprobe *probe, struct pt_regs *regs)
{
	event_moved((struct perf_event *)papi_arch_first_argument(regs), HOOK_KPROBE);
	return 0;
}

static struct kprobe kprobe_hook = { .symbol_name = PAPI_PERF_UPDATE_SYMBOL,
				     .pre_handler = kprobe_called };

static int kprobe_install(void)
{
	int err = papi_page_guard_init();

	if (err)
		return err;
	err = register_kprobe(&kprobe_hook);
	if (err)
		papi_page_guard_exit();
	return err;
}

static int install(enum hook_kind wanted)
{
	int err;

	if (wanted != HOOK_KPROBE) {
		err = ftrace_install();
		if (!err)
			installed = HOOK_FTRACE;
		/*
		 * -EBUSY means that ftrace is switched off. A kprobe on an ftrace site would then
		 * register, but never fire.
		 */
		if (!err || err == -EBUSY || wanted == HOOK_FTRACE)
			return err;
	}
	err = kprobe_install();
	if (!err)
		installed = HOOK_KPROBE;
	return err;
}

int papi_hook_init(void)
{
	int err, wanted = match_string(hook_names, ARRAY_SIZE(hook_names), hook);

	if (wanted < 0) {
		pr_err("invalid hook=%s: use auto, ftrace, kprobe or none\n", hook);
		return -EINVAL;
	}
	if (wanted == HOOK_NONE || !PAPI_ARCH_READS_COUNTERS)
		return 0;

	/* With link-time optimisation the drivers may have the function inlined, and never call it. */
	err = IS_ENABLED(CONFIG_LTO_CLANG) ? -EOPNOTSUPP : install(wanted);
	if (err || !papi_hook_serves_users())
		pr_notice(
			"no working hook on the perf core (error %d): every counter read will be a system call\n",
			err);
	return 0;
}

void papi_hook_exit(void)
{
	if (installed == HOOK_KPROBE) {
		unregister_kprobe(&kprobe_hook);
		papi_page_guard_exit();
	}
	if (installed == HOOK_FTRACE) {
		ftrace_remove();
		/*
		 * The hooked function is called with interrupts off or under RCU, so this waits
		 * until no CPU is in the module's callback.
		 */
		synchronize_rcu();
	}
}

bool papi_hook_works(void)
{
	int calls = atomic_read(&canary_calls);

	/* With interrupts on, a kprobe would miss a real call that came during this one. */
	local_irq_disable();
	papi_perf_call_update(&canary);
	local_irq_enable();
	return atomic_read(&canary_calls) != calls;
}

bool papi_hook_serves_users(void)
{
	return (installed != HOOK_KPROBE || papi_page_guard_works()) && papi_hook_works();
}

bool papi_hook_is_kprobe(void)
{
	return installed == HOOK_KPROBE;
}

unsigned long papi_hook_misses(void)
{
	return READ_ONCE(kprobe_hook.nmissed);
}
