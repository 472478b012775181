// SPDX-License-Identifier: GPL-2.0-only
/*
 * /dev/papi: the ioctls, mmap() and poll(). A file's private data is its set, which is NULL until
 * PAPI_IOC_CREATE and constant afterwards.
 */
#include <linux/compat.h>
#include <linux/file.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/nospec.h>
#include <linux/poll.h>
#include <linux/sched/task.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "attr.h"
#include "background.h"
#include "connection.h"
#include "device.h"
#include "gate.h"
#include "group.h"
#include "histogram.h"
#include "holders.h"
#include "hook.h"
#include "mapping.h"
#include "quota.h"
#include "rescheduler.h"
#include "rights.h"
#include "ring.h"
#include "set.h"
#include "target.h"

#define MAX_ARGUMENT_SIZE 4096
/* A read of at most this many counters allocates no memory. */
#define NR_STACK_VALUES 8

union argument {
	struct papi_ioc_switch head; /* the size and the flags, which every argument starts with */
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
	struct papi_ioc_losses losses;
	struct papi_ioc_make_way make_way;
};

static struct papi_set *set_of(struct file *file)
{
	/* Pairs with the cmpxchg() in ioctl_create(). */
	return smp_load_acquire(&file->private_data);
}

static int ioctl_info(struct file *file, union argument *argument)
{
	argument->info = (struct papi_ioc_info){
		.size = argument->info.size,
		.features = (papi_hook_serves_users() ? PAPI_FEATURE_PAGE : 0) |
			    (papi_hook_is_kprobe() ? PAPI_FEATURE_KPROBE : 0) |
			    (papi_groups_work() ? PAPI_FEATURE_GROUPS : 0) |
			    (papi_gates_work() ? PAPI_FEATURE_BACKGROUND : 0) |
			    PAPI_FEATURE_PARKING | PAPI_FEATURE_CHILDREN | PAPI_FEATURE_SUMMARY |
			    PAPI_FEATURE_HOLDERS | PAPI_FEATURE_STREAMS,
		.rights = papi_caller_rights(),
		.max_counters = PAPI_MAX_COUNTERS,
		.max_records = PAPI_MAX_RECORDS,
		.max_regions = PAPI_MAX_REGIONS,
		.min_period = papi_attr_min_period(),
		.hook_misses = papi_hook_misses(),
		.limits_reached = papi_quota_limits_reached(),
		.max_target_counters = PAPI_MAX_PER_TARGET,
	};
	return 0;
}

static struct papi_set *create_cpu_set(const struct papi_ioc_create *create)
{
	if (create->flags & (PAPI_SET_INHERIT | PAPI_SET_FROM_EXEC))
		return ERR_PTR(-EINVAL);
	if (create->target >= nr_cpu_ids || !cpu_online(create->target))
		return ERR_PTR(-ENODEV);
	if (!(papi_caller_rights() & (PAPI_RIGHT_CPU | PAPI_RIGHT_UNCORE)))
		return ERR_PTR(-EACCES);
	return papi_set_create(create->flags, NULL, create->target, create->capacity, NULL);
}

static struct papi_set *create_task_set(const struct papi_ioc_create *create)
{
	struct task_struct *task;
	struct papi_set *set;
	int err;

	if (create->flags & PAPI_SET_BACKGROUND)
		return ERR_PTR(-EINVAL);
	if (!(papi_caller_rights() & PAPI_RIGHT_SELF))
		return ERR_PTR(-EACCES);
	task = papi_target_find(create->target);
	if (IS_ERR(task))
		return ERR_CAST(task);

	/*
	 * Refuse a forbidden target early. The target can change its credentials afterwards, so
	 * papi_set_add() checks again for each counter.
	 */
	err = papi_target_hold(task);
	if (!err)
		papi_target_release(task);
	set = err ? ERR_PTR(err) : papi_set_create(create->flags, task, -1, create->capacity, NULL);
	put_task_struct(task);
	return set;
}

