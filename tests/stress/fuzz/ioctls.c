// SPDX-License-Identifier: BSD-3-Clause
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "fuzz.h"

#define MAX_REGIONS 256
#define NR_VALUES 16
#define UNTOUCHED 0xa5
#define KERNEL_ADDRESS 0xffffffff81000000ULL

/* In the order of their numbers. */
static const struct command {
	unsigned long number;
	uint32_t size, flags;
} commands[NR_IOCTLS] = {
	{ PAPI_IOC_INFO, sizeof(struct papi_ioc_info), 0 },
	{ PAPI_IOC_CREATE, sizeof(struct papi_ioc_create),
	  PAPI_SET_CPU_WIDE | PAPI_SET_MULTIPLEX | PAPI_SET_INHERIT | PAPI_SET_FROM_EXEC |
		  PAPI_SET_BACKGROUND },
	{ PAPI_IOC_ADD, sizeof(struct papi_ioc_add),
	  PAPI_ADD_USER | PAPI_ADD_KERNEL | PAPI_ADD_HYPERVISOR | PAPI_ADD_REQUIRE_PRECISION |
		  PAPI_ADD_LEADER | PAPI_ADD_MEMBER | PAPI_ADD_RATE },
	{ PAPI_IOC_REMOVE, sizeof(struct papi_ioc_remove), PAPI_REMOVE_ALL },
	{ PAPI_IOC_START, sizeof(struct papi_ioc_switch), PAPI_START_RESUME },
	{ PAPI_IOC_STOP, sizeof(struct papi_ioc_switch), 0 },
	{ PAPI_IOC_READ, sizeof(struct papi_ioc_read), 0 },
	{ PAPI_IOC_RING, sizeof(struct papi_ioc_ring), 0 },
	{ PAPI_IOC_HISTOGRAM, sizeof(struct papi_ioc_histogram), PAPI_HISTOGRAM_SUMMARY },
	{ PAPI_IOC_PARKING, sizeof(struct papi_ioc_parking), 0 },
	{ PAPI_IOC_CHILDREN, sizeof(struct papi_ioc_children), 0 },
	{ PAPI_IOC_HOLDERS, sizeof(struct papi_ioc_holders), PAPI_HOLDERS_OF_CPU },
	{ PAPI_IOC_STREAM, sizeof(struct papi_ioc_stream), 0 },
	{ PAPI_IOC_CONNECT, sizeof(struct papi_ioc_connect),
	  PAPI_CONNECT_SIDE_BAND | PAPI_CONNECT_DATA_MAPPINGS | PAPI_CONNECT_USER_FRAMES |
		  PAPI_CONNECT_KERNEL_FRAMES },
	{ PAPI_IOC_LOSSES, sizeof(struct papi_ioc_losses), 0 },
	{ PAPI_IOC_MAKE_WAY, sizeof(struct papi_ioc_make_way), PAPI_MAKE_WAY_UNCORE },
};

/* Those of <linux/papi.h>, less EINTR, which only the dying get. */
static const int documented_errors[] = {
	ENOTTY, EFAULT,	   E2BIG,	EOPNOTSUPP, EINVAL,  EBADFD, EEXIST, EBUSY,	EALREADY,
	EACCES, EPERM,	   EKEYREVOKED, ESRCH,	    ENODEV,  ENXIO,  ENOENT, ENOMEDIUM, ERANGE,
	ENOSPC, EOVERFLOW, EDQUOT,	EMSGSIZE,   ENODATA, ENOMEM, EXDEV,  EBADF,
};

union argument {
	struct papi_ioc_switch head;
	struct papi_ioc_info info;
	struct papi_ioc_create create;
	struct papi_ioc_add add;
	struct papi_ioc_remove remove;
	struct papi_ioc_read read;
	struct papi_ioc_ring ring;
	struct papi_ioc_histogram histogram;
	struct papi_ioc_parking parking;
	struct papi_ioc_children children;
	struct papi_ioc_holders holders;
	struct papi_ioc_stream stream;
	struct papi_ioc_connect connect;
	struct papi_ioc_make_way make_way;
	unsigned char bytes[128];
};

