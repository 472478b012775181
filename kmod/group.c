// SPDX-License-Identifier: GPL-2.0-only
/*
 * Groups of kernel counters.
 *
 * perf_event_create_kernel_counter() has no argument for a group's leader. But the perf core lets
 * a PMU forward a new event to another PMU, as AMD's core PMU does with precise events. So this
 * file registers a PMU that counts nothing, the forwarder. A member is created with the forwarder's
 * type; the forwarder gives the event its leader and its real type; and the perf core passes the
 * event on to the real driver, which validates the group as it does for perf_event_open().
 *
 * The kernel does not promise this use, so the module proves it at each load. And this way skips
 * the checks that perf_event_open() makes on a group, without which a member in the wrong context
 * or on the wrong PMU would corrupt the perf core's lists. Here check_witness() checks the context,
 * the PMU and that the leader is alive; create_forwarded() gives the member the leader's CPU and
 * inheritance, and never pins it; and the callers pass only a leader that is in no other group.
 */
#include <linux/module.h>

#include "arch.h"
#include "group.h"
#include "perf_internals.h"
#include "pmu.h"

static bool groups = true;
module_param(groups, bool, 0444);
MODULE_PARM_DESC(groups, "Whether counters are put in groups");

static struct pmu *forwarder; /* NULL if counters cannot be grouped */

/* What the forwarder is to make of one event. It lives on the creator's stack. */
struct forwarding {
	struct perf_event *leader;
	u32 type;
	perf_overflow_handler_t handler;
	void *data;
};

/* Never called. An event with this overflow handler has a struct forwarding as its data. */
static void is_to_be_forwarded(struct perf_event *event, struct perf_sample_data *data,
			       struct pt_regs *regs)
{
	WARN_ON_ONCE(1);
}

/* Anyone can name the forwarder's type in perf_event_open(), but cannot choose a handler. */
static int forward(struct perf_event *event)
{
	const struct forwarding *to = papi_event_handler_data(event);

	if (papi_event_has_handler(event, is_to_be_forwarded))
		papi_event_forward(event, to->leader, to->type, to->handler, to->data);
	return -ENOENT;
}

static bool is_generic(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
}

/* Whether @attr is sure to get a PMU that can share a group with the leader's. */
static bool names_pmu_of(const struct papi_group *group, const struct perf_event_attr *attr)
{
	if (group->attr->type == PERF_TYPE_SOFTWARE)
		return attr->type == PERF_TYPE_SOFTWARE;
	return attr->type == papi_pmu_type(papi_event_pmu(group->leader));
}

/*
 * The witness is a disabled event that is created on the target just before a member, and shows
 * which context the member will get. Being an event that is not inherited, it also keeps the perf
 * core from swapping that context with a child's for as long as the witness exists.
 *
 * If the member's type does not tell its PMU, the witness is @like the member, and so shows the PMU
 * too. Otherwise it is like the leader, because some members, such as Intel's topdown metrics,
 * cannot be created alone.
 */
static struct perf_event *create_witness(const struct papi_group *group,
					 const struct perf_event_attr *like)
{
	struct perf_event_attr attr = *like;

	attr.disabled = true;
	attr.inherit = false;
	attr.enable_on_exec = false;
	attr.sample_period = 0;
	attr.sample_type = 0;
	attr.precise_ip = 0;
	return perf_event_create_kernel_counter(&attr, group->cpu, group->task, NULL, NULL);
}

/*
 * The leader is in another context than the witness if the target has run a privileged program, or
 * has swapped contexts with a child. The leader is detached if its CPU has been offline.
 */
static int check_witness(const struct papi_group *group, const struct perf_event *witness,
			 bool is_like_member)
{
	const struct perf_event *leader = group->leader;

	if (papi_event_context(witness) != papi_event_context(leader) ||
	    papi_event_is_detached(leader))
		return -EXDEV;
	return is_like_member && papi_event_pmu(witness) != papi_event_pmu(leader) ? -EXDEV : 0;
}

/*
 * The perf core offers a forwarded generic event to every PMU in turn, and on a hybrid CPU the
 * wrong one could accept. So name the PMU, and use the raw encoding that its driver has chosen for
 * @witness. Returns false if this architecture's raw encodings are not known.
 */
static bool name_pmu(struct perf_event_attr *attr, const struct perf_event *witness)
{
	if (is_generic(attr)) {
		if (!PAPI_ARCH_RAW_CONFIG_MASK)
			return false;
		attr->config = papi_event_encoding(witness) & PAPI_ARCH_RAW_CONFIG_MASK;
		attr->config1 = papi_event_config1(witness);
	}
	attr->type = papi_pmu_type(papi_event_pmu(witness));
	return true;
}