static int ioctl_create(struct file *file, union argument *argument)
{
	struct papi_ioc_create *create = &argument->create;
	struct papi_set *set;

	if (create->reserved || !create->capacity || create->capacity > PAPI_MAX_COUNTERS)
		return -EINVAL;
	if (set_of(file))
		return -EEXIST;

	set = create->flags & PAPI_SET_CPU_WIDE ? create_cpu_set(create) : create_task_set(create);
	if (IS_ERR(set))
		return PTR_ERR(set);
	/* Pairs with the smp_load_acquire() in set_of(). */
	if (cmpxchg(&file->private_data, NULL, set)) {
		papi_set_destroy(set);
		return -EEXIST;
	}
	create->page_size = set->page.buffer.size;
	return 0;
}

static int ioctl_add(struct file *file, union argument *argument)
{
	return papi_set_add(set_of(file), &argument->add);
}

static int ioctl_remove(struct file *file, union argument *argument)
{
	const struct papi_ioc_remove *remove = &argument->remove;

	if (remove->reserved)
		return -EINVAL;
	if (!(remove->flags & PAPI_REMOVE_ALL))
		return papi_set_remove(set_of(file), remove->index);
	if (remove->index)
		return -EINVAL;
	papi_set_clear(set_of(file));
	return 0;
}

static int ioctl_start(struct file *file, union argument *argument)
{
	return papi_set_start(set_of(file), argument->head.flags & PAPI_START_RESUME);
}

static int ioctl_stop(struct file *file, union argument *argument)
{
	return papi_set_stop(set_of(file));
}

/*
 * Copies @count elements to user space. An element has @size bytes in the module, and @user_size
 * bytes for the caller: each is cut short or padded with zeros to fit.
 */
static __always_inline int copy_array(u64 address, size_t user_size, const void *from, size_t size,
				      u32 count)
{
	void __user *to = u64_to_user_ptr(address);
	size_t known = min(user_size, size);

	for (; count; count--, to += user_size, from += size) {
		if (copy_to_user(to, from, known) ||
		    (known < user_size && clear_user(to + known, user_size - known)))
			return -EFAULT;
	}
	return 0;
}

/* Unlike copy_array(), this needs one user_access_begin(), and has no size to check at run time. */
static __always_inline int copy_values(u64 address, const struct papi_value *values, u32 count)
{
	struct papi_value __user *to = u64_to_user_ptr(address);

	if (!user_access_begin(to, count * sizeof(*to)))
		return -EFAULT;
	for (; count; count--, to++, values++) {
		unsafe_put_user(values->count, &to->count, fault);
		unsafe_put_user(values->time_enabled, &to->time_enabled, fault);
		unsafe_put_user(values->time_running, &to->time_running, fault);
		unsafe_put_user(values->overflows, &to->overflows, fault);
		unsafe_put_user(values->dropped, &to->dropped, fault);
		unsafe_put_user(values->throttles, &to->throttles, fault);
		unsafe_put_user(values->status, &to->status, fault);
		unsafe_put_user(values->escaped_children, &to->escaped_children, fault);
	}
	user_access_end();
	return 0;
fault:
	user_access_end();
	return -EFAULT;
}
static_assert(offsetofend(struct papi_value, escaped_children) == sizeof(struct papi_value));

static __always_inline int read_through(struct papi_set *set, struct papi_ioc_read *read,
					struct papi_value *values)
{
	int err = papi_set_read(set, values, &read->nr_values);

	if (err && err != -ENODATA)
		return err;
	if (read->value_size == sizeof(*values))
		return copy_values(read->values_ptr, values, read->nr_values) ?: err;
	return copy_array(read->values_ptr, read->value_size, values, sizeof(*values), read->nr_values) ?:
		       err;
}

