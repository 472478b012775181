! SPDX-License-Identifier: BSD-3-Clause
program binding
  use, intrinsic :: iso_c_binding
  use papi_sde
  implicit none
  integer, parameter :: version = int(z'07020000')
  integer(c_int), target, volatile :: number = 1
  integer(c_long_long) :: values(3)
  type(c_ptr) :: library, counter, recorder
  integer :: check, set = -1

  call papif_sde_init('F  ', library, check)
  call papif_sde_create_counter(library, 'A ', PAPI_SDE_DELTA, counter, check)
  call papif_sde_register_counter(library, 'V', PAPI_SDE_INSTANT, PAPI_SDE_int, c_loc(number), check)
  call papif_sde_add_counter_to_group(library, 'A', 'SUM  ', PAPI_SDE_SUM, check)
  call papif_sde_add_counter_to_group(library, 'V', 'SUM', PAPI_SDE_SUM, check)
  call papif_sde_create_recorder(library, 'R', 4_c_size_t, c_funloc(papi_sde_compare_int), &
                                 recorder, check)
  check = version
  call papif_library_init(check)
  call papif_create_eventset(set, check)
  call papif_add_named_event(set, 'sde:::F::A', check)
  call papif_add_named_event(set, 'sde:::F::SUM', check)
  call papif_add_named_event(set, 'sde:::F::R:CNT', check)
  call papif_start(set, check)
  call papif_sde_inc_counter(counter, 5_c_long_long, check)
  call papif_sde_record(recorder, 4_c_size_t, c_loc(number), check)
  number = 30
  call papif_stop(set, values, check)
  if (check /= 0 .or. any(values /= [5, 35, 1])) error stop 'wrong counts'
  call papif_sde_unregister_counter(library, 'none', check)
  if (check /= SDE_EINVAL) error stop 'an unknown name was unregistered'
  call papif_shutdown()
end program
