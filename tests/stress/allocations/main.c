// SPDX-License-Identifier: BSD-3-Clause
/*
 * allocations faults STRIDE SEED [SCENARIO]...: fail every STRIDEth request, each in a new process.
 * allocations rounds COUNT [SCENARIO]...: repeat init, a scenario and shutdown, and look for growth.
 */
#include <perfmon/pfmlib.h>
#include <sanitizer/common_interface_defs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../library/hold.h"
#include "../parsers/tree.h"
#include "inject.h"
#include "scenario.h"

#define MAX_EVENTS 16
#define MAX_REPORTED 8

/* gcc has no header for it. */
size_t __sanitizer_get_current_allocated_bytes(void);

struct holdings {
	size_t heap;
	int descriptors, mappings, timers;
};

/* What a child leaves for its parent. */
static struct outcome {
	struct injection injection;
	struct holdings holdings;
	size_t length;
	char transcript[1 << 18];
} * outcome, reference;

static struct set_state {
	int set, state, nr_events, events[MAX_EVENTS], component;
} before_call;

static const struct scenario *scenario;
char scratch[] = "/tmp/papi-allocations-XXXXXX";

void note(const char *format, ...)
{
	size_t room = sizeof(outcome->transcript) - outcome->length;
	va_list args;
	int length;

	va_start(args, format);
	length = vsnprintf(outcome->transcript + outcome->length, room, format, args);
	va_end(args);
	require((size_t)length + 1 < room);
	outcome->length += length;
	strcpy(outcome->transcript + outcome->length++, "\n");
}

static struct set_state state_of(int set)
{
	struct set_state state = { .set = set, .nr_events = MAX_EVENTS };

	if (set != PAPI_NULL) {
		require(!PAPI_state(set, &state.state));
		require(!PAPI_list_events(set, state.events, &state.nr_events));
		state.component = PAPI_get_eventset_component(set);
	}
	return state;
}

void begin_call(int set)
{
	before_call = state_of(set);
	/* So that an earlier failure's sentence cannot pass for this call's. */
	PAPI_get_component_index(NULL);
	injection.struck = false;
	injection.armed = true;
}

static bool names_shortage(const char *sentence)
{
	static const char *const causes[] = {
		"memory",      "open files", "descriptors", "key left", "temporarily unavailable",
		"buffer space"
	};

	for (int i = 0; i < NR_OF(causes); i++) {
		if (strstr(sentence, causes[i]))
			return true;
	}
	return false;
}

static void reject(const char *call, int result, const char *why)
{
	dprintf(STDOUT_FILENO, "# %s is %d, %s: \"%s\"\n", call, result, why, PAPIX_last_error());
	_exit(EXIT_FAILURE);
}

bool must_retry(int result, const char *call)
{
	struct set_state after;

	injection.armed = false;
	outcome->injection = injection;
	if (result >= 0)
		return false;
	if (!injection.struck)
		reject(call, result, "though it got all that it asked for");
	if (result != PAPI_ENOMEM && result != PAPI_ESYS && result > UNKNOWN_FAILURE)
		reject(call, result, "which is not the code for a shortage");
	/* With no memory for a sentence either, the code's own text has to do. */
	if (result != SDE_FAILURE && !names_shortage(PAPIX_last_error()) &&
	    !(injection.lasting && PAPIX_last_error() == PAPI_strerror(result)))
		reject(call, result, "and does not name the cause");
	after = state_of(before_call.set);
	if (memcmp(&after, &before_call, sizeof(after)))
		reject(call, result, "but has changed the set");
	return true;
}

static int count_lines(const char *path, bool (*counts)(const char *line))
{
	FILE *file = fopen(path, "re");
	char line[512];
	int count = 0;

	while (file && fgets(line, sizeof(line), file))
		count += counts(line);
	if (file)
		fclose(file);
	return count;
}

/* The library's mappings are all shared, unlike those that the sanitizer makes as it goes. */
static bool is_shared_mapping(const char *line)
{
	return strstr(line, "-s ");
}

static bool is_timer(const char *line)
{
	return !strncmp(line, "ID:", 3);
}

static struct holdings holdings(void)
{
	return (struct holdings){
		.descriptors = count_descriptors(),
		.mappings = count_lines("/proc/self/maps", is_shared_mapping),
		.timers = count_lines("/proc/self/timers", is_timer),
		.heap = __sanitizer_get_current_allocated_bytes(),
	};
}

static bool holds_no_more(struct holdings now, struct holdings then)
{
	if (now.heap <= then.heap && now.descriptors <= then.descriptors &&
	    now.mappings <= then.mappings && now.timers <= then.timers)
		return true;
	printf("# leaked: %zd bytes, %d descriptors, %d mappings, %d timers\n",
	       (ssize_t)(now.heap - then.heap), now.descriptors - then.descriptors,
	       now.mappings - then.mappings, now.timers - then.timers);
	return false;
}

static void run_once(void)
{
	outcome->length = 0;
	TRY(PAPI_library_init(PAPI_VER_CURRENT));
	scenario->run();
	TRY((PAPI_shutdown(), 0));
	/* A thread has a buffer for its last error once it has had one. */
	PAPI_get_component_index("none");
}

