// SPDX-License-Identifier: GPL-2.0-only
/*
 * Compile-time checks of the uapi's released layouts. A struct may grow at its end, but no offset
 * that is listed here may change.
 */
#include <linux/build_bug.h>
#include <linux/papi_stream.h>
#include <linux/stddef.h>

static_assert(offsetofend(struct papi_ioc_info, hook_misses) == 48);
static_assert(offsetofend(struct papi_ioc_info, max_target_counters) == 56);
static_assert(offsetofend(struct papi_ioc_create, reserved) == 24);
static_assert(offsetof(struct papi_ioc_add, config) == 16);
static_assert(offsetofend(struct papi_ioc_add, nr_regions) == 64);
static_assert(offsetofend(struct papi_ioc_add, reserved) == 72);
static_assert(offsetofend(struct papi_ioc_remove, reserved) == 16);
static_assert(offsetofend(struct papi_ioc_switch, flags) == 8);
static_assert(offsetofend(struct papi_ioc_read, values_ptr) == 24);
static_assert(offsetofend(struct papi_value, escaped_children) == 56);
static_assert(offsetofend(struct papi_ioc_ring, map_size) == 24);
static_assert(offsetofend(struct papi_ioc_histogram, regions_ptr) == 24);
static_assert(offsetofend(struct papi_ioc_parking, reserved) == 16);
static_assert(offsetofend(struct papi_ioc_children, reserved) == 16);
static_assert(offsetofend(struct papi_ioc_holders, holders_ptr) == 32);
static_assert(offsetofend(struct papi_holder, name) == 32);
static_assert(offsetof(struct papi_record, address) == 16);
static_assert(offsetofend(struct papi_record, reserved) == 80);
static_assert(offsetofend(struct papi_ioc_stream, reserved) == 24);
static_assert(offsetofend(struct papi_ioc_connect, max_frames) == 32);
static_assert(offsetofend(struct papi_ioc_losses, side_band) == 24);
static_assert(offsetofend(struct papi_ioc_make_way, reserved) == 16);
static_assert(offsetof(struct papi_stream_sample, address) == 56);
static_assert(offsetofend(struct papi_stream_sample, reserved) == 104);
static_assert(offsetofend(struct papi_stream_mapping, reserved) == 96);
static_assert(offsetofend(struct papi_stream_task, name) == 72);

/* These are array elements or headers of a fixed size, and cannot grow. */
static_assert(sizeof(struct papi_histogram_region) == 16);
static_assert(sizeof(struct papi_ring_header) == 64);
static_assert(sizeof(struct papi_stream_header) == 64);
static_assert(sizeof(struct papi_stream_record) == 48);
static_assert(offsetof(struct papi_stream_record, time) == PAPI_STREAM_ALIGNMENT);
static_assert(offsetof(struct papi_page, tick_length) == 16);
static_assert(offsetof(struct papi_page, slots) == 64);
static_assert(offsetof(struct papi_slot, count) == 24);
static_assert(offsetof(struct papi_slot, lifetime) == 48);
static_assert(sizeof(struct papi_slot) == 64);
