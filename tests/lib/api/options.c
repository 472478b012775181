// SPDX-License-Identifier: BSD-3-Clause
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include "check.h"

static PAPI_option_t option;

static void some_options_answer_in_the_return_value(void **state)
{
	const PAPI_component_info_t *info;

	empty_set();
	info = PAPI_get_component_info(0);
	assert_int_equal(PAPI_get_opt(PAPI_CLOCKRATE, NULL), PAPI_get_hardware_info()->cpu_max_mhz);
	assert_int_equal(PAPI_get_opt(PAPI_MAX_CPUS, NULL), PAPI_get_hardware_info()->ncpu);
	assert_int_equal(PAPI_get_opt(PAPI_MAX_HWCTRS, NULL), info->num_cntrs);
	assert_int_equal(PAPI_num_hwctrs(), info->num_cntrs);
	assert_int_equal(PAPI_get_opt(PAPI_MAX_MPX_CTRS, NULL), 192);
	assert_int_equal(PAPI_get_opt(PAPI_DEFDOM, NULL), PAPI_DOM_USER);
	assert_int_equal(PAPI_get_cmp_opt(PAPI_DEFGRN, NULL, 0), PAPI_GRN_THR);
	assert_code(PAPI_get_cmp_opt(PAPI_DEFGRN, NULL, 99), PAPI_ECMP);
	assert_code(PAPI_get_opt(999, &option), PAPI_EINVAL);
	assert_code(PAPI_set_opt(-1, &option), PAPI_EINVAL);
	assert_code(PAPI_get_opt(PAPI_HWINFO, NULL), PAPI_EINVAL);
}

static void others_fill_the_union(void **state)
{
	assert_ok(PAPI_get_opt(PAPI_HWINFO, &option));
	assert_ptr_equal(option.hw_info, PAPI_get_hardware_info());
	assert_ok(PAPI_get_opt(PAPI_EXEINFO, &option));
	assert_ptr_equal(option.exe_info, PAPI_get_executable_info());
	assert_ok(PAPI_get_opt(PAPI_SHLIBINFO, &option));
	assert_true(option.shlib_info->count > 0);
	assert_ok(PAPI_get_opt(PAPI_COMPONENTINFO, &option));
	assert_string_equal(option.cmp_info->name, "perf_event");
	assert_ok(PAPI_get_opt(PAPI_PRELOAD, &option));
	assert_string_equal(option.preload.lib_preload_env, "LD_PRELOAD");
	assert_ok(PAPI_get_opt(PAPI_DEF_MPX_NS, &option));
	assert_code(PAPI_set_opt(PAPI_DEF_MPX_NS, &option), PAPI_ENOSUPP);
}

static void the_timer_can_be_chosen(void **state)
{
	assert_ok(PAPI_get_opt(PAPI_DEF_ITIMER, &option));
	assert_true(option.itimer.itimer_num == ITIMER_PROF && option.itimer.itimer_sig == SIGPROF);
	assert_int_equal(option.itimer.ns, 10000000);
	option.itimer = (PAPI_itimer_option_t){ ITIMER_REAL, SIGALRM, 0, 0 };
	assert_ok(PAPI_set_opt(PAPI_DEF_ITIMER, &option));
	assert_code(PAPI_set_opt(PAPI_DEF_ITIMER_NS, &option), PAPI_EINVAL);
	option.itimer = (PAPI_itimer_option_t){ .ns = 2000000 };
	assert_ok(PAPI_set_opt(PAPI_DEF_ITIMER_NS, &option));
	option.itimer.itimer_sig = SIGKILL;
	assert_code(PAPI_set_opt(PAPI_DEF_ITIMER, &option), PAPI_EINVAL);
	assert_ok(PAPI_get_opt(PAPI_DEF_ITIMER, &option));
	assert_true(option.itimer.itimer_sig == SIGALRM && option.itimer.ns == 2000000);
}

static int domain_of(int set)
{
	option.domain.eventset = set;
	assert_ok(PAPI_get_opt(PAPI_DOMAIN, &option));
	return option.domain.domain;
}

static void all_domains_means_those_available(void **state)
{
	int set = bound_set(), available = PAPI_get_component_info(0)->available_domains;

	assert_code(set_domain(set, 0), PAPI_EINVAL_DOM);
	assert_code(set_domain(set, 0x10), PAPI_EINVAL_DOM);
	assert_code(set_domain(set, PAPI_DOM_OTHER), PAPI_EINVAL_DOM);
	assert_int_equal(domain_of(set), PAPI_DOM_USER);
	assert_code(PAPI_set_domain(0x10), PAPI_EINVAL);
	assert_code(PAPI_set_domain(PAPI_DOM_OTHER), PAPI_ENOSUPP);

	assert_ok(PAPI_set_domain(PAPI_DOM_ALL));
	assert_int_equal(domain_of(set), PAPI_DOM_USER);
	assert_int_equal(domain_of(bound_set()), available);
	assert_ok(set_domain(set, PAPI_DOM_ALL));
	assert_int_equal(domain_of(set), available);
}

static void a_granularity_is_one_available_bit(void **state)
{
	option.granularity = (PAPI_granularity_option_t){ 0, bound_set(), PAPI_GRN_PROC };
	assert_code(PAPI_set_opt(PAPI_GRANUL, &option), PAPI_EINVAL);
	assert_ok(PAPI_get_opt(PAPI_GRANUL, &option));
	assert_int_equal(option.granularity.granularity, PAPI_GRN_THR);
	assert_code(PAPI_set_granularity(PAPI_GRN_THR | PAPI_GRN_SYS), PAPI_EINVAL);
	assert_code(PAPI_set_granularity(0), PAPI_EINVAL);
	assert_ok(PAPI_set_granularity(PAPI_GRN_SYS));
	assert_int_equal(PAPI_get_component_info(0)->default_granularity, PAPI_GRN_SYS);
}

static void attaching_has_its_rules(void **state)
{
	int set = bound_set();

	assert_code(PAPI_detach(set), PAPI_EINVAL);
	assert_code(PAPI_attach(set, 1 << 22), PAPI_ESYS);
	assert_code(PAPI_attach(set, -1UL), PAPI_ESYS);
	assert_code(set_cpu(set, 1 << 20), PAPI_EINVAL);
	option.cpu.eventset = set;
	assert_int_equal(PAPI_get_opt(PAPI_CPU_ATTACH, &option), 0);
	assert_int_equal(PAPI_get_opt(PAPI_DETACH, &option), 1);

	assert_ok(PAPI_attach(set, getpid()));
	assert_code(PAPI_attach(set, getpid()), PAPI_EINVAL);
	assert_code(set_cpu(set, 0), PAPI_EINVAL);
	assert_int_equal(PAPI_get_opt(PAPI_ATTACH, &option), 1);
	assert_int_equal(option.attach.tid, getpid());
	option.addr.eventset = set;
	assert_code(PAPI_set_opt(PAPI_DATA_ADDRESS, &option), PAPI_ENOSUPP);

	/* An attached set does not take the thread's slot. */
	assert_ok(PAPI_start(add_all(set, "perf::TASK-CLOCK")));
	assert_ok(PAPI_start(set_of("perf::TASK-CLOCK")));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		papi_test(some_options_answer_in_the_return_value),
		papi_test(others_fill_the_union),
		papi_test(the_timer_can_be_chosen),
		papi_test(all_domains_means_those_available),
		papi_test(a_granularity_is_one_available_bit),
		papi_test(attaching_has_its_rules),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
