/* SPDX-License-Identifier: BSD-3-Clause */
/* Part of <papi.h>: options of the library, of components and of event sets. */
#ifndef KPAPI_OPTIONS_H
#define KPAPI_OPTIONS_H

/* Domains: the privilege levels in which to count */
#define PAPI_DOM_USER 0x1
#define PAPI_DOM_KERNEL 0x2
#define PAPI_DOM_OTHER 0x4
#define PAPI_DOM_SUPERVISOR 0x8
#define PAPI_DOM_ALL (PAPI_DOM_USER | PAPI_DOM_KERNEL | PAPI_DOM_OTHER | PAPI_DOM_SUPERVISOR)
#define PAPI_DOM_MIN PAPI_DOM_USER
#define PAPI_DOM_MAX PAPI_DOM_ALL
#define PAPI_DOM_HWSPEC 0x80000000

/* Granularities: whose events to count */
#define PAPI_GRN_THR 0x1
#define PAPI_GRN_PROC 0x2
#define PAPI_GRN_PROCG 0x4
#define PAPI_GRN_SYS 0x8 /* everything on one CPU */
#define PAPI_GRN_SYS_CPU 0x10
#define PAPI_GRN_MIN PAPI_GRN_THR
#define PAPI_GRN_MAX PAPI_GRN_SYS_CPU

#define PAPI_MULTIPLEX_DEFAULT 0x0
#define PAPI_MULTIPLEX_FORCE_SW 0x1

#define PAPI_INHERIT_NONE 0
#define PAPI_INHERIT_ALL 1

/*
 * Options. The comment names the member of PAPI_option_t that the option uses. For an option
 * without one, the value is the result of PAPI_get_opt().
 */
#define PAPI_DETACH 1 /* attach */
#define PAPI_DEBUG 2 /* debug */
#define PAPI_MULTIPLEX 3 /* multiplex */
#define PAPI_DEFDOM 4 /* defdomain */
#define PAPI_DOMAIN 5 /* domain */
#define PAPI_DEFGRN 6 /* defgranularity */
#define PAPI_GRANUL 7 /* granularity */
#define PAPI_DEF_MPX_NS 8 /* multiplex */
#define PAPI_MAX_MPX_CTRS 11
#define PAPI_PROFIL 12
#define PAPI_PRELOAD 13 /* preload */
#define PAPI_CLOCKRATE 14
#define PAPI_MAX_HWCTRS 15
#define PAPI_HWINFO 16 /* hw_info */
#define PAPI_EXEINFO 17 /* exe_info */
#define PAPI_MAX_CPUS 18
#define PAPI_ATTACH 19 /* attach */
#define PAPI_SHLIBINFO 20 /* shlib_info */
#define PAPI_LIB_VERSION 21
#define PAPI_COMPONENTINFO 22 /* cmp_info */
#define PAPI_DATA_ADDRESS 23 /* addr */
#define PAPI_INSTR_ADDRESS 24 /* addr */
#define PAPI_DEF_ITIMER 25 /* itimer */
#define PAPI_DEF_ITIMER_NS 26 /* itimer */
#define PAPI_CPU_ATTACH 27 /* cpu */
#define PAPI_INHERIT 28 /* inherit */
#define PAPI_USER_EVENTS_FILE 29 /* events_file */

/* The names of the dynamic loader's environment variables, and the separators of their items. */
typedef struct _papi_preload_option {
	char lib_preload_env[PAPI_MAX_STR_LEN];
	char lib_preload_sep;
	char lib_dir_env[PAPI_MAX_STR_LEN];
	char lib_dir_sep;
} PAPI_preload_info_t;

typedef int (*PAPI_debug_handler_t)(int code);

typedef struct _papi_debug_option {
	int level;
	PAPI_debug_handler_t handler;
} PAPI_debug_option_t;

typedef struct _papi_inherit_option {
	int eventset;
	int inherit;
} PAPI_inherit_option_t;

typedef struct _papi_granularity_option {
	int def_cidx; /* the component, for PAPI_DEFGRN */
	int eventset;
	int granularity;
} PAPI_granularity_option_t;

typedef struct _papi_domain_option {
	int def_cidx; /* the component, for PAPI_DEFDOM */
	int eventset;
	int domain;
} PAPI_domain_option_t;

typedef struct _papi_attach_option {
	int eventset;
	unsigned long tid;
} PAPI_attach_option_t;

typedef struct _papi_cpu_option {
	int eventset;
	unsigned int cpu_num;
} PAPI_cpu_option_t;

typedef struct _papi_multiplex_option {
	int eventset;
	int ns;
	int flags;
} PAPI_multiplex_option_t;

/* The timer that polls the counts for PAPI_OVERFLOW_FORCE_SW and PAPI_PROFIL_FORCE_SW. */
typedef struct _papi_itimer_option {
	int itimer_num;
	int itimer_sig;
	int ns;
	int flags;
} PAPI_itimer_option_t;

typedef struct _papi_mpx_info {
	int timer_sig;
	int timer_num;
	int timer_us;
} PAPI_mpx_info_t;

typedef struct _papi_addr_range_option {
	int eventset;
	vptr_t start;
	vptr_t end;
	int start_off;
	int end_off;
} PAPI_addr_range_option_t;

typedef char *PAPI_user_defined_events_file_t;

typedef union {
	PAPI_preload_info_t preload;
	PAPI_debug_option_t debug;
	PAPI_inherit_option_t inherit;
	PAPI_granularity_option_t granularity;
	PAPI_granularity_option_t defgranularity;
	PAPI_domain_option_t domain;
	PAPI_domain_option_t defdomain;
	PAPI_attach_option_t attach;
	PAPI_cpu_option_t cpu;
	PAPI_multiplex_option_t multiplex;
	PAPI_itimer_option_t itimer;
	PAPI_hw_info_t *hw_info;
	PAPI_shlib_info_t *shlib_info;
	PAPI_exe_info_t *exe_info;
	PAPI_component_info_t *cmp_info;
	PAPI_addr_range_option_t addr;
	PAPI_user_defined_events_file_t events_file;
} PAPI_option_t;

/*
 * To change an option of a set, the set must be stopped and have a component. PAPI_DEBUG and
 * PAPI_LIB_VERSION work before init.
 */
int PAPI_set_opt(int option, PAPI_option_t *value);
int PAPI_get_opt(int option, PAPI_option_t *value);
int PAPI_get_cmp_opt(int option, PAPI_option_t *value, int component);

/*
 * Set the defaults for the sets that get their component later. The calls without a @component
 * argument set the CPU component's.
 */
int PAPI_set_domain(int domain);
int PAPI_set_cmp_domain(int domain, int component);
int PAPI_set_granularity(int granularity);
int PAPI_set_cmp_granularity(int granularity, int component);

/* Make the set count the thread @tid, whichever thread starts it. PAPI_detach() undoes that. */
int PAPI_attach(int set, unsigned long tid);
int PAPI_detach(int set);

/*
 * A multiplexed set may have more events than there are counters. The kernel rotates the events,
 * and the values are estimates. PAPI_multiplex_init() does nothing, and need not be called.
 */
int PAPI_multiplex_init(void);
int PAPI_set_multiplex(int set);
/* Returns 1 or 0. */
int PAPI_get_multiplex(int set);

#endif