static int ioctl_read(struct file *file, union argument *argument)
{
	struct papi_value on_stack[NR_STACK_VALUES] __uninitialized, *values = on_stack;
	struct papi_ioc_read *read = &argument->read;
	struct papi_set *set = set_of(file);
	int err;

	if (read->value_size < offsetofend(struct papi_value, escaped_children) ||
	    read->value_size > MAX_ARGUMENT_SIZE)
		return -EINVAL;
	read->nr_values = min(read->nr_values, set->capacity);
	if (read->nr_values > NR_STACK_VALUES)
		values = kvmalloc_array(read->nr_values, sizeof(*values), GFP_KERNEL);
	if (!values)
		return -ENOMEM;

	err = read_through(set, read, values);
	if (values != on_stack)
		kvfree(values);
	return err;
}

static int ioctl_ring(struct file *file, union argument *argument)
{
	return papi_set_add_ring(set_of(file), &argument->ring);
}

static int ioctl_histogram(struct file *file, union argument *argument)
{
	struct papi_ioc_histogram *histogram = &argument->histogram;
	struct papi_histogram_region *regions;
	int err;

	if (!histogram->nr_regions || histogram->nr_regions > PAPI_MAX_REGIONS)
		return -EINVAL;
	regions = memdup_user(u64_to_user_ptr(histogram->regions_ptr),
			      histogram->nr_regions * sizeof(*regions));
	if (IS_ERR(regions))
		return PTR_ERR(regions);
	err = papi_set_add_histogram(set_of(file), regions, histogram->nr_regions,
				     histogram->flags & PAPI_HISTOGRAM_SUMMARY,
				     &histogram->map_size);
	kfree(regions);
	return err;
}

static int ioctl_parking(struct file *file, union argument *argument)
{
	if (argument->parking.reserved)
		return -EINVAL;
	return papi_set_add_parking(set_of(file), &argument->parking.map_size);
}

static int ioctl_children(struct file *file, union argument *argument)
{
	if (argument->children.reserved)
		return -EINVAL;
	return papi_set_count_children(set_of(file), &argument->children.nr_children);
}

static int ioctl_holders(struct file *file, union argument *argument)
{
	struct papi_ioc_holders *request = &argument->holders;
	struct papi_holder *holders;
	int result;

	if (request->reserved || request->holder_size < offsetofend(struct papi_holder, name) ||
	    request->holder_size > MAX_ARGUMENT_SIZE)
		return -EINVAL;
	holders = kcalloc(PAPI_MAX_HOLDERS, sizeof(*holders), GFP_KERNEL);
	if (!holders)
		return -ENOMEM;

	result = papi_holders_list(request, set_of(file), holders);
	if (result >= 0) {
		request->nr_holders = min_t(u32, request->nr_holders, result);
		result = copy_array(request->holders_ptr, request->holder_size, holders,
				    sizeof(*holders), request->nr_holders);
	}
	kfree(holders);
	return result;
}

static int ioctl_stream(struct file *file, union argument *argument)
{
	return papi_set_add_stream(set_of(file), &argument->stream);
}

/* The connection holds the stream and not its file, so files cannot keep each other open. */
static int ioctl_connect(struct file *file, union argument *argument)
{
	struct file *holder = fget(argument->connect.stream_fd);
	int err = -EBADF;

	if (!holder)
		return err;
	if (holder->f_op == file->f_op && set_of(holder))
		err = papi_set_connect(set_of(file), set_of(holder), &argument->connect);
	fput(holder);
	return err;
}

static int ioctl_losses(struct file *file, union argument *argument)
{
	return papi_set_get_losses(set_of(file), &argument->losses);
}

static int ioctl_make_way(struct file *file, union argument *argument)
{
	u32 cpu = argument->make_way.cpu;

	if (argument->make_way.reserved)
		return -EINVAL;
	if (cpu >= nr_cpu_ids || !cpu_online(cpu))
		return -ENODEV;
	cpu = array_index_nospec(cpu, nr_cpu_ids);
	papi_background_look_for_rivals(cpu);
	return argument->make_way.flags & PAPI_MAKE_WAY_UNCORE ? papi_rescheduler_open_ban(cpu) : 0;
}

#define NEEDS_SET BIT(0)
#define REPLIES BIT(1)
#define REPEATABLE BIT(2) /* harmless if its reply is lost, so the reply needs no trial copy */

