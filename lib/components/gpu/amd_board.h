/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What rocm_smi and amd_smi have in common. A board is one physical GPU. An MI300 can be split into
 * partitions, which AMD's libraries show as devices, and before ROCm 6.4.1 each partition repeats
 * the power, energy and temperature of its whole board.
 */
#ifndef PAPI_GPU_AMD_BOARD_H
#define PAPI_GPU_AMD_BOARD_H

#include "components/polled/polled.h"

/* Indexes into an event's arguments[]. */
enum {
	ARG_DEVICE,
	ARG_INDEX, /* of the sensor, clock level or block in the event's name */
	ARG_BOARD,
};

#define UNKNOWN_BOARD (-1LL)

/* The board of the device to which AMD's libraries give the PCI address @pci_id. */
long long papi_amd_board_of(uint64_t pci_id);

/* Has a partition of @board been offered already? Then it has the events of the whole board. */
bool papi_amd_board_is_offered(const struct polled_component *polled, long long board);

/*
 * Fail with PAPI_ECLOST if the driver has switched the idle @board off. Its sensors then seem not
 * to exist.
 */
int papi_amd_check_awake(long long board);

/* Offer @event if it can be read, or if its board is asleep: each add tries the event again. */
int papi_amd_offer(struct polled_component *polled, const struct polled_event *event);

/* Scale the energy counter. Returns false if the GPU has no such counter. */
bool papi_amd_scale_energy(uint64_t count, float step, uint64_t *microjoules);

#endif
