// SPDX-License-Identifier: BSD-3-Clause
/*
 * Corrects the names that libpfm4 encodes as another event than Intel's event lists say. The kernel
 * accepts those encodings, so the counts would be wrong without any error. A correction applies
 * only while libpfm4 still gives the wrong code, so a libpfm4 that has the right one is left alone.
 * tests/lib/names finds the names that need a correction.
 */
#include <perfmon/pfmlib.h>
#include <string.h>
#include <strings.h>

#include "names.h"

#define EVENT_AND_UMASK 0x0000ffffULL
#define COUNTER_MASK 0xff000000ULL

/* libpfm4's names for the PMUs. */
#define IVY_BRIDGE "ivb ivb_ep"
#define HASWELL "hsw hsw_ep bdw bdw_ep"
#define SKYLAKE "skl skx clx"
#define ICE_LAKE "icl icx"
#define RAPIDS "spr emr gnr"

static const struct correction {
	const char *pmus, *event;
	/* NULL if the event and the wrong code suffice to tell the name from all right ones. */
	const char *unit_mask;
	/* The event select, the unit mask, and the counter mask if that is wrong. */
	uint32_t wrong, right;
	/* Bits of config1, which goes to the offcore response or the front-end register. */
	uint32_t wrong_extra, right_extra;
} corrections[] = {
	{ IVY_BRIDGE, "MOVE_ELIMINATION", "INT_ELIMINATED", 0x0458, 0x0158, 0, 0 },
	{ IVY_BRIDGE, "MOVE_ELIMINATION", "INT_NOT_ELIMINATED", 0x0158, 0x0458, 0, 0 },
	{ "ivb_ep", "MEM_LOAD_UOPS_LLC_MISS_RETIRED", "LOCAL_DRAM", 0x01d3, 0x03d3, 0, 0 },

	{ HASWELL, "L2_RQSTS", NULL, 0x4124, 0xc124, 0, 0 }, /* DEMAND_DATA_RD_HIT */
	{ HASWELL, "L2_RQSTS", NULL, 0x4224, 0xc224, 0, 0 }, /* RFO_HIT */
	{ HASWELL, "L2_RQSTS", NULL, 0x4424, 0xc424, 0, 0 }, /* CODE_RD_HIT */
	{ HASWELL, "L2_RQSTS", NULL, 0x3824, 0x3024, 0, 0 }, /* L2_PF_MISS */
	{ HASWELL, "L2_RQSTS", NULL, 0xd824, 0xd024, 0, 0 }, /* L2_PF_HIT */
	{ HASWELL, "UOPS_RETIRED", "TOTAL_CYCLES", 0x0a0001c2, 0x100001c2, 0, 0 },

	{ SKYLAKE, "UOPS_RETIRED", "STALL_CYCLES", 0x01c2, 0x02c2, 0, 0 },
	{ SKYLAKE, "UOPS_RETIRED", "TOTAL_CYCLES", 0x0a0001c2, 0x100002c2, 0, 0 },
	/* libpfm4 takes L3_MISS for L3_MISS_LOCAL, and so leaves out the other sockets' memory. */
	{ "skx clx", "OFFCORE_RESPONSE_0", "L3_MISS", 0x01b7, 0x01b7, 0x04000000, 0x3c000000 },
	{ "skx clx", "OFFCORE_RESPONSE_1", "L3_MISS", 0x01bb, 0x01bb, 0x04000000, 0x3c000000 },

	{ ICE_LAKE, "MEM_LOAD_MISC_RETIRED", NULL, 0x04c4, 0x04d4, 0, 0 }, /* UC */

	{ ICE_LAKE " " RAPIDS, "TOPDOWN", NULL, 0x0200, 0x02a4, 0, 0 }, /* BACKEND_BOUND_SLOTS */
	{ ICE_LAKE " " RAPIDS, "TOPDOWN", NULL, 0x0800, 0x08a4, 0, 0 }, /* BR_MISPREDICT_SLOTS */
	{ RAPIDS, "TOPDOWN", NULL, 0x1000, 0x10a4, 0, 0 }, /* MEMORY_BOUND_SLOTS */
	{ RAPIDS, "TOPDOWN", "BAD_SPEC_SLOTS", 0x0400, 0x04a4, 0, 0 },

	{ RAPIDS, "ARITH", NULL, 0x08b0, 0x010008b0, 0, 0 }, /* IDIV_ACTIVE */
	{ RAPIDS, "INST_RETIRED", NULL, 0x01c0, 0x00c0, 0, 0 }, /* ANY */
	{ RAPIDS, "INT_MISC", NULL, 0x07ad, 0x40ad, 0, 0x7 }, /* UNKNOWN_BRANCH_CYCLES */
	{ RAPIDS, "MEM_TRANS_RETIRED", NULL, 0x03cd, 0x02cd, 0, 0 }, /* STORE_SAMPLE */
	{ RAPIDS, "UOPS_RETIRED", "MS", 0x08c2, 0x04c2, 0, 0x8 },
	/* libpfm4 takes AMX_BUSY for an offcore event, and puts its unit mask into config1. */
	{ "spr emr", "EXE", NULL, 0x02b7, 0x02b7, 0x2, 0 },
	{ "gnr", "EXE", NULL, 0x01b7, 0x02b7, 0x2, 0 },
	{ "gnr", "FRONTEND_RETIRED", "MISP_ANT", 0x03c6, 0x02c6, 0, 0 },
};

static bool has_word(const char *text, const char *separators, const char *word)
{
	while (*text) {
		size_t length = strcspn(text, separators);

		if (length == strlen(word) && !strncasecmp(text, word, length))
			return true;
		text += length + !!text[length];
	}
	return false;
}

static bool is_about(const struct correction *correction, const char *name, int index)
{
	pfm_event_info_t event = { .size = sizeof(event) };
	pfm_pmu_info_t pmu = { .size = sizeof(pmu) };

	/* libpfm4 accepts a dot in place of a colon. */
	return (!correction->unit_mask || has_word(name, ":.", correction->unit_mask)) &&
	       pfm_get_event_info(index, PFM_OS_NONE, &event) == PFM_SUCCESS &&
	       !strcmp(event.name, correction->event) &&
	       pfm_get_pmu_info(event.pmu, &pmu) == PFM_SUCCESS &&
	       has_word(correction->pmus, " ", pmu.name);
}

static void apply(const struct correction *correction, uint64_t *config)
{
	uint64_t fields = EVENT_AND_UMASK;

	/* Any other counter mask is the user's own, from the modifier :c. */
	if ((config[0] & COUNTER_MASK) == (correction->wrong & COUNTER_MASK))
		fields |= COUNTER_MASK;
	config[0] = (config[0] & ~fields) | (correction->right & fields);
	config[1] = (config[1] & ~(uint64_t)correction->wrong_extra) | correction->right_extra;
}

void papi_cpu_pfm_correct(const char *name, int index, uint64_t *config)
{
	for (int i = 0; i < ARRAY_SIZE(corrections); i++) {
		const struct correction *correction = &corrections[i];

		if (!((config[0] ^ correction->wrong) & EVENT_AND_UMASK) &&
		    (config[1] & correction->wrong_extra) == correction->wrong_extra &&
		    is_about(correction, name, index)) {
			apply(correction, config);
			return;
		}
	}
}
