// SPDX-License-Identifier: BSD-3-Clause
/*
 * The device back end: creating a kernel set on /dev/papi, adding counters to it, starting and
 * stopping it, and turning the module's errnos into error messages. Each event set has its own open
 * file of the device. <linux/papi.h> specifies the ioctls.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "stream.h"
#include "base/error.h"
#include "backends/pmu.h"

#define ASK_FOR(right) "an administrator can allow it with: papi grant --user $USER " right

/* For events of a core PMU that count others too: A64FX's energy and bus, and Intel's AnyThread. */
#if defined(__aarch64__) || defined(__arm__)
#define RIGHT_FOR_SHARED_CORE_EVENTS "uncore"
#else
#define RIGHT_FOR_SHARED_CORE_EVENTS "cpu"
#endif

int papi_device_open_file(void)
{
	int fd = open(PAPI_DEVICE_PATH, O_RDWR | O_CLOEXEC);

	if (fd >= 0)
		return fd;
	if (errno == ENOENT || errno == ENODEV || errno == ENXIO)
		return papi_fail(PAPI_ECMP, "there is no " PAPI_DEVICE_PATH " (modprobe papi)");
	if (errno == EACCES)
		return papi_fail(PAPI_EPERM, "this user may not open " PAPI_DEVICE_PATH
					     " (join the papi group)");
	return papi_fail_errno_as(PAPI_ECMP, PAPI_DEVICE_PATH);
}

/*
 * Ask the module for this user's rights and limits. @info is zeroed on failure. The device is
 * opened for each call, because some programs close descriptors that they did not open.
 */
static int get_info(struct papi_ioc_info *info)
{
	int err = PAPI_OK, fd = papi_device_open_file();

	*info = (struct papi_ioc_info){ .size = sizeof(*info) };
	if (fd < 0)
		return fd;
	if (ioctl(fd, PAPI_IOC_INFO, info))
		err = papi_fail_errno_as(PAPI_ECMP,
					 PAPI_DEVICE_PATH " does not belong to the papi module");
	close(fd);
	return err;
}

static int device_init(void)
{
	struct papi_ioc_info info;

	return get_info(&info);
}

static int device_get_capabilities(struct capabilities *capabilities)
{
	struct papi_ioc_info info;
	int err = get_info(&info);

	if (info.rights & PAPI_RIGHT_KERNEL)
		capabilities->domains |= PAPI_DOM_KERNEL | PAPI_DOM_SUPERVISOR;
	capabilities->domain_remedy = ASK_FOR("kernel");
	capabilities->cpu = info.rights & PAPI_RIGHT_CPU;
	return papi_transient_only(err);
}

int papi_device_map(const struct device_counters *device, struct mapping *mapping, off_t offset)
{
	int protection = offset == PAPI_MAP_PAGE ? PROT_READ : PROT_READ | PROT_WRITE;
	void *address = mmap(NULL, mapping->size, protection, MAP_SHARED, device->fd, offset);

	if (address == MAP_FAILED)
		return papi_fail_errno("mapping " PAPI_DEVICE_PATH);
	mapping->address = address;
	return PAPI_OK;
}

static int device_switch(struct counters *counters, unsigned long command, uint32_t flags)
{
	struct papi_ioc_switch argument = { sizeof(argument), flags };

	return ioctl(papi_device_of(counters)->fd, command, &argument);
}

static int device_start(struct counters *counters)
{
	WRITE_ONCE(papi_device_of(counters)->is_stopped, false);
	return device_switch(counters, PAPI_IOC_START, 0) ? papi_device_fail_call() : PAPI_OK;
}

/* The result is ignored: PAPI_IOC_STOP fails only if there is nothing left to stop. */
static void device_stop(struct counters *counters)
{
	struct device_counters *device = papi_device_of(counters);

	if (READ_ONCE(device->is_stopped))
		return;
	WRITE_ONCE(device->is_stopped, true);
	device_switch(counters, PAPI_IOC_STOP, 0);
}