/* Room for whatever a damaged read may ask for. */
static unsigned char all_values[NR_FUZZERS][1024 * 4096];
#define values all_values[self.number]
static __thread struct papi_histogram_region regions[MAX_REGIONS];
/* The position in targets[] of the thread's latest choice for a set. */
static __thread uint32_t last_target;
/* The thread has just tried to connect a set, whose next counter should use that. */
static __thread bool has_connected;

static uint64_t bad_pointer(void)
{
	return pick(0, 1, KERNEL_ADDRESS, UINT64_MAX, (uintptr_t)documented_errors);
}

static void fill_create(struct papi_ioc_create *create)
{
	create->capacity = one_in(16) ? pick(1, 63, 64, 1024) : 2 + below(10);
	if (one_in(2))
		create->flags = 0;
	if (create->flags & PAPI_SET_CPU_WIDE) {
		create->target = below(one_in(8) ? 4 : 2);
		if (!one_in(8))
			create->flags &= ~(PAPI_SET_INHERIT | PAPI_SET_FROM_EXEC);
		return;
	}
	if (!one_in(8))
		create->flags &= ~PAPI_SET_BACKGROUND;
	if (one_in(3)) {
		last_target = below(NR_TARGETS);
		create->target = targets[last_target];
	}
}

static void fill_event(struct papi_ioc_add *add)
{
	/* The PMUs of drivers, the stand-ins among them, have the types after the fixed ones. */
	uint64_t driver = PERF_TYPE_MAX + below(10);

	add->type = pick(PERF_TYPE_HARDWARE, PERF_TYPE_HARDWARE, PERF_TYPE_SOFTWARE,
			 PERF_TYPE_SOFTWARE, PERF_TYPE_RAW, driver, below(PERF_TYPE_MAX));
	switch (add->type) {
	case PERF_TYPE_HARDWARE:
		add->config =
			below(one_in(4) ? PERF_COUNT_HW_MAX : 2) | (one_in(6) ? driver << 32 : 0);
		break;
	case PERF_TYPE_SOFTWARE:
		add->config = one_in(3) ? PERF_COUNT_SW_PAGE_FAULTS : below(PERF_COUNT_SW_MAX + 1);
		break;
	case PERF_TYPE_RAW:
		/* AMD's instructions, cycles and branches, and the event that takes two counters. */
		add->config = pick(0xc0, 0x76, 0xc2, 0x03, draw());
		break;
	default:
		add->config = below(4);
	}
}

static void fill_stream_counter(struct papi_ioc_add *add)
{
	*add = stream_faults_request();
	if (one_in(2)) {
		add->flags |= PAPI_ADD_RATE;
		add->period = pick(10, 100);
	}
	if (add->flags & PAPI_ADD_RATE && one_in(2)) {
		add->type = PERF_TYPE_HARDWARE;
		add->config = PERF_COUNT_HW_INSTRUCTIONS;
	}
}