static struct perf_event *create_forwarded(const struct papi_group *group,
					   struct perf_event_attr *attr,
					   perf_overflow_handler_t handler, void *data)
{
	struct forwarding to = { group->leader, attr->type, handler, data };

	/* The leader alone decides when and with what priority a group counts. */
	attr->disabled = false;
	attr->pinned = false;
	attr->enable_on_exec = false;
	attr->inherit = group->attr->inherit;
	attr->type = papi_pmu_type(forwarder);
	return perf_event_create_kernel_counter(attr, group->cpu, group->task, is_to_be_forwarded,
						&to);
}

/*
 * Whether the driver has made another event of the raw encoding from name_pmu() than of the generic
 * one. Intel's driver does so on purpose for some precise events.
 */
static bool was_mistranslated(const struct perf_event_attr *attr, const struct perf_event *member,
			      const struct perf_event *witness)
{
	return !attr->precise_ip && papi_event_encoding(member) != papi_event_encoding(witness);
}

/*
 * Whether a child that was forked earlier has a copy of the leader alone. The member's copies are
 * counted first, so that a fork in between cannot hide such a child.
 */
static bool misses_children(const struct papi_group *group, struct perf_event *member)
{
	u32 nr_copies = papi_event_nr_copies(member);

	return papi_event_nr_copies(group->leader) > nr_copies;
}

struct perf_event *papi_group_create_member(const struct papi_group *group,
					    const struct perf_event_attr *wanted,
					    perf_overflow_handler_t handler, void *data)
{
	struct perf_event_attr attr = *wanted;
	struct perf_event *witness, *member;
	bool pmu_is_unknown, is_translated;
	int err;

	if ((attr.type == PERF_TYPE_SOFTWARE) != (group->attr->type == PERF_TYPE_SOFTWARE) ||
	    papi_event_has_ended(group->leader))
		return ERR_PTR(-EXDEV);
	pmu_is_unknown = !names_pmu_of(group, &attr);
	witness = create_witness(group, pmu_is_unknown ? &attr : group->attr);
	if (IS_ERR(witness))
		return witness;

	err = check_witness(group, witness, pmu_is_unknown);
	is_translated = !err && pmu_is_unknown && name_pmu(&attr, witness);
	member = err ? ERR_PTR(err) : create_forwarded(group, &attr, handler, data);
	if (!IS_ERR(member) && ((is_translated && was_mistranslated(&attr, member, witness)) ||
				(attr.inherit && misses_children(group, member)))) {
		perf_event_release_kernel(member);
		member = ERR_PTR(-EXDEV);
	}
	perf_event_release_kernel(witness);
	return member;
}

struct perf_event *papi_group_create_own_member(const struct papi_group *group,
						const struct perf_event_attr *wanted,
						perf_overflow_handler_t handler)
{
	struct perf_event_attr attr = *wanted;
	struct perf_event *witness, *member;
	int err;

	attr.disabled = true;
	witness = perf_event_create_kernel_counter(&attr, group->cpu, group->task, handler, NULL);
	if (IS_ERR(witness))
		return witness;
	err = check_witness(group, witness, false);
	member = err ? ERR_PTR(err) : create_forwarded(group, &attr, handler, NULL);
	perf_event_release_kernel(witness);
	return member;
}

static void ignore_overflow(struct perf_event *event, struct perf_sample_data *data,
			    struct pt_regs *regs)
{
}

/* Returns 0 if @member gets on and off the CPU exactly when @leader is enabled and disabled. */
static int follows(struct perf_event *member, struct perf_event *leader)
{
	bool before = papi_event_is_active(member), during;

	perf_event_enable(leader);
	during = papi_event_is_active(member);
	perf_event_disable(leader);
	return !before && during && !papi_event_is_active(member) ? 0 : -EOPNOTSUPP;
}

/* The proof uses software events, which exist on every machine and never lack a counter. */
static int prove(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = true,
	};
	struct papi_group group = { .attr = &attr, .cpu = -1, .task = current };
	struct perf_event *member;
	int err;

	group.leader = perf_event_create_kernel_counter(&attr, -1, current, NULL, NULL);
	if (IS_ERR(group.leader))
		return PTR_ERR(group.leader);
	member = papi_group_create_member(&group, &attr, ignore_overflow, NULL);
	err = PTR_ERR_OR_ZERO(member);
	if (!err) {
		err = follows(member, group.leader);
		perf_event_release_kernel(member);
	}
	perf_event_release_kernel(group.leader);
	return err;
}

static int register_forwarder(void)
{
	struct pmu *pmu = papi_pmu_register("papi_group", forward, NULL);

	if (!IS_ERR(pmu))
		forwarder = pmu;
	return PTR_ERR_OR_ZERO(pmu);
}

int papi_group_init(void)
{
	int err = groups ? register_forwarder() ?: prove() : 0;

	if (!err)
		return 0;
	papi_group_exit();
	if (err == -ENOMEM)
		return err;
	pr_notice("this kernel cannot group counters (error %d): each counter will be on its own\n",
		  err);
	return 0;
}

void papi_group_exit(void)
{
	papi_pmu_unregister(forwarder);
	forwarder = NULL;
}

bool papi_groups_work(void)
{
	return forwarder;
}