static void device_pause(struct counters *counters, bool paused)
{
	if (paused)
		device_switch(counters, PAPI_IOC_STOP, 0);
	else if (!READ_ONCE(papi_device_of(counters)->is_stopped))
		device_switch(counters, PAPI_IOC_START, PAPI_START_RESUME);
}

/* Maps the parking word on first use. Returns NULL if the module does not provide one. */
static uint32_t *device_parking_word(struct counters *counters)
{
	struct papi_ioc_parking parking = { .size = sizeof(parking) };
	struct device_counters *device = papi_device_of(counters);

	if (!device->parking.size && !ioctl(device->fd, PAPI_IOC_PARKING, &parking))
		device->parking.size = parking.map_size;
	if (device->parking.size && !device->parking.address)
		papi_device_map(device, &device->parking, PAPI_MAP_PARKING);
	return device->parking.address;
}

static int device_has_children(struct counters *counters)
{
	struct papi_ioc_children children = { .size = sizeof(children) };

	if (!ioctl(papi_device_of(counters)->fd, PAPI_IOC_CHILDREN, &children))
		return children.nr_children > 0;
	/*
	 * EKEYREVOKED: a revoke has released the counters, so no child has them. ENOTTY: an older
	 * module lacks this ioctl, and cannot tell.
	 */
	return errno == EKEYREVOKED || errno == ENOTTY ? 0 : papi_device_fail_call();
}

static int device_sample_fd(struct counters *counters)
{
	return papi_device_of(counters)->fd;
}

static void device_forget(struct counters *counters, bool close_descriptors)
{
	struct device_counters *device = papi_device_of(counters);

	if (close_descriptors && device->fd >= 0)
		close(device->fd);
	free(device->group_of);
	free(device->profiles);
	free(device);
}

static void unmap(const struct mapping *mapping)
{
	if (mapping->address)
		munmap(mapping->address, mapping->size);
}

static void device_close(struct counters *counters)
{
	struct papi_ioc_remove all = { .size = sizeof(all), .flags = PAPI_REMOVE_ALL };
	struct device_counters *device = papi_device_of(counters);

	/* close() alone would not free the counters if a child has a copy of the descriptor. */
	if (device->nr_parts)
		ioctl(device->fd, PAPI_IOC_REMOVE, &all);
	unmap(&device->page_mapping);
	unmap(&device->ring);
	unmap(&device->histogram);
	unmap(&device->parking);
	papi_device_leave_stream(device);
	device_forget(counters, true);
}

/*
 * Errors are ignored: PAPI_IOC_REMOVE fails only after a revoke or a change of user, and the next
 * start then reports the same error.
 */
static void device_truncate(struct counters *counters, int nr_counters)
{
	struct device_counters *device = papi_device_of(counters);
	struct papi_ioc_remove remove = { .size = sizeof(remove) };

	while (device->nr_parts && device->counter_of[device->nr_parts - 1] >= nr_counters) {
		remove.index = --device->nr_parts;
		ioctl(device->fd, PAPI_IOC_REMOVE, &remove);
	}
	counters->nr_counters = nr_counters;
}

static const struct counters_ops device_ops = {
	.start = device_start,
	.stop = device_stop,
	.close = device_close,
	.forget = device_forget,
	.truncate = device_truncate,
	.has_children = device_has_children,
	.parking_word = device_parking_word,
	.fail_shared = papi_device_fail_shared,
	.thread_time = papi_device_thread_time,
	.take_sample = papi_device_take_sample,
	.pause = device_pause,
	.sample_fd = device_sample_fd,
	.sample_totals = papi_device_sample_totals,
	.take_hits = papi_device_take_hits,
};

