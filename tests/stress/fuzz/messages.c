// SPDX-License-Identifier: BSD-3-Clause
#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>

#include "fuzz.h"

#define FIRST_STRANGER 2000
/* Enough grants to fill several buffers of a dump. */
#define NR_STRANGERS 400

static void put_change(struct nlmsghdr *request, uint8_t command)
{
	uint32_t stranger = FIRST_STRANGER + below(NR_STRANGERS);
	/* Alice must have her rights most of the time, or she would test little. */
	bool to_alice = one_in(command == PAPI_CMD_GRANT ? 2 : 6);

	if (!one_in(16))
		mnl_attr_put_u32(request, pick(PAPI_A_UID, PAPI_A_GID),
				 to_alice ? ALICE : stranger);
	if (one_in(16))
		mnl_attr_put_u32(request, pick(PAPI_A_UID, PAPI_A_GID), pick(stranger, UINT32_MAX));
	if (!one_in(16))
		mnl_attr_put_u32(request, PAPI_A_RIGHTS, draw() & (one_in(16) ? ~0U : ALL_RIGHTS));
}

/* What is damaged by chance must not hand rights to those who are to have none. */
static bool names_the_confined(const struct nlmsghdr *request)
{
	const uint32_t *words = (const uint32_t *)request;

	for (size_t i = 0; i < request->nlmsg_len / sizeof(*words); i++) {
		if (words[i] == BOB || words[i] == CAROL || words[i] == PAPI_GROUP)
			return true;
	}
	return false;
}

static int check_answer(const struct nlmsghdr *message, void *unused)
{
	const struct genlmsghdr *header = mnl_nlmsg_get_payload(message);
	uint32_t user = genl_number(message, PAPI_A_UID);

	/* In a user namespace, ids that are not mapped read as the overflow id. */
	expect(!self.user || !user || user == self.user || user == 65534);
	expect(!self.user || user || header->cmd != PAPI_CMD_GET_SETS);
	expect(self.user == 0 || self.user == ALICE || header->cmd != PAPI_CMD_GET_REGIONS);
	return MNL_CB_OK;
}

static void discard_answers(struct genl *genl)
{
	int fd = mnl_socket_get_fd(genl->socket);

	while (recv(fd, genl->buffer, sizeof(genl->buffer), 0) > 0 || errno == ENOBUFS)
		;
}

/* A dump that its reader walks away from. */
static void abandon(const struct nlmsghdr *request)
{
	struct mnl_socket *socket = mnl_socket_open2(NETLINK_GENERIC, SOCK_CLOEXEC);

	require(socket);
	call_begins();
	mnl_socket_sendto(socket, request, request->nlmsg_len);
	mnl_socket_close(socket);
	call_ends();
}

void fuzz_message(void)
{
	uint8_t command =
		pick(PAPI_CMD_GRANT, PAPI_CMD_GRANT, PAPI_CMD_REVOKE, PAPI_CMD_GET_GRANTS,
		     PAPI_CMD_GET_SETS, PAPI_CMD_GET_REGIONS, below(NR_GENL_COMMANDS + 2));
	bool is_change = command == PAPI_CMD_GRANT || command == PAPI_CMD_REVOKE;
	bool is_dump = is_change == one_in(16);
	struct nlmsghdr *request =
		genl_request(&self.genl, command, is_dump ? NLM_F_DUMP : NLM_F_ACK);
	const struct genlmsghdr *header = mnl_nlmsg_get_payload(request);
	const uint64_t noise[] = { draw(), draw() };
	int error;

	if (is_change)
		put_change(request, command);
	while (one_in(8))
		mnl_attr_put(request, below(PAPI_A_MAX + 3) | pick(0, 0, NLA_F_NESTED),
			     below(sizeof(noise) + 1), noise);
	if (one_in(6))
		mutate(mnl_nlmsg_get_payload(request), mnl_nlmsg_get_payload_len(request));
	if (one_in(32))
		request->nlmsg_len -= below(mnl_nlmsg_get_payload_len(request) + 1);
	if (names_the_confined(request))
		return;
	if (one_in(32)) {
		abandon(request);
		return;
	}

	command = header->cmd;
	call_begins();
	error = genl_transact(&self.genl, request, check_answer, NULL);
	call_ends();
	if (error) {
		discard_answers(&self.genl);
		return;
	}
	expect(command != PAPI_CMD_UNSPEC && command < NR_GENL_COMMANDS);
	expect(!self.user || (command != PAPI_CMD_GRANT && command != PAPI_CMD_REVOKE));
	tally(findings->answered[command % NR_GENL_COMMANDS]);
}

bool all_messages_were_answered(void)
{
	for (int command = PAPI_CMD_GRANT; command < NR_GENL_COMMANDS; command++) {
		if (!findings->answered[command])
			return false;
	}
	return true;
}

void report_messages(void)
{
	printf("# messages answered, by command:");
	for (int command = PAPI_CMD_GRANT; command < NR_GENL_COMMANDS; command++)
		printf(" %ld", findings->answered[command]);
	putchar('\n');
	verdict(all_messages_were_answered(), "every netlink command is answered at some time");
}
