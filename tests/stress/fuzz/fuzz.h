/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The fuzzer's threads are different users, yet share their descriptors and
 * mappings. What a thread does depends only on its stream, never on a result.
 */
#ifndef PAPI_FUZZ_H
#define PAPI_FUZZ_H

#include "genl.h"

/*
 * Root has every right. Alice's come and go with root's messages, Bob always has
 * "self" and no other, and Carol has none.
 */
#define CAROL 1002
#define NR_FUZZERS 4

/* Descriptors have fixed numbers, and mappings fixed places, so none is ever stale. */
#define SLOTS_EACH 3
#define NR_SLOTS (NR_FUZZERS * SLOTS_EACH)
#define slot_fd(slot) (100 + (int)(slot))
/* Each target's /proc/PID/mem and /proc/PID/auxv, which root has opened. */
#define proof_fd_of(target, is_auxv) (200 + 2 * (int)(target) + (int)(is_auxv))

#define NR_IOCTLS 16
#define NR_MAPPINGS 5
#define NR_GENL_COMMANDS (PAPI_CMD_GET_REGIONS + 1)
#define NR_TARGETS (NR_FUZZERS + 4)

/* Shared with forked children. */
struct findings {
	long calls, violations;
	long accepted[NR_IOCTLS], answered[NR_GENL_COMMANDS], mapped[NR_MAPPINGS];
	uint32_t accepted_flags[NR_IOCTLS];
	long refusals[256]; /* of ioctls, by errno */
};

struct fuzzer {
	int number;
	uid_t user;
	long calls;
	int fail_nth;
	struct genl genl;
};

extern struct findings *findings;
extern pid_t targets[NR_TARGETS];
extern __thread struct fuzzer self;

/* Around each call into the module. Some are made to run out of memory. */
void call_begins(void);
void call_ends(void);

/* A promise of the interface, broken unless @holds. */
#define expect(holds) ((holds) ? (void)0 : violation(#holds, __FILE__, __LINE__))
void violation(const char *promise, const char *file, int line);

/* Damage a few bytes or fields. */
void mutate(void *memory, size_t size);

void fuzz_ioctl(int slot);
/* Replace the slot's file by one that most likely has a running set. */
void fuzz_new_set(int slot);
bool all_ioctls_were_accepted(void);
void report_ioctls(void);

void fuzz_mapping(int slot);
bool all_mappings_were_made(void);
void report_mappings(void);

void fuzz_message(void);
bool all_messages_were_answered(void);
void report_messages(void);

#endif