/* The module has refused @command with EDQUOT. Find out which quota is used up, and name it. */
static int fail_limit(const struct set_options *options, unsigned long command)
{
	const char *what = "memory for counter pages and sample buffers", *parameter = "kib";
	struct papi_ioc_info info;

	get_info(&info);
	if (command == PAPI_IOC_CREATE && (info.limits_reached & PAPI_LIMIT_SETS)) {
		what = "event sets";
		parameter = "sets";
	} else if (command == PAPI_IOC_ADD) {
		if (!(info.limits_reached &
		      (options->inherit ? PAPI_LIMIT_INHERITED : PAPI_LIMIT_COUNTERS)))
			return papi_failf(
				PAPI_ENOMEM,
				"this user is at the limit of %u counters on one thread or CPU; destroy some of the event sets that count that thread or CPU",
				info.max_target_counters);
		what = options->inherit ? "inherited counters" : "counters";
		parameter = options->inherit ? "inherited" : "counters";
	}
	return papi_failf(
		PAPI_ENOMEM,
		"this user is at the limit of %s; free some, or have an administrator raise the papi module's parameter max_user_%s",
		what, parameter);
}

int papi_device_fail_target(const struct set_options *options, unsigned long command)
{
	switch (errno) {
	case EACCES:
		return papi_fail(PAPI_EPERM,
				 options->cpu >= 0 ?
					 "this user may not count a CPU; " ASK_FOR("cpu") :
					 "this user may not count; " ASK_FOR("self"));
	case EPERM:
		return papi_failf(
			PAPI_EPERM,
			"thread %d is another user's or runs a privileged program, or this process has changed its user",
			options->tid);
	case ESRCH:
		return papi_cpu_fail_no_thread(options->tid);
	case ENODEV:
		return papi_cpu_fail_no_cpu(options->cpu);
	case EOPNOTSUPP:
		return options->background ? papi_cpu_fail_no_background() :
					     papi_device_fail_call();
	case EDQUOT:
		fail_limit(options, command);
		return QUOTA_REACHED;
	default:
		return papi_device_fail_call();
	}
}

/* Open the device, and create in it an empty kernel set with room for @capacity parts. */
static int create_set(struct device_counters *device, uint32_t capacity)
{
	const struct set_options *options = &device->cpu.options;
	struct papi_ioc_create create = {
		.size = sizeof(create),
		.flags = (options->cpu >= 0 ? PAPI_SET_CPU_WIDE : 0) |
			 (options->multiplex ? PAPI_SET_MULTIPLEX : 0) |
			 (options->inherit ? PAPI_SET_INHERIT : 0) |
			 (options->from_exec ? PAPI_SET_FROM_EXEC : 0) |
			 (options->background && options->cpu >= 0 ? PAPI_SET_BACKGROUND : 0),
		.target = options->cpu >= 0 ? options->cpu : options->tid,
		.capacity = capacity,
	};

	/* A probe never counts. A from-exec set gets no counter page, and so costs half as much. */
	if (options->probe && options->multiplex && options->cpu < 0)
		create.flags |= PAPI_SET_FROM_EXEC;
	device->fd = papi_device_open_file();
	if (device->fd < 0)
		return device->fd;
	if (ioctl(device->fd, PAPI_IOC_CREATE, &create))
		return papi_device_fail_target(options, PAPI_IOC_CREATE);
	device->page_mapping.size = create.page_size;
	/*
	 * Only the counted thread may read the counter page, which rules out attached sets. The
	 * module offers no page (page_size is 0) for a set that is CPU-wide, inherited or
	 * from-exec. And the page has times only for a multiplexed set.
	 */
	device->all_on_page = PAPIX_HAVE_RDPMC && create.page_size && !options->attached &&
			      !options->probe &&
			      (options->multiplex || !device->cpu.counters.timed);
	return PAPI_OK;
}