struct command {
	int (*handle)(struct file *file, union argument *argument);
	u32 size;
	u32 first_size; /* the argument's size in the first release that had the command */
	u32 known_flags;
	u32 traits;
};

#define COMMAND(number, handler, type, last_field, flags, traits)                                 \
	[_IOC_NR(number)] = { handler, sizeof(struct type), offsetofend(struct type, last_field), \
			      flags, traits }

static const struct command commands[] = {
	COMMAND(PAPI_IOC_INFO, ioctl_info, papi_ioc_info, hook_misses, 0, REPLIES),
	COMMAND(PAPI_IOC_CREATE, ioctl_create, papi_ioc_create, reserved, PAPI_SET_FLAGS, REPLIES),
	COMMAND(PAPI_IOC_ADD, ioctl_add, papi_ioc_add, nr_regions, PAPI_ADD_FLAGS,
		NEEDS_SET | REPLIES),
	COMMAND(PAPI_IOC_REMOVE, ioctl_remove, papi_ioc_remove, reserved, PAPI_REMOVE_ALL,
		NEEDS_SET),
	COMMAND(PAPI_IOC_START, ioctl_start, papi_ioc_switch, flags, PAPI_START_RESUME, NEEDS_SET),
	COMMAND(PAPI_IOC_STOP, ioctl_stop, papi_ioc_switch, flags, 0, NEEDS_SET),
	COMMAND(PAPI_IOC_READ, ioctl_read, papi_ioc_read, values_ptr, 0,
		NEEDS_SET | REPLIES | REPEATABLE),
	COMMAND(PAPI_IOC_RING, ioctl_ring, papi_ioc_ring, map_size, 0, NEEDS_SET | REPLIES),
	COMMAND(PAPI_IOC_HISTOGRAM, ioctl_histogram, papi_ioc_histogram, regions_ptr,
		PAPI_HISTOGRAM_SUMMARY, NEEDS_SET | REPLIES),
	COMMAND(PAPI_IOC_PARKING, ioctl_parking, papi_ioc_parking, reserved, 0,
		NEEDS_SET | REPLIES),
	COMMAND(PAPI_IOC_CHILDREN, ioctl_children, papi_ioc_children, reserved, 0,
		NEEDS_SET | REPLIES),
	COMMAND(PAPI_IOC_HOLDERS, ioctl_holders, papi_ioc_holders, holders_ptr, PAPI_HOLDERS_OF_CPU,
		REPLIES),
	COMMAND(PAPI_IOC_STREAM, ioctl_stream, papi_ioc_stream, reserved, 0, NEEDS_SET | REPLIES),
	COMMAND(PAPI_IOC_CONNECT, ioctl_connect, papi_ioc_connect, max_frames, PAPI_CONNECT_FLAGS,
		NEEDS_SET),
	COMMAND(PAPI_IOC_LOSSES, ioctl_losses, papi_ioc_losses, side_band, 0, NEEDS_SET | REPLIES),
	COMMAND(PAPI_IOC_MAKE_WAY, ioctl_make_way, papi_ioc_make_way, reserved,
		PAPI_MAKE_WAY_UNCORE, 0),
};

/*
 * The caller's argument usually has the module's own size. That case has its own branch in these
 * two functions, because a copy of a constant size needs none of the costly checks of hardened
 * usercopy.
 */
static __always_inline int get_argument(const struct command *command, union argument *argument,
					const void __user *user, u32 size)
{
	if (likely(size == command->size))
		return copy_from_user(argument, user, command->size) ? -EFAULT : 0;
	if (size < command->first_size || size > MAX_ARGUMENT_SIZE)
		return -EINVAL;
	return copy_struct_from_user(argument, command->size, user, size);
}

static __always_inline int put_reply(const struct command *command, const union argument *argument,
				     void __user *user, u32 size)
{
	if (!(command->traits & REPLIES))
		return 0;
	if (likely(size >= command->size))
		return copy_to_user(user, argument, command->size) ? -EFAULT : 0;
	return copy_to_user(user, argument, size) ? -EFAULT : 0;
}

