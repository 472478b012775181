/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Who may count what. Kernel counters skip the perf core's own permission checks, so the module's
 * rights are the only protection.
 */
#ifndef PAPI_RIGHTS_H
#define PAPI_RIGHTS_H

#include <linux/cred.h>
#include <linux/papi.h>

#define PAPI_ALL_RIGHTS (PAPI_RIGHT_SELF | PAPI_RIGHT_KERNEL | PAPI_RIGHT_CPU | PAPI_RIGHT_UNCORE)

struct papi_grantee {
	bool is_group;
	u32 id; /* in the initial user namespace */
};

int papi_rights_init(void);
void papi_rights_exit(void);

/* Parses a comma-separated list of rights, or "none". */
int papi_rights_parse(const char *list, u32 *rights);

u32 papi_default_rights(void);

/* The default rights and those granted to @cred's user and groups. Ignores capabilities. */
u32 papi_rights_of(const struct cred *cred);

/*
 * Whether the caller has CAP_PERFMON or CAP_SYS_ADMIN in the initial user namespace, and so every
 * right.
 */
bool papi_caller_is_privileged(void);
u32 papi_caller_rights(void);

/* Credentials that pass the perf core's check for CPU-wide events. */
const struct cred *papi_kernel_cred(void);

int papi_rights_grant(struct papi_grantee grantee, u32 rights);

/* Only changes the grant. The caller must then end the sets that depended on it. */
void papi_rights_revoke(struct papi_grantee grantee, u32 rights);

/*
 * Finds the next grant to a user, or to a group if @grantee is one, from @grantee's id on. Stores
 * that grant's id in @grantee and returns its rights, or returns 0 if there is none.
 */
u32 papi_rights_next_grant(struct papi_grantee *grantee);
bool papi_grantee_includes(struct papi_grantee grantee, const struct cred *cred);

#endif
