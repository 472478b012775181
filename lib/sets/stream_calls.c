// SPDX-License-Identifier: BSD-3-Clause
/* The public calls that open a stream, give it to event sets, and close it. */
#include "base/error.h"
#include "base/lock.h"
#include "eventset.h"
#include "fork.h"
#include "sized_struct.h"
#include "stream.h"
#include "system/system.h"

#define FIRST_OPTIONS_SIZE SIZE_UP_TO(PAPIX_stream_options_t, capacity)

#define FRAMES_FLAGS (PAPIX_STREAM_USER_FRAMES | PAPIX_STREAM_KERNEL_FRAMES)
#define KNOWN_FLAGS (PAPIX_STREAM_SIDE_BAND | PAPIX_STREAM_DATA_MAPPINGS | FRAMES_FLAGS)

#define MAX_CAPACITY (1U << 30)

/* The kernel's default for kernel.perf_event_max_stack, and the most that the module takes. */
#define USUAL_MAX_FRAMES 127
#define MAX_FRAMES 1024

#if (defined(__x86_64__) || defined(__aarch64__)) && defined(__LP64__)
#define HAVE_STACK_COPIES true
#else
#define HAVE_STACK_COPIES false
#endif

int papi_stream_enter(const PAPIX_stream_t *stream)
{
	int err = papi_enter_sets();

	if (err)
		return err;
	err = papi_stream_check(stream);
	if (err)
		papi_unlock();
	return err;
}

static int check_options(const PAPIX_stream_options_t *options)
{
	if (options->flags & ~KNOWN_FLAGS)
		return papi_fail(PAPI_EINVAL, "unknown stream flags");
	if ((options->flags & PAPIX_STREAM_DATA_MAPPINGS) &&
	    !(options->flags & PAPIX_STREAM_SIDE_BAND))
		return papi_fail(PAPI_EINVAL,
				 "PAPIX_STREAM_DATA_MAPPINGS needs PAPIX_STREAM_SIDE_BAND");
	if (options->stack_size > PAPIX_MAX_STACK_SIZE || options->stack_size % sizeof(uint64_t))
		return papi_failf(PAPI_EINVAL,
				  "the stack size must be a multiple of 8, and at most %d",
				  PAPIX_MAX_STACK_SIZE);
	if (options->stack_size && !HAVE_STACK_COPIES)
		return papi_fail(
			PAPI_ENOSUPP,
			"stacks can be copied only for a 64-bit caller on x86 or arm64; use frame pointers");
	if (options->capacity > MAX_CAPACITY)
		return papi_fail(PAPI_EINVAL, "a stream's capacity may be at most 1 GiB");
	return PAPI_OK;
}

static int choose_max_frames(PAPIX_stream_options_t *options)
{
	long long limit;
	int err;

	if (!(options->flags & FRAMES_FLAGS)) {
		options->max_frames = 0;
		return PAPI_OK;
	}
	err = papi_read_number(&limit, "/proc/sys/kernel/perf_event_max_stack");
	if (err)
		return err;
	if (!limit)
		return papi_fail(
			PAPI_ENOSUPP,
			"kernel.perf_event_max_stack is 0, so the kernel gives no call chains");
	if (limit < 0 || limit > MAX_FRAMES)
		limit = limit < 0 ? USUAL_MAX_FRAMES : MAX_FRAMES;
	if (!options->max_frames || options->max_frames > limit)
		options->max_frames = (unsigned int)limit;
	return PAPI_OK;
}

int PAPIX_open_stream(PAPIX_stream_t **stream, PAPIX_stream_options_t *options, size_t size)
{
	PAPIX_stream_options_t ours;
	int err;

	if (!stream)
		return papi_fail_null();
	err = papi_check_input(options, size, FIRST_OPTIONS_SIZE, sizeof(*options));
	if (err)
		return err;
	ours = *options;
	err = check_options(&ours) ?: choose_max_frames(&ours);
	err = err ?: papi_enter_sets();
	if (err)
		return err;
	err = papi_stream_create(stream, &ours);
	if (!err)
		*options = (*stream)->options;
	papi_unlock();
	return err;
}

/* Counters that sample nothing need no change for a stream, and arming an event opens new ones. */
static int use_stream(struct eventset *set, PAPIX_stream_t *stream)
{
	int err = papi_set_check_bound(set);

	if (err)
		return err;
	if (set->component->index != CPU_COMPONENT)
		return papi_failf(PAPI_ECMP, "the %s component cannot write to a stream",
				  set->component->name);
	for (int i = 0; i < set->nr_members; i++) {
		if (set->members[i].trigger)
			return papi_fail(
				PAPI_EINVAL,
				"an event of the set is armed; call PAPIX_set_stream() before PAPIX_sample()");
	}
	if (stream) {
		err = papi_stream_check(stream);
		if (err)
			return err;
		stream->nr_sets++;
	}
	if (set->options.stream)
		set->options.stream->nr_sets--;
	set->options.stream = stream;
	set->options.handle = set->handle;
	return PAPI_OK;
}

int PAPIX_set_stream(int handle, PAPIX_stream_t *stream)
{
	struct eventset *set;
	int err = papi_set_begin_change(handle, &set);

	return err ?: papi_set_end_change(set, use_stream(set, stream));
}

int PAPIX_close_stream(PAPIX_stream_t *stream)
{
	int err = papi_stream_enter(stream);

	if (err)
		return err;
	if (stream->nr_sets)
		err = papi_fail(
			PAPI_EINVAL,
			"event sets still use the stream; call PAPI_cleanup_eventset() on them first");
	else
		papi_stream_destroy(stream);
	papi_unlock();
	return err;
}

int PAPIX_stream_fd(PAPIX_stream_t *stream)
{
	int result = papi_stream_enter(stream);

	if (result)
		return result;
	result = stream->epoll_fd;
	papi_unlock();
	return result;
}
