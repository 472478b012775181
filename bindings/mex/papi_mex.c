// SPDX-License-Identifier: BSD-3-Clause
/*
 * The MEX function PAPI() for MATLAB and Octave, built on the high-level calls of PAPI 5.
 *
 * fail() raises an error in the interpreter and does not return, so each command checks its
 * arguments before it changes any state.
 */
#include <mex.h>
#include <papi_ext.h>
#include <stdbool.h>
#include <string.h>

#define fail(...) mexErrMsgIdAndTxt("PAPI:error", __VA_ARGS__)
#define MAX_EXACT_DOUBLE (1LL << 53)

typedef int rate_call(float *rtime, float *ptime, long long *count, float *rate);

struct call {
	const struct command *command;
	int nr_outputs, nr_inputs; /* the command's name is not counted */
	mxArray **outputs;
	const mxArray **inputs;
};

struct command {
	const char *name;
	void (*run)(const struct call *call);
	rate_call *rate;
};

static const struct command *running; /* the command that is counting, or NULL */
static int nr_events; /* given to "start"; 0 while idle or measuring a rate */

static void check(int result)
{
	if (result < 0)
		fail("%s: %s", PAPI_strerror(result), PAPIX_last_error());
}

static void limit(const struct call *call, int max_inputs, int max_outputs)
{
	if (call->nr_inputs > max_inputs)
		fail("'%s' takes at most %d more arguments", call->command->name, max_inputs);
	if (call->nr_outputs > max_outputs)
		fail("'%s' has only %d values to return", call->command->name, max_outputs);
}

/* Lock the MEX file while counters run, or "clear all" would unload it and lose this state. */
static void set_running(const struct command *command, int events)
{
	if (command && !running)
		mexLock();
	else if (!command && running)
		mexUnlock();
	running = command;
	nr_events = events;
}

static void need_idle(void)
{
	if (running)
		fail("'%s' is counting; call PAPI('stop') first", running->name);
}

static void need_events(void)
{
	if (!nr_events)
		fail("no events are counting; call PAPI('start', ...) first");
}

static long long whole_number(const mxArray *input, long long low, long long high)
{
	double value;

	if (!mxIsNumeric(input) || mxIsComplex(input) || mxGetNumberOfElements(input) != 1)
		fail("an argument is not a single real number");
	value = mxGetScalar(input);
	if (!(value >= (double)low && value <= (double)high) || value != (double)(long long)value)
		fail("%g is not a whole number from %lld to %lld", value, low, high);
	return (long long)value;
}

/* Convert a name or a number. The interpreter frees the string when the MEX call returns. */
static int event_code(const mxArray *input)
{
	int code;

	/* Accept a code both as an unsigned number, such as 0x80000032, and as a negative int. */
	if (!mxIsChar(input))
		return (int)(unsigned int)whole_number(input, INT_MIN, UINT_MAX);
	check(PAPI_event_name_to_code(mxArrayToString(input), &code));
	return code;
}

static void need_integers(int code)
{
	PAPI_event_info_t info;

	check(PAPI_get_event_info(code, &info));
	if (info.data_type == PAPI_DATATYPE_FP64)
		fail("%s is a floating-point event, and only counts are read here", info.symbol);
}

static mxArray *count_to_double(long long count)
{
	if (count > MAX_EXACT_DOUBLE || count < -MAX_EXACT_DOUBLE)
		mexWarnMsgIdAndTxt("PAPI:rounded", "the count %lld is rounded to a double", count);
	return mxCreateDoubleScalar((double)count);
}

/* Even if the caller asks for no outputs, there is room for one, which becomes "ans". */
static void return_counts(const struct call *call, const long long *counts)
{
	for (int i = 0; i < call->nr_outputs || !i; i++)
		call->outputs[i] = count_to_double(counts[i]);
}

static void do_num(const struct call *call)
{
	long long number;

	limit(call, 0, 1);
	number = PAPI_num_counters();
	check((int)number);
	return_counts(call, &number);
}

static void do_start(const struct call *call)
{
	int *codes;

	limit(call, INT_MAX, 0);
	if (!call->nr_inputs)
		fail("'start' needs the names or codes of events");
	need_idle();
	/* Called only to initialise libpapi, which must be done before names are looked up. */
	PAPI_num_counters();
	codes = mxCalloc(call->nr_inputs, sizeof(*codes));
	for (int i = 0; i < call->nr_inputs; i++) {
		codes[i] = event_code(call->inputs[i]);
		need_integers(codes[i]);
	}
	check(PAPI_start_counters(codes, call->nr_inputs));
	set_running(call->command, call->nr_inputs);
}

static void do_read(const struct call *call)
{
	long long *counts;

	need_events();
	limit(call, 0, nr_events);
	counts = mxCalloc(nr_events, sizeof(*counts));
	check(PAPI_read_counters(counts, nr_events));
	return_counts(call, counts);
}

static void do_accum(const struct call *call)
{
	long long *counts;

	need_events();
	limit(call, nr_events, nr_events);
	counts = mxCalloc(nr_events, sizeof(*counts));
	for (int i = 0; i < call->nr_inputs; i++)
		counts[i] = whole_number(call->inputs[i], -MAX_EXACT_DOUBLE, MAX_EXACT_DOUBLE);
	check(PAPI_accum_counters(counts, nr_events));
	return_counts(call, counts);
}

/* A stop while nothing runs is no error, because scripts often begin with one. */
static void do_stop(const struct call *call)
{
	long long *counts = nr_events ? mxCalloc(nr_events, sizeof(*counts)) : NULL;
	int result;

	if (call->nr_outputs)
		need_events();
	limit(call, 0, nr_events);
	if (!running)
		return;
	result = PAPI_stop_counters(counts, nr_events);
	set_running(NULL, 0);
	check(result);
	if (counts)
		return_counts(call, counts);
}

/* The commands "ipc", "flips" and "flops". An argument of 0 restarts the measurement. */
static void do_rate(const struct call *call)
{
	rate_call *measure = call->command->rate;
	float rtime, ptime, rate = 0;
	long long count;
	bool first;

	limit(call, 1, 2);
	if (call->nr_inputs && !whole_number(call->inputs[0], 0, 0) && running == call->command) {
		PAPI_stop_counters(NULL, 0);
		set_running(NULL, 0);
	}
	first = running != call->command;
	if (first)
		need_idle();
	check(measure(&rtime, &ptime, &count, &rate));
	set_running(call->command, 0);
	if (call->nr_outputs || !first)
		call->outputs[0] = count_to_double(count);
	if (call->nr_outputs == 2)
		call->outputs[1] = mxCreateDoubleScalar(rate);
}

static const struct command commands[] = {
	{ "num", do_num, NULL },	  { "start", do_start, NULL },
	{ "read", do_read, NULL },	  { "accum", do_accum, NULL },
	{ "stop", do_stop, NULL },	  { "ipc", do_rate, PAPIX_ipc_total },
	{ "flips", do_rate, PAPI_flips }, { "flops", do_rate, PAPI_flops },
};

void mexFunction(int nlhs, mxArray *plhs[], int nrhs, const mxArray *prhs[])
{
	const char *name = nrhs && mxIsChar(prhs[0]) ? mxArrayToString(prhs[0]) : "";

	for (size_t i = 0; i < sizeof(commands) / sizeof(commands[0]); i++) {
		if (!strcmp(name, commands[i].name)) {
			commands[i].run(
				&(struct call){ &commands[i], nlhs, nrhs - 1, plhs, prhs + 1 });
			return;
		}
	}
	fail("the first argument must be num, start, read, accum, stop, ipc, flips or flops");
}