static int device_open(const struct set_options *options, const struct counter_spec *specs,
		       int nr_specs, struct cpu_counters **opened)
{
	uint32_t capacity = options->multiplex ? MAX_COUNTERS * MAX_CORE_PMUS : PLAIN_CAPACITY;
	struct device_counters *device = calloc(1, sizeof(*device) + capacity);
	unsigned short *group_of = calloc(capacity, sizeof(*group_of));
	int err;

	if (!device || !group_of) {
		free(device);
		free(group_of);
		return papi_fail_nomem();
	}
	device->group_of = group_of;
	device->cpu.options = *options;
	device->cpu.counters = (struct counters){
		.read_own = papi_device_read,
		.read = papi_device_read,
		.ops = &device_ops,
		.timed = options->multiplex || options->inherit || options->from_exec ||
			 options->cpu >= 0 || papi_cpu_may_gain_core_type(),
		.parkable = papi_cpu_counts_only_owner(options),
		.stand_still = !options->inherit && !options->from_exec,
		.exec_discards_signals = true,
	};

	err = create_set(device, capacity);
	if (!err && options->stream)
		err = papi_cpu_has_trigger(specs, nr_specs) ? papi_device_join_stream(device) :
							      PAPI_OK;
	else if (!err && papi_device_prepare_triggers(device, specs, nr_specs))
		err = papi_device_fail_target(options, PAPI_IOC_RING);
	if (err)
		device_close(&device->cpu.counters);
	else
		*opened = &device->cpu;
	return err;
}

/* PAPI_IOC_ADD has failed with EACCES. Work out which right the user lacks, and name it. */
static int fail_right(const struct device_counters *device, const struct cpu_request *request)
{
	const char *right = RIGHT_FOR_SHARED_CORE_EVENTS;
	struct papi_ioc_info info;

	get_info(&info);
	if (request->kind == KIND_UNCORE)
		right = "uncore";
	else if ((request->domain & ~PAPI_DOM_USER) && !(info.rights & PAPI_RIGHT_KERNEL))
		right = "kernel";
	else if (device->cpu.options.cpu < 0 && !(info.rights & PAPI_RIGHT_SELF))
		right = "self";
	else if (device->cpu.options.cpu >= 0 && !(info.rights & PAPI_RIGHT_CPU))
		right = "cpu";
	return papi_failf(PAPI_EPERM, "this user may not count %s here; " ASK_FOR("%s"),
			  request->name, right);
}

static int fail_period(const struct cpu_request *request)
{
	struct papi_ioc_info info;

	get_info(&info);
	return papi_failf(
		PAPI_EINVAL,
		"the threshold for %s is too small; the minimum is %llu for a hardware event and 10000 for a clock",
		request->name, (unsigned long long)info.min_period);
}

static int fail_add(struct device_counters *device, const struct cpu_request *request)
{
	switch (errno) {
	case ENOSPC:
		return papi_cpu_fail_no_room(&device->cpu, request);
	case EOPNOTSUPP:
	case E2BIG:
		if (device->cpu.options.background)
			return papi_cpu_fail_no_background();
		return papi_failf(
			PAPI_ENOSUPP,
			"%s must be counted in a group, but the papi module cannot group counters; see papi doctor",
			request->name);
	case EXDEV:
		return papi_failf(
			PAPI_ECLOST,
			"%s cannot join its group, because the target has just forked or exited, or its CPU has been offline; build the set again",
			request->name);
	case EOVERFLOW:
		return papi_cpu_fail_full();
	case ENOENT:
	case ENXIO:
	case EINVAL:
		return papi_cpu_fail_uncountable(request);
	case ENOMEDIUM:
		return papi_cpu_fail_precision(request);
	case ERANGE:
		return fail_period(request);
	case EACCES:
		return fail_right(device, request);
	default:
		return papi_device_fail_target(&device->cpu.options, PAPI_IOC_ADD);
	}
}

/* Does the module keep a slot of the counter page up to date for this part? */
static bool is_on_page(const struct device_counters *device, const struct cpu_request *request)
{
	if (request->kind == KIND_CORE)
		return !request->trigger || !request->precision;
	return request->kind == KIND_SOFTWARE && !device->cpu.counters.timed &&
	       (!request->trigger || papi_cpu_is_clock(request));
}

