// SPDX-License-Identifier: BSD-3-Clause
/* Requests to the module over generic netlink, and the parsing of its replies. */
#include <errno.h>
#include <linux/genetlink.h>
#include <stdio.h>
#include <stdlib.h>

#include "command.h"
#include "netlink.h"

#define BUFFER_SIZE 32768

struct exchange {
	struct mnl_socket *socket;
	uint16_t family;
	uint32_t sequence;
	json_t *rows;
	message_fn *handle;
	_Alignas(struct nlmsghdr) char buffer[BUFFER_SIZE];
};

uint32_t attribute_u32(const struct nlattr *attribute)
{
	return attribute && !mnl_attr_validate(attribute, MNL_TYPE_U32) ?
		       mnl_attr_get_u32(attribute) :
		       0;
}

uint64_t attribute_u64(const struct nlattr *attribute)
{
	return attribute && !mnl_attr_validate(attribute, MNL_TYPE_U64) ?
		       mnl_attr_get_u64(attribute) :
		       0;
}

const char *attribute_string(const struct nlattr *attribute)
{
	return attribute && !mnl_attr_validate(attribute, MNL_TYPE_NUL_STRING) ?
		       mnl_attr_get_str(attribute) :
		       "";
}

static struct nlmsghdr *begin_request(struct exchange *exchange, uint8_t command, uint16_t flags)
{
	struct nlmsghdr *message = mnl_nlmsg_put_header(exchange->buffer);
	struct genlmsghdr *header = mnl_nlmsg_put_extra_header(message, sizeof(*header));

	message->nlmsg_type = exchange->family;
	message->nlmsg_flags = NLM_F_REQUEST | flags;
	message->nlmsg_seq = ++exchange->sequence;
	header->cmd = command;
	header->version = PAPI_GENL_VERSION;
	return message;
}

/* An acknowledgement, and the end of a dump, both start with the negated errno. */
static int on_end(const struct nlmsghdr *message, void *context)
{
	const int *error = mnl_nlmsg_get_payload(message);

	(void)context;
	errno = mnl_nlmsg_get_payload_len(message) >= sizeof(*error) ? -*error : 0;
	return errno ? MNL_CB_ERROR : MNL_CB_STOP;
}

/* Send @request, and call @on_message for each reply. Returns 0, or -1 with errno set. */
static int transact(struct exchange *exchange, const struct nlmsghdr *request, mnl_cb_t on_message)
{
	mnl_cb_t on_control[] = { [NLMSG_ERROR] = on_end, [NLMSG_DONE] = on_end };
	int result = MNL_CB_OK;

	if (mnl_socket_sendto(exchange->socket, request, request->nlmsg_len) < 0)
		return -1;
	while (result == MNL_CB_OK) {
		ssize_t size = mnl_socket_recvfrom(exchange->socket, exchange->buffer, BUFFER_SIZE);

		if (size < 0)
			return -1;
		result = mnl_cb_run2(exchange->buffer, size, exchange->sequence,
				     mnl_socket_get_portid(exchange->socket), on_message, exchange,
				     on_control, MNL_ARRAY_SIZE(on_control));
	}
	return result == MNL_CB_ERROR ? -1 : 0;
}

static int on_family(const struct nlmsghdr *message, void *context)
{
	struct exchange *exchange = context;
	const struct nlattr *attribute;

	mnl_attr_for_each(attribute, message, GENL_HDRLEN) {
		if (mnl_attr_get_type(attribute) == CTRL_ATTR_FAMILY_ID)
			exchange->family = mnl_attr_get_u16(attribute);
	}
	return MNL_CB_OK;
}

static int connect_to_module(struct exchange *exchange)
{
	struct nlmsghdr *request;

	exchange->socket = mnl_socket_open(NETLINK_GENERIC);
	if (!exchange->socket || mnl_socket_bind(exchange->socket, 0, MNL_SOCKET_AUTOPID))
		return -1;
	exchange->family = GENL_ID_CTRL;
	request = begin_request(exchange, CTRL_CMD_GETFAMILY, NLM_F_ACK);
	mnl_attr_put_strz(request, CTRL_ATTR_FAMILY_NAME, PAPI_GENL_NAME);
	return transact(exchange, request, on_family);
}

