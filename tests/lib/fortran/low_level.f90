! SPDX-License-Identifier: BSD-3-Clause
! The low-level routines through the module, on the presets of tests/compat/upstream/software-presets.csv.
program low_level
  use papi
  use checks
  implicit none
  integer :: check, set = PAPI_NULL

  call library
  call events
  call members
  call counting
  call options
  call threads
  call timers
  call machine
  call process
  call devices
  call papif_shutdown()
  call papif_is_initialized(check)
  call expect('shutdown', check == PAPI_NOT_INITED)
  call done_testing
contains
  subroutine library
    check = 1
    call papif_library_init(check)
    call expect('library_init refuses another version', check == PAPI_EINVAL)
    call papif_perror('# the prefix   ')
    check = PAPI_VER_CURRENT
    call papif_library_init(check)
    call expect('library_init', check == PAPI_VER_CURRENT)
    call papif_is_initialized(check)
    call expect('is_initialized', check == PAPI_LOW_LEVEL_INITED)
    call papif_set_debug(99, check)
    call expect('set_debug refuses a bad level', check == PAPI_EINVAL)
    call papif_set_inherit(PAPI_INHERIT_ALL, check)
    call expect('set_inherit needs a set', check == PAPI_ENOEVST)
  end subroutine

  subroutine events
    character(PAPI_MAX_STR_LEN) :: name, long, short, note
    integer :: code, count, flags

    call papif_event_name_to_code('PAPI_TOT_INS   ', code, check)
    call expect('event_name_to_code drops blanks', check == PAPI_OK .and. code == PAPI_TOT_INS)
    name = repeat('x', len(name))
    call papif_event_code_to_name(PAPI_L1_DCM, name, check)
    call expect('event_code_to_name pads', check == PAPI_OK .and. name == 'PAPI_L1_DCM')
    call papif_query_event(PAPI_L1_DCM, check)
    call expect('query_event', check == PAPI_ENOEVNT)
    call papif_query_named_event('PAPI_FP_OPS' // char(0) // 'junk', check)
    call expect('query_named_event stops at a NUL', check == PAPI_OK)
    call papif_query_named_event('PAPI_FP_OPS' // repeat(' ', 5000), check)
    call expect('blanks do not make a name too long', check == PAPI_OK)
    call papif_query_named_event('PAPI_FP_OPS' // repeat(' ', 5000) // 'x', check)
    call expect('a name that is too long is not cut', check == PAPI_EINVAL)
    code = PAPI_L1_DCM
    call papif_enum_event(code, PAPI_PRESET_ENUM_AVAIL, check)
    call expect('enum_event', check == PAPI_OK .and. code == PAPI_TOT_INS)
    call papif_get_event_info(PAPI_TOT_INS, name, long, short, count, note, flags, check)
    call expect('get_event_info', check == PAPI_OK .and. name == 'PAPI_TOT_INS' .and. &
      len_trim(long) > len_trim(short) .and. short /= '' .and. count == 1 .and. note == '' .and. &
      flags == PAPI_PRESET_BIT_INS)
  end subroutine

  logical function holds(expected)
    integer, intent(in) :: expected(:)
    integer :: codes(8), number, count, listed

    number = size(codes)
    call papif_list_events(set, codes, number, listed)
    call papif_num_events(set, count)
    holds = listed == PAPI_OK .and. number == size(expected) .and. count == number
    if (holds) holds = check == PAPI_OK .and. all(codes(:number) == expected)
  end function

  subroutine members
    call papif_create_eventset(set, check)
    call expect('create_eventset', check == PAPI_OK .and. set /= PAPI_NULL)
    call papif_add_event(set, PAPI_TOT_CYC, check)
    call expect('add_event, list_events and num_events', holds([PAPI_TOT_CYC]))
    call papif_add_events(set, [PAPI_FP_INS, PAPI_FP_OPS], 2, check)
    call expect('add_events', holds([PAPI_TOT_CYC, PAPI_FP_INS, PAPI_FP_OPS]))
    call papif_remove_events(set, [PAPI_TOT_CYC, PAPI_FP_OPS], 2, check)
    call expect('remove_events', holds([PAPI_FP_INS]))
    call papif_add_named_event(set, 'PAPI_TOT_INS ', check)
    call expect('add_named_event', holds([PAPI_FP_INS, PAPI_TOT_INS]))
    call papif_remove_named_event(set, 'PAPI_FP_INS ', check)
    call expect('remove_named_event', holds([PAPI_TOT_INS]))
    call papif_remove_event(set, PAPI_TOT_INS, check)
    call expect('remove_event', holds([integer ::]))
  end subroutine

  subroutine counting
    integer(8) :: values(2), before, stamp, after
    integer :: state

    call papif_add_events(set, [PAPI_TOT_CYC, PAPI_TOT_INS], 2, check)
    call papif_start(set, check)
    call fault_pages(1000)
    call papif_read(set, values, check)
    call expect('start and read', about(values(1), 1000) .and. values(2) == 2 * values(1))
    call papif_state(set, state, check)
    call expect('state', check == PAPI_OK .and. state == PAPI_RUNNING)
    call papif_write(set, values, check)
    call expect('write is refused by the CPU', check == PAPI_ENOSUPP)
    call papif_reset(set, check)
    call fault_pages(200)
    call papif_get_real_cyc(before)
    call papif_read_ts(set, values, stamp, check)
    call papif_get_real_cyc(after)
    call expect('reset', about(values(1), 200))
    call expect('read_ts and get_real_cyc', before <= stamp .and. stamp <= after)
    values = 5000
    call papif_accum(set, values, check)
    call expect('accum', check == PAPI_OK .and. about(values(1), 5200))
    call fault_pages(300)
    call papif_stop(set, values, check)
    call expect('stop', check == PAPI_OK .and. about(values(1), 300))
    call papif_cleanup_eventset(set, check)
    call expect('cleanup_eventset', holds([integer ::]))
  end subroutine

  subroutine options
    integer(8) :: values(1)
    integer :: value, plain

    call papif_assign_eventset_component(set, 0, check)
    call expect('assign_eventset_component', check == PAPI_OK)
    call papif_set_event_domain(set, 0, check)
    call expect('set_event_domain refuses no domain', check == PAPI_EINVAL_DOM)
    call papif_set_event_domain(set, PAPI_DOM_USER, check)
    call expect('set_event_domain', check == PAPI_OK)
    call papif_get_domain(set, value, PAPI_DOMAIN, check)
    call expect("get_domain of a set", check == PAPI_OK .and. value == PAPI_DOM_USER)
    call papif_get_domain(set, value, PAPI_GRANUL, check)
    call expect('get_domain refuses another mode', check == PAPI_EINVAL)
    call papif_set_domain(PAPI_DOM_USER, check)
    call expect('set_domain', check == PAPI_OK)
    call papif_set_cmp_domain(PAPI_DOM_USER, 99, check)
    call expect('set_cmp_domain', check == PAPI_ENOCMP)
    value = 0
    call papif_get_domain(PAPI_NULL, value, PAPI_DEFDOM, check)
    call expect('get_domain by default', check == PAPI_OK .and. value == PAPI_DOM_USER)

    call papif_set_granularity(PAPI_GRN_THR, check)
    call expect('set_granularity', check == PAPI_OK)
    call papif_set_cmp_granularity(PAPI_GRN_THR, 99, check)
    call expect('set_cmp_granularity', check == PAPI_ENOCMP)
    value = 0
    call papif_get_granularity(set, value, PAPI_GRANUL, check)
    call expect('get_granularity of a set', check == PAPI_OK .and. value == PAPI_GRN_THR)
    value = 0
    call papif_get_granularity(PAPI_NULL, value, PAPI_DEFGRN, check)
    call expect('get_granularity by default', check == PAPI_OK .and. value == PAPI_GRN_THR)

    call papif_multiplex_init(check)
    call expect('multiplex_init', check == PAPI_OK)
    call papif_get_multiplex(set, plain)
    call papif_set_multiplex(set, check)
    call papif_get_multiplex(set, value)
    call expect('set_ and get_multiplex', check == PAPI_OK .and. plain == 0 .and. value == 1)

    set = PAPI_NULL
    call papif_create_eventset(set, check)
    call papif_assign_eventset_component(set, 0, check)
    call papif_set_inherit(PAPI_INHERIT_ALL, check)
    call papif_add_event(set, PAPI_TOT_CYC, check)
    call papif_start(set, check)
    call execute_command_line('dd if=/dev/zero bs=1M count=1 status=none | tail -c 1 >/dev/null')
    call papif_stop(set, values, check)
    call expect("set_inherit adds a child's faults", check == PAPI_OK .and. values(1) > 150)
    call papif_cleanup_eventset(set, check)
    call papif_destroy_eventset(set, check)
    call expect('destroy_eventset', check == PAPI_OK .and. set == PAPI_NULL)
  end subroutine

  subroutine threads
    use, intrinsic :: iso_c_binding, only: c_long
    integer(c_long) :: id
    integer :: second

    call papif_thread_init(thread_number, check)
    call papif_thread_id(id)
    call expect('thread_init and thread_id', check == PAPI_OK .and. id == 42)
    call papif_unregister_thread(check)
    call papif_unregster_thread(second)
    call expect('unregister_thread works once', check == PAPI_OK .and. second == PAPI_EMISC)
    call papif_register_thread(check)
    call papif_unregster_thread(second)
    call expect('register_thread', check == PAPI_OK .and. second == PAPI_OK)
    call papif_lock(PAPI_USR2_LOCK, check)
    call papif_unlock(PAPI_USR2_LOCK, second)
    call expect('lock and unlock', check == PAPI_OK .and. second == PAPI_OK)
  end subroutine

  subroutine timers
    integer(8) :: before, nsec, after, cycles
    integer :: mhz

    call papif_get_real_usec(before)
    call papif_get_real_nsec(nsec)
    call papif_get_real_usec(after)
    call expect('get_real_usec and _nsec', before <= nsec / 1000 .and. nsec / 1000 <= after)
    call papif_get_clockrate(mhz)
    call papif_get_virt_usec(before)
    call papif_get_virt_cyc(cycles)
    call papif_get_virt_usec(after)
    call expect('get_virt_usec, _cyc and get_clockrate', before > 0 .and. mhz > 0 .and. &
      cycles >= before * mhz / 2 .and. cycles <= after * mhz * 2)
  end subroutine

  subroutine machine
    character(PAPI_MAX_STR_LEN) :: vendor_string, model_string
    integer :: ncpu, nnodes, total, vendor, model, counters, of_component, clockrate
    real :: revision, mhz

    call papif_get_hardware_info(ncpu, nnodes, total, vendor, vendor_string, model, &
      model_string, revision, mhz)
    call papif_get_clockrate(clockrate)
    call expect('get_hardware_info', ncpu > 0 .and. total >= ncpu .and. nnodes > 0 .and. &
      vendor_string /= '' .and. model_string /= vendor_string .and. nint(mhz) == clockrate)
    call papif_num_hwctrs(counters)
    call papif_num_cmp_hwctrs(0, of_component)
    call expect('num_hwctrs and num_cmp_hwctrs', counters >= 0 .and. counters == of_component)
  end subroutine

  subroutine process
    character(PAPI_HUGE_STR_LEN) :: fullname, name
    integer(8) :: text(2), data(2), bss(2), memory(PAPIF_DMEM_MAXVAL)

    call papif_get_exe_info(fullname, name, text(1), text(2), data(1), data(2), bss(1), bss(2), &
      check)
    call expect('get_exe_info', check == PAPI_OK .and. name == 'low_level' .and. &
      index(fullname, '/low_level ') > 0 .and. text(1) < text(2) .and. text(2) <= data(1) .and. &
      data(1) < data(2) .and. data(2) <= bss(1) .and. bss(1) <= bss(2))
    call papif_get_dmem_info(memory, check)
    call expect('get_dmem_info', check == PAPI_OK .and. memory(PAPIF_DMEM_RESIDENT) > 0 .and. &
      memory(PAPIF_DMEM_VMSIZE) > memory(PAPIF_DMEM_RESIDENT) .and. &
      any(memory(PAPIF_DMEM_PAGESIZE) == [4096, 16384, 65536]))
    call papif_get_preload(name, check)
    call expect('get_preload', check == PAPI_OK .and. name == 'LD_PRELOAD')
  end subroutine

  subroutine devices
    character(6) :: short(2)
    integer :: cpu, value

    short = 'intact'
    call papif_enum_dev_type(PAPI_DEV_TYPE_ENUM__ALL, cpu, check)
    call expect('enum_dev_type', check == PAPI_OK .and. cpu == PAPI_DEV_TYPE_ID__CPU)
    call papif_get_dev_type_attr(cpu, PAPI_DEV_TYPE_ATTR__INT_COUNT, value, short(1), check)
    call expect('get_dev_type_attr of a number', check == PAPI_OK .and. value == 1)
    call papif_get_dev_type_attr(cpu, PAPI_DEV_TYPE_ATTR__CHAR_STATUS, value, short(1), check)
    call expect('get_dev_type_attr stays inside its string', all(short == ['Device', 'intact']))
    call papif_get_dev_attr(cpu, 0, PAPI_DEV_ATTR__CPU_CHAR_NAME, value, short(1), check)
    call expect('get_dev_attr stays inside its string', check == PAPI_OK .and. &
      short(1) /= 'Device' .and. short(2) == 'intact')
    value = 0
    call papif_get_dev_attr(cpu, 0, PAPI_DEV_ATTR__CPU_UINT_SOCKET_COUNT, value, short(1), check)
    call expect('get_dev_attr of a number', check == PAPI_OK .and. value >= 1)
    call papif_get_dev_attr(-5, 0, PAPI_DEV_ATTR__CPU_CHAR_NAME, value, short(1), check)
    call expect('get_dev_attr refuses a bad handle', check == PAPI_EINVAL)
  end subroutine
end program