static void fill_add(struct papi_ioc_add *add)
{
	if (has_connected) {
		fill_stream_counter(add);
		return;
	}
	add->flags &= one_in(16) ? ~0U : ~PAPI_ADD_RATE;
	/* A member needs a leader of its own PMU, so a short run must get many tries at that. */
	if (one_in(3)) {
		add->flags = (add->flags & ~(PAPI_ADD_LEADER | PAPI_ADD_MEMBER)) | PAPI_ADD_USER;
		if (one_in(2))
			add->flags = PAPI_ADD_USER | PAPI_ADD_MEMBER;
		add->type = PERF_TYPE_HARDWARE;
		add->config = below(2);
		return;
	}
	if (!one_in(4))
		add->flags = PAPI_ADD_USER | pick(0, 0, PAPI_ADD_LEADER, PAPI_ADD_MEMBER);
	if ((add->flags & PAPI_ADD_MEMBER) && one_in(2))
		add->leader = below(4);
	fill_event(add);
	add->action = pick(PAPI_ACTION_NONE, PAPI_ACTION_NONE, PAPI_ACTION_RECORD,
			   PAPI_ACTION_HISTOGRAM, PAPI_ACTION_STREAM, PAPI_ACTION_STREAM);
	if (add->action == PAPI_ACTION_NONE)
		return;

	add->period = pick(99, 100, 10000, 1000003, 10000019, INT64_MAX);
	if (add->type == PERF_TYPE_SOFTWARE && add->config > PERF_COUNT_SW_TASK_CLOCK)
		add->period = 1 + below(3);
	if (add->action == PAPI_ACTION_STREAM && one_in(2)) {
		add->flags |= PAPI_ADD_RATE;
		add->period = pick(1, 10, 100, 100, 0, PAPI_MAX_RATE + 1);
	}
	if (one_in(4))
		add->precision = below(PAPI_PRECISION_MAX + 1);
	if (add->action == PAPI_ACTION_HISTOGRAM) {
		add->first_region = one_in(4) ? below(4) : 0;
		add->nr_regions = 1 + below(2);
	}
}

static void fill_ring(struct papi_ioc_ring *ring)
{
	ring->nr_records = 1U << below(one_in(8) ? 24 : 8);
	ring->wakeup_records = below(ring->nr_records + 1);
	ring->signal = pick(0, 0, SIGUSR1, SIGRTMAX);
}

static void fill_histogram(struct papi_ioc_histogram *histogram)
{
	histogram->nr_regions = one_in(16) ? MAX_REGIONS : 2 + below(3);
	histogram->regions_ptr = one_in(16) ? bad_pointer() : (uintptr_t)regions;
	for (uint32_t i = 0; i < histogram->nr_regions; i++) {
		regions[i].start =
			pick(0, (uintptr_t)spin_begin - below(64), KERNEL_ADDRESS, draw());
		regions[i].scale = pick(PAPI_REGION_MIN_SCALE, 65536, PAPI_REGION_MAX_SCALE);
		regions[i].nr_buckets = 1 + below(1000);
	}
	if (one_in(4))
		mutate(regions, histogram->nr_regions * sizeof(*regions));
}

static void fill_holders(struct papi_ioc_holders *holders)
{
	if (holders->flags & PAPI_HOLDERS_OF_CPU)
		holders->target = below(one_in(8) ? 4 : 2);
	else if (one_in(2))
		holders->target = targets[below(NR_TARGETS)];
	holders->nr_holders = one_in(4) ? below(4) : PAPI_MAX_HOLDERS;
	holders->holder_size = sizeof(struct papi_holder) + (one_in(4) ? below(64) : 0);
	holders->holders_ptr = (uintptr_t)values;
}

static void fill_stream(struct papi_ioc_stream *stream)
{
	stream->data_size = PAPI_MIN_STREAM_SIZE << (one_in(8) ? below(18) : below(2));
	stream->wakeup_size = below(stream->data_size / 4 + 1);
}

static void fill_connect(struct papi_ioc_connect *connect, int slot)
{
	if (connect->flags & PAPI_CONNECT_DATA_MAPPINGS && !one_in(8))
		connect->flags |= PAPI_CONNECT_SIDE_BAND;
	if (connect->flags & (PAPI_CONNECT_USER_FRAMES | PAPI_CONNECT_KERNEL_FRAMES))
		connect->max_frames = pick(1, 8, 127, 127, 128);
	connect->stream_fd = slot_fd(one_in(4) ? (int)below(NR_SLOTS) : slot);
	connect->proof_fd = proof_fd_of(one_in(4) ? below(NR_TARGETS) : last_target, one_in(4));
	connect->stack_size = one_in(8) ? PAPI_MAX_STACK_SIZE : pick(0, 8, 2048);
	connect->tag = draw();
}

