/* SPDX-License-Identifier: BSD-3-Clause */
/* Messages that both papi record and papi report print. The caller frees the returned texts. */
#ifndef PAPI_PROFILE_MESSAGES_H
#define PAPI_PROFILE_MESSAGES_H

/* Such as "PAPI_TOT_CYC, one every 1,000,003 (precise: at the exact instruction)". */
char *describe_sampling(const char *event, const char *units, long long period, int precision);

/* Warnings about lost samples and throttles. Both return NULL if the number is 0. */
char *describe_lost(long long lost);
char *describe_throttles(long long throttles);

#endif
