/* SPDX-License-Identifier: BSD-3-Clause */
/* Messages that both papi record and papi report print. The caller frees the returned texts. */
#ifndef PAPI_PROFILE_MESSAGES_H
#define PAPI_PROFILE_MESSAGES_H

#include "recording.h"

/* Such as "PAPI_TOT_CYC, one every 1,000,003 (precise: at the exact instruction)". */
char *describe_sampling(const struct recorded_event *event);

/*
 * Warnings about samples that found the ring full, samples that another event's hold on IBS
 * prevented, and throttles. Each returns NULL if the number is 0.
 */
char *describe_lost(long long lost);
char *describe_lost_to_rival(long long lost);
char *describe_throttles(long long throttles);

#endif
