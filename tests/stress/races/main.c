// SPDX-License-Identifier: BSD-3-Clause
/* Set the actors on each other for STRESS_SECONDS, and load the module STRESS_LOADS times. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "races.h"

/* For what should take a moment, so that a hang is a failure and a slow host is not. */
#define PATIENCE_SECONDS 300
#define LEAST_ANSWERS 20
#define LOADS_PER_NOTE 10

struct stage *stage;

static const struct actor {
	const char *name;
	void (*turn)(void);
	uid_t user;
	bool outlasts_module; /* it goes on during loads and unloads */
} actors[] = {
	{ "victims", victim_turn, ALICE, false },
	{ "more victims", victim_turn, ALICE, false },
	{ "plain watcher", watch_plain, BOB, false },
	{ "multiplexed watcher", watch_multiplexed, BOB, false },
	{ "perf watcher", watch_perf, BOB, true },
	{ "revoker", revoke_turn, 0, false },
	{ "hotplug", hotplug_turn, 0, true },
	{ "rival", rival_turn, 0, true },
	{ "monitor", monitor_turn, ALICE, false },
	{ "prober", probe_turn, 0, true },
};

static pid_t pids[NR_OF(actors)];

void nap(uint32_t milliseconds)
{
	usleep(below(milliseconds * 1000));
}

static void act(void *argument)
{
	const struct actor *actor = argument;

	seed_stream(1 + actor - actors);
	if (actor->user)
		become(actor->user);
	while (!__atomic_load_n(&stage->is_over, __ATOMIC_SEQ_CST)) {
		bool may_begin;

		if (actor->outlasts_module) {
			actor->turn();
			continue;
		}
		tally(stage->in_turn);
		may_begin = stage_is_open();
		if (may_begin)
			actor->turn();
		__atomic_sub_fetch(&stage->in_turn, 1, __ATOMIC_SEQ_CST);
		if (!may_begin)
			usleep(50000);
	}
}

static void wait_a_moment(double since)
{
	usleep(20000);
	for (int i = 0; i < NR_OF(actors); i++) {
		int status;

		if (waitpid(pids[i], &status, WNOHANG)) {
			verdict(false, "the actor \"%s\" lives (status %#x)", actors[i].name,
				status);
			_exit(1);
		}
	}
	require(seconds_now() < since + PATIENCE_SECONDS);
}

static void unload(void)
{
	double since = seconds_now();
	int error;

	__atomic_store_n(&stage->is_open, false, __ATOMIC_SEQ_CST);
	while (__atomic_load_n(&stage->in_turn, __ATOMIC_SEQ_CST))
		wait_a_moment(since);
	/* The prober may be holding it, or a victim's last breath. */
	while ((error = unload_module("papi")) == EWOULDBLOCK)
		wait_a_moment(since);
	require(!error);
}

static void load(long round)
{
	static const char *const parameters[] = {
		"default_rights=none hook=ftrace",
		"default_rights=none hook=kprobe",
		"default_rights=none hook=ftrace",
		"default_rights=none hook=none",
	};
	struct genl genl;

	require(!load_module("papi", parameters[round % NR_OF(parameters)]));
	require(!genl_open(&genl));
	require(!genl_change_rights(&genl, PAPI_CMD_GRANT, BOB, PAPI_RIGHT_SELF));
	require(!genl_change_rights(&genl, PAPI_CMD_GRANT, ALICE, ALL_RIGHTS));
	genl_close(&genl);
	__atomic_store_n(&stage->is_open, true, __ATOMIC_SEQ_CST);
}

static bool everything_has_happened(void)
{
	bool all = stage->reads && stage->signals && stage->revokes && stage->hotplugs &&
		   stage->rivals && stage->monitors && stage->probes && stage->expiries &&
		   stage->holders && stage->members;

	for (int i = 0; i < NR_ENDINGS; i++)
		all &= stage->endings[i] > 0;
	for (int i = 0; i < NR_WATCHES; i++)
		all &= stage->answers[i].exact + stage->answers[i].wrong >= LEAST_ANSWERS;
	return all;
}

static void report(void)
{
	static const char *const names[NR_WATCHES] = {
		"plain reads",
		"a multiplexed set that fits",
		"the perf back end",
		"PAPI_get_virt_nsec",
	};
	const long *endings = stage->endings;

	printf("# %ld closes, %ld unmaps, %ld forks, %ld execs, %ld exits, %ld kills\n",
	       endings[END_CLOSE], endings[END_UNMAP], endings[END_FORK], endings[END_EXEC],
	       endings[END_EXIT], endings[END_KILL]);
	printf("# against %ld reads, %ld overflow signals, %ld revokes, %ld hotplugs, %ld rivals\n",
	       stage->reads, stage->signals, stage->revokes, stage->hotplugs, stage->rivals);
	printf("# %ld expired parkings, %ld holders listed, %ld members of groups\n",
	       stage->expiries, stage->holders, stage->members);
	verdict(!stage->survivors, "no set outlasts a revoke");
	for (int i = 0; i < NR_WATCHES; i++) {
		const struct answers *answers = &stage->answers[i];

		printf("# %s: %ld exact, %ld disturbed, %ld errors or estimates, %ld wrong\n",
		       names[i], answers->exact, answers->disturbed, answers->declined,
		       answers->wrong);
		verdict(!answers->wrong, "%s: no answer is wrong", names[i]);
		verdict(answers->exact > answers->disturbed + answers->declined,
			"%s: most answers are exact", names[i]);
	}
}

int main(void)
{
	long nr_loads = setting("STRESS_LOADS") ?: 1;
	double since, round_seconds = (double)setting("STRESS_SECONDS") / (double)nr_loads;
	bool all_well = true;

	stress_begin();
	stage = shared_memory(sizeof(*stage));
	write_text("/proc/sys/kernel/perf_event_paranoid", "2");
	for (int i = 0; i < NR_OF(actors); i++)
		pids[i] = start_child(act, (void *)&actors[i]);

	for (long round = 0; round < nr_loads; round++) {
		unload();
		load(round);
		if ((round + 1) % LOADS_PER_NOTE == 0)
			printf("# %ld loads so far\n", round + 1);
		for (since = seconds_now(); seconds_now() < since + round_seconds;)
			wait_a_moment(since + round_seconds);
	}
	for (since = seconds_now(); !everything_has_happened();)
		wait_a_moment(since);

	__atomic_store_n(&stage->is_over, true, __ATOMIC_SEQ_CST);
	__atomic_store_n(&stage->is_open, false, __ATOMIC_SEQ_CST);
	for (int i = 0; i < NR_OF(actors); i++) {
		int status;

		all_well &= waitpid(pids[i], &status, 0) == pids[i] && !status;
	}
	verdict(all_well, "every actor lasts through %ld loads and unloads", nr_loads);
	report();
	return stress_status();
}
