// SPDX-License-Identifier: BSD-3-Clause
/* What root does to a busy machine. */
#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "races.h"

#define SECOND_CPU "/sys/devices/system/cpu/cpu1/online"

static int note_survivor(const struct nlmsghdr *set, void *revoked)
{
	/* An empty set may be made while its right is revoked. It can get no counter. */
	if (genl_number(set, PAPI_A_UID) == ALICE && genl_number(set, PAPI_A_NR_COUNTERS) &&
	    (genl_number(set, PAPI_A_RIGHTS) & *(uint32_t *)revoked))
		tally(stage->survivors);
	return MNL_CB_OK;
}

void revoke_turn(void)
{
	uint32_t rights = pick(PAPI_RIGHT_SELF, PAPI_RIGHT_KERNEL, PAPI_RIGHT_CPU, ALL_RIGHTS);
	struct genl genl;

	nap(400);
	require(!genl_open(&genl));
	require(!genl_change_rights(&genl, PAPI_CMD_REVOKE, ALICE, rights));
	require(!genl_transact(&genl, genl_request(&genl, PAPI_CMD_GET_SETS, NLM_F_DUMP),
			       note_survivor, &rights));
	require(!genl_change_rights(&genl, PAPI_CMD_GRANT, ALICE, rights));
	genl_close(&genl);
	tally(stage->revokes);
}

void hotplug_turn(void)
{
	nap(500);
	write_text(SECOND_CPU, "0");
	nap(200);
	write_text(SECOND_CPU, "1");
	tally(stage->hotplugs);
	nap(1500);
}

static void withdraw_reschedulers(void)
{
	struct papi_ioc_make_way request = { .size = sizeof(request),
					     .flags = PAPI_MAKE_WAY_UNCORE };
	int fd = open(PAPI_DEVICE_PATH, O_RDWR | O_CLOEXEC);

	if (fd < 0)
		return;
	call(fd, PAPI_IOC_MAKE_WAY, &request);
	close(fd);
}

/*
 * Pinned CPU-wide counters move everyone else's, and now and then take them all. Flexible ones, also
 * on the rival's own thread, send the monitor away.
 */
void rival_turn(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_INSTRUCTIONS,
		.pinned = !one_in(3),
	};
	int fds[ALL_COUNTERS], count = one_in(8) ? ALL_COUNTERS : 1 + (int)below(2);
	int cpu = one_in(4) ? -1 : (int)below(2);

	if (one_in(4))
		withdraw_reschedulers();
	for (int i = 0; i < count; i++) {
		fds[i] = (int)syscall(SYS_perf_event_open, &attr, cpu < 0 ? 0 : -1, cpu, -1,
				      PERF_FLAG_FD_CLOEXEC);
		require(fds[i] >= 0 || errno == ENODEV);
	}
	nap(100);
	while (count--)
		close(fds[count]);
	tally(stage->rivals);
	nap(100);
}

/* A background set, whose gates look at everyone's events. It is Alice's, so any step may fail. */
void monitor_turn(void)
{
	struct papi_ioc_add member = instructions_request();
	struct papi_value values[8];
	int fd = open_device(), count;

	member.flags |= PAPI_ADD_MEMBER;
	call(fd, PAPI_IOC_CREATE,
	     CREATE(.flags = PAPI_SET_CPU_WIDE | PAPI_SET_MULTIPLEX | PAPI_SET_BACKGROUND,
		    .target = below(2), .capacity = 3));
	add_instructions(fd);
	call(fd, PAPI_IOC_ADD, &member);
	add_instructions(fd);
	for (int run = 0; run < 2; run++) {
		call(fd, PAPI_IOC_START, SWITCH());
		nap(200);
		if (!read_device(fd, values, &count) && count == 3)
			tally(stage->monitors);
		if (one_in(2))
			call(fd, PAPI_IOC_STOP, SWITCH());
	}
	close(fd);
}

/* Knocks at both doors while the module is coming or going. */
void probe_turn(void)
{
	int fd = open(PAPI_DEVICE_PATH, O_RDWR);
	struct genl genl;

	if (fd >= 0) {
		require(!call(fd, PAPI_IOC_CREATE, CREATE(.capacity = 1)));
		add_instructions(fd);
		call(fd, PAPI_IOC_START, SWITCH());
		close(fd);
		tally(stage->probes);
	}
	if (!genl_open(&genl))
		genl_transact(&genl,
			      genl_request(&genl, pick(PAPI_CMD_GET_SETS, PAPI_CMD_GET_GRANTS),
					   NLM_F_DUMP),
			      NULL, NULL);
	genl_close(&genl);
	nap(stage_is_open() ? 500 : 100);
}
