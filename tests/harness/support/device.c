// SPDX-License-Identifier: BSD-3-Clause
#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "device.h"

int open_device(void)
{
	int fd = open(PAPI_DEVICE_PATH, O_RDWR);

	require(fd >= 0);
	return fd;
}

int call(int fd, unsigned long command, void *argument)
{
	int result = ioctl(fd, command, argument);

	/* The descriptor from PAPI_MAKE_WAY_UNCORE. */
	if (result > 0)
		close(result);
	return result < 0 ? errno : 0;
}

struct papi_ioc_add instructions_request(void)
{
	return (struct papi_ioc_add){
		.size = sizeof(struct papi_ioc_add),
		.flags = PAPI_ADD_USER,
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_INSTRUCTIONS,
	};
}

struct papi_ioc_add stream_faults_request(void)
{
	struct papi_ioc_add add = instructions_request();

	add.type = PERF_TYPE_SOFTWARE;
	add.config = PERF_COUNT_SW_PAGE_FAULTS;
	add.period = 1;
	add.action = PAPI_ACTION_STREAM;
	return add;
}

int keep_side_band_hooks(void)
{
	int fd = device_set(0);

	require(!call(fd, PAPI_IOC_STREAM, STREAM(.data_size = PAPI_MIN_STREAM_SIZE)));
	require(!call(fd, PAPI_IOC_CONNECT,
		      CONNECT(.flags = PAPI_CONNECT_SIDE_BAND, .stream_fd = fd)));
	return fd;
}

int add_instructions(int fd)
{
	struct papi_ioc_add add = instructions_request();

	return call(fd, PAPI_IOC_ADD, &add);
}

int device_set(int nr_counters)
{
	int fd = open_device();

	require(!call(fd, PAPI_IOC_CREATE, CREATE(.capacity = 8)));
	while (nr_counters--)
		require(!add_instructions(fd));
	return fd;
}

int read_device(int fd, struct papi_value *values, int *count)
{
	struct papi_ioc_read read = { sizeof(read), 0, 8, sizeof(*values), (uintptr_t)values };
	int result = call(fd, PAPI_IOC_READ, &read);

	*count = (int)read.nr_values;
	return result;
}

int list_holders(int fd, uint32_t flags, uint32_t target, struct papi_holder *holders, int *count)
{
	struct papi_ioc_holders request = {
		.size = sizeof(request),
		.flags = flags,
		.target = target,
		.nr_holders = PAPI_MAX_HOLDERS,
		.holder_size = sizeof(*holders),
		.holders_ptr = (uintptr_t)holders,
	};
	int result = call(fd, PAPI_IOC_HOLDERS, &request);

	*count = (int)request.nr_holders;
	return result;
}

void *map_device(int fd, size_t size, int protection, off_t offset)
{
	void *address = mmap(NULL, size, protection, MAP_SHARED, fd, offset);

	return address == MAP_FAILED ? NULL : address;
}
