#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# In a guest that sees the host's files: make a soft-RoCE device on a veth pair, and run a test.
# Usage: soft-roce.sh KERNEL_MODULES PROGRAM
set -eu
: "${GUEST_KERNEL:?this loads modules, so it runs only in a guest}"

for module in crypto/crc32_generic drivers/net/veth net/ipv4/udp_tunnel net/ipv6/ip6_udp_tunnel \
	drivers/infiniband/core/ib_core drivers/infiniband/core/ib_uverbs \
	drivers/infiniband/sw/rxe/rdma_rxe; do
	insmod "$1/$module".ko*
done
ip -batch - <<-EOF
	link set lo up
	link add near type veth peer name far
	address add 192.0.2.1/24 dev near
	link set far up
	link set near up
EOF
rdma link add rxe0 type rxe netdev near
CMOCKA_MESSAGE_OUTPUT=TAP exec "$2"