static int finish(struct exchange *exchange, int result)
{
	int cause = errno;

	if (exchange->socket)
		mnl_socket_close(exchange->socket);
	errno = cause;
	if (!result)
		return EXIT_SUCCESS;
	if (cause == ENOENT)
		warnx("the papi module is not loaded; try: modprobe papi");
	else if (cause == EPERM)
		warnx("only an administrator of the whole machine may change rights");
	else if (cause == EACCES)
		warnx("this command needs the kernel right: papi grant --user $USER kernel");
	else
		warn("cannot talk to the papi module");
	return EXIT_FAILURE;
}

bool netlink_module_is_absent(void)
{
	struct exchange exchange = { 0 };
	bool absent = connect_to_module(&exchange) && errno == ENOENT;

	finish(&exchange, 0);
	return absent;
}

int netlink_change_rights(uint8_t command, uint16_t grantee_type, uint32_t id, uint32_t rights)
{
	struct exchange exchange = { 0 };
	struct nlmsghdr *request;

	if (connect_to_module(&exchange))
		return finish(&exchange, -1);
	request = begin_request(&exchange, command, NLM_F_ACK);
	mnl_attr_put_u32(request, grantee_type, id);
	mnl_attr_put_u32(request, PAPI_A_RIGHTS, rights);
	return finish(&exchange, transact(&exchange, request, NULL));
}

static int on_dumped(const struct nlmsghdr *message, void *context)
{
	struct attributes attributes = { .message = message };
	struct exchange *exchange = context;
	const struct nlattr *attribute;

	mnl_attr_for_each(attribute, message, GENL_HDRLEN) {
		if (mnl_attr_get_type(attribute) <= PAPI_A_MAX)
			attributes.of[mnl_attr_get_type(attribute)] = attribute;
	}
	json_array_append_new(exchange->rows, exchange->handle(&attributes));
	return MNL_CB_OK;
}

int netlink_dump(uint8_t command, message_fn *handle, json_t *rows)
{
	struct exchange exchange = { .rows = rows, .handle = handle };
	int result = connect_to_module(&exchange);

	if (!result)
		result = transact(&exchange, begin_request(&exchange, command, NLM_F_DUMP),
				  on_dumped);
	return finish(&exchange, result);
}

/* Store each attribute of @nest in @of by its type, unless that is above @max_type. */
static void index_nest(const struct nlattr *nest, const struct nlattr **of, uint16_t max_type)
{
	const struct nlattr *attribute;

	mnl_attr_for_each_nested(attribute, nest) {
		if (mnl_attr_get_type(attribute) <= max_type)
			of[mnl_attr_get_type(attribute)] = attribute;
	}
}

static struct counter_attributes parse_counter(const struct nlattr *nest)
{
	const struct nlattr *of[PAPI_A_COUNTER_MAX + 1] = { 0 };

	index_nest(nest, of, PAPI_A_COUNTER_MAX);
	return (struct counter_attributes){
		.type = attribute_u32(of[PAPI_A_COUNTER_TYPE]),
		.config = attribute_u64(of[PAPI_A_COUNTER_CONFIG]),
		.config1 = attribute_u64(of[PAPI_A_COUNTER_CONFIG1]),
		.total = attribute_u64(of[PAPI_A_COUNTER_TOTAL]),
		.name = attribute_string(of[PAPI_A_COUNTER_NAME]),
	};
}

json_t *counters_of(const struct attributes *attributes,
		    json_t *(*describe)(const struct counter_attributes *counter))
{
	json_t *counters = json_array();
	const struct nlattr *attribute;

	mnl_attr_for_each(attribute, attributes->message, GENL_HDRLEN) {
		if (mnl_attr_get_type(attribute) == PAPI_A_COUNTER) {
			struct counter_attributes counter = parse_counter(attribute);

			json_array_append_new(counters, describe(&counter));
		}
	}
	return counters;
}

json_t *quotas_of(const struct attributes *attributes)
{
	json_t *quotas = json_object();
	const struct nlattr *attribute;

	mnl_attr_for_each(attribute, attributes->message, GENL_HDRLEN) {
		const struct nlattr *of[PAPI_A_QUOTA_MAX + 1] = { 0 };

		if (mnl_attr_get_type(attribute) != PAPI_A_QUOTA)
			continue;
		index_nest(attribute, of, PAPI_A_QUOTA_MAX);
		json_object_set_new(quotas, attribute_string(of[PAPI_A_QUOTA_NAME]),
				    json_pack("{sI sI}", "used",
					      (json_int_t)attribute_u32(of[PAPI_A_QUOTA_USED]),
					      "limit",
					      (json_int_t)attribute_u32(of[PAPI_A_QUOTA_LIMIT])));
	}
	return quotas;
}
