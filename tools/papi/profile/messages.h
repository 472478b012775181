/* SPDX-License-Identifier: BSD-3-Clause */
/* What "papi record" and "papi report" both have to say. The caller frees the texts. */
#ifndef PAPI_PROFILE_MESSAGES_H
#define PAPI_PROFILE_MESSAGES_H

/* Such as "PAPI_TOT_CYC, one every 1,000,003 (precise: at the very instruction)". */
char *describe_sampling(const char *event, const char *units, long long period, int precision);

/* These return NULL for a count of 0. */
char *describe_lost(long long lost);
char *describe_throttles(long long throttles);

#endif
