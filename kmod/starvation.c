// SPDX-License-Identifier: GPL-2.0-only
/*
 * A tool such as "perf stat" opens flexible events and tells the module nothing. On a thread, those
 * come after the CPU's flexible groups, and the perf core never rotates the one kind against the
 * other. So a monitor that fills the PMU would keep them off it for good.
 *
 * The perf core calls a driver's cancel_txn() whenever the driver or a gate has refused a group. This
 * file probes that function, and if such an event is waiting, has a worker take the background groups
 * off the CPU. The event's own times show how long it has waited.
 */
#include <linux/irq_work.h>
#include <linux/kprobes.h>
#include <linux/percpu.h>
#include <linux/workqueue.h>

#include "background.h"
#include "gate.h"
#include "perf_internals.h"
#include "starvation.h"

struct cpu_watch {
	int cpu;
	/* These two are NULL until the CPU has had a gate. */
	struct perf_event_context *context; /* the CPU's own, which is never freed */
	/* Kept here because the probed call may get another PMU as its argument before Linux 6.2. */
	const struct pmu *core_pmu;
	/* The probe may run under the scheduler's lock, and so cannot wake a worker itself. */
	struct irq_work wake;
	struct work_struct give_way;
};

static DEFINE_PER_CPU(struct cpu_watch, cpu_watches);

static void give_way(struct work_struct *work)
{
	int cpu = container_of(work, struct cpu_watch, give_way)->cpu;

	/*
	 * The first call makes the kernel reschedule the PMU, but only through groups that are still
	 * enabled. So it must come before the second, which disables groups.
	 */
	papi_background_pass_gates(cpu);
	papi_background_look_for_rivals(cpu);
}

/* With its high priority the worker usually preempts the waiting thread, which then misses little. */
static void wake_worker(struct irq_work *work)
{
	struct cpu_watch *watch = container_of(work, struct cpu_watch, wake);

	queue_work_on(watch->cpu, system_highpri_wq, &watch->give_way);
}

/* What one context has. */
struct survey {
	bool has_waiting_event; /* a flexible one of perf_event_open(), for the PMU in question */
	bool has_pinned_event;
	bool has_open_gate;
};

static struct survey survey_context(struct perf_event_context *ctx, const struct pmu *pmu)
{
	struct survey survey = {};
	struct perf_event *event;

	if (!ctx)
		return survey;
	papi_for_each_event_rcu(event, ctx) {
		survey.has_open_gate |= papi_gate_is_open(event);
		if (papi_event_is_pinned(event))
			survey.has_pinned_event = true;
		else if (papi_event_is_inactive(event) && papi_event_pmu(event) == pmu &&
			 papi_event_competes_on(event, smp_processor_id()))
			survey.has_waiting_event |= !papi_event_is_kernel_counter(event);
	}
	return survey;
}

/* On Arm, other PMUs share the probed function. Their refusals at worst cause a needless wake-up. */
static int group_has_not_fitted(struct kprobe *probe, struct pt_regs *regs)
{
	struct cpu_watch *watch = this_cpu_ptr(&cpu_watches);
	const struct pmu *pmu = READ_ONCE(watch->core_pmu);
	struct survey thread, cpu;

	if (!papi_background_exists())
		return 0;
	rcu_read_lock();
	thread = survey_context(papi_current_context(), pmu);
	cpu = survey_context(READ_ONCE(watch->context), pmu);
	rcu_read_unlock();

	/*
	 * Unless a thread has a pinned event, the CPU's groups stay where they are when the thread
	 * gets the CPU. So they must not come back while it sleeps, or it would wait at each wake-up.
	 */
	if (thread.has_waiting_event && !thread.has_pinned_event)
		papi_gate_close_for_a_while();
	if (cpu.has_open_gate && (thread.has_waiting_event || cpu.has_waiting_event))
		irq_work_queue(&watch->wake);
	return 0;
}

/* All types of core have one driver. Once registered, the probe stays until the module is unloaded. */
static struct kprobe probe;
static bool is_registered;
static DEFINE_MUTEX(probe_mutex);

int papi_starvation_watch(const struct perf_event *leader, int cpu)
{
	int err = 0;

	WRITE_ONCE(per_cpu(cpu_watches, cpu).context, papi_event_context(leader));
	WRITE_ONCE(per_cpu(cpu_watches, cpu).core_pmu, papi_event_pmu(leader));
	mutex_lock(&probe_mutex);
	if (!is_registered) {
		probe = (struct kprobe){
			.addr = papi_pmu_cancel_address(papi_event_pmu(leader)),
			.pre_handler = group_has_not_fitted,
		};
		err = register_kprobe(&probe);
		is_registered = !err;
	}
	mutex_unlock(&probe_mutex);
	if (err == -ENOMEM)
		return err;
	if (err)
		pr_notice_once(
			"cannot probe the PMU's driver (error %d): tools such as perf will get only the counters that a monitor leaves\n",
			err);
	return 0;
}

void papi_starvation_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct cpu_watch *watch = per_cpu_ptr(&cpu_watches, cpu);

		watch->cpu = cpu;
		init_irq_work(&watch->wake, wake_worker);
		INIT_WORK(&watch->give_way, give_way);
	}
}

void papi_starvation_exit(void)
{
	int cpu;

	if (!is_registered)
		return;
	unregister_kprobe(&probe);
	for_each_possible_cpu(cpu) {
		irq_work_sync(&per_cpu(cpu_watches, cpu).wake);
		cancel_work_sync(&per_cpu(cpu_watches, cpu).give_way);
	}
}