static void fill(union argument *argument, const struct command *command, int slot)
{
	memset(argument, 0, sizeof(*argument));
	argument->head = (struct papi_ioc_switch){ command->size, draw() & command->flags };

	switch (command->number) {
	case PAPI_IOC_CREATE:
		fill_create(&argument->create);
		break;
	case PAPI_IOC_ADD:
		fill_add(&argument->add);
		break;
	case PAPI_IOC_REMOVE:
		if (!one_in(4))
			argument->remove = *REMOVE(.index = below(4));
		break;
	case PAPI_IOC_READ:
		argument->read.nr_values = one_in(4) ? below(4) : NR_VALUES;
		argument->read.value_size = sizeof(struct papi_value) + (one_in(4) ? below(64) : 0);
		argument->read.values_ptr = (uintptr_t)values;
		break;
	case PAPI_IOC_RING:
		fill_ring(&argument->ring);
		break;
	case PAPI_IOC_HISTOGRAM:
		fill_histogram(&argument->histogram);
		break;
	case PAPI_IOC_HOLDERS:
		fill_holders(&argument->holders);
		break;
	case PAPI_IOC_STREAM:
		fill_stream(&argument->stream);
		break;
	case PAPI_IOC_CONNECT:
		fill_connect(&argument->connect, slot);
		break;
	case PAPI_IOC_MAKE_WAY:
		argument->make_way.cpu = below(one_in(8) ? 4 : 2);
		break;
	}
}

/* Short of asking the module to kill the fuzzer, or to write over its memory. */
static void damage(union argument *argument, const struct command *command)
{
	if (one_in(4))
		argument->head.size = command->size + below(32);
	mutate(argument, command->size + 8);

	if (argument->head.size > sizeof(*argument) && argument->head.size <= 4096)
		argument->head.size = sizeof(*argument);
	if (command->number == PAPI_IOC_RING && argument->ring.signal < (uint32_t)SIGRTMAX)
		argument->ring.signal = SIGUSR1;
	if (command->number == PAPI_IOC_READ && argument->read.values_ptr != (uintptr_t)values)
		argument->read.values_ptr = bad_pointer();
	if (command->number == PAPI_IOC_HOLDERS &&
	    argument->holders.holders_ptr != (uintptr_t)values)
		argument->holders.holders_ptr = bad_pointer();
}

static bool is_documented(int error)
{
	for (int i = 0; i < NR_OF(documented_errors); i++) {
		if (documented_errors[i] == error)
			return true;
	}
	return false;
}

static void check_values(const struct papi_ioc_read *read, int error)
{
	const uint32_t losses =
		PAPI_LOST_EVICTED | PAPI_LOST_THROTTLED | PAPI_LOST_OFFLINE | PAPI_LOST_DETACHED;
	uint32_t status = 0;

	for (uint32_t i = 0; i < read->nr_values; i++) {
		const unsigned char *place = &values[(size_t)i * read->value_size];
		struct papi_value value;

		memcpy(&value, place, sizeof(value));
		expect(!(value.status & ~losses));
		expect(read->value_size == sizeof(value) || !place[read->value_size - 1]);
		status |= value.status;
	}
	expect(!status == !error);
}

static void check_holders(const struct papi_ioc_holders *reply)
{
	const uint32_t flags = PAPI_HOLDER_CPU_WIDE | PAPI_HOLDER_PINNED | PAPI_HOLDER_PARKED;

	for (uint32_t i = 0; i < reply->nr_holders; i++) {
		const unsigned char *place = &values[(size_t)i * reply->holder_size];
		struct papi_holder holder;
		bool is_nameless;

		memcpy(&holder, place, sizeof(holder));
		is_nameless =
			holder.kind == PAPI_HOLDER_HIDDEN || holder.kind == PAPI_HOLDER_KERNEL;
		expect(holder.kind <= PAPI_HOLDER_KERNEL && !(holder.flags & ~flags));
		expect(holder.nr_events && !holder.name[sizeof(holder.name) - 1]);
		expect(!is_nameless || (!holder.pid && !holder.name[0]));
		expect(self.user ? holder.kind != PAPI_HOLDER_MODULE :
				   holder.kind != PAPI_HOLDER_HIDDEN);
		/* Bob cannot have made a CPU-wide set. */
		expect(self.user != BOB || !(holder.flags & PAPI_HOLDER_CPU_WIDE) || is_nameless);
		expect(reply->holder_size == sizeof(holder) || !place[reply->holder_size - 1]);
	}
}

