// SPDX-License-Identifier: BSD-3-Clause
#include "terms.h"

#include <perfmon/pfmlib_perf_event.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RAW "r[0-9a-f]{4,9}"
#define X86_FIELDS \
	"event=0x[0-9a-f]{2,3}(,umask=0x[0-9a-f]{2})?(,cmask=[0-9]{1,2})?(,inv=1)?(,edge=1)?"

/* The kernel's names for the common events of Arm that the tables use. */
static const struct {
	const char *term;
	uint64_t code;
} arm_aliases[] = {
	{ "cpu/l1i_cache_refill/", 0x01 },    { "cpu/l1d_cache_refill/", 0x03 },
	{ "cpu/l1d_cache/", 0x04 },	      { "cpu/ld_retired/", 0x06 },
	{ "cpu/st_retired/", 0x07 },	      { "cpu/l1i_cache/", 0x14 },
	{ "cpu/l2d_cache/", 0x16 },	      { "cpu/l2d_cache_refill/", 0x17 },
	{ "cpu/inst_spec/", 0x1b },	      { "cpu/br_retired/", 0x21 },
	{ "cpu/br_mis_pred_retired/", 0x22 }, { "cpu/stall_frontend/", 0x23 },
	{ "cpu/stall_backend/", 0x24 },	      { "cpu/l2i_cache/", 0x27 },
	{ "cpu/l2i_cache_refill/", 0x28 },    { "cpu/dtlb_walk/", 0x34 },
	{ "cpu/itlb_walk/", 0x35 },	      { "cpu/l1d_cache_lmiss_rd/", 0x39 },
	{ "cpu/stall_backend_mem/", 0x4005 }, { "cpu/l2d_cache_lmiss_rd/", 0x4009 },
};

bool terms_init(void)
{
	/* Lets one process encode for every CPU of its architecture. */
	setenv("LIBPFM_ENCODE_INACTIVE", "1", 1);
	unsetenv("LIBPFM_FORCE_PMU");
	return pfm_initialize() == PFM_SUCCESS;
}

/* Returns -1 if libpfm4 has no such PMU. */
static int first_event(const char *pmu)
{
	for (int i = 0; i < PFM_PMU_MAX; i++) {
		pfm_pmu_info_t info = { .size = sizeof(info) };

		if (pfm_get_pmu_info(i, &info) == PFM_SUCCESS && !strcmp(info.name, pmu))
			return info.first_event;
	}
	return -1;
}

bool libpfm_has_pmu(const char *pmu)
{
	return first_event(pmu) != -1;
}

static bool libpfm_has_code(const char *pmu, uint64_t code)
{
	for (int event = first_event(pmu); event != -1; event = pfm_get_event_next(event)) {
		pfm_event_info_t info = { .size = sizeof(info) };

		if (pfm_get_event_info(event, PFM_OS_NONE, &info) == PFM_SUCCESS &&
		    info.code == code)
			return true;
	}
	return false;
}

/* libpfm4's list stands in for sysfs in telling which of the aliases a core has. */
static struct term encode_alias(const char *pmu, const char *text)
{
	for (size_t i = 0; i < sizeof(arm_aliases) / sizeof(*arm_aliases); i++) {
		uint64_t code = arm_aliases[i].code;

		if (!strcmp(text, arm_aliases[i].term))
			return (struct term){ .kind = TERM_RAW,
					      .config = code,
					      .absent = !libpfm_has_code(pmu, code) };
	}
	return (struct term){ .kind = TERM_INVALID,
			      .problem = "not a sysfs term or a known alias" };
}

static bool matches(const char *text, const char *pattern)
{
	regex_t regex;
	bool result;

	if (regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB))
		abort();
	result = !regexec(&regex, text, 0, NULL, 0);
	regfree(&regex);
	return result;
}

uint64_t sysfs_field(const char *text, const char *name)
{
	const char *found = strstr(text, name);

	return found ? strtoull(found + strlen(name), NULL, 0) : 0;
}

uint64_t x86_config(const char *text)
{
	uint64_t event = sysfs_field(text, "event=");

	return (event & 0xff) | (event >> 8) << 32 | sysfs_field(text, "umask=") << 8 |
	       sysfs_field(text, "edge=") << 18 | sysfs_field(text, "inv=") << 23 |
	       sysfs_field(text, "cmask=") << 24;
}

static struct term encode_name(enum term_kind kind, const char *name)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	pfm_perf_encode_arg_t arg = { .size = sizeof(arg), .attr = &attr };
	int ret = pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT, &arg);

	if (ret != PFM_SUCCESS)
		return (struct term){ .kind = TERM_INVALID, .problem = pfm_strerror(ret) };
	return (struct term){ .kind = kind, .config = attr.config };
}

struct term encode_term(const char *pmu, const char *text)
{
	char name[512];

	if (strchr(text, '/')) {
		if (matches(text, "^cpu/" X86_FIELDS "/$"))
			return (struct term){ .kind = TERM_RAW, .config = x86_config(text) };
		if (matches(text, "^cpu_core/" RAW "/\\+cpu_atom/" RAW "/$"))
			return (struct term){ .kind = TERM_HYBRID };
		return encode_alias(pmu, text);
	}
	if (text[0] == 'r' && matches(text, "^" RAW "$"))
		return (struct term){ .kind = TERM_RAW, .config = strtoull(text + 1, NULL, 16) };
	if (!strncmp(text, "perf::", strlen("perf::")))
		return encode_name(TERM_GENERIC, text);
	if (!strcmp(pmu, "-"))
		return (struct term){ .kind = TERM_INVALID, .problem = "libpfm4 lacks this CPU" };
	snprintf(name, sizeof(name), "%s::%s", pmu, text);
	return encode_name(TERM_NAMED, name);
}
