// SPDX-License-Identifier: BSD-3-Clause
/* Regions with known counts of the component io: 12 bytes in two writes, and 4 bytes in four. */
#include <fcntl.h>
#include <papi.h>
#include <unistd.h>

static int write_in(const char *region, int fd, int nr_writes, int size)
{
	static const char bytes[16];
	int err = PAPI_hl_region_begin(region);

	while (nr_writes--)
		err |= write(fd, bytes, size) != size;
	return err | PAPI_hl_region_end(region);
}

int main(void)
{
	int fd = open("/dev/null", O_WRONLY);

	return write_in("large", fd, 2, 6) || write_in("small", fd, 4, 1);
}