/* Registered first, so that it runs after the library's. */
static void leave_outcome(void)
{
	injection.armed = false;
	outcome->injection = injection;
	if (scenario->after_exit)
		scenario->after_exit();
	outcome->holdings = holdings();
	_exit(EXIT_SUCCESS);
}

static void run_and_exit(void *unused)
{
	atexit(leave_outcome);
	if (scenario->prepare)
		scenario->prepare();
	run_once();
	begin_call(PAPI_NULL);
	exit(EXIT_SUCCESS);
}

static bool succeeds_in_child(void (*function)(void *), void *argument)
{
	pid_t child = start_child(function, argument);
	int status;

	require(waitpid(child, &status, 0) == child);
	empty_folder(scratch);
	if (WIFSIGNALED(status))
		printf("# ended by signal %d\n", WTERMSIG(status));
	return !status;
}

static bool says_the_same(void)
{
	size_t line = 0, at = 0;

	for (; outcome->transcript[at] == reference.transcript[at]; at++) {
		if (!reference.transcript[at])
			return true;
		if (reference.transcript[at] == '\n')
			line = at + 1;
	}
	printf("# saw \"%.*s\", not \"%.*s\"\n", (int)strcspn(outcome->transcript + line, "\n"),
	       outcome->transcript + line, (int)strcspn(reference.transcript + line, "\n"),
	       reference.transcript + line);
	return false;
}

static bool survives(int doomed, bool lasting)
{
	char place[256];

	injection = outcome->injection = (struct injection){ .doomed = doomed, .lasting = lasting };
	outcome->transcript[0] = '\0';
	if (succeeds_in_child(run_and_exit, NULL) && says_the_same() &&
	    holds_no_more(outcome->holdings, reference.holdings) && outcome->injection.function)
		return true;
	__sanitizer_symbolize_pc(outcome->injection.caller, "%s:%l", place, sizeof(place));
	printf("#   after request %d%s failed: %s at %s\n", doomed, lasting ? " and the next" : "",
	       outcome->injection.function, place);
	return false;
}

static bool fail_in_turn(int stride, int seed)
{
	int nr_tried = 0, nr_bad = 0;

	injection = (struct injection){ 0 };
	outcome->transcript[0] = '\0';
	if (succeeds_in_child(run_and_exit, NULL)) {
		reference = *outcome;
		for (int at = 1 + seed % stride;
		     at <= reference.injection.nr_requests && nr_bad < MAX_REPORTED; at += stride) {
			nr_bad += !survives(at, false) || !survives(at, true);
			nr_tried++;
		}
	}
	printf("%sok - %s: requests fail cleanly; %d of %d tried\n",
	       nr_bad || !nr_tried ? "not " : "", scenario->name, nr_tried,
	       reference.injection.nr_requests);
	return nr_tried && !nr_bad;
}

static void repeat(void *count)
{
	struct holdings first, unused = holdings();

	if (scenario->prepare)
		scenario->prepare();
	/* libc and libpfm4 keep a few things from their first use. */
	run_once();
	first = holdings();
	require(first.descriptors == unused.descriptors && first.mappings == unused.mappings);
	for (int round = 1; round < *(int *)count; round++)
		run_once();
	require(holds_no_more(holdings(), first));
}

static bool repeat_in_child(int count)
{
	bool passed = succeeds_in_child(repeat, &count);

	printf("%sok - %s: %d rounds leak nothing\n", passed ? "" : "not ", scenario->name, count);
	return passed;
}

static bool is_chosen(char **names)
{
	for (int i = 0; names[i]; i++) {
		if (!strcmp(names[i], scenario->name))
			return true;
	}
	return !names[0];
}

int main(int argc, char **argv)
{
	bool faults = argc > 3 && !strcmp(argv[1], "faults"), passed = true;
	int nr_run = 0;

	require(faults || (argc > 2 && !strcmp(argv[1], "rounds")));
	require(atoi(argv[2]) > 0);
	setvbuf(stdout, NULL, _IONBF, 0);
	outcome = mmap(NULL, sizeof(*outcome), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
		       -1, 0);
	require(outcome != MAP_FAILED && mkdtemp(scratch));
	/* These would load their vendors' libraries, whose requests are not ours. */
	setenv("PAPI_DISABLE_COMPONENTS", "nvml,cuda,rocm_smi,amd_smi,rocp_sdk,rocm", 1);

	hold_software_events();
	/* Once and not in each child, since for root it reads thousands of tracepoints. */
	pfm_initialize();
	for (scenario = scenarios; scenario->name; scenario++) {
		if (!is_chosen(argv + (faults ? 4 : 3)) || (!faults && scenario->keeps_memory))
			continue;
		if (faults)
			passed &= fail_in_turn(atoi(argv[2]), atoi(argv[3]));
		else
			passed &= repeat_in_child(atoi(argv[2]));
		nr_run++;
	}
	printf("1..%d\n", nr_run);
	rmdir(scratch);
	return !passed;
}
