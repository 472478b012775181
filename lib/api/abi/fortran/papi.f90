! SPDX-License-Identifier: BSD-3-Clause
! PAPI's constants, and interfaces that let the compiler check each call.
! The module has no code, so programs link with libpapi alone.
! Outputs are intent(inout) where a call may leave them as they were.
module papi
  use, intrinsic :: iso_c_binding, only: c_float, c_int, c_long, c_long_long
  implicit none
  private :: c_float, c_int, c_long, c_long_long

  include 'f90papi.h'

  abstract interface
    subroutine plain(check)
      import
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine on_set(set, check)
      import
      integer(c_int), intent(in) :: set
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine on_handle(set, check)
      import
      integer(c_int), intent(inout) :: set
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine on_event(set, code, check)
      import
      integer(c_int), intent(in) :: set, code
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine on_events(set, codes, number, check)
      import
      integer(c_int), intent(in) :: set, codes(*), number
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine on_named_event(set, name, check)
      import
      integer(c_int), intent(in) :: set
      character(*), intent(in) :: name
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine on_values(set, values, check)
      import
      integer(c_int), intent(in) :: set
      integer(c_long_long), intent(inout) :: values(*)
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine on_lock(lock, check)
      import
      integer(c_int), intent(in) :: lock
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine on_region(region, check)
      import
      character(*), intent(in) :: region
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine on_counters(values, number, check)
      import
      integer(c_long_long), intent(inout) :: values(*)
      integer(c_int), intent(in) :: number
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine gives_number(number)
      import
      integer(c_int), intent(out) :: number
    end subroutine

    subroutine gives_time(time)
      import
      integer(c_long_long), intent(out) :: time
    end subroutine

    subroutine gives_rate(rtime, ptime, count, rate, check)
      import
      real(c_float), intent(inout) :: rtime, ptime, rate
      integer(c_long_long), intent(inout) :: count
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine gives_event_rate(event, rtime, ptime, count, rate, check)
      import
      integer(c_int), intent(in) :: event
      real(c_float), intent(inout) :: rtime, ptime, rate
      integer(c_long_long), intent(inout) :: count
      integer(c_int), intent(out) :: check
    end subroutine
  end interface

  private :: plain, on_set, on_handle, on_event, on_events, on_named_event, on_values, on_lock, &
    on_region, on_counters, gives_number, gives_time, gives_rate, gives_event_rate

  procedure(plain) :: papif_multiplex_init, papif_register_thread, papif_unregister_thread, &
    papif_unregster_thread, papif_hl_stop, papif_rate_stop
  procedure(on_set) :: papif_start, papif_reset, papif_cleanup_eventset, papif_set_multiplex, &
    papif_get_multiplex
  procedure(on_handle) :: papif_create_eventset, papif_destroy_eventset
  procedure(on_event) :: papif_add_event, papif_remove_event
  procedure(on_events) :: papif_add_events, papif_remove_events
  procedure(on_named_event) :: papif_add_named_event, papif_remove_named_event
  procedure(on_values) :: papif_stop, papif_read, papif_accum
  procedure(on_lock) :: papif_lock, papif_unlock
  procedure(on_region) :: papif_hl_region_begin, papif_hl_read, papif_hl_region_end
  procedure(on_counters) :: papif_read_counters, papif_accum_counters, papif_stop_counters
  procedure(gives_number) :: papif_is_initialized, papif_num_hwctrs, papif_num_counters, &
    papif_get_clockrate
  procedure(gives_time) :: papif_get_real_cyc, papif_get_real_nsec, papif_get_real_usec, &
    papif_get_virt_cyc, papif_get_virt_usec
  procedure(gives_rate) :: papif_ipc, papif_flips, papif_flops
  procedure(gives_event_rate) :: papif_flips_rate, papif_flops_rate

  interface
    subroutine papif_library_init(check)
      import
      integer(c_int), intent(inout) :: check
    end subroutine

    subroutine papif_shutdown()
    end subroutine

    subroutine papif_set_debug(level, check)
      import
      integer(c_int), intent(in) :: level
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_perror(prefix)
      character(*), intent(in) :: prefix
    end subroutine

    subroutine papif_thread_id(id)
      import
      integer(c_long), intent(out) :: id
    end subroutine

    subroutine papif_enum_event(code, modifier, check)
      import
      integer(c_int), intent(inout) :: code
      integer(c_int), intent(in) :: modifier
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_query_event(code, check)
      import
      integer(c_int), intent(in) :: code
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_query_named_event(name, check)
      import
      character(*), intent(in) :: name
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_event_name_to_code(name, code, check)
      import
      character(*), intent(in) :: name
      integer(c_int), intent(inout) :: code
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_event_code_to_name(code, name, check)
      import
      integer(c_int), intent(in) :: code
      character(*), intent(inout) :: name
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_get_event_info(code, symbol, long_descr, short_descr, count, note, flags, &
        check)
      import
      integer(c_int), intent(in) :: code
      character(*), intent(inout) :: symbol, long_descr, short_descr, note
      integer(c_int), intent(inout) :: count, flags
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_assign_eventset_component(set, component, check)
      import
      integer(c_int), intent(in) :: set, component
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_list_events(set, codes, number, check)
      import
      integer(c_int), intent(in) :: set
      integer(c_int), intent(inout) :: codes(*), number
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_num_events(set, count)
      import
      integer(c_int), intent(in) :: set
      integer(c_int), intent(out) :: count
    end subroutine

    subroutine papif_state(set, state, check)
      import
      integer(c_int), intent(in) :: set
      integer(c_int), intent(inout) :: state
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_read_ts(set, values, cycles, check)
      import
      integer(c_int), intent(in) :: set
      integer(c_long_long), intent(inout) :: values(*), cycles
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_write(set, values, check)
      import
      integer(c_int), intent(in) :: set
      integer(c_long_long), intent(in) :: values(*)
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_set_inherit(inherit, check)
      import
      integer(c_int), intent(in) :: inherit
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_get_domain(set, domain, mode, check)
      import
      integer(c_int), intent(in) :: set, mode
      integer(c_int), intent(inout) :: domain
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_set_domain(domain, check)
      import
      integer(c_int), intent(in) :: domain
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_set_cmp_domain(domain, component, check)
      import
      integer(c_int), intent(in) :: domain, component
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_set_event_domain(set, domain, check)
      import
      integer(c_int), intent(in) :: set, domain
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_get_granularity(set, granularity, mode, check)
      import
      integer(c_int), intent(in) :: set, mode
      integer(c_int), intent(inout) :: granularity
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_set_granularity(granularity, check)
      import
      integer(c_int), intent(in) :: granularity
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_set_cmp_granularity(granularity, component, check)
      import
      integer(c_int), intent(in) :: granularity, component
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_num_cmp_hwctrs(component, number)
      import
      integer(c_int), intent(in) :: component
      integer(c_int), intent(out) :: number
    end subroutine

    subroutine papif_get_hardware_info(ncpu, nnodes, totalcpus, vendor, vendor_string, model, &
        model_string, revision, mhz)
      import
      integer(c_int), intent(out) :: ncpu, nnodes, totalcpus, vendor
      integer(c_int), intent(out) :: model
      character(*), intent(out) :: vendor_string, model_string
      real(c_float), intent(out) :: revision, mhz
    end subroutine

    subroutine papif_get_exe_info(fullname, name, text_start, text_end, data_start, data_end, &
        bss_start, bss_end, check)
      import
      character(*), intent(inout) :: fullname, name
      integer(c_long_long), intent(inout) :: text_start, text_end, data_start, data_end
      integer(c_long_long), intent(inout) :: bss_start, bss_end
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_get_dmem_info(values, check)
      import
      integer(c_long_long), intent(inout) :: values(PAPIF_DMEM_MAXVAL)
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_get_preload(variable, check)
      import
      character(*), intent(inout) :: variable
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_enum_dev_type(mask, handle, check)
      import
      integer(c_int), intent(in) :: mask
      integer(c_int), intent(inout) :: handle
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_get_dev_type_attr(handle, attr, value, string, check)
      import
      integer(c_int), intent(in) :: handle, attr
      integer(c_int), intent(inout) :: value
      character(*), intent(inout) :: string
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_get_dev_attr(handle, id, attr, value, string, check)
      import
      integer(c_int), intent(in) :: handle, id, attr
      integer(c_int), intent(inout) :: value
      character(*), intent(inout) :: string
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_epc(event, rtime, ptime, ref, core, count, rate, check)
      import
      integer(c_int), intent(in) :: event
      real(c_float), intent(inout) :: rtime, ptime, rate
      integer(c_long_long), intent(inout) :: ref, core, count
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_start_counters(codes, number, check)
      import
      integer(c_int), intent(in) :: codes(*), number
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_thread_init(id_function, check)
      import
      integer(c_int), external :: id_function
      integer(c_int), intent(out) :: check
    end subroutine
  end interface
end module