/* Called after each add: decide whether the set can still be read through the counter page. */
static void choose_reader(struct device_counters *device, const struct cpu_request *request)
{
	device->all_on_page &= is_on_page(device, request) && !device->cpu.has_companions;
	device->has_software |= request->kind == KIND_SOFTWARE;
	if (device->all_on_page && papi_cpu_is_clock(request))
		device->clocks |= 1ULL << request->counter;
	/*
	 * Map the page only once a counter needs it, because on x86 the mapping allows rdpmc in the
	 * whole process.
	 */
	if (device->all_on_page && !device->page) {
		device->all_on_page =
			!papi_device_map(device, &device->page_mapping, PAPI_MAP_PAGE);
		device->page = device->page_mapping.address;
	}
	papi_device_choose_reader(device);
}

/* The value in device->group_of for a part that is added by @request. */
static unsigned short group_key(const struct cpu_request *request)
{
	return request->group ? request->group * MAX_CORE_PMUS + request->part.core_pmu : 0;
}

static void choose_group(const struct device_counters *device, const struct cpu_request *request,
			 struct papi_ioc_add *add)
{
	const struct set_options *options = &device->cpu.options;

	if (!request->group)
		return;
	for (int i = 0; i < device->nr_parts; i++) {
		if (device->group_of[i] == group_key(request)) {
			add->flags |= PAPI_ADD_MEMBER;
			add->leader = i;
			return;
		}
	}
	/* In these sets a counter is alone anyway, and a module without groups refuses the flag. */
	if (!options->multiplex && !options->inherit && !options->from_exec)
		add->flags |= PAPI_ADD_LEADER;
}

static int device_add(struct cpu_counters *counters, struct cpu_request *request)
{
	struct device_counters *device = papi_device_of(&counters->counters);
	const struct trigger *trigger = request->trigger;
	struct papi_ioc_add add = {
		.size = sizeof(add),
		.flags = (request->domain & PAPI_DOM_USER ? PAPI_ADD_USER : 0) |
			 (request->domain & PAPI_DOM_KERNEL ? PAPI_ADD_KERNEL : 0) |
			 (request->domain & PAPI_DOM_SUPERVISOR ? PAPI_ADD_HYPERVISOR : 0),
		.type = request->part.type,
		.config = request->part.config[0],
		.config1 = request->part.config[1],
		.config2 = request->part.config[2],
		.precision = request->precision,
	};

	if (trigger) {
		add.period = trigger->period;
		add.flags |= trigger->precision_required ? PAPI_ADD_REQUIRE_PRECISION : 0;
		add.flags |= trigger->is_rate ? PAPI_ADD_RATE : 0;
		papi_device_choose_action(device, trigger, &add);
	}
	choose_group(device, request, &add);
	if (ioctl(device->fd, PAPI_IOC_ADD, &add))
		return fail_add(device, request);

	request->precision = (int)add.precision;
	device->group_of[device->nr_parts] = group_key(request);
	device->counter_of[device->nr_parts++] = (unsigned char)request->counter;
	choose_reader(device, request);
	return PAPI_OK;
}

static int device_module_fd(struct cpu_counters *counters)
{
	return papi_device_of(&counters->counters)->fd;
}

static bool device_reads_fast(struct cpu_counters *counters)
{
	return papi_device_of(&counters->counters)->all_on_page;
}

static bool device_tells_time(struct cpu_counters *counters)
{
	return papi_device_of(&counters->counters)->page->tick_length;
}

const struct backend papi_device_backend = {
	.name = "device",
	.kernel_profile = true,
	.tests_fit_alone = true,
	.init = device_init,
	.get_capabilities = device_get_capabilities,
	.open = device_open,
	.add = device_add,
	.module_fd = device_module_fd,
	.reads_fast = device_reads_fast,
	.tells_time = device_tells_time,
};