static __always_inline long run_command(const struct command *command, struct file *file,
					void __user *user)
{
	union argument argument;
	u32 size;
	int err;

	if (get_user(size, (u32 __user *)user))
		return -EFAULT;
	err = get_argument(command, &argument, user, size);
	if (err)
		return err;
	if (argument.head.flags & ~command->known_flags)
		return -EOPNOTSUPP;
	if ((command->traits & NEEDS_SET) && !set_of(file))
		return -EBADFD;

	/* Try the reply's copy first, so that a call which fails with -EFAULT changes nothing. */
	if (!(command->traits & REPEATABLE) && put_reply(command, &argument, user, size))
		return -EFAULT;
	err = command->handle(file, &argument);
	if (err && err != -ENODATA)
		return err;
	return put_reply(command, &argument, user, size) ?: err;
}

/*
 * Programs read, start and stop in loops, so each of those has a copy of run_command() with its
 * table entry built in.
 */
static noinline long run_read(struct file *file, void __user *user)
{
	return run_command(&commands[_IOC_NR(PAPI_IOC_READ)], file, user);
}

static noinline long run_start(struct file *file, void __user *user)
{
	return run_command(&commands[_IOC_NR(PAPI_IOC_START)], file, user);
}

static noinline long run_stop(struct file *file, void __user *user)
{
	return run_command(&commands[_IOC_NR(PAPI_IOC_STOP)], file, user);
}

static noinline long run_other(unsigned int nr, struct file *file, void __user *user)
{
	return run_command(&commands[array_index_nospec(nr, ARRAY_SIZE(commands))], file, user);
}

static long device_ioctl(struct file *file, unsigned int number, unsigned long address)
{
	void __user *user = (void __user *)address;
	unsigned int nr = _IOC_NR(number);

	if (number == PAPI_IOC_READ)
		return run_read(file, user);
	if (number == PAPI_IOC_START)
		return run_start(file, user);
	if (number == PAPI_IOC_STOP)
		return run_stop(file, user);
	if (number != _IO(PAPI_IOC_TYPE, nr) || nr >= ARRAY_SIZE(commands))
		return -ENOTTY;
	return run_other(nr, file, user);
}

static int device_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct papi_set *set = set_of(file);

	return set ? papi_mapping_create(set, vma) : -EBADFD;
}

static __poll_t device_poll(struct file *file, struct poll_table_struct *table)
{
	struct papi_set *set = set_of(file);
	/* Pairs with the cmpxchg() in papi_set_add_ring(). */
	struct papi_ring *ring = set ? smp_load_acquire(&set->ring) : NULL;
	/* Pairs with the cmpxchg() in papi_set_add_stream(). */
	struct papi_stream *stream = set ? smp_load_acquire(&set->stream) : NULL;
	bool is_readable = false;

	if (!ring && !stream)
		return EPOLLERR;
	if (ring) {
		poll_wait(file, &ring->readers, table);
		is_readable = papi_ring_is_readable(ring);
	}
	if (stream) {
		poll_wait(file, &stream->readers, table);
		is_readable |= papi_stream_is_readable(stream);
	}
	return (is_readable ? EPOLLIN | EPOLLRDNORM : 0) | (READ_ONCE(set->revoked) ? EPOLLHUP : 0);
}

static int device_open(struct inode *inode, struct file *file)
{
	file->private_data = NULL;
	return nonseekable_open(inode, file);
}

static int device_release(struct inode *inode, struct file *file)
{
	if (file->private_data)
		papi_set_destroy(file->private_data);
	return 0;
}

static const struct file_operations device_operations = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.mmap = device_mmap,
	.poll = device_poll,
};

/* The packages' udev rule gives the device to the group "papi". */
static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "papi",
	.fops = &device_operations,
	.mode = 0660,
};

int papi_device_init(void)
{
	return misc_register(&device);
}

void papi_device_exit(void)
{
	misc_deregister(&device);
}
