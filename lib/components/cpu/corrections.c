// SPDX-License-Identifier: BSD-3-Clause
/*
 * Corrects the names that libpfm4 encodes as another event than the vendor's list says. The kernel
 * accepts those encodings, so the counts would be wrong without any error. A correction applies
 * only while libpfm4 still gives the wrong code, so a libpfm4 that has the right one is left alone.
 * tests/lib/names finds the names that need a correction.
 */
#include <fnmatch.h>
#include <perfmon/pfmlib.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "names.h"

#define EVENT_AND_UMASK 0x0000ffffULL
#define COUNTER_MASK 0xff000000ULL
#define AMD_EVENT_SELECT 0xf000000ffULL
#define ANY_CODE (~0ULL)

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

/* In the unit mask of a UPI header match: compare the opcode, and not just the message class. */
#define UPI_OPCODE (1ULL << 32)

#define ON_OTHER_PMU "free-running counters are events of the PMUs uncore_*_free_running_*"

/* @pmus and @events are patterns for fnmatch(). */
static const struct uncore_correction {
	const char *pmus, *events;
	const char *unit_mask; /* a part of the name, or NULL */
	uint64_t wrong, right; /* @wrong is compared with the event select and the unit mask */
	const char *refusal; /* if not NULL, there is no right code, for this reason */
} uncore_corrections[] = {
	{ "skx_unc_upi*", "*_BASIC_HDR_MATCH", "RSPCNFLT", 0xaa04, 0xaa04 | UPI_OPCODE, NULL },
	{ "skx_unc_upi*", "*_BASIC_HDR_MATCH", "RSPCNFLT", 0xaa05, 0xaa05 | UPI_OPCODE, NULL },
	{ "skx_unc_upi*", "*_BASIC_HDR_MATCH", "RSPI", 0x2a04, 0x2a04 | UPI_OPCODE, NULL },
	{ "skx_unc_upi*", "*_BASIC_HDR_MATCH", "RSPI", 0x2a05, 0x2a05 | UPI_OPCODE, NULL },

	/* The event select 0xff stands for a unit's fixed counter. */
	{ "icx_unc_imc*", "UNC_M_HCLOCKTICKS", NULL, 0, 0xff, NULL },
	{ "icx_unc_ubox", "UNC_U_CLOCKTICKS", NULL, 0, 0xff, NULL },
	{ "icx_unc_i[im][oc]*", "*_FREERUN", NULL, 0, 0, ON_OTHER_PMU },
	{ "icx_unc_iio*", "UNC_IIO_BANDWIDTH_*", NULL, 0, 0, ON_OTHER_PMU },

	{ "spr_unc_imc*", "UNC_M_DRAM_PRE_ALL", NULL, 0x0044, 0x0344, NULL },
	{ "spr_unc_imc*", "UNC_M_RDB_FULL", "_ELEM", ANY_CODE, 0,
	  "Intel's list has no such unit mask" },
	{ "gnr_unc_imc*", "UNC_M_CLOCKTICKS", NULL, 0x0001, 0x0101, NULL },
};

/* Some releases of libpfm4 give each of these events of Zen 5 the other's unit masks. */
static const struct {
	const char *name;
	uint64_t select;
} crossed[2] = { { "L2_PREFETCH_MISS_L3", 0x72 }, { "L2_FILL_RESPONSE_SRC", 0x100000065 } };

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

/* A name as the user has typed it, and libpfm4's names for its PMU and its event. */
struct subject {
	const char *name, *pmu, *event;
};

static bool is_about(const struct correction *correction, const struct subject *subject)
{
	/* libpfm4 accepts a dot in place of a colon. */
	return !strcmp(subject->event, correction->event) &&
	       has_word(correction->pmus, " ", subject->pmu) &&
	       (!correction->unit_mask || has_word(subject->name, ":.", correction->unit_mask));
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

static void correct_core(const struct subject *subject, uint64_t *config)
{
	for (int i = 0; i < ARRAY_SIZE(corrections); i++) {
		const struct correction *correction = &corrections[i];

		if (!((config[0] ^ correction->wrong) & EVENT_AND_UMASK) &&
		    (config[1] & correction->wrong_extra) == correction->wrong_extra &&
		    is_about(correction, subject)) {
			apply(correction, config);
			return;
		}
	}
}

static int correct_uncore(const struct subject *subject, uint64_t *config)
{
	/* libpfm4 puts the upper bits of the unit mask into config1, which this driver ignores. */
	if (!fnmatch("skx_unc_upi*", subject->pmu, 0)) {
		config[0] |= config[1] << 32;
		config[1] = 0;
	}
	for (int i = 0; i < ARRAY_SIZE(uncore_corrections); i++) {
		const struct uncore_correction *c = &uncore_corrections[i];

		if ((c->wrong != ANY_CODE && c->wrong != (config[0] & EVENT_AND_UMASK)) ||
		    fnmatch(c->pmus, subject->pmu, 0) || fnmatch(c->events, subject->event, 0) ||
		    (c->unit_mask && !strcasestr(subject->name, c->unit_mask)))
			continue;
		if (c->refusal)
			return papi_failf(PAPI_ENOEVNT, "libpfm4 encodes %s as another event; %s",
					  subject->name, c->refusal);
		config[0] = (config[0] & ~EVENT_AND_UMASK) | c->right;
		break;
	}
	return PAPI_OK;
}

/* The index in crossed[] of the event in @name, if this machine's libpfm4 crosses them; or -1. */
static int find_crossed(const char *name)
{
	for (int i = 0; i < ARRAY_SIZE(crossed); i++) {
		if (has_word(name, ":.", crossed[i].name) &&
		    pfm_find_event("amd64_fam1ah_zen5::L2_FILL_RESPONSE_SRC:L2_HW_PF") >= 0)
			return i;
	}
	return -1;
}

const char *papi_cpu_pfm_name_to_encode(const char *name, char *buffer, size_t size)
{
	int i = find_crossed(name);
	const char *event = i < 0 ? NULL : strcasestr(name, crossed[i].name);

	if (!event)
		return name;
	snprintf(buffer, size, "%.*s%s%s", (int)(event - name), name, crossed[!i].name,
		 event + strlen(crossed[i].name));
	return buffer;
}

int papi_cpu_pfm_correct(const char *name, int index, uint64_t *config)
{
	pfm_event_info_t event = { .size = sizeof(event) };
	pfm_pmu_info_t pmu = { .size = sizeof(pmu) };
	int crossing = find_crossed(name);
	struct subject subject;

	if (crossing >= 0)
		config[0] = (config[0] & ~AMD_EVENT_SELECT) | crossed[crossing].select;
	if (pfm_get_event_info(index, PFM_OS_NONE, &event) != PFM_SUCCESS ||
	    pfm_get_pmu_info(event.pmu, &pmu) != PFM_SUCCESS)
		return PAPI_OK;
	subject = (struct subject){ name, pmu.name, event.name };
	if (pmu.type == PFM_PMU_TYPE_UNCORE)
		return correct_uncore(&subject, config);
	correct_core(&subject, config);
	return PAPI_OK;
}
