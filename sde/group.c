// SPDX-License-Identifier: BSD-3-Clause
/*
 * The membership of groups; view.c computes a group's value. The helpers here run under the
 * registry lock.
 */
#include <stdlib.h>

#include "event.h"

bool papi_sde_member_is_current(const struct member *member)
{
	return is_registered(member->event) &&
	       member->event->registered_at == member->registered_at;
}

static bool contains(const struct event *group, const struct event *event, bool at_any_depth)
{
	for (size_t i = 0; i < group->nr_members; i++) {
		const struct member *member = &group->members[i];

		if (!papi_sde_member_is_current(member))
			continue;
		if (member->event == event ||
		    (at_any_depth && contains(member->event, event, true)))
			return true;
	}
	return false;
}

/* Set @has_reals in every group that contains the floating-point event @real, at any depth. */
static void mark_groups_of(const struct event *real)
{
	struct event *group;

	for (uint32_t id = 0; (group = papi_sde_event_at(id)); id++) {
		if (!group->has_reals && contains(group, real, true))
			WRITE_ONCE(group->has_reals, true);
	}
}

static int join(struct event *group, const struct source *source, struct event *event)
{
	struct member *members;
	int err = papi_sde_check_free(group, source);

	if (err || contains(group, event, false))
		return err;
	if (reads_as_pointer(event->source.kind))
		return refuse("%s is not a number, so it cannot be in a group", event->name);
	if (event == group || contains(event, group, true))
		return refuse("%s would contain itself", group->name);

	members = reallocarray(group->members, group->nr_members + 1, sizeof(*members));
	if (!members)
		return SDE_ENOMEM;
	group->members = members;
	members[group->nr_members++] = (struct member){ event, event->registered_at,
							!(event->source.mode & PAPI_SDE_INSTANT) };
	papi_sde_publish(group, event->library, source);
	if (is_real(&event->source) || event->has_reals)
		mark_groups_of(event);
	papi_sde_views_sync();
	return SDE_OK;
}

int papi_sde_add_counter_to_group(papi_handle_t library, const char *name, const char *group_name,
				  uint32_t operation)
{
	const struct source source = { .kind = KIND_GROUP, .operation = operation };
	struct event *event, *group;
	int err;

	if (!library)
		return SDE_OK;
	if (operation > PAPI_SDE_MIN)
		return refuse(
			"a group's operation must be PAPI_SDE_SUM, PAPI_SDE_MAX or PAPI_SDE_MIN");
	papi_sde_lock();
	event = papi_sde_look_up(library, name);
	err = event ? papi_sde_intern_in(library, group_name, "", &group) : SDE_EINVAL;
	err = err ?: join(group, &source, event);
	papi_sde_unlock();
	if (!err)
		papi_sde_report_registration(group);
	return err;
}
