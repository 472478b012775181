/* SPDX-License-Identifier: BSD-3-Clause */
/* Part of <papi.h>: finding, naming and describing events. */
#ifndef KPAPI_EVENTS_H
#define KPAPI_EVENTS_H

#include "../papiStdEventDefs.h"

#define IS_NATIVE(code) ((PAPI_UE_MASK & (code)) == PAPI_NATIVE_MASK)
#define IS_PRESET(code) ((PAPI_UE_MASK & (code)) == PAPI_PRESET_MASK)
#define IS_USER_DEFINED(code) ((PAPI_UE_MASK & (code)) == PAPI_UE_MASK)

/* Modifiers of PAPI_enum_event() */
enum {
	PAPI_ENUM_EVENTS = 0, /* the next event */
	PAPI_ENUM_FIRST, /* the first event of the code's class: preset, native or user-defined */
#if PAPI_ABI >= 702
	PAPI_PRESET_ENUM_FIRST_COMP, /* the first preset that is not the CPU's */
#endif
	PAPI_PRESET_ENUM_AVAIL, /* the next preset that this machine has */

	/* These give the bit numbers of PAPI_PRESET_BIT_*. As modifiers they do not filter. */
	PAPI_PRESET_ENUM_MSC,
	PAPI_PRESET_ENUM_INS,
	PAPI_PRESET_ENUM_IDL,
	PAPI_PRESET_ENUM_BR,
	PAPI_PRESET_ENUM_CND,
	PAPI_PRESET_ENUM_MEM,
	PAPI_PRESET_ENUM_CACH,
	PAPI_PRESET_ENUM_L1,
	PAPI_PRESET_ENUM_L2,
	PAPI_PRESET_ENUM_L3,
	PAPI_PRESET_ENUM_TLB,
	PAPI_PRESET_ENUM_FP,
#if PAPI_ABI >= 702
	PAPI_PRESET_ENUM_CPU, /* the CPU's next preset */
	PAPI_PRESET_ENUM_CPU_AVAIL,
#endif

	PAPI_NTV_ENUM_UMASKS, /* the next mask or modifier of a native event */
	PAPI_NTV_ENUM_UMASK_COMBOS,
	/* Itanium and early POWER */
	PAPI_NTV_ENUM_IARR,
	PAPI_NTV_ENUM_DARR,
	PAPI_NTV_ENUM_OPCM,
	PAPI_NTV_ENUM_IEAR,
	PAPI_NTV_ENUM_DEAR,
	PAPI_NTV_ENUM_GROUPS
};

#define PAPI_ENUM_ALL PAPI_ENUM_EVENTS

/* Categories in a preset's event_type */
#define PAPI_PRESET_BIT_MSC (1 << PAPI_PRESET_ENUM_MSC) /* miscellaneous */
#define PAPI_PRESET_BIT_INS (1 << PAPI_PRESET_ENUM_INS) /* instructions */
#define PAPI_PRESET_BIT_IDL (1 << PAPI_PRESET_ENUM_IDL) /* idle or stalled */
#define PAPI_PRESET_BIT_BR (1 << PAPI_PRESET_ENUM_BR) /* branches */
#define PAPI_PRESET_BIT_CND (1 << PAPI_PRESET_ENUM_CND) /* conditional */
#define PAPI_PRESET_BIT_MEM (1 << PAPI_PRESET_ENUM_MEM)
#define PAPI_PRESET_BIT_CACH (1 << PAPI_PRESET_ENUM_CACH)
#define PAPI_PRESET_BIT_L1 (1 << PAPI_PRESET_ENUM_L1)
#define PAPI_PRESET_BIT_L2 (1 << PAPI_PRESET_ENUM_L2)
#define PAPI_PRESET_BIT_L3 (1 << PAPI_PRESET_ENUM_L3)
#define PAPI_PRESET_BIT_TLB (1 << PAPI_PRESET_ENUM_TLB)
#define PAPI_PRESET_BIT_FP (1 << PAPI_PRESET_ENUM_FP)

#define PAPI_NTV_GROUP_AND_MASK 0x00FF0000
#define PAPI_NTV_GROUP_SHIFT 16
#define PAPI_DERIVED 0x1

enum {
	PAPI_LOCATION_CORE = 0,
	PAPI_LOCATION_CPU,
	PAPI_LOCATION_PACKAGE,
	PAPI_LOCATION_UNCORE
};

/* How to interpret the 64 bits of a value */
enum {
	PAPI_DATATYPE_INT64 = 0,
	PAPI_DATATYPE_UINT64,
	PAPI_DATATYPE_FP64,
	PAPI_DATATYPE_BIT64
};

enum {
	PAPI_VALUETYPE_RUNNING_SUM = 0,
	PAPI_VALUETYPE_ABSOLUTE
};

enum {
	PAPI_TIMESCOPE_SINCE_START = 0,
	PAPI_TIMESCOPE_SINCE_LAST,
	PAPI_TIMESCOPE_UNTIL_NEXT,
	PAPI_TIMESCOPE_POINT
};

enum {
	PAPI_UPDATETYPE_ARBITRARY = 0,
	PAPI_UPDATETYPE_PUSH,
	PAPI_UPDATETYPE_PULL,
	PAPI_UPDATETYPE_FIXEDFREQ
};

typedef struct event_info {
	unsigned int event_code;
	char symbol[PAPI_HUGE_STR_LEN];
	char short_descr[PAPI_MIN_STR_LEN];
	char long_descr[PAPI_HUGE_STR_LEN];
	int component_index;
	char units[PAPI_MIN_STR_LEN];
	int location; /* PAPI_LOCATION_* */
	int data_type; /* PAPI_DATATYPE_* */
	int value_type; /* PAPI_VALUETYPE_* */
	int timescope; /* PAPI_TIMESCOPE_* */
	int update_type; /* PAPI_UPDATETYPE_* */
	int update_freq; /* Hz */

	/* Presets and user events */
	unsigned int count; /* terms in code[] and name[]; 0 if the event is unavailable */
	unsigned int event_type; /* PAPI_PRESET_BIT_* */
	char derived[PAPI_MIN_STR_LEN]; /* "NOT_DERIVED", "DERIVED_ADD"... */
	char postfix[PAPI_2MAX_STR_LEN];
	unsigned int code[PAPI_MAX_INFO_TERMS];
	char name[PAPI_MAX_INFO_TERMS][PAPI_2MAX_STR_LEN];
	char note[PAPI_HUGE_STR_LEN];
#if PAPI_ABI >= 702
	int num_quals;
	char quals[PAPI_MAX_COMP_QUALS][PAPI_HUGE_STR_LEN];
	char quals_descrs[PAPI_MAX_COMP_QUALS][PAPI_HUGE_STR_LEN];
#endif
} PAPI_event_info_t;

/* A preset has a code, a name and a description even where it cannot be counted. */
int PAPI_event_name_to_code(const char *name, int *code);
/* @name must have room for PAPI_MAX_STR_LEN bytes. */
int PAPI_event_code_to_name(int code, char *name);
int PAPI_get_event_info(int code, PAPI_event_info_t *info);

/* PAPI_OK if this machine has the event, else PAPI_ENOEVNT. */
int PAPI_query_event(int code);
int PAPI_query_named_event(const char *name);

/* Advance *@code to the event that @modifier selects. Any result but PAPI_OK ends the list. */
int PAPI_enum_event(int *code, int modifier);
int PAPI_enum_cmp_event(int *code, int modifier, int component);

/* Returns the index of the event's component. */
int PAPI_get_event_component(int code);
#define PAPI_COMPONENT_INDEX(code) PAPI_get_event_component(code)

#endif
