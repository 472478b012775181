// SPDX-License-Identifier: BSD-3-Clause
/* A 32-bit program counts a known loop through the 64-bit module's ioctls. */
#include <fcntl.h>
#include <linux/papi.h>
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>

static int fd;

static void call(unsigned long command, void *argument)
{
	if (ioctl(fd, command, argument)) {
		printf("not ok - a 32-bit program's ioctl %#lx works: %m\n", command);
		exit(EXIT_FAILURE);
	}
}

static __attribute__((noinline)) uint64_t measure(unsigned long turns)
{
	struct papi_value values[2];
	struct papi_ioc_read read = { sizeof(read), 0, 1, sizeof(values[0]), (uintptr_t)values };

	call(PAPI_IOC_READ, &read);
	__asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
	read.values_ptr = (uintptr_t)&values[1];
	call(PAPI_IOC_READ, &read);
	return values[1].count - values[0].count;
}

int main(void)
{
	struct papi_ioc_create create = { .size = sizeof(create), .capacity = 1 };
	struct papi_ioc_add add = { .size = sizeof(add),
				    .flags = PAPI_ADD_USER,
				    .type = PERF_TYPE_HARDWARE,
				    .config = PERF_COUNT_HW_INSTRUCTIONS };
	struct papi_ioc_switch start = { .size = sizeof(start) };
	int exact;

	puts("1..1");
	fd = open(PAPI_DEVICE_PATH, O_RDWR);
	call(PAPI_IOC_CREATE, &create);
	call(PAPI_IOC_ADD, &add);
	call(PAPI_IOC_START, &start);
	exact = measure(1000001) - measure(1) == 2000000;
	printf("%s - a 32-bit program counts exactly\n", exact ? "ok" : "not ok");
	return !exact;
}
