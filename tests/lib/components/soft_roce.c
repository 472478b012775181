// SPDX-License-Identifier: BSD-3-Clause
/* infiniband against the kernel's soft-RoCE device, which soft-roce.sh has made in a guest. */
#include "private.h"

/* The kernel serves hw_counters from a cache for 10 ms. */
#define CACHE_US 50000
#define PINGPONG "timeout 120 ibv_rc_pingpong -d rxe0 -g 1 -e -s 64 -n 25"

static void messages_are_counted_exactly(void **state)
{
	int set = started("infiniband:::rxe0_1_ext:rdma_sends",
			  "infiniband:::rxe0_1_ext:rdma_recvs", "infiniband:::rxe0_1_ext:send_err");

	/* Both ends are on the one device, and each sends 25. */
	shell(PINGPONG
	      " >/dev/null & while ! ss -Hltn | grep -q . && kill -0 $!; do sleep 0.1; done; " PINGPONG
	      " 127.0.0.1 >/dev/null && wait $!");
	usleep(CACHE_US);
	assert_reads(set, 50, 50, 0);
}

static void a_removed_device_is_an_error(void **state)
{
	int set = started("infiniband:::rxe0_1_ext:sent_pkts");

	shell("rdma link delete rxe0");
	assert_read_fails(set, PAPI_ECLOST, "has gone");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		papi_test(messages_are_counted_exactly),
		papi_test(a_removed_device_is_an_error),
	};

	require(getenv("GUEST_KERNEL"));
	return cmocka_run_group_tests(tests, NULL, NULL);
}
