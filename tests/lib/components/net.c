// SPDX-License-Identifier: BSD-3-Clause
/* Frames between the two ends of a veth pair, in a network namespace that has nothing else. */
#include <arpa/inet.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <pthread.h>

#include "private.h"

#define NR_READERS 3
#define NR_FRAMES 3000

static int wire;
static long long nr_sent, nr_handled;

static int make_pair(void **state)
{
	struct sockaddr_ll address = { .sll_family = AF_PACKET };

	/* Without an address, an interface sends nothing of its own. */
	shell("ip link add near type veth peer name far && for end in near far; do "
	      "ip link set $end addrgenmode none 2>/dev/null; ip link set $end up; done");
	address.sll_ifindex = (int)if_nametoindex("near");
	wire = socket(AF_PACKET, SOCK_RAW, 0);
	assert_int_equal(bind(wire, (struct sockaddr *)&address, sizeof(address)), 0);
	/* The queue is switched on some time after the link is. */
	assert_int_equal(
		setsockopt(wire, SOL_PACKET, PACKET_QDISC_BYPASS, &(int){ 1 }, sizeof(int)), 0);
	nr_sent = 0;
	return init_papi(state);
}

static int remove_pair(void **state)
{
	shut_papi_down(state);
	close(wire);
	return system("ip link delete near");
}

static void send_frames(int count, int size)
{
	struct {
		struct ethhdr header;
		char payload[ETH_DATA_LEN];
	} frame = { .header = { { 2 }, { 2, 1 }, htons(ETH_P_802_EX1) } };

	while (count--) {
		require(send(wire, &frame, size, 0) == size);
		__atomic_add_fetch(&nr_sent, 1, __ATOMIC_SEQ_CST);
	}
}

static void frames_are_counted_at_once_and_exactly(void **state)
{
	int set;

	send_frames(3, 100);
	set = started("net:::near:tx:packets", "net:::near:tx:bytes", "net:::far:rx:packets",
		      "net:::far:rx:bytes", "net:::near:rx:bytes", "net:::far:rx:errors");
	for (int i = 1; i <= 5; i++) {
		send_frames(10, 321);
		assert_reads(set, 10 * i, 3210 * i, 10 * i, 3210 * i, 0, 0);
	}
	assert_ok(PAPI_reset(set));
	send_frames(1, 60);
	assert_reads(set, 1, 60, 1, 60, 0, 0);
}

static void a_new_interface_does_not_pass_for_the_old(void **state)
{
	int set = started("net:::near:tx:packets");

	shell("ip link delete near && ip link add near type veth peer name later");
	assert_read_fails(set, PAPI_ECLOST, "has gone");
	assert_code(PAPI_stop(set, NULL), PAPI_ECLOST);
	start(set);
	assert_reads(set, 0);
	assert_ok(PAPI_query_named_event("net:::later:rx:bytes"));
	assert_code(PAPI_query_named_event("net:::far:rx:bytes"), PAPI_ENOEVNT);
}

static long long read_fresh(int set)
{
	long long value, least = __atomic_load_n(&nr_sent, __ATOMIC_SEQ_CST);

	require(PAPI_read(set, &value) == PAPI_OK);
	require(value >= least && value <= __atomic_load_n(&nr_sent, __ATOMIC_SEQ_CST) + 1);
	return value;
}

static void *keep_reading(void *set)
{
	while (read_fresh(*(int *)set) < NR_FRAMES)
		;
	return NULL;
}

static void threads_never_get_a_stale_reply(void **state)
{
	int set = started("net:::near:tx:packets");
	pthread_t readers[NR_READERS];

	for (int i = 0; i < NR_READERS; i++)
		require(!pthread_create(&readers[i], NULL, keep_reading, &set));
	for (int i = 0; i < NR_FRAMES; i++) {
		send_frames(1, 60);
		read_fresh(set);
	}
	for (int i = 0; i < NR_READERS; i++)
		pthread_join(readers[i], NULL);
}

static void read_in_handler(int set, void *address, long long vector, void *context)
{
	read_fresh(set);
	__atomic_add_fetch(&nr_handled, 1, __ATOMIC_SEQ_CST);
}

static void an_overflow_handler_can_read(void **state)
{
	int set = events("net:::near:tx:packets");

	assert_ok(PAPI_overflow(set, code_of("net:::near:tx:packets"), 10, PAPI_OVERFLOW_FORCE_SW,
				read_in_handler));
	start(set);
	for (int i = 0; i < 10; i++) {
		long long until = PAPI_get_virt_usec() + 30000;

		send_frames(10, 60);
		while (PAPI_get_virt_usec() < until)
			read_fresh(set);
	}
	assert_ok(PAPI_stop(set, NULL));
	assert_between(nr_handled, 1, 10);
}

#define pair_test(function) cmocka_unit_test_setup_teardown(function, make_pair, remove_pair)

int main(void)
{
	const struct CMUnitTest tests[] = {
		pair_test(frames_are_counted_at_once_and_exactly),
		pair_test(a_new_interface_does_not_pass_for_the_old),
		pair_test(threads_never_get_a_stale_reply),
		pair_test(an_overflow_handler_can_read),
	};

	return enter_namespaces(CLONE_NEWNET) ? cmocka_run_group_tests(tests, NULL, NULL) : 0;
}