static void check_target(bool is_cpu, uint32_t target)
{
	expect(self.user != CAROL && (self.user != BOB || !is_cpu));
	for (int i = NR_FUZZERS; self.user == BOB && i < NR_TARGETS; i++)
		expect(target != (uint32_t)targets[i]);
}

static void check_accepted(const struct command *command, const union argument *sent,
			   const union argument *reply, int error)
{
	bool is_confined = self.user == BOB || self.user == CAROL;

	expect(sent->head.size >= least_size(command->number, command->size));
	expect(!(sent->head.flags & ~command->flags));
	for (size_t i = command->size; i < sent->head.size; i++)
		expect(!sent->bytes[i]);

	switch (command->number) {
	case PAPI_IOC_INFO:
		expect(!is_confined ||
		       reply->info.rights == (self.user == BOB ? PAPI_RIGHT_SELF : 0));
		break;
	case PAPI_IOC_CREATE:
		check_target(sent->create.flags & PAPI_SET_CPU_WIDE, sent->create.target);
		break;
	case PAPI_IOC_HOLDERS:
		check_target(sent->holders.flags & PAPI_HOLDERS_OF_CPU, sent->holders.target);
		expect(!sent->holders.reserved &&
		       reply->holders.nr_holders <= sent->holders.nr_holders &&
		       reply->holders.nr_holders <= PAPI_MAX_HOLDERS);
		check_holders(&reply->holders);
		break;
	case PAPI_IOC_MAKE_WAY:
		expect(!sent->make_way.reserved && !(is_confined && sent->make_way.flags));
		break;
	case PAPI_IOC_CHILDREN:
		expect(!sent->children.reserved);
		break;
	case PAPI_IOC_PARKING:
		expect(self.user != CAROL && !sent->parking.reserved && reply->parking.map_size);
		break;
	case PAPI_IOC_STREAM:
		expect(self.user != CAROL && !sent->stream.reserved &&
		       reply->stream.map_size > sent->stream.data_size);
		break;
	case PAPI_IOC_CONNECT:
		expect(self.user != CAROL && sent->connect.stack_size <= PAPI_MAX_STACK_SIZE &&
		       sent->connect.max_frames <= PAPI_MAX_FRAMES);
		break;
	case PAPI_IOC_ADD:
		expect(!is_confined ||
		       !(sent->add.flags & (PAPI_ADD_KERNEL | PAPI_ADD_HYPERVISOR)));
		expect(sent->add.type != PERF_TYPE_TRACEPOINT &&
		       sent->add.type != PERF_TYPE_BREAKPOINT);
		/* fall through */
	case PAPI_IOC_START:
	case PAPI_IOC_RING:
	case PAPI_IOC_HISTOGRAM:
		expect(self.user != CAROL);
		break;
	case PAPI_IOC_READ:
		expect(reply->read.nr_values <= sent->read.nr_values);
		check_values(&reply->read, error);
		break;
	}
}

static void send_ioctl(int slot, unsigned long number, uint32_t damage_one_in)
{
	const struct command *command = &commands[_IOC_NR(number)];
	union argument argument, sent;
	void *pointer = &argument;
	uint32_t written;
	int error;

	fill(&argument, command, slot);
	if (one_in(damage_one_in)) {
		damage(&argument, command);
		if (one_in(16))
			pointer = (void *)(uintptr_t)bad_pointer();
	}
	if (argument.head.size >= sizeof(argument.head) && argument.head.size < sizeof(argument))
		memset(&argument.bytes[argument.head.size], UNTOUCHED,
		       sizeof(argument) - argument.head.size);
	sent = argument;

	call_begins();
	error = call(slot_fd(slot), number, pointer);
	call_ends();

	expect(!error || is_documented(error));
	if (error)
		tally(findings->refusals[error % NR_OF(findings->refusals)]);
	if (error && error != ENODATA) {
		expect(!memcmp(&argument, &sent, sizeof(sent)));
		return;
	}
	written = sent.head.size < command->size ? sent.head.size : command->size;
	expect(!memcmp(&argument.bytes[written], &sent.bytes[written], sizeof(sent) - written));
	check_accepted(command, &sent, &argument, error);
	tally(findings->accepted[_IOC_NR(number)]);
	__atomic_or_fetch(&findings->accepted_flags[_IOC_NR(number)], sent.head.flags,
			  __ATOMIC_RELAXED);
}

static void send_odd_ioctl(int slot)
{
	static const struct papi_ioc_info read_only = { .size = sizeof(read_only) };
	unsigned long number = _IOC(below(4), PAPI_IOC_TYPE, below(20), pick(0, 8));
	bool is_known =
		number == _IO(PAPI_IOC_TYPE, _IOC_NR(number)) && _IOC_NR(number) < NR_IOCTLS;
	int error;

	call_begins();
	error = call(slot_fd(slot), is_known ? PAPI_IOC_INFO : number, (void *)&read_only);
	call_ends();
	tally(findings->refusals[error % NR_OF(findings->refusals)]);
	expect(error == (is_known ? EFAULT : ENOTTY));
}

void fuzz_ioctl(int slot)
{
	if (one_in(32))
		send_odd_ioctl(slot);
	else
		send_ioctl(slot, commands[below(NR_IOCTLS)].number, 2);
}

void fuzz_new_set(int slot)
{
	int fd = open(PAPI_DEVICE_PATH, (one_in(16) ? O_RDONLY : O_RDWR) | O_CLOEXEC);

	require(fd >= 0);
	call_begins();
	dup3(fd, slot_fd(slot), one_in(2) ? O_CLOEXEC : 0);
	close(fd);
	call_ends();

	send_ioctl(slot, PAPI_IOC_CREATE, 12);
	if (!one_in(3))
		send_ioctl(slot, PAPI_IOC_RING, 6);
	if (!one_in(3))
		send_ioctl(slot, PAPI_IOC_HISTOGRAM, 6);
	if (one_in(2))
		send_ioctl(slot, PAPI_IOC_PARKING, 6);
	if (!one_in(3)) {
		send_ioctl(slot, PAPI_IOC_STREAM, 6);
		send_ioctl(slot, PAPI_IOC_CONNECT, 6);
		has_connected = true;
		send_ioctl(slot, PAPI_IOC_ADD, 6);
		has_connected = false;
	}
	for (uint32_t adds = below(7); adds; adds--)
		send_ioctl(slot, PAPI_IOC_ADD, 6);
	if (!one_in(4))
		send_ioctl(slot, PAPI_IOC_START, 12);
}

bool all_ioctls_were_accepted(void)
{
	for (int i = 0; i < NR_IOCTLS; i++) {
		if (!findings->accepted[i] || findings->accepted_flags[i] != commands[i].flags)
			return false;
	}
	return true;
}

void report_ioctls(void)
{
	printf("# ioctls accepted, by number:");
	for (int i = 0; i < NR_IOCTLS; i++)
		printf(" %ld", findings->accepted[i]);
	printf("\n# flags that were never accepted, by number:");
	for (int i = 0; i < NR_IOCTLS; i++)
		printf(" %#x", commands[i].flags & ~findings->accepted_flags[i]);
	printf("\n# refused:");
	for (int i = 0; i < NR_OF(documented_errors); i++)
		printf(" %s %ld", strerrorname_np(documented_errors[i]),
		       findings->refusals[documented_errors[i]]);
	putchar('\n');
	verdict(all_ioctls_were_accepted(), "every ioctl and every flag is accepted at some time");
}
